#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/gpu/cuda_driver.h"
#include "data/source/sample_source.h"

namespace vitreo {

namespace nb = nanobind;

/// Runs `work` while other Python threads may.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// An array over memory that `owner` keeps alive: a NumPy array, or a DLPack producer for the selected CUDA device.
template <class Owner>
nb::object array_over(void* data, const std::vector<size_t>& shape, nb::dlpack::dtype type, Owner owner,
                      MemorySpace memory_space = MemorySpace::host) {
  const nb::capsule keeper(new Owner(std::move(owner)), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  if (memory_space == MemorySpace::device) {
    return nb::cast(nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), keeper, nullptr, type,
                                               nb::device::cuda::value, cuda::get_selected_device()->index));
  }
  return nb::cast(nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), keeper, nullptr, type));
}

/// Each stream as [frame, row, column], or with channels last. The pixels are not copied.
inline nb::dict to_python(const Batch& batch) {
  nb::dict arrays;
  for (const auto& [stream, images] : batch) {
    std::vector<size_t> shape = {images.count, static_cast<size_t>(images.shape.height),
                                 static_cast<size_t>(images.shape.width)};
    if (images.shape.channels > 1) shape.push_back(images.shape.channels);
    arrays[name_of(stream).c_str()] = array_over(
        images.data.get(), shape, images.shape.bytes_per_channel == 2 ? nb::dtype<uint16_t>() : nb::dtype<uint8_t>(),
        images.data, images.memory_space);
  }
  return arrays;
}

/// Each column as an array of numbers, or as a list of texts.
inline nb::dict to_python(const LabelTable& table) {
  nb::dict columns;
  for (const std::string& name : table.names()) {
    if (table.holds_text(name)) {
      columns[name.c_str()] = nb::cast(table.texts(name));
    } else {
      const auto numbers = std::make_shared<std::vector<double>>(table.numbers(name));
      columns[name.c_str()] = array_over(numbers->data(), {numbers->size()}, nb::dtype<double>(), numbers);
    }
  }
  return columns;
}

}  // namespace vitreo
