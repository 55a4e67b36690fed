#pragma once

#include <future>
#include <mutex>

#include "trainer/engine/task.h"

namespace vitreo {

/// Averages the gradients of some parameters over all ranks. They travel in buckets, each as soon as the backward pass
/// has filled it. With one rank, it only runs that pass.
class GradientReducer {
 public:
  explicit GradientReducer(const std::vector<torch::Tensor>& parameters, int64_t bucket_values = int64_t{4} << 20);
  ~GradientReducer();
  GradientReducer(const GradientReducer&) = delete;
  GradientReducer& operator=(const GradientReducer&) = delete;

  /// Leaves each parameter with the mean gradient of the losses, or with none if no rank has any.
  void compute_gradients(const StepOutput& output);

  /// How many buckets have left so far in this step.
  size_t get_sent_count() const { return sent_; }

 private:
  struct Bucket {
    std::vector<torch::Tensor> parameters;
    int awaited = 0;
    torch::Tensor values;  ///< The gradients end to end, and then a 1 for each parameter that has one.
  };

  void backward(const std::vector<torch::Tensor>& outputs, const std::vector<torch::Tensor>& gradients);
  void send_full_buckets();
  void finish();

  std::vector<Bucket> buckets_;
  std::vector<std::pair<torch::Tensor, size_t>> hooked_;  ///< Each parameter and its bucket.
  bool listening_ = false;
  size_t sent_ = 0;
  std::mutex mutex_;
  std::future<void> travelling_;
};

}  // namespace vitreo
