#include "trainer/data/transforms.h"

#include <torch/torch.h>

#include "core/parallel/threads.h"
#include "trainer/data/preprocessing.h"
#include "trainer/kernels/photometric.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

/// The padding modes of `grid_sampler`.
enum class GridPadding : uint8_t { zeros, border, reflection };

/// [frame, count, 1, 1]: the floats of each frame's transform from `byte_offset` on.
Tensor get_field(const Tensor& transforms, size_t byte_offset, int64_t count = 1) {
  return transforms.narrow(1, static_cast<int64_t>(byte_offset / sizeof(float)), count).unsqueeze(2).unsqueeze(3);
}

/// Samples bilinearly. The first six columns of `transforms` are each frame's `input_from_output`.
Tensor warp_images(const Tensor& images, const Tensor& transforms, GridPadding padding) {
  const auto get_normalized_row = [&](int64_t first_column, int64_t size) {
    const Tensor row = transforms.narrow(1, first_column, 3) * (2.0 / static_cast<double>(size));
    row.select(1, 2).add_(1.0 / static_cast<double>(size) - 1);
    return row;
  };
  const int64_t rows = images.size(2);
  const int64_t columns = images.size(3);
  // [frame, 1, 1, (x, y)] for each column of the matrix
  const std::vector<Tensor> terms =
      torch::stack({get_normalized_row(0, columns), get_normalized_row(3, rows)}, 1).view({-1, 1, 1, 2, 3}).unbind(4);
  const Tensor by_row = torch::addcmul(terms[2], terms[1], torch::arange(rows, transforms.options()).view({-1, 1, 1}));
  const Tensor grid = by_row + terms[0] * torch::arange(columns, transforms.options()).view({-1, 1});
  return torch::grid_sampler(images, grid, 0, std::to_underlying(padding), false);
}

/// `sigmas_px` is [frame, 1, 1, 1].
Tensor blur_images(const Tensor& images, const Tensor& sigmas_px) {
  const auto radius = static_cast<int64_t>(std::ceil(3 * kMaxBlurFraction * static_cast<float>(images.size(3))));
  const Tensor offsets = torch::arange(-radius, radius + 1, images.options());
  const Tensor kernels = (-0.5 * (offsets / sigmas_px.clamp_min(1e-3)).square())
                             .softmax(3)
                             .expand({-1, images.size(1), -1, -1})
                             .reshape({-1, 1, 1, offsets.size(0)});
  const Tensor planes = torch::reflection_pad2d(images.flatten(0, 1).unsqueeze(0), {radius, radius, radius, radius});
  const auto convolve = [&](const Tensor& input, const Tensor& weight) {
    return torch::conv2d(input, weight, {}, torch::IntArrayRef{1, 1}, torch::IntArrayRef{0, 0}, 1, kernels.size(0));
  };
  return convolve(convolve(planes, kernels), kernels.view({-1, 1, offsets.size(0), 1})).reshape(images.sizes());
}

Tensor make_noise_table() {
  Random random(Key().child("noise"));
  Tensor table = torch::empty({kNoiseTableSize});
  std::generate_n(table.data_ptr<float>(), kNoiseTableSize, [&] { return random.uniform(-1, 1); });
  return table;
}

}  // namespace

ImageAugmenter::ImageAugmenter(torch::Device device, Options options)
    : options_(options), noise_table_(options.is_photometric ? make_noise_table().to(device) : Tensor()) {}

Tensor ImageAugmenter::augment_with_tensor_operations(const Tensor& pixels, const Tensor& transforms) const {
  const int64_t channels = pixels.size(3);
  Tensor images = warp_images(pixels.permute({0, 3, 1, 2}).to(torch::kFloat32), transforms,
                              options_.border == BorderMode::zeros ? GridPadding::zeros : GridPadding::reflection);
  if (options_.blurs) images = blur_images(images, get_field(transforms, offsetof(ImageTransform, blur_sigma_px)));
  if (options_.is_photometric) {
    const auto get_integer = [&](size_t byte_offset) { return get_field(transforms, byte_offset).to(torch::kInt32); };
    const Tensor entries = torch::arange(pixels[0].numel(), pixels.options().dtype(torch::kInt32))
                               .view(pixels[0].sizes())
                               .div(get_integer(offsetof(ImageTransform, noise_run_length)), "trunc")
                               .add_(get_integer(offsetof(ImageTransform, noise_offset)))
                               .bitwise_and_(kNoiseTableSize - 1);
    const Tensor noise = noise_table_.index_select(0, entries.flatten()).view(pixels.sizes()).permute({0, 3, 1, 2});
    images = torch::addcmul(get_field(transforms, offsetof(ImageTransform, haze_grey)), images,
                            get_field(transforms, offsetof(ImageTransform, tints), channels))
                 .addcmul_(noise, get_field(transforms, offsetof(ImageTransform, noise_amplitude_grey)))
                 .clamp_(0, 255);
  }
  Tensor output = torch::empty_like(images, torch::MemoryFormat::ChannelsLast);
  return torch::mul_out(output, images, get_field(transforms, offsetof(ImageTransform, gains), channels) / 255);
}

Tensor ImageAugmenter::augment_images(const Tensor& pixels, const Tensor& transforms) const {
  if (uses_gpu_code_path(pixels.device())) return augment_with_tensor_operations(pixels, transforms);
  const Tensor input = pixels.contiguous();
  const Tensor parameters = transforms.contiguous();
  const Tensor output = torch::empty(input.sizes(), torch::kUInt8);
  const ImageShape shape{static_cast<int>(input.size(2)), static_cast<int>(input.size(1)),
                         static_cast<int>(input.size(3))};
  parallel_for(input.size(0), [&](size_t slot) {
    const ImageTransform& transform = static_cast<const ImageTransform*>(parameters.const_data_ptr())[slot];
    uint8_t* image = output.data_ptr<uint8_t>() + slot * shape.bytes();
    warp_and_blur(input.const_data_ptr<uint8_t>() + slot * shape.bytes(), shape, transform.input_from_output,
                  options_.border, transform.blur_sigma_px, image);
    if (options_.is_photometric)
      apply_photometric(image, shape.height, shape.width, shape.channels, transform,
                        noise_table_.const_data_ptr<float>());
  });
  return to_unit_range(output, get_field(parameters, offsetof(ImageTransform, gains), shape.channels).flatten(1));
}

Tensor ImageAugmenter::augment_scans(const Tensor& pixels, const Tensor& transforms) const {
  const Tensor planes = pixels.permute({0, 3, 1, 2});
  return augment_images(planes.flatten(0, 1).unsqueeze(3), transforms.flatten(0, 1)).reshape(planes.sizes());
}

Tensor apply_view_transforms(const Tensor& images, const Tensor& transforms) {
  // Contrast blends with the image's mean and saturation with each pixel's, so both reduce to one pass over the view.
  Tensor view = warp_images(images, transforms, GridPadding::border);
  const Tensor brightness = get_field(transforms, offsetof(ViewTransform, brightness));
  const Tensor contrast = get_field(transforms, offsetof(ViewTransform, contrast));
  const Tensor saturation = get_field(transforms, offsetof(ViewTransform, saturation));
  const Tensor grey = view.mean(1, true);
  const Tensor offset = torch::addcmul(grey.mean({2, 3}, true) * brightness * (1 - contrast), grey,
                                       brightness * contrast * (1 - saturation));
  Tensor output = torch::empty_like(view, torch::MemoryFormat::ChannelsLast);
  return torch::addcmul_out(output, offset, view, brightness * contrast * saturation).clamp_(0, 1);
}

}  // namespace vitreo
