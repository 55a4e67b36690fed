#pragma once

#include <torch/types.h>

#include <span>

// Data-parallel training. Every rank draws the same batch and runs its shard through the model. The outputs are then
// gathered, so that all compute the same losses, with every negative; the mean of their gradients is the batch's.
namespace vitreo {

/// The sum over all ranks, through which gradients flow back to all.
torch::Tensor sum_over_ranks(const torch::Tensor& values);

/// The items of a batch that this rank takes. With fewer items than ranks, each takes all.
struct BatchShard {
  explicit BatchShard(int64_t batch_size);

  int64_t size() const { return end - first; }

  /// This rank's slice of `global`, whose items lie along the first axis.
  torch::Tensor select(const torch::Tensor& global) const { return global.slice(0, first, end); }

  template <class Item>
  std::span<const Item> select(const std::vector<Item>& global) const {
    return std::span(global).subspan(first, size());
  }

  /// Concatenates all ranks' slices along `axis`, with gradients. An undefined tensor stays undefined. Collective.
  torch::Tensor all_gather(const torch::Tensor& local, int64_t axis = 0) const;

  int64_t global_size, first = 0, end;
  int64_t max_size;  ///< Of any rank's shard.
};

}  // namespace vitreo
