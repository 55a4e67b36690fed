#include "trainer/models/normalise.h"

#include <torch/torch.h>

#include "core/ranks.h"
#include "trainer/distributed/batch_shard.h"
#include "trainer/kernels/batch_norm.h"
#include "trainer/kernels/processor.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::tensor_list;

std::atomic<bool> synchronizes_batch_norm = true;

constexpr double kMomentum = 0.1;
constexpr auto kChannelsLast = torch::MemoryFormat::ChannelsLast;

/// Calls `use(passes, values_of)`, where the second gives a map's values as the first wants them, or null.
template <class Use>
void with_passes(const Tensor& x, bool relu, const Use& use) {
  const auto as = [&]<class Value>(Value /*type*/) {
    use(BatchNormPasses<Value>{x.numel() / x.size(1), x.size(1), relu},
        [](const Tensor& map) { return map.defined() ? static_cast<Value*>(map.data_ptr()) : nullptr; });
  };
  x.scalar_type() == torch::kFloat32 ? as(float{}) : as(uint16_t{});
}

float* floats(const Tensor& tensor) { return tensor.data_ptr<float>(); }

Tensor applied(const Tensor& x, const Tensor& gain, const Tensor& offset, bool relu, const Tensor& shortcut) {
  Tensor y = torch::empty_like(x);
  with_passes(x, relu, [&](const auto& passes, const auto& values_of) {
    passes.apply(values_of(x), floats(gain), floats(offset), values_of(shortcut), values_of(y));
  });
  return y;
}

struct LearningNorm : torch::autograd::Function<LearningNorm> {
  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& scale, const Tensor& shift,
                        const std::optional<Tensor>& shortcut, const NormState* running, bool relu) {
    const Tensor mean = torch::empty_like(scale);
    const Tensor variance = torch::empty_like(scale);
    with_passes(x, relu, [&](const auto& passes, const auto& values_of) {
      passes.measure(values_of(x), floats(mean), floats(variance));
    });
    const double pixels = static_cast<double>(x.numel()) / static_cast<double>(x.size(1));
    running->mean.lerp_(mean, kMomentum);
    running->variance.lerp_(variance * (pixels / (pixels - 1)), kMomentum);
    const Tensor inverse_deviation = (variance + kNormEpsilon).rsqrt_();
    const Tensor gain = scale * inverse_deviation;
    Tensor y = applied(x, gain, torch::addcmul(shift, gain, mean, -1), relu, shortcut.value_or(Tensor()));
    context->save_for_backward({x, y, mean, inverse_deviation, gain});
    context->saved_data = {{"relu", relu}, {"shortcut", shortcut.has_value()}};
    return y;
  }

  static tensor_list backward(AutogradContext* context, const tensor_list& gradients) {
    const tensor_list saved = context->get_saved_variables();
    const Tensor gradient = gradients[0].contiguous(kChannelsLast);
    tensor_list of = {torch::empty_like(saved[0]),
                      torch::empty_like(saved[2]),
                      torch::empty_like(saved[2]),
                      context->saved_data["shortcut"].toBool() ? torch::empty_like(saved[0]) : Tensor(),
                      {},
                      {}};
    with_passes(saved[0], context->saved_data["relu"].toBool(), [&](const auto& passes, const auto& values_of) {
      passes.backward(values_of(gradient),
                      {values_of(saved[0]), values_of(saved[1]), floats(saved[2]), floats(saved[3]), floats(saved[4])},
                      values_of(of[0]), values_of(of[3]), floats(of[1]), floats(of[2]));
    });
    return of;
  }
};

/// With the statistics of all ranks' frames together.
Tensor normalised_across_ranks(const Tensor& x, const NormState& norm) {
  const auto [own_variance, own_mean] = torch::var_mean(x.to(torch::kFloat32), {0, 2, 3}, 0, false);
  const Tensor centre = own_mean.to(torch::kFloat64);
  const Tensor sums = sum_over_ranks(torch::stack({torch::ones_like(centre), centre, own_variance + centre.square()}) *
                                     (x.numel() / x.size(1)));
  const Tensor mean = sums[1] / sums[0];
  const Tensor variance = sums[2] / sums[0] - mean.square();
  norm.mean.lerp_(mean.detach().to(torch::kFloat32), kMomentum);
  norm.variance.lerp_((variance * sums[0] / (sums[0] - 1)).detach().to(torch::kFloat32), kMomentum);
  const Tensor gain = norm.scale * (variance + kNormEpsilon).rsqrt();
  const auto each = [](const Tensor& values) { return values.to(torch::kFloat32).view({-1, 1, 1}); };
  return torch::addcmul(each(norm.shift - gain * mean), x, each(gain)).to(x.dtype());
}

bool suits_kernel(const Tensor& x, const Tensor& shortcut) {
  return !uses_gpu_code_path(x.device()) && has_avx2() && x.size(1) % kLanes == 0 && x.numel() > x.size(1) &&
         x.is_contiguous(kChannelsLast) &&
         (x.scalar_type() == torch::kFloat32 || x.scalar_type() == torch::kBFloat16) &&
         (!shortcut.defined() || (shortcut.is_contiguous(kChannelsLast) && shortcut.dtype() == x.dtype()));
}

}  // namespace

void set_batch_norm_synchronized(bool is_synchronized) { synchronizes_batch_norm = is_synchronized; }
bool is_batch_norm_synchronized() { return synchronizes_batch_norm; }

Tensor normalise(const Tensor& x, const NormState& norm, bool training, bool relu, const Tensor& shortcut) {
  const bool together = training && synchronizes_batch_norm && ranks::get_world_size() > 1;
  if (suits_kernel(x, shortcut) && training && !together) {
    return LearningNorm::apply(x, norm.scale, norm.shift, shortcut.defined() ? std::optional(shortcut) : std::nullopt,
                               &norm, relu);
  }
  if (suits_kernel(x, shortcut) && !training && !torch::GradMode::is_enabled()) {
    const Tensor gain = norm.scale * (norm.variance + kNormEpsilon).rsqrt_();
    return applied(x, gain, torch::addcmul(norm.shift, gain, norm.mean, -1), relu, shortcut);
  }
  Tensor y = together ? normalised_across_ranks(x, norm)
                      : torch::batch_norm(x, norm.scale, norm.shift, norm.mean, norm.variance, training, kMomentum,
                                          kNormEpsilon, true);
  if (shortcut.defined()) y.add_(shortcut);
  return relu ? y.relu_() : y;
}

}  // namespace vitreo
