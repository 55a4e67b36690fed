#include "trainer/distributed/batch_shard.h"

#include <torch/torch.h>

#include "core/ranks.h"

namespace vitreo {
namespace {

using torch::Tensor;

Tensor all_reduce_tensor(const Tensor& values) {
  const Tensor sums = values.to(torch::kCPU, torch::kFloat64, false, true, torch::MemoryFormat::Contiguous);
  ranks::all_reduce_sum(std::span(sums.data_ptr<double>(), sums.numel()));
  return sums.to(values.options());
}

struct SumOverRanks : torch::autograd::Function<SumOverRanks> {
  static Tensor forward(torch::autograd::AutogradContext* /*context*/, const Tensor& values) {
    return all_reduce_tensor(values);
  }

  static torch::autograd::tensor_list backward(torch::autograd::AutogradContext* /*context*/,
                                               const torch::autograd::tensor_list& gradients) {
    return {all_reduce_tensor(gradients[0])};
  }
};

}  // namespace

Tensor sum_over_ranks(const Tensor& values) {
  return ranks::get_world_size() == 1 ? values : SumOverRanks::apply(values);
}

BatchShard::BatchShard(int64_t batch_size) : global_size(batch_size), end(batch_size), max_size(batch_size) {
  const int world_size = ranks::get_world_size();
  if (batch_size < world_size) return;
  first = batch_size * ranks::get_rank() / world_size;
  end = batch_size * (ranks::get_rank() + 1) / world_size;
  max_size = (batch_size + world_size - 1) / world_size;
}

Tensor BatchShard::all_gather(const Tensor& local, int64_t axis) const {
  if (size() == global_size || !local.defined()) return local;
  return sum_over_ranks(torch::constant_pad_nd(local.movedim(axis, -1), {first, global_size - end}).movedim(-1, axis));
}

}  // namespace vitreo
