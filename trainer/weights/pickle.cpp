// The opcodes are those of Python's pickletools, for protocols 2 to 4.
#include "trainer/weights/pickle.h"

#include <fmt/format.h>

#include <cstring>

namespace vitreo {
namespace {

using Kind = Pickled::Kind;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace

std::string_view Unpickler::take(size_t count) {
  require(count <= rest_.size(), "it ends too soon");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

uint64_t Unpickler::take_number(size_t bytes) {
  const std::string_view digits = take(bytes);
  uint64_t number = 0;
  std::memcpy(&number, digits.data(), std::min(digits.size(), sizeof number));
  return number;
}

std::string Unpickler::take_line() {
  std::string line(take(rest_.find('\n')));
  take(1);
  return line;
}

void Unpickler::spend(size_t cost) {
  require(cost <= budget_, "it holds too much besides tensors");
  budget_ -= cost;
}

Pickled& Unpickler::push(Pickled value) {
  spend(value.text.size() / 8 + value.items.size());
  return *stack_.emplace_back(values_.emplace_back(std::make_unique<Pickled>(std::move(value))).get());
}

Pickled& Unpickler::top() const {
  require(!stack_.empty(), "its stack runs empty");
  return *stack_.back();
}

std::vector<const Pickled*> Unpickler::pop(size_t count) {
  require(count <= stack_.size(), "its stack runs empty");
  std::vector<const Pickled*> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
  stack_.resize(stack_.size() - count);
  return items;
}

std::vector<const Pickled*> Unpickler::pop_to_mark() {
  require(!marks_.empty(), "a mark is missing");
  const size_t count = stack_.size() - marks_.back();
  marks_.pop_back();
  return pop(count);
}

bool Unpickler::read_value(char opcode) {
  const auto integer = [&](uint64_t value) { push({Kind::integer, static_cast<int64_t>(value)}); };
  const auto text = [&](size_t length_bytes) { push({Kind::text, 0, std::string(take(take_number(length_bytes)))}); };
  switch (opcode) {
    case 'K':
      return integer(take_number(1)), true;
    case 'M':
      return integer(take_number(2)), true;
    case 'J':
      return integer(static_cast<int32_t>(take_number(4))), true;
    case '\x8a':  // LONG1; only lengths and offsets are used, which are never negative
      return integer(take_number(take_number(1))), true;
    case 'X':
    case 'T':
    case 'B':
      return text(4), true;
    case '\x8c':
    case 'U':
    case 'C':
      return text(1), true;
    case 'G':
      take(8);
      [[fallthrough]];
    case 'N':
    case '\x88':
    case '\x89':
      return push({}), true;
    default:
      return false;
  }
}

bool Unpickler::read_collection(char opcode) {
  const auto extend = [&](const std::vector<const Pickled*>& items) {
    top().items.insert(top().items.end(), items.begin(), items.end());
  };
  switch (opcode) {
    case '}':
      return push({Kind::dictionary}), true;
    case ']':
    case ')':
    case '\x8f':
      return push({Kind::sequence}), true;
    case 't':
      return push({Kind::sequence, 0, "", pop_to_mark()}), true;
    case '\x85':
    case '\x86':
    case '\x87':
      return push({Kind::sequence, 0, "", pop(opcode - '\x84')}), true;
    case 'a':
      return extend(pop(1)), true;
    case 's':
      return extend(pop(2)), true;
    case 'e':
    case 'u':
    case '\x90':
      return extend(pop_to_mark()), true;
    default:
      return false;
  }
}

bool Unpickler::read_object(char opcode) {
  if (opcode == 'c') {
    const std::string module = take_line();
    push({Kind::global, 0, module + '.' + take_line()});
  } else if (opcode == '\x93') {  // STACK_GLOBAL
    const auto names = pop(2);
    push({Kind::global, 0, names[0]->text + '.' + names[1]->text});
  } else if (opcode == 'R' || opcode == '\x81') {  // REDUCE, NEWOBJ
    const auto parts = pop(2);
    if (parts[0]->text != "collections.OrderedDict")
      return push({Kind::call, 0, parts[0]->text, parts[1]->items}), true;
    // Python 2 passes the entries as a list of pairs.
    Pickled dictionary{Kind::dictionary};
    for (const Pickled* pair : parts[1]->items.empty() ? parts[1]->items : parts[1]->items[0]->items) {
      require(pair->items.size() == 2, "a dictionary's entry is no pair");
      dictionary.items.insert(dictionary.items.end(), pair->items.begin(), pair->items.end());
    }
    push(std::move(dictionary));
  } else if (opcode == 'b') {  // BUILD; an object's attributes hold no weights
    pop(1);
  } else if (opcode == 'Q') {
    push({Kind::persistent, 0, "", pop(1)[0]->items});
  } else {
    return false;
  }
  return true;
}

bool Unpickler::read_bookkeeping(char opcode) {
  if (opcode == '\x80' || opcode == '\x95') {  // PROTO, FRAME
    take(opcode == '\x80' ? 1 : 8);
  } else if (opcode == '(') {
    marks_.push_back(stack_.size());
  } else if (opcode == 'q' || opcode == 'r' || opcode == '\x94') {
    const uint64_t slot = opcode == '\x94' ? memo_.size() : take_number(opcode == 'q' ? 1 : 4);
    memo_[slot] = &top();
  } else if (opcode == 'h' || opcode == 'j') {
    const auto known = memo_.find(take_number(opcode == 'h' ? 1 : 4));
    require(known != memo_.end(), "it recalls a value that it never stored");
    stack_.push_back(known->second);
  } else {
    return false;
  }
  return true;
}

const Pickled& Unpickler::next() {
  stack_.clear();
  marks_.clear();
  memo_.clear();
  for (char opcode = take(1)[0]; opcode != '.'; opcode = take(1)[0]) {
    spend(1);
    if (!read_value(opcode) && !read_collection(opcode) && !read_object(opcode) && !read_bookkeeping(opcode))
      throw std::runtime_error(fmt::format("it has the pickle opcode {:#04x}", static_cast<uint8_t>(opcode)));
  }
  return top();
}

}  // namespace vitreo
