#include "data/dataset/dataset.h"
#include "data/image.h"
#include "tests/support/commands.h"
#include "tests/support/media.h"

namespace vitreo {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Not;

class Import : public Commands {
 protected:
  void make_video(const fs::path& name, double duration_s, const std::string& options = "") const {
    fs::create_directories((scratch / name).parent_path());
    ffmpeg(scratch, fmt::format("{} {} '{}'", counting_video("10", duration_s), options, name));
  }

  std::shared_ptr<const Sequence> sequence(size_t index = 0) const {
    return Dataset(scratch / "data").get_sequence_info(index);
  }

  std::vector<int> numbers(Stream stream = Stream::microscope) const {
    Dataset dataset(scratch / "data");
    const ImageBatch images =
        dataset.read(frame_range(0, 0, dataset.get_sequence_info(0)->frames()), std::array{stream}).at(stream);
    std::vector<int> seen(images.count);
    for (size_t i = 0; i < seen.size(); ++i) seen[i] = number_on(images.frame(i), images.shape.channels);
    return seen;
  }
};

TEST_F(Import, AFolderWithAllItsAnnotationsBecomesADataset) {
  make_video("in/Peel 1.5 (é).mp4", 4);
  make_video("in/more/case_7.mkv", 3);
  scratch.write("in/._case_7.mp4", "a resource fork");
  scratch.write("in/Peel 1.5 (é).en.vtt", "WEBVTT\n\n00:00.0 --> 00:01.0\n[Music]\n\n00:02.0 --> 00:03.0\n=We peel\n");
  scratch.write(
      "phases.csv",
      "Video;Start;End;Phase\npeel 1.5 (É);0:00;0:01;Dye\npeel 1.5 (É);0:02;0:04;Peel\n7;0;3;dye\n8;0;3;dye\n");
  scratch.write("abstracts/case_7.txt", "A short\ncase.\n");
  const std::string summary = succeed("import in --out data --fps 1 --phases phases.csv --abstract abstracts");
  EXPECT_THAT(summary,
              AllOf(HasSubstr("3 of 4 frames, from phases.csv, read as seconds"), HasSubstr("1 s  (unlabelled)"),
                    HasSubstr("No video for these in --phases: 8"), HasSubstr("Without narration: 1 of 2")));

  const Json about = Dataset(scratch / "data").get_metadata();
  EXPECT_EQ(about["phases"], Json({"Dye", "Peel"}));
  EXPECT_EQ(about["simulated"], false);
  EXPECT_EQ(about["sampling"]["fps"], 1);
  EXPECT_EQ(sequence()->id, "Peel_1_5_e");
  EXPECT_EQ(Dataset(scratch / "data").name(0), "Peel 1.5 (é)");
  EXPECT_THAT(numbers(), ElementsAre(0, 10, 20, 30));
  EXPECT_THAT(sequence()->labels.texts("phase"), ElementsAre("Dye", "", "Peel", "Peel"));
  EXPECT_THAT(sequence()->narration, ElementsAre(Cue{2, 3, "=We peel"}));
  EXPECT_THAT(sequence()->keysteps, ElementsAre(Keystep{0, 1, "Dye", "Dye"}, Keystep{2, 4, "Peel", "Peel: =We peel"}));
  EXPECT_EQ(sequence(1)->abstract, "A short case.");
  succeed("verify data");
  succeed("preview data --out sheet.png");
  succeed("preview data --sequence case_7 --out clip.mp4");
}

TEST_F(Import, BadFilesAreNamedTheRestImportedAndMendingAddsThem) {
  make_video("in/a.mp4", 2);
  scratch.write("in/b.mp4", "not a video");
  make_video("in/c.mp4", 4);
  scratch.write("phases.csv", "video,start_s,end_s,phase\na,0,2,x\nc,0,40,x\n");
  const std::string command = "import in --out data --phases phases.csv";
  const Result broken = run(command);
  EXPECT_EQ(broken.status, 2);
  EXPECT_THAT(broken.err, AllOf(HasSubstr("in/b.mp4: cannot be read"), HasSubstr("phases.csv:3: read as seconds")));
  EXPECT_EQ(Dataset(scratch / "data").size(), 1);

  make_video("in/b.mp4", 3);
  scratch.write("phases.csv", "video,start_s,end_s,phase\na,0,2,x\nc,0,4,x\n");
  const Result mended = run(command);
  EXPECT_EQ(mended.status, 0);
  EXPECT_THAT(mended.err, AllOf(HasSubstr("Reading b"), Not(HasSubstr("Reading a")), Not(HasSubstr("Reading c"))));
  succeed("import in --out fresh --phases phases.csv");
  EXPECT_EQ(read_text(scratch / "data/manifest.json"), read_text(scratch / "fresh/manifest.json"));
}

TEST_F(Import, CorrectedDraftsAreUsedAndNeverLost) {
  make_video("a.mp4", 4);
  scratch.write("a.srt", "1\n00:00:00,000 --> 00:00:02,000\nFirst words\n");
  succeed("import a.mp4 --out data --fps 1");
  scratch.write("a.srt", "1\n00:00:00,000 --> 00:00:02,000\nBetter words\n");
  succeed("import a.mp4 --out data --fps 1");
  EXPECT_THAT(read_text(scratch / "data/drafts/a.keysteps.csv"), HasSubstr("0,2,,Better words"));

  const std::string corrected = "start_s;end_s;phase;text\r\n1;0:03;Membrane peeling;Mine\r\n";
  scratch.write("data/drafts/a.keysteps.csv", corrected);
  scratch.write("data/sequences/a/labels.csv", "typed into the wrong file");
  fs::rename(scratch / "a.mp4", scratch / "b.mp4");
  const Result again = run("import b.mp4 --out data --fps 1");
  EXPECT_EQ(again.err, "");
  EXPECT_EQ(Dataset(scratch / "data").size(), 1);
  EXPECT_THAT(sequence()->keysteps, ElementsAre(Keystep{1, 3, "membrane_peeling", "Mine"}));
  EXPECT_THAT(sequence()->labels.texts("phase"), ElementsAre("", "membrane_peeling", "membrane_peeling", ""));
  EXPECT_THAT(numbers(), ElementsAre(0, 10, 20, 30));
  EXPECT_THAT(contents_of(scratch / "data/drafts"),
              testing::Contains(testing::Pair(testing::_, sha256("typed into the wrong file"))));
  EXPECT_THAT(succeed("import b.mp4 --out data --fps 1"), HasSubstr("(unchanged)"));
  EXPECT_THAT(succeed("import b.mp4 --out data --fps 1 --keysteps data/drafts"), Not(HasSubstr("your corrections")));

  scratch.write("other.txt", "0:00 Theirs\n");
  EXPECT_THAT(succeed("import b.mp4 --out data --fps 1 --keysteps other.txt"), HasSubstr("your corrections"));
  EXPECT_EQ(read_text(scratch / "data/drafts/b.keysteps.csv"), corrected);
}

TEST_F(Import, AnInterruptedOrDamagedImportIsCompleted) {
  make_video("in/a.mp4", 1);
  make_video("in/b.mp4", 60);
  EXPECT_EQ(run("import in --out data", "ulimit -f 200;").status, 1);
  expect_one_line(run("verify data"), 2, "unfinished");
  EXPECT_THAT(succeed("import in --out data"), AllOf(HasSubstr("a (unchanged)"), HasSubstr("b (added)")));
  const auto whole = contents_of(scratch / "data");
  fs::resize_file(scratch / "data/sequences/a/frames.tar", 700);
  succeed("import in --out data");
  EXPECT_EQ(contents_of(scratch / "data"), whole);
}

TEST_F(Import, APictureOfTooManyPixelsIsRefusedByName) {
  fs::create_directory(scratch / "in");
  ffmpeg(scratch, "-f lavfi -i color=s=8200x8200,format=gray -frames 2 -start_number 0 in/%d.png");
  EXPECT_THAT(run("import in --frames-fps 1 --out data").err, AllOf(HasSubstr("0.png"), HasSubstr("8192x8192")));
}

TEST_F(Import, CopiesAreNoticedAndNamesakesKeptApart) {
  make_video("one/video.mp4", 1);
  make_video("two/video.mp4", 2);
  fs::copy(scratch / "one/video.mp4", scratch / "two/again.mp4");
  succeed("import one --out data");
  succeed("import two/video.mp4 --out data");
  EXPECT_EQ(Dataset(scratch / "data").size(), 2);
  EXPECT_THAT(succeed("import one two --out both"), HasSubstr("two/again.mp4 is a copy of one/video.mp4"));
  const Dataset both(scratch / "both");
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both.name(1), "two/video");
  EXPECT_EQ(both.eye_id(0), sequence()->eye_id);
  EXPECT_NE(both.eye_id(0), both.eye_id(1));
  scratch.write("phases.csv", "video,start_s,phase\nagain,0,x\ntwo,0,y\nvideo,0,z\n");
  EXPECT_THAT(succeed("import one two --out both --phases phases.csv"),
              AllOf(HasSubstr("1 s  x"), HasSubstr("2 s  y"), HasSubstr("in --phases: video\n")));
}

TEST_F(Import, NothingIsMixedInOrGuessed) {
  make_video("a.mp4", 1);
  make_video("b.mp4", 2);
  scratch.write("mine/notes.txt", "0:00 x");
  succeed("import a.mp4 --out data");
  const auto before = contents_of(scratch.path() / "data");
  expect_one_line(run("import a.mp4 --out mine"), 2, "holds files that this command did not make");
  expect_one_line(run("import a.mp4 --out data --fps 2"), 2, "sampling/fps differs");
  expect_one_line(run("import a.mp4 b.mp4 --out data --phases mine/notes.txt"), 2, "does not say which video");
  expect_one_line(run("import a.mp4 --out data --phases mine"), 2, "names none of the videos");
  expect_one_line(run("import mine --out data"), 2, "holds no videos");
  expect_one_line(run("import a.mp4 --out data --fps nan"), 2, "must be a number");
  EXPECT_EQ(contents_of(scratch / "data"), before);

  scratch.write("a.en.srt", "00:00,0 --> 00:01,0\nEye");
  scratch.write("a.de-DE.srt", "00:00,0 --> 00:01,0\nAuge");
  EXPECT_THAT(run("import a.mp4 --out data").err, HasSubstr("choose with --language"));
  succeed("import a.mp4 --out data --language de");
  EXPECT_EQ(sequence()->narration.at(0).text, "Auge");
}

TEST_F(Import, ASecondImportDropsNeitherAVideoNorItsLabels) {
  make_video("card/a.mp4", 2);
  scratch.write("phases.csv", "video,start_s,phase\na,0,x\n");
  succeed("import card --out data --phases phases.csv");
  const auto before = contents_of(scratch / "data");
  EXPECT_THAT(run("import card --out data").err, HasSubstr("would lose the phases"));
  make_video("card/a.mp4", 3);
  EXPECT_THAT(run("import card --out data --phases phases.csv").err, HasSubstr("rename it to keep both"));
  EXPECT_EQ(contents_of(scratch / "data"), before);

  fs::rename(scratch / "card/a.mp4", scratch / "card/b.mp4");
  succeed("import card --out data");
  EXPECT_EQ(Dataset(scratch / "data").size(), 2);
  EXPECT_EQ(sequence()->labels.text("phase", 0), "x");
  make_video("card/b.mp4", 4);
  fs::remove_all(scratch / "data/sequences/b");
  succeed("import card --out data");
  EXPECT_EQ(sequence(1)->frames(), 20);
}

TEST_F(Import, OnlySoundNeedsAWhisperModel) {
  make_video("in/silent.mp4", 1);
  make_video("in/loud.mp4", 1, "-f lavfi -i sine=d=1");
  scratch.write("model.bin", "not a model");
  const Result result = run("import in --out data --transcribe --whisper-model model.bin");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("no speech was heard"));
  EXPECT_THAT(result.err, HasSubstr("model.bin: is not a whole Whisper model"));
}

TEST_F(Import, FramesAreOrderedByNumberAndPairedWithBScans) {
  make_video("frames/op/f%d.png", 3);
  make_video("oct/op_along.mp4", 2.9);
  expect_one_line(run("import frames --out data"), 2, "--frames-fps");
  const std::string command = "import frames --out data --fps 2 --frames-fps 10 --oct-along oct";
  expect_one_line(run(command), 2, "--oct-um-per-row");
  succeed(command + " --oct-um-per-row 3.5");
  EXPECT_THAT(numbers(), ElementsAre(0, 5, 10, 15, 20, 25));
  EXPECT_EQ(numbers(Stream::oct_along), numbers());
  EXPECT_EQ(sequence()->oct_um_per_row, 3.5);
  make_video("oct/op_along.mp4", 9);
  EXPECT_THAT(run(command + " --oct-um-per-row 3.5").err, HasSubstr("lasts 9.0 s, but frames/op lasts 3.0 s"));
}

TEST_F(Import, PartsOfOneOperationAreJoinedWithTheirSubtitles) {
  make_video("op_part1.mp4", 2);
  make_video("op_part10.mp4", 1);
  scratch.write("op_part10.srt", "00:00,0 --> 00:01,0\nLast");
  scratch.write("cues.txt", "1\n00:00:01,000 --> 00:00:02,000\nIOP <25 and >10\n");
  make_video("op_part2.mkv", 3, "-f srt -i cues.txt -c:s copy");
  scratch.write("labels/export_op.csv", "von,bis,Notiz,Schritt\n0,4,x,a\n4,6,y,b\n");
  EXPECT_THAT(succeed("import op_part*.m* --join --fps 1 --out data --phases labels --columns phase=Schritt"),
              HasSubstr("columns start=von,end=bis,phase=schritt"));
  EXPECT_EQ(sequence()->id, "op");
  EXPECT_THAT(numbers(), ElementsAre(0, 10, 0, 10, 20, 0));
  EXPECT_THAT(sequence()->labels.texts("phase"), ElementsAre("a", "a", "a", "a", "b", "b"));
  EXPECT_THAT(sequence()->narration, ElementsAre(Cue{3, 4, "IOP <25 and >10"}, Cue{5, 6, "Last"}));
}

TEST_F(Import, ALoneScanStreamIsKeptButScansAloneAreAnError) {
  make_video("a.mp4", 1);
  make_video("oct/a.mp4", 1);
  expect_one_line(run("import a.mp4 --oct-along a.mp4 --oct-um-per-row 3 --out data"), 2, "is given both");
  expect_one_line(run("import oct --oct-along oct/a.mp4 --oct-um-per-row 3 --out data"), 2, "only the B-scans");
  succeed("import a.mp4 --oct-across oct --oct-um-per-row 3 --oct-um-per-column 9 --out data");
  EXPECT_THAT(sequence()->main_streams(), ElementsAre(Stream::microscope, Stream::oct_across));
  EXPECT_EQ(sequence()->details["oct_um_per_column"], 9);
}

TEST_F(Import, FidoScenariosBringTheirScansAndLabels) {
  const auto picture = [](int level) {
    return encode_image(std::vector<uint8_t>(64 * 64, level), {64, 64, 1}, ImageFormat::png);
  };
  for (int frame = 0; frame < 9; ++frame) {
    const std::string id = fmt::format("{:05}", frame);
    scratch.write("fido/Scenario_01/Stereo Left/" + id + "/microscope.png", picture(20 * frame));
    scratch.write("fido/Scenario_01/Numerical/" + id + ".json",
                  fmt::format(R"({{"Ground Truth": {{"Task 1": [{}, 20.5, {}]}}}})", 10.5 + 10 * frame, 100 * frame));
    for (const char* scan : {"/00.png", "/01.png"}) {
      if (frame != 3) scratch.write("fido/Scenario_01/iOCT Microscope/Bscan/" + id + scan, picture(200));
    }
  }
  succeed("import fido --out data --size 32");
  EXPECT_EQ(Dataset(scratch / "data").get_metadata()["simulated"], true);
  EXPECT_EQ(sequence()->labels.to_csv(),
            "frame,time_s,phase,distance_um,distance,tip_x_px,tip_y_px,oct_present\n"
            "0,0,,0,0,5,10,1\n1,0.2,,300,0.15,20,10,0\n2,0.4,,600,0.3,,,1\n");
  EXPECT_EQ(sequence()->oct_um_per_row, 62.5);
  const Batch batch = Dataset(scratch / "data").read(frame_range(0, 1, 3), sequence()->main_streams());
  EXPECT_NEAR(batch.at(Stream::microscope).frame(1)[0], 120, 1);
  EXPECT_EQ(batch.at(Stream::oct_across).frame(0)[0], 0);
  EXPECT_NEAR(batch.at(Stream::oct_across).frame(1)[0], 200, 1);
  make_video("real.mp4", 1);
  expect_one_line(run("import fido real.mp4 --out mixed"), 2, "cannot share a dataset");
}

}  // namespace
}  // namespace vitreo
