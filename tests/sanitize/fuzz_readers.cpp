// libFuzzer's entry to the reader that READER names. Whatever the bytes, a reader gives a result or an InputError.
#include <fstream>

#include "app/commands/sweep/experiment.h"
#include "data/annotations/alignment.h"
#include "data/annotations/annotation_file.h"
#include "data/annotations/keysteps.h"
#include "data/annotations/narration.h"
#include "data/annotations/phases.h"
#include "data/dataset/dataset.h"
#include "data/dataset/format.h"
#include "data/questions/instructions.h"
#include "data/split_file.h"
#include "data/video/subtitle_track.h"
#include "eval/score.h"
#include "eval/text/answers.h"
#include "eval/text/overlap.h"
#include "eval/text/stemmer.h"
#include "sim/scene.h"
#include "sim/surgery/control/controllers.h"
#include "sim/surgery/instruments/mesh_file.h"
#include "sim/surgery/instruments/rig.h"
#include "tests/support/scratch.h"
#include "trainer/language/bpe.h"
#include "trainer/models/wordpiece.h"
#include "trainer/weights/safetensors.h"
#include "trainer/weights/torch_file.h"

namespace vitreo {
namespace {

const fs::path kFixtures = "tests/fixtures";

void read_sheet(const fs::path& file) {
  for (const AnnotationKind kind : {AnnotationKind::phases, AnnotationKind::narration}) {
    refusal([&] {
      const AnnotationFile sheet(file, kind);
      for (const std::string& video : sheet.list_videos())
        draft_keysteps(label_frames(align(sheet.read(video), {100, 25}).spans, 100, 1).labels, 1, {});
    });
  }
}

/// A manifest gets a true checksum first, as one written by another tool would have.
void read_manifest(const fs::path& file) {
  const Json contents = read_json(file);
  if (!contents.is_object()) return;
  dataset_format::write_manifest(file.parent_path(), contents);
  const Dataset dataset(file.parent_path());
  for (size_t i = 0; i < dataset.size(); ++i)
    std::ignore = std::tuple(dataset.eye_id(i), dataset.frames(i), dataset.name(i));
}

void read_details(const fs::path& file) {
  fs::copy(kFixtures / "format1/dataset/sequences/seq00000", file.parent_path(), fs::copy_options::skip_existing);
  dataset_format::read_sequence(file.parent_path());
}

void read_words(const fs::path& file) {
  static const BytePairs pairs(kFixtures / "language/qwen2_vl/tokenizer.json");
  static const WordPiece pieces(Json{{"vocabulary", lines_of(read_text(kFixtures / "models/bert/vocab.txt"))},
                                     {"lowercase", true},
                                     {"strip_accents", true},
                                     {"split_ideographs", true}});
  const std::string text = read_text(file);
  pieces.encode(text);
  for (const std::string& word : words_in(text)) porter_stem(word);
  pairs.encode(text);
}

void read_rig(const fs::path& file) {
  std::ofstream(file.parent_path() / "a.obj") << "o a\nv 0 0 0\nv 1 0 9\nv 0 1 9\nf 1 2 3\no b\nv -1 0 9\nf 1 3 4\n";
  // Each name is read only once.
  static size_t count = 0;
  const fs::path renamed = file.parent_path() / fmt::format("{}.yaml", ++count);
  fs::rename(file, renamed);
  refusal([&] { load_tool(renamed); });
  fs::remove(renamed);
}

/// By the name of the file that each is given.
const std::map<std::string, void (*)(const fs::path&)> kReaders = {
    {"scene.yaml", [](const fs::path& file) { draw_scene(load_scene({file, {}}), Key()); }},
    {"experiment.yaml", [](const fs::path& file) { read_experiment({file, {}}, ""); }},
    {"rig.yaml", read_rig},
    {"mesh.obj", [](const fs::path& file) { read_mesh(file); }},
    {"trajectory.csv", [](const fs::path& file) { Trajectory(file).duration_s(); }},
    {"labels.csv", [](const fs::path& file) { total_of(score_files(file, file)).summary(); }},
    {"labels.txt", [](const fs::path& file) { score_files(file, file); }},
    {"sheet.csv", read_sheet},
    {"sheet.xlsx", read_sheet},
    {"sheet.ods", read_sheet},
    {"sheet.xls", read_sheet},
    {"subtitles.mkv", [](const fs::path& file) { convert_captions(file, read_subtitle_track(file, "en")); }},
    {"phase_map.csv", [](const fs::path& file) { PhaseNames(file).name_for("Peel"); }},
    {"split.csv", [](const fs::path& file) { SplitFile(file).find("a.mp4"); }},
    {"captions.vtt", [](const fs::path& file) { align(read_transcript(file), {100, 25}); }},
    {"whisper.json", [](const fs::path& file) { align(read_transcript(file), {100, 25}); }},
    {"records.json", [](const fs::path& file) { read_instructions(file); }},
    {"answers.json", [](const fs::path& file) { read_answers(file); }},
    {"manifest.json", read_manifest},
    {"sequence.json", read_details},
    {"frames.tar", [](const fs::path& file) { ShardReader(file).read("seq00000_000000.json"); }},
    {"model.safetensors", [](const fs::path& file) { read_safetensors(file); }},
    {"pytorch_model.bin", [](const fs::path& file) { read_torch_file(file); }},
    {"tokenizer.json", [](const fs::path& file) { BytePairs(file).encode("Peel it, gently: 12 µm"); }},
    {"words.txt", read_words}};

}  // namespace
}  // namespace vitreo

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const vitreo::Scratch scratch;
  static const auto& [name, read] = *vitreo::kReaders.find(std::getenv("READER"));
  std::ofstream(scratch / name).write(bytes, static_cast<std::streamsize>(size));
  vitreo::refusal([] { read(scratch / name); });
  return 0;
}
