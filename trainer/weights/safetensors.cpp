#include "trainer/weights/safetensors.h"

#include <torch/torch.h>

#include <cstring>

#include "core/error.h"
#include "core/json_limits.h"
#include "core/mapped_file.h"
#include "core/out_of_memory.h"
#include "trainer/weights_check.h"

namespace vitreo {
namespace {

constexpr const char* kChecksumKey = "vitreo_sha256";
constexpr const char* kHeaderChecksumKey = "vitreo_header_sha256";
constexpr size_t kLongestHeader = 100'000'000;  // as the format's own reader has it
const std::map<std::string, torch::Dtype> kTypes = {
    {"F64", torch::kFloat64}, {"F32", torch::kFloat32}, {"F16", torch::kFloat16}, {"BF16", torch::kBFloat16},
    {"I64", torch::kInt64},   {"I32", torch::kInt32},   {"U8", torch::kUInt8},    {"BOOL", torch::kBool}};

/// Tensors that overlap could multiply a small file, so each is taken from `bytes_left`.
torch::Tensor read_tensor(const Json& entry, std::string_view data, size_t& bytes_left) {
  const auto shape = entry.at("shape").get<std::vector<int64_t>>();
  const auto [first, end] = entry.at("data_offsets").get<std::array<size_t, 2>>();
  const torch::Dtype type = kTypes.at(entry.at("dtype"));
  auto bytes = static_cast<double>(torch::elementSize(type));
  for (const int64_t length : shape) bytes *= length < 0 ? std::nan("") : static_cast<double>(length);
  if (first > end || end > data.size() || end - first > bytes_left || bytes != static_cast<double>(end - first))
    throw std::out_of_range("a tensor lies outside the file");
  bytes_left -= end - first;
  torch::Tensor tensor = torch::empty(shape, type);
  std::ranges::copy(data.substr(first, end - first), static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

}  // namespace

void write_safetensors(const fs::path& path, const TensorFile& file) {
  Json header = {{"__metadata__", file.metadata}};
  std::string data;
  size_t bytes = size_t{1} << 22U;  // room for the header
  for (const auto& [name, tensor] : file.tensors) bytes += tensor.nbytes();
  data.reserve(bytes);
  for (const auto& [name, tensor] : file.tensors) {
    const torch::Tensor plain = tensor.detach().cpu().contiguous();
    const auto type = std::ranges::find(kTypes, plain.scalar_type(), [](const auto& entry) { return entry.second; });
    check_invariant(type != kTypes.end(), "safetensors has a name for the tensor's type");
    header[name] = {{"dtype", type->first},
                    {"shape", plain.sizes().vec()},
                    {"data_offsets", {data.size(), data.size() + plain.nbytes()}}};
    data.append(static_cast<const char*>(plain.data_ptr()), plain.nbytes());
  }
  header["__metadata__"][kChecksumKey] = sha256(data);
  const std::string of_header = sha256(header.dump());
  header["__metadata__"][kHeaderChecksumKey] = of_header;
  std::string text = header.dump();
  text.append((8 - text.size() % 8) % 8, ' ');
  const uint64_t length = text.size();
  write_file(path, data.insert(0, std::string(reinterpret_cast<const char*>(&length), sizeof length) + text));
}

TensorFile read_safetensors(const fs::path& path) {
  const MappedFile mapped(path);
  const std::string_view bytes = mapped.bytes();
  uint64_t length = 0;
  if (bytes.size() >= sizeof length) std::memcpy(&length, bytes.data(), sizeof length);
  if (length == 0 || length > kLongestHeader || length > bytes.size() - sizeof length)
    throw InputError("{}: is truncated, or not a safetensors file", path);
  const std::string_view data = bytes.substr(sizeof length + length);
  check_json_limits(bytes.substr(sizeof length, length), path);
  TensorFile file;
  Json header;
  try {
    header = Json::parse(bytes.substr(sizeof length, length));
    size_t bytes_left = data.size();
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(file.metadata);
      } else {
        file.tensors[name] = read_tensor(entry, data, bytes_left);
      }
    }
  } catch (const std::exception& error) {
    if (is_failed_allocation(error)) throw;
    throw InputError("{}: is truncated, or not a safetensors file: {}", path, error.what());
  }
  const auto of_data = file.metadata.extract(kChecksumKey);
  const auto of_header = file.metadata.extract(kHeaderChecksumKey);
  if (of_header) header["__metadata__"].erase(kHeaderChecksumKey);
  if ((of_header && of_header.mapped() != sha256(header.dump())) || (of_data && of_data.mapped() != sha256(data)))
    throw InputError("{}: has been altered (its checksum differs)", path);
  return file;
}

void check_weights_file(const fs::path& path) { read_safetensors(path); }

}  // namespace vitreo
