#include "trainer/engine/checkpoint.h"

#include <torch/torch.h>

#include "core/log.h"
#include "core/ranks.h"
#include "trainer/diverged.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

TensorFile read_checkpoint(const fs::path& path) {
  try {
    TensorFile file = read_safetensors(path);
    if (!file.metadata.contains("progress")) throw InputError("{}: is not a checkpoint", path);
    return file;
  } catch (const InputError& error) {
    throw InputError("{}; delete it to train that stage again", error.what());
  }
}

}  // namespace

Checkpoint::Checkpoint(const StageRun& stage, const Task& task, const Optimiser& optimiser)
    : stage_(&stage), optimiser_(optimiser.state()) {
  for (size_t i = 0; i < task.learners.size(); ++i)
    learnt_.merge(under(state_of(*task.learners[i]), "", fmt::format("learner{}.", i)));
  if (!ranks::broadcast_flag(fs::exists(stage.checkpoint))) {
    save();
    return;
  }
  const TensorFile file = read_checkpoint(stage.checkpoint);
  const Json progress = Json::parse(file.metadata.at("progress"));
  steps_done = progress.at("steps_done");
  best_error_ = progress.at("best_error");
  best_step_ = progress.at("best_step");
  best_ = under(file.tensors, "best.");
  load_tensors(state(), file.tensors, stage.checkpoint);
  if (steps_done > 0 && steps_done < stage.settings.steps) log("{}: resuming from step {}", stage.name, steps_done);
}

Tensors Checkpoint::state() const {
  Tensors state = learnt_;
  if (steps_done == stage_->settings.steps) return state;
  state.insert(optimiser_.begin(), optimiser_.end());
  state.merge(under(best_, "", "best."));
  return state;
}

void Checkpoint::offer(double validation_error) {
  if (!(validation_error < best_error_)) return;
  best_error_ = validation_error;
  best_step_ = steps_done;
  for (const auto& [name, tensor] : learnt_) best_[name] = tensor.detach().to(torch::kCPU, false, true);
}

void Checkpoint::save() {
  if (steps_done == stage_->settings.steps && !best_.empty()) load_tensors(learnt_, best_, stage_->checkpoint);
  std::vector<Tensor> are_finite;
  for (const auto& [name, tensor] : learnt_) are_finite.push_back(tensor.isfinite().all());
  if (!torch::stack(are_finite).all().item<bool>()) throw Diverged(stage_->name, "a weight", steps_done);
  if (!ranks::is_root_rank()) return;
  const Json progress = {{"steps_done", steps_done}, {"best_error", best_error_}, {"best_step", best_step_}};
  write_safetensors(stage_->checkpoint, {state(), {{"progress", progress.dump()}}});
}

}  // namespace vitreo
