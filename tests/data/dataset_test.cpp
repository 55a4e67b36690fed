#include "data/dataset/dataset.h"

#include "data/dataset/format.h"
#include "data/dataset/writer.h"
#include "data/image.h"
#include "tests/support/scratch.h"
#include "tests/support/toy_source.h"

namespace vitreo {
namespace {

class StoredDataset : public testing::Test {
 protected:
  StoredDataset() { store(toy, folder); }
  static void store(ToySource& source, const fs::path& where) {
    write_dataset(source, where, source.size() * ToySource::kFrames);
  }

  Scratch scratch;
  ToySource toy{3};
  fs::path folder = scratch / "data";
};

TEST_F(StoredDataset, ReadsBackWhatWasWritten) {
  Dataset dataset(folder);
  ASSERT_EQ(dataset.size(), 3);
  EXPECT_THAT(dataset.verify(), testing::IsEmpty());
  const auto stored = dataset.get_sequence_info(2);
  const auto original = toy.get_sequence_info(2);
  EXPECT_EQ(stored->labels.to_csv(), original->labels.to_csv());
  EXPECT_EQ(stored->narration, original->narration);
  EXPECT_EQ(stored->keysteps, original->keysteps);
  EXPECT_EQ(stored->abstract, original->abstract);
  EXPECT_EQ(stored->oct_um_per_row, original->oct_um_per_row);

  const std::vector<FrameRef> frames = {{2, 23}, {0, 0}, {1, 17}};
  const std::array streams = {Stream::microscope, Stream::oct_across};
  const Batch expected = toy.read(frames, streams);
  for (const auto& [stream, images] : dataset.read(frames, streams)) {
    for (size_t i = 0; i < frames.size(); ++i)
      EXPECT_TRUE(std::ranges::equal(images.frame(i), expected.at(stream).frame(i)));
  }
  EXPECT_THAT(refusal([&] { dataset.read(frames, std::array{Stream::depth}); }), HasSubstr("has no depth stream"));
}

TEST_F(StoredDataset, AnInterruptedWriteIsNotWholeAndResumesToTheSameBytes) {
  ToySource fragile(3);
  fragile.frames_until_failure = ToySource::kFrames + 20;
  EXPECT_THROW(store(fragile, scratch / "other"), Failure);
  EXPECT_THAT(refusal([&] { Dataset(scratch / "other").size(); }), HasSubstr("unfinished"));

  fragile.frames_until_failure = 2 * ToySource::kFrames;  // too few to start again from nothing
  store(fragile, scratch / "other");
  EXPECT_EQ(contents_of(scratch / "other"), contents_of(folder));
}

TEST_F(StoredDataset, DamageIsNoticedAndMended) {
  const auto whole = contents_of(folder);
  fs::resize_file(folder / "sequences/toy1/frames.tar", 5000);
  fs::remove(folder / "sequences/toy2/narration.vtt");
  EXPECT_THAT(Dataset(folder).verify(),
              testing::ElementsAre(HasSubstr("toy1/frames.tar: is truncated"), HasSubstr("toy2/narration.vtt")));
  EXPECT_THAT(refusal([&] { Dataset(folder).read(frame_range(1, 0, 1), std::array{Stream::microscope}); }),
              HasSubstr("truncated"));
  store(toy, folder);
  EXPECT_EQ(contents_of(folder), whole);
}

TEST_F(StoredDataset, AnAlteredOrNewerManifestIsRefused) {
  Json manifest = read_json(folder / "manifest.json");
  manifest["seed"] = 9;
  write_json(folder / "manifest.json", manifest);
  EXPECT_THAT(refusal([&] { Dataset(folder).size(); }), HasSubstr("has been altered"));
  manifest["format_version"] = 2;
  write_json(folder / "manifest.json", manifest);
  EXPECT_THAT(refusal([&] { Dataset(folder).size(); }), HasSubstr("has format 2"));
}

TEST_F(StoredDataset, NoIdLeadsOutOfItsFolderEvenWithTrueChecksums) {
  const fs::path details = folder / "sequences/toy0/sequence.json";
  Json sequence = read_json(details);
  sequence["id"] = "../../escaped";
  write_json(details, sequence);
  Json manifest = dataset_format::read_manifest(folder);
  manifest["sequences"][0]["sha256"]["sequence.json"] = sha256_of_file(details);
  dataset_format::write_manifest(folder, manifest);
  EXPECT_THAT(refusal([&] { Dataset(folder).get_sequence_info(0); }), HasSubstr("has another id"));
  manifest["sequences"][0]["id"] = sequence["id"];
  dataset_format::write_manifest(folder, manifest);
  EXPECT_THAT(refusal([&] { Dataset(folder).size(); }), HasSubstr("cannot be a sequence's id"));
}

TEST_F(StoredDataset, OtherSettingsDoNotMixIn) {
  const auto before = contents_of(folder);
  ToySource other(3, 1);
  EXPECT_THAT(refusal([&] { store(other, folder); }), HasSubstr("other settings"));
  EXPECT_EQ(contents_of(folder), before);
}

TEST(Images, SixteenBitsSurviveAndAWrongSizeIsNoticed) {
  const std::vector<uint8_t> pixels = {1, 2, 3, 250, 5, 6, 7, 8};
  const std::string png = encode_image(pixels, {2, 2, 1, 2}, ImageFormat::png);
  std::vector<uint8_t> decoded(8);
  ASSERT_TRUE(decode_image(png, {2, 2, 1, 2}, decoded));
  EXPECT_EQ(decoded, pixels);
  EXPECT_FALSE(decode_image(png, {4, 1, 1, 2}, decoded));
  EXPECT_FALSE(decode_image("not a picture", {2, 2, 1, 2}, decoded));
}

}  // namespace
}  // namespace vitreo
