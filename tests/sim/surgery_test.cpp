#include <set>

#include "sim/anatomy/vessels.h"
#include "sim/surgery/control/hand.h"
#include "sim/surgery/labels.h"
#include "tests/support/operations.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

Episode operation(const std::vector<std::string>& sets, size_t index = 0) {
  return rollout(load_scene({"standard", sets}), 1, index);
}

Eye eye_with(const std::vector<std::string>& sets, size_t index = 0) {
  const Key key = sequence_key(1, index);
  return {draw_scene(load_scene({"standard", sets}), key).eye, key};
}

long count(const Episode& episode, EventKind kind) { return std::ranges::count(episode.events, kind, &Event::kind); }

TEST(Anatomy, AHealthyPitHasNoInnerLayersAndThePublishedThickness) {
  const EyeShape eye = eye_with({"randomize.anatomy=false", "eye={erm_stage: 0, wall_waviness_um: 0}"}).shape;
  const Profile centre = profile_at(eye, {}, vec2(0));
  EXPECT_LT(centre.top_mm[kNerveFibre] - centre.top_mm[kOuterPlexiform], 0.001);
  EXPECT_NEAR(centre.top_mm[0], 0.225, 0.015);
  EXPECT_NEAR(profile_at(eye, {}, vec2(0, 1.15)).top_mm[0], 0.32, 0.02);
  EXPECT_EQ(centre.membrane_mm, 0);
}

TEST(Anatomy, TheFoveaThickensWithEachStage) {
  std::array<float, 5> mean_mm{};
  for (size_t stage = 0; stage < mean_mm.size(); ++stage) {
    for (size_t i = 0; i < 20; ++i) {
      mean_mm.at(stage) +=
          profile_at(eye_with({fmt::format("eye.erm_stage={}", stage)}, i).shape, {}, vec2(0)).top_mm[0] / 20;
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(mean_mm));
  EXPECT_NEAR(mean_mm[1], 0.3, 0.05);
  EXPECT_NEAR(mean_mm[4], 0.6, 0.06);
}

TEST(Anatomy, LeftAndRightEyesMirror) {
  EXPECT_EQ(eye_with({"eye.side=left"}).shape.disc_mm * vec2(-1, 1), eye_with({"eye.side=right"}).shape.disc_mm);
}

TEST(Anatomy, VesselsTaperAndSpareTheFovea) {
  for (const auto& [blood, trunk_mm] : {std::pair(Blood::artery, 0.05F), std::pair(Blood::vein, 0.07F)}) {
    const Vessels tree = grow_retinal_vessels(eye_with({"eye={erm_stage: 0, vessel_scale: 1}"}), blood);
    EXPECT_NEAR(std::ranges::max(tree, {}, &VesselNode::radius_mm).radius_mm, trunk_mm, 0.002);
    const float nearest_mm =
        length(std::ranges::min(tree, {}, [](const VesselNode& node) { return length(node.at_mm); }).at_mm);
    EXPECT_TRUE(nearest_mm > 0.3 && nearest_mm < 1) << nearest_mm;
    EXPECT_TRUE(std::ranges::all_of(tree, [&](const VesselNode& node) {
      return node.parent < 0 || node.radius_mm <= tree[node.parent].radius_mm;
    }));
  }
}

TEST(Surgery, AWholeOperationShowsEveryPhaseAndKeepsTheLaws) {
  for (size_t index = 0; index < 6; ++index) {
    const Episode episode = operation({"procedure={phases_missed: 0, stops_early: false}"}, index);
    const auto phases = episode.sequence.labels.texts("phase");
    EXPECT_EQ(std::set(phases.begin(), phases.end()).size(), 5);
    EXPECT_EQ(episode.sequence.frames(), 900);
    EXPECT_EQ(first_breach(episode), "");
    EXPECT_GT(count(episode, EventKind::grasp), 0);
    EXPECT_THAT(episode.sequence.abstract, HasSubstr(fmt::format("{} grasp", count(episode, EventKind::grasp))));
    EXPECT_GT(episode.sequence.narration.size(), 3);
    EXPECT_EQ(episode.sequence.keysteps.front().start_s, 0);
    EXPECT_EQ(episode.sequence.keysteps.back().end_s, 60);
  }
}

TEST(Surgery, ValuesThatDoNotExistAreMissing) {
  const LabelTable labels = operation({"procedure.phases_missed=0"}).sequence.labels;
  for (size_t frame = 0; frame < labels.rows(); ++frame) {
    const std::string_view instrument = labels.text("instrument", frame);
    EXPECT_EQ(instrument.empty(), labels.text("phase", frame) == "anterior_preparation");
    EXPECT_EQ(instrument.empty(), std::isnan(labels.number("distance_um", frame)));
    EXPECT_EQ(instrument.empty(), std::isnan(labels.number("distance", frame)));
    EXPECT_EQ(instrument != "forceps", std::isnan(labels.number("jaw_closure", frame)));
  }
}

TEST(Surgery, AnyLengthAndChoiceOfPhasesFillsItsFrames) {
  for (const std::string& phase : names_of<Phase>()) {
    const auto phases =
        operation({"procedure={duration_s: 25, fps: 2}", "procedure.phases=" + phase}).sequence.labels.texts("phase");
    EXPECT_EQ(phases, std::vector(50, phase));
  }
  for (const std::string& kind : names_of<ProcedureKind>()) {
    for (size_t index = 0; index < 8; ++index) {
      EXPECT_EQ(operation({"procedure={duration_s: 0.1, fps: 0.1}", "procedure.kind=" + kind}, index).frames.size(), 1);
      EXPECT_EQ(operation({"procedure={duration_s: 2, fps: 29.97}", "procedure.kind=" + kind}, index).frames.size(),
                60);
    }
  }
}

TEST(Surgery, PhysicsDoesNotDependOnTheFrameRate) {
  const Episode fast = operation({"procedure={phases: membrane_peeling, duration_s: 20, fps: 30}"});
  const Episode slow = operation({"procedure={phases: membrane_peeling, duration_s: 20, fps: 2}"});
  EXPECT_EQ(fast.sequence.details["events"], slow.sequence.details["events"]);
  ASSERT_GT(slow.frames.back().peeled_share[0], 0.1);
  for (size_t frame = 0; frame < slow.frames.size(); ++frame) {
    EXPECT_EQ(slow.frames[frame].command.tip_mm, fast.frames[15 * frame].command.tip_mm);
    EXPECT_EQ(slow.frames[frame].traction_mn, fast.frames[15 * frame].traction_mn);
  }
}

TEST(Surgery, AStillHandTremblesAndDriftsAsStated) {
  const SimulationModel model(
      draw_scene(load_scene({"standard", {"procedure.fps=120", "surgeon={tremor: 1, drift_um: 100}"}}), Key()), Key());
  Recording recording(model, 120);
  Hand hand(recording);
  hand.end_shot_at(120);
  hand.cut_to(Instrument::forceps, model.eye.above_mm(vec2(0), 2));
  hand.hold(Action::hover, 120);
  const std::vector<Snapshot> frames = recording.take_frames();
  const Motion motion = measure_motion({.labels = label_frames(model, frames)});
  EXPECT_LT(length(motion.tremor_um - vec3(20, 24, 12)), 2);
  double mean_square = 0;
  for (const Snapshot& snapshot : frames)
    mean_square += square(1000 * length(snapshot.command.tip_mm - hand.aim_mm())) / frames.size();
  EXPECT_NEAR(std::sqrt(mean_square - dot(motion.tremor_um, motion.tremor_um)), 100, 15);
}

TEST(Surgery, AnInjectionDentsPuncturesAndRaisesABleb) {
  const Episode episode = operation({"procedure={kind: subretinal_injection, duration_s: 30}"});
  EXPECT_EQ(count(episode, EventKind::puncture), 1);
  EXPECT_TRUE(std::ranges::any_of(episode.frames, [](const Snapshot& snapshot) {
    return !snapshot.punctured && snapshot.deformation.dent.height_mm < -0.08;
  }));
  EXPECT_LT(std::ranges::min(episode.sequence.labels.numbers("distance_um")), -200);
  EXPECT_GT(episode.frames.back().deformation.bleb.height_mm, 0.2);
  EXPECT_EQ(episode.sequence.labels.text("phase", 100), "");
}

TEST(Surgery, AReplayedTrajectoryPeelsOnlyWhatItGrasps) {
  const Scratch scratch;
  const std::vector<std::string> eye = {"randomize.anatomy=false"};
  const Eye anatomy = operation(eye).model->eye;
  const float surface_mm = anatomy.above_mm(vec2(1.6, 0), 0).z + anatomy.shape.radius_mm;
  const auto replay = [&](float grasp_mm) {
    const std::string csv = fmt::format(
        "time_s,tip_x_mm,tip_y_mm,tip_z_mm,jaw_closure\n10,1.53,0,1.5,0\n11,1.53,0,{0},0\n11.5,1.53,0,{0},1\n"
        "12,1.4,0,0.9,1\n16,-2.5,0,1.2,1\n",
        grasp_mm);
    return operation({eye[0], "procedure.trajectory=" + scratch.write("path.csv", csv).string()});
  };
  const Episode peel = replay(surface_mm - 0.02F);
  EXPECT_EQ(peel.sequence.frames(), 90);
  EXPECT_NEAR(peel.sequence.labels.number("tip_x_mm", 60), -0.55, 1e-3);
  EXPECT_GT(peel.frames.back().peeled_share[0], 0.3);
  EXPECT_TRUE(std::ranges::any_of(peel.frames,
                                  [](const Snapshot& snapshot) { return snapshot.deformation.tent.height_mm > 0.02; }));
  EXPECT_EQ(first_breach(peel), "");

  const Episode miss = replay(surface_mm + 0.2F);
  EXPECT_EQ(count(miss, EventKind::miss), 1);
  EXPECT_EQ(miss.frames.back().peeled_share[0], 0);
  EXPECT_EQ(count(replay(surface_mm - 0.25F), EventKind::retinal_touch), 1);
  EXPECT_THAT(refusal([&] { replay(-2); }), HasSubstr("path.csv:3: the tip is outside"));
}

}  // namespace
}  // namespace vitreo
