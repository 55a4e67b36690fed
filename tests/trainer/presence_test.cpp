#include <torch/torch.h>

#include "tests/support/scratch.h"
#include "tests/support/toy_job.h"
#include "trainer/data/preprocessing.h"

namespace vitreo {
namespace {

/// The toy's videos without the square that stands for an instrument.
class ToySourceWithoutInstrument : public ToySource {
 public:
  using ToySource::ToySource;

  std::shared_ptr<const Sequence> get_sequence_info(size_t index) override {
    auto sequence = std::make_shared<Sequence>(*ToySource::get_sequence_info(index));
    for (const char* column : {"jaw_closure", "distance_um", "tip_x_px", "tip_y_px"}) sequence->labels.blank(column);
    sequence->labels.add("instrument", std::vector<std::string>(kFrames));
    return sequence;
  }

  Batch read(std::span<const FrameRef> frames, std::span<const Stream> streams) override {
    Batch batch = ToySource::read(frames, streams);
    if (!batch.contains(Stream::microscope)) return batch;
    const Tensor pixels = wrap_as_tensor(batch[Stream::microscope]);
    pixels.copy_(pixels.slice(1, 0, 1).slice(2, 0, 1).clone());
    return batch;
  }
};

double compute_accepted_fraction(const std::vector<double>& confidences) {
  return (torch::tensor(confidences) >= 0.5).to(torch::kFloat64).mean().item<double>();
}

TEST(PresenceHeads, TellInstrumentsFromNoneAndTrainingVideosFromOtherImages) {
  const Scratch scratch;
  ToySource toy(12);
  ToySourceWithoutInstrument negatives(4, 1);
  TrainingJob job =
      toy_job(toy, scratch.path(),
              {"stage_a.steps=120", "stage_b.steps=0", "stage_c.steps=0", "presence={steps: 150, batch: 32}"});
  job.instrument_negatives = {all_of(negatives)};
  Trainer(job).train();

  const Predictor predictor(job.recipe, job.phases, scratch / "model.safetensors");
  ToySource unseen(1, 2);
  ToySourceWithoutInstrument unseen_negatives(1, 3);
  const LabelTable with_instrument = predictor.predict(unseen, 0, {}).at(Method::microscope);
  EXPECT_EQ(compute_accepted_fraction(with_instrument.numbers("instrument_confidence")), 1);
  const LabelTable without_instrument = predictor.predict(unseen_negatives, 0, {}).at(Method::microscope);
  EXPECT_EQ(compute_accepted_fraction(without_instrument.numbers("instrument_confidence")), 0);

  const ImageBatch images({64, 64, 3}, 3);
  const Tensor pixels = wrap_as_tensor(images);
  torch::manual_seed(0);
  pixels[0].fill_(0);
  pixels[1].fill_(255);
  pixels[2].random_();
  EXPECT_EQ(compute_accepted_fraction(predictor.compute_domain_confidences({{Stream::microscope, images}})), 0);
}

}  // namespace
}  // namespace vitreo
