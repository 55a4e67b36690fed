#include "app/commands/import/import.h"

#include "app/commands/import/summary.h"
#include "core/error.h"
#include "data/dataset/format.h"
#include "data/importing/recordings.h"

namespace vitreo {
namespace {

class Importer {
 public:
  explicit Importer(const ImportOptions& options) : options_(options) {}

  ImportResult run() {
    find_videos();
    if (videos_.empty()) return {"", problems_};
    std::map<size_t, Material*> recordings;
    for (ImportedVideo& video : videos_) recordings[video.index] = &video.recording;
    for (const std::string& note : attach_scans(recordings, names_, options_.media)) summary_.note(note);
    const bool simulated = is_simulated();
    Annotator annotator(options_, names_, video_folders_);
    ImportFolder folder(options_.out, options_.sampling, simulated);
    for (ImportedVideo& video : videos_) video.sequence.id = folder.claim_id(video.recording);
    keep_others(folder, annotator.phase_names());
    for (ImportedVideo& video : videos_) {
      attempt([&] {
        annotator.annotate(video, folder);
        const Change change = folder.put(video.sequence, video.recording, video.notes);
        summary_.add(video, change);
      });
      video.sequence = {};
    }
    for (const std::string& line : annotator.leftovers()) summary_.note(line);
    return {summary_.text(options_.out, folder.finish(annotator.phase_names())), problems_};
  }

 private:
  void attempt(const auto& work) {
    try {
      work();
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }

  void add_video(const Footage& footage) {
    // Even a video that fails keeps its name, so that its annotations are not taken for another's.
    const size_t index = names_.videos();
    std::string eye_id;
    attempt([&] {
      check_has_frame_rate(footage, options_.media);
      eye_id = eye_id_of(footage);
    });
    const auto original = std::ranges::find(videos_, eye_id, [](const auto& video) { return video.recording.eye_id; });
    const size_t named = original == videos_.end() ? index : original->index;
    add_names(names_, footage, named);
    if (eye_id.empty()) return;
    video_folders_.insert(footage.path.parent_path());
    if (original != videos_.end()) {
      summary_.note(
          fmt::format("{} is a copy of {}, and is imported once", footage.path, original->recording.microscope.path));
      return;
    }
    ImportedVideo& video = videos_.emplace_back(Material{footage, eye_id, {}, options_.media.frames_fps}, index);
    const auto [id, spare_id] = ids_for(video.recording);
    names_.add_id(id, index);
    names_.add_id(spare_id, index);
    if (names_.find(footage.name) != index)
      summary_.note(
          fmt::format("{} has the name of another video, so annotations find neither; rename one", footage.path));
    if (!footage.later_parts.empty())
      video.notes.push_back(fmt::format("joined from {}", fmt::join(footage.list_files(), ", ")));
    if (footage.layout != Layout::frames) return;
    const Stills stills = stills_of(footage, options_.media.frames_fps);
    if (stills.stride() > 1 || stills.files.begin()->first > 1) {
      video.notes.push_back(
          fmt::format("picture {} is at 0 s, and pictures are {:.3g} s apart, since their numbers rise by {}",
                      stills.files.begin()->first, static_cast<double>(stills.stride()) / stills.fps, stills.stride()));
    }
  }

  void find_videos() {
    RecordingSearch search = find_recordings(options_.media);
    problems_ = std::move(search.problems);
    for (const std::string& note : search.notes) summary_.note(note);
    for (const Footage& footage : search.microscopes) add_video(footage);
  }

  bool is_simulated() const {
    const auto is_fido = [](const ImportedVideo& video) { return video.recording.microscope.layout == Layout::fido; };
    const auto real = std::ranges::find_if_not(videos_, is_fido);
    if (real != videos_.end() && std::ranges::any_of(videos_, is_fido)) {
      throw InputError(
          "{}: cannot share a dataset with FIDO scenarios, which are simulated; import each to its own --out",
          real->recording.microscope.path);
    }
    return real == videos_.end();
  }

  void keep_others(const ImportFolder& folder, PhaseNames& phase_names) {
    size_t kept = 0;
    for (const StoredSequence& stored : folder.others()) {
      if (!stored.intact()) {
        problems_.push_back(
            fmt::format("{}: is damaged or edited, and is left out; import its video again, or delete it",
                        stored.folder / stored.altered[0]));
        continue;
      }
      ++kept;
      const std::vector<std::string> phases =
          LabelTable::read_csv(stored.folder / dataset_format::kLabels).texts("phase");
      for (const std::string& phase : std::set(phases.begin(), phases.end())) phase_names.adopt(phase);
    }
    if (kept > 0) summary_.note(fmt::format("Kept as they were from earlier imports, and not counted above: {}", kept));
  }

  const ImportOptions& options_;
  std::vector<ImportedVideo> videos_;
  NameIndex names_;
  std::set<fs::path> video_folders_;
  ImportSummary summary_;
  std::vector<std::string> problems_;
};

}  // namespace

ImportResult import_footage(const ImportOptions& options) { return Importer(options).run(); }

}  // namespace vitreo
