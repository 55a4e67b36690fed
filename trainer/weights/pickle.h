#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace vitreo {

/// A value of a Python pickle, as plain data. Calls are recorded, never made, so reading one runs no code.
struct Pickled {
  enum class Kind : uint8_t {
    other,  ///< None, a float, or a number too long to matter.
    integer,
    text,
    global,      ///< `text` is "module.name".
    sequence,    ///< A tuple, list or set.
    dictionary,  ///< `items` alternate between keys and values.
    call,        ///< `text` is the global that would be called, with `items` as its arguments.
    persistent   ///< `items` identify something that is stored outside the pickle.
  };

  Kind kind = Kind::other;
  int64_t integer = 0;
  std::string text;
  std::vector<const Pickled*> items;
};

/// Reads binary pickles that follow one another. Anything that is not one throws std::runtime_error.
class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes) : rest_(bytes) {}

  /// The value lives as long as the unpickler.
  const Pickled& next();

  /// The bytes that come next.
  std::string_view take(size_t count);
  uint64_t take_number(size_t bytes);

 private:
  bool read_value(char opcode);
  bool read_collection(char opcode);
  bool read_object(char opcode);
  bool read_bookkeeping(char opcode);

  void spend(size_t cost);
  Pickled& push(Pickled value);
  Pickled& top() const;
  std::vector<const Pickled*> pop(size_t count);
  std::vector<const Pickled*> pop_to_mark();
  std::string take_line();

  std::string_view rest_;
  std::vector<std::unique_ptr<Pickled>> values_;
  std::vector<Pickled*> stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, Pickled*> memo_;
  size_t budget_ =
      size_t{1} << 21U;  ///< Of opcodes, items and words of text, which a small file could otherwise multiply.
};

}  // namespace vitreo
