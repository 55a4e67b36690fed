#include "trainer/engine/metric_logger.h"

#include <torch/torch.h>

#include <cstring>

#include "core/error.h"
#include "core/ranks.h"
#include "core/text.h"
#include "trainer/diverged.h"

namespace vitreo {

MetricLogger::MetricLogger(const StageRun& stage, int steps_done) : stage_(&stage), first_step_(steps_done + 1) {
  if (!ranks::is_root_rank() || !fs::exists(stage.log)) return;
  const std::string written = read_bytes(stage.log);
  std::string kept;
  for (const std::string_view text : lines_of(written)) {
    const Json line = Json::parse(text, nullptr, false);
    if (line.is_object() && (line.value("stage", "") != stage.name || line.value("step", 0) <= steps_done))
      kept.append(text).push_back('\n');
  }
  if (kept != written) write_file(stage.log, kept);
}

void MetricLogger::add_step(LossValues losses, int64_t sample_count) {
  pending_losses_.push_back(std::move(losses));
  sample_count_ += sample_count;
}

std::map<std::string, double> MetricLogger::take_mean_losses() {
  std::vector<std::string> names;
  std::vector<Tensor> device_values;
  for (const LossValues& losses : std::exchange(pending_losses_, {})) {
    names.append_range(losses.names);
    device_values.push_back(losses.values);
  }
  if (names.empty()) return {};
  const Tensor values = torch::cat(device_values).cpu().to(torch::kFloat64);
  std::map<std::string, double> means;
  for (size_t i = 0; i < names.size(); ++i)
    means[names[i]] += values.const_data_ptr<double>()[i] / static_cast<double>(std::ranges::count(names, names[i]));
  return means;
}

std::string MetricLogger::flush(int step, double learning_rate, std::optional<double> validation_error) {
  const std::string& stage = stage_->name;
  Json line = {{"stage", stage}, {"step", step}, {"learning_rate", learning_rate}};
  std::map<std::string, double> scalars = {{"learning_rate", learning_rate}};
  std::vector<std::string> brief;
  for (const auto& [name, mean] : take_mean_losses()) {
    if (!std::isfinite(mean)) throw Diverged(stage, fmt::format("the {} loss", name), step);
    line["losses"][name] = scalars["losses/" + name] = mean;
    brief.push_back(fmt::format("{} {:.2f}", name, mean));
  }
  const double elapsed_s = std::max(std::exchange(interval_, {}).seconds() - std::exchange(excluded_s_, 0), 1e-9);
  line["samples_per_s"] = scalars["samples_per_s"] = static_cast<double>(std::exchange(sample_count_, 0)) / elapsed_s;
  line["data_wait_fraction"] = scalars["data_wait_fraction"] =
      std::min(std::exchange(data_wait_s_, 0) / elapsed_s, 1.0);
  if (validation_error) line["validation_error"] = scalars["validation_error"] = *validation_error;
  if (ranks::is_root_rank()) {
    if (!(std::ofstream(stage_->log, std::ios::app) << line.dump() << '\n' << std::flush))
      throw Failure("{}: cannot write: {}", stage_->log, std::strerror(errno));
    if (!events_) events_.emplace(stage_->log.parent_path() / "tensorboard" / stage, first_step_);
    events_->add(step, scalars);
  }
  return brief.empty() ? "nothing in the data to learn from" : fmt::format("{}", fmt::join(brief, ", "));
}

}  // namespace vitreo
