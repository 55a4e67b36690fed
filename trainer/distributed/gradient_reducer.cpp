#include "trainer/distributed/gradient_reducer.h"

#include <torch/csrc/autograd/functions/accumulate_grad.h>
#include <torch/torch.h>

#include <set>

#include "core/ranks.h"
#include "trainer/models/device.h"

namespace vitreo {
namespace {

using torch::Tensor;

struct WhenAccumulated : torch::autograd::PostAccumulateGradHook {
  explicit WhenAccumulated(std::function<void()> call) : call(std::move(call)) {}
  void operator()(const Tensor& /*parameter*/) override { call(); }
  std::function<void()> call;
};

/// The leaves that a backward pass from these outputs will reach.
std::set<const void*> leaves_under(const std::vector<Tensor>& outputs) {
  std::set<const void*> leaves;
  std::set<torch::autograd::Node*> seen = {nullptr};
  std::vector<torch::autograd::Node*> open(outputs.size());
  std::ranges::transform(outputs, open.begin(), [](const Tensor& output) { return output.grad_fn().get(); });
  while (!open.empty()) {
    torch::autograd::Node* node = open.back();
    open.pop_back();
    if (!seen.insert(node).second) continue;
    if (const auto* leaf = dynamic_cast<torch::autograd::AccumulateGrad*>(node))
      leaves.insert(leaf->variable.unsafeGetTensorImpl());
    for (const auto& edge : node->next_edges()) open.push_back(edge.function.get());
  }
  return leaves;
}

}  // namespace

GradientReducer::GradientReducer(const std::vector<Tensor>& parameters, int64_t bucket_values) {
  if (ranks::get_world_size() == 1) return;
  int64_t room = 0;
  // The last layers get their gradients first.
  for (const Tensor& parameter : std::vector(parameters.rbegin(), parameters.rend())) {
    if (!parameter.requires_grad()) continue;
    if (room <= 0) {
      buckets_.emplace_back();
      room = bucket_values;
    }
    room -= parameter.numel();
    buckets_.back().parameters.push_back(parameter);
    hooked_.emplace_back(parameter, buckets_.size() - 1);
    torch::autograd::impl::set_post_acc_grad_hooks(
        parameter, std::make_unique<WhenAccumulated>([this, bucket = buckets_.size() - 1] {
          const std::scoped_lock lock(mutex_);
          if (listening_ && --buckets_[bucket].awaited == 0) send_full_buckets();
        }));
  }
}

GradientReducer::~GradientReducer() {
  for (const auto& [parameter, bucket] : hooked_) torch::autograd::impl::set_post_acc_grad_hooks(parameter, nullptr);
}

void GradientReducer::compute_gradients(const StepOutput& output) {
  const Tensor total = sum_losses(output.losses);
  if (output.finish_backward) {
    total.backward();
    output.finish_backward(std::bind_front(&GradientReducer::backward, this));
  } else if (total.requires_grad()) {
    backward({total}, {});
  }
  finish();
}

/// Only during the last pass of a step are gradients final.
void GradientReducer::backward(const std::vector<Tensor>& outputs, const std::vector<Tensor>& gradients) {
  if (!buckets_.empty()) {
    const std::set<const void*> reached = leaves_under(outputs);
    for (const auto& [parameter, bucket] : hooked_)
      buckets_[bucket].awaited += reached.contains(parameter.unsafeGetTensorImpl()) ? 1 : 0;
  }
  listening_ = true;
  torch::autograd::backward(outputs, gradients);
  listening_ = false;
}

/// Buckets leave in one order on every rank, whenever each fills.
void GradientReducer::send_full_buckets() {
  const torch::NoGradGuard no_gradients;
  for (; sent_ < buckets_.size() && buckets_[sent_].awaited == 0; ++sent_) {
    Bucket& bucket = buckets_[sent_];
    std::vector<Tensor> pieces;
    std::vector<float> known;
    for (const Tensor& parameter : bucket.parameters) {
      known.push_back(parameter.grad().defined() ? 1 : 0);
      pieces.push_back((parameter.grad().defined() ? parameter.grad() : torch::zeros_like(parameter)).flatten());
    }
    pieces.push_back(copy_to_device_async(pieces[0].device(), torch::tensor(known)));
    bucket.values = torch::cat(pieces);
    travelling_ = std::async(std::launch::async, [&values = bucket.values, before = std::move(travelling_)]() mutable {
      values = values.cpu();
      if (before.valid()) before.get();
      ranks::all_reduce_sum(std::span(values.data_ptr<float>(), values.numel()), ranks::Channel::gradients);
    });
  }
}

void GradientReducer::finish() {
  if (buckets_.empty()) return;
  for (Bucket& bucket : buckets_) bucket.awaited = 0;
  send_full_buckets();
  travelling_.get();
  sent_ = 0;
  const torch::NoGradGuard no_gradients;
  for (Bucket& bucket : buckets_) {
    const float* known = bucket.values.data_ptr<float>() + bucket.values.numel() - bucket.parameters.size();
    const Tensor means = bucket.values.to(bucket.parameters[0].device()) / ranks::get_world_size();
    int64_t at = 0;
    for (const Tensor& parameter : bucket.parameters) {
      if (*known++ > 0)
        parameter.mutable_grad() =
            torch::empty_like(parameter).copy_(means.narrow(0, at, parameter.numel()).view(parameter.sizes()));
      at += parameter.numel();
    }
  }
}

}  // namespace vitreo
