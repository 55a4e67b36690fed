// The file is TFRecords of tensorflow.Event messages. Their few fields are spelt here, so as not to depend on the
// version of Protocol Buffers that LibTorch brings.
#include "trainer/engine/tensorboard.h"

#include <crc32c/crc32c.h>

#include <chrono>
#include <cstring>

#include "core/error.h"

namespace vitreo {
namespace {

// A field's number times eight, plus its wire type.
enum Field : char {
  kWallTime = 1 * 8 + 1,
  kStep = 2 * 8 + 0,
  kFileVersion = 3 * 8 + 2,
  kSummary = 5 * 8 + 2,
  kSessionLog = 7 * 8 + 2,
  kStatusOfSession = 1 * 8 + 0,
  kValueOfSummary = 1 * 8 + 2,
  kTagOfValue = 1 * 8 + 2,
  kNumberOfValue = 2 * 8 + 5
};
constexpr uint64_t kStarted = 1;

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string whole(Field field, uint64_t value) {
  std::string bytes(1, field);
  for (; value >= 128; value /= 128) bytes += static_cast<char>(128 + value % 128);
  return bytes + static_cast<char>(value);
}

std::string nested(Field field, const std::string& bytes) { return whole(field, bytes.size()) + bytes; }

std::string with_checksum(const std::string& bytes) {
  return bytes + bytes_of(std::rotr(crc32c::Crc32c(bytes), 15) + 0xa282ead8U);
}

double now_s() { return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace

EventFile::EventFile(const fs::path& folder, int64_t first_step)
    : path_(folder / fmt::format("events.out.tfevents.{:.6f}.vitreo", now_s())) {
  fs::create_directories(folder);
  file_.open(path_, std::ios::binary);
  write(0, nested(kFileVersion, "brain.Event:2"));
  write(first_step, nested(kSessionLog, whole(kStatusOfSession, kStarted)));
}

void EventFile::add(int64_t step, const std::map<std::string, double>& scalars) {
  std::string summary;
  for (const auto& [tag, value] : scalars)
    summary += nested(kValueOfSummary, nested(kTagOfValue, tag) + static_cast<char>(kNumberOfValue) +
                                           bytes_of(static_cast<float>(value)));
  write(step, nested(kSummary, summary));
}

void EventFile::write(int64_t step, const std::string& what) {
  const std::string event = static_cast<char>(kWallTime) + bytes_of(now_s()) + whole(kStep, step) + what;
  if (!(file_ << with_checksum(bytes_of(uint64_t{event.size()})) << with_checksum(event) << std::flush))
    throw Failure("{}: cannot write: {}", path_, std::strerror(errno));
}

}  // namespace vitreo
