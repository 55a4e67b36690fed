#include "trainer/weights/torch_file.h"

#include <caffe2/serialize/inline_container.h>
#include <torch/torch.h>

#include "core/error.h"
#include "core/mapped_file.h"
#include "core/out_of_memory.h"
#include "trainer/weights/pickle.h"

namespace vitreo {
namespace {

using Kind = Pickled::Kind;

const std::map<std::string, torch::Dtype> kStorages = {
    {"torch.DoubleStorage", torch::kFloat64}, {"torch.FloatStorage", torch::kFloat32},
    {"torch.HalfStorage", torch::kFloat16},   {"torch.BFloat16Storage", torch::kBFloat16},
    {"torch.LongStorage", torch::kInt64},     {"torch.IntStorage", torch::kInt32},
    {"torch.ByteStorage", torch::kUInt8},     {"torch.BoolStorage", torch::kBool}};

/// A storage's id is ("storage", its class, its key, its device, its length).
const std::string& key_of(const Pickled& storage) { return storage.items.at(2)->text; }

torch::Dtype type_of(const Pickled& storage) {
  const auto known = kStorages.find(storage.items.at(1)->text);
  if (known == kStorages.end()) throw std::runtime_error("it has tensors of the type " + storage.items[1]->text);
  return known->second;
}

Tensor copy_of(std::string_view bytes, torch::Dtype type) {
  Tensor values = torch::empty({static_cast<int64_t>(bytes.size() / torch::elementSize(type))}, type);
  std::ranges::copy(bytes.substr(0, values.nbytes()), static_cast<char*>(values.data_ptr()));
  return values;
}

std::vector<int64_t> integers(const Pickled& sequence) {
  std::vector<int64_t> values(sequence.items.size());
  std::ranges::transform(sequence.items, values.begin(), &Pickled::integer);
  return values;
}

const Pickled* state_dictionary(const Pickled& root) {
  if (root.kind != Kind::dictionary) throw std::runtime_error("it holds no dictionary; save the model's state_dict()");
  for (size_t i = 0; i + 1 < root.items.size(); i += 2) {
    const std::string& key = root.items[i]->text;
    if ((key == "state_dict" || key == "model") && root.items[i + 1]->kind == Kind::dictionary)
      return root.items[i + 1];
  }
  return &root;
}

Tensors tensors_in(const Pickled& root, const std::function<Tensor(const Pickled& storage)>& values_of) {
  const Pickled& state = *state_dictionary(root);
  Tensors tensors;
  for (size_t i = 0; i + 1 < state.items.size(); i += 2) {
    const std::string& name = state.items[i]->text;
    const Pickled* value = state.items[i + 1];
    if (value->text.starts_with("torch._utils._rebuild_parameter")) value = value->items.at(0);
    if (value->text != "torch._utils._rebuild_tensor_v2" && value->text != "torch._utils._rebuild_tensor")
      throw std::runtime_error(fmt::format("its entry {:?} is not a tensor", name));
    // The arguments are the storage, the offset, the shape and the strides. LibTorch checks them against each other.
    const auto& arguments = value->items;
    const Tensor values = values_of(*arguments.at(0));
    const Tensor view =
        values.as_strided(integers(*arguments.at(2)), integers(*arguments.at(3)), arguments.at(1)->integer);
    if (view.numel() > values.numel()) throw std::runtime_error(fmt::format("{:?} is larger than its storage", name));
    tensors[name.starts_with("module.") ? name.substr(7) : name] = view;
  }
  return tensors;
}

Tensors read_zip_form(const fs::path& path) {
  caffe2::serialize::PyTorchStreamReader zip(path.string());
  const auto record = [&](const std::string& name) {
    if (zip.getRecordSize(name) > fs::file_size(path)) throw std::runtime_error("it is compressed");
    const auto [data, size] = zip.getRecord(name);
    return std::string(static_cast<const char*>(data.get()), size);
  };
  const std::string pickle = record("data.pkl");
  Unpickler unpickler(pickle);
  Tensors storages;
  return tensors_in(unpickler.next(), [&](const Pickled& storage) {
    Tensor& values = storages[key_of(storage)];
    if (!values.defined()) values = copy_of(record("data/" + key_of(storage)), type_of(storage));
    return values;
  });
}

/// Three pickles of preamble, the value, the keys of its storages, and each storage after its length in elements.
Tensors read_older_form(std::string_view bytes) {
  Unpickler unpickler(bytes);
  for (int i = 0; i < 3; ++i) unpickler.next();
  const Pickled& root = unpickler.next();
  std::map<std::string, torch::Dtype> types;
  std::set<const Pickled*> seen;
  for (std::vector<const Pickled*> waiting = {&root}; !waiting.empty();) {
    const Pickled* value = waiting.back();
    waiting.pop_back();
    if (!seen.insert(value).second) continue;
    if (value->kind == Kind::persistent) types[key_of(*value)] = type_of(*value);
    waiting.insert(waiting.end(), value->items.begin(), value->items.end());
  }
  Tensors storages;
  for (const Pickled* key : unpickler.next().items) {
    const torch::Dtype type = types.at(key->text);
    const uint64_t elements = std::min<uint64_t>(unpickler.take_number(8), bytes.size());
    storages[key->text] = copy_of(unpickler.take(elements * torch::elementSize(type)), type);
  }
  return tensors_in(root, [&](const Pickled& storage) { return storages.at(key_of(storage)); });
}

}  // namespace

Tensors read_torch_file(const fs::path& path) {
  const MappedFile file(path);
  try {
    return file.bytes().starts_with("PK") ? read_zip_form(path) : read_older_form(file.bytes());
  } catch (const std::exception& error) {
    if (is_failed_allocation(error)) throw;
    const std::string_view why = error.what();
    throw InputError("{}: is truncated, or not a file of PyTorch weights: {}", path, why.substr(0, why.find('\n')));
  }
}

}  // namespace vitreo
