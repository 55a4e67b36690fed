#pragma once

#include "core/settings/section.h"
#include "data/vocabulary.h"

namespace vitreo {

VITREO_ENUM(ProcedureKind, erm_peel, subretinal_injection, survey)
VITREO_ENUM(Side, right, left)
VITREO_ENUM(EyeLens, natural, cataract, implant)
VITREO_ENUM(Dye, brilliant_blue, icg, trypan_blue, triamcinolone)
VITREO_ENUM(LightSource, light_pipe, chandelier)
VITREO_ENUM(ForcepsKind, end_gripping, ilm)
VITREO_ENUM(OctDevice, rescan, enfocus, clinic)
VITREO_ENUM(Speaker, terse, teaching, chatty)

struct RandomizeSettings : Section {
  bool anatomy = group("anatomy", "eye");
  bool lighting = group("lighting", "light");
  bool camera = group("camera", "microscope and camera");
  bool instruments = group("instruments", "instruments");
  bool oct = group("oct", "oct");
  bool surgeon = group("surgeon", "surgeon");

  bool group(std::string_view name, const std::string& sections) const {
    return flag(name, true, "False gives the " + sections + " settings that you have not set their nominal values.");
  }
};

struct ProcedureSettings : Section {
  ProcedureKind kind = choice<ProcedureKind>("kind", "erm_peel", "What is done. A survey has no instruments.");
  double duration_s = exact_number("duration_s", {0.1, 3600}, 60, "Length of the video. The operation is cut to fit.");
  double fps = exact_number("fps", {0.1, 120}, 15, "Frames a second.");
  std::vector<Phase> phases = list<Phase>("phases", names_of<Phase>(), "The phases to include, in surgical order.");
  int phases_missed = integer("phases_missed", {0, 3}, one_of({0, 1, 2}, {16, 3, 1}),
                              "Phases that are over when a video of all five starts.");
  bool stops_early = flag("stops_early", one_of({false, true}, {17, 3}),
                          "A video of all five phases leaves no time for the last, unless the peel goes quickly.");
  std::string trajectory = path("trajectory", "CSV of tip positions to replay in place of the surgeon.");
};

inline size_t frames_in(double duration_s, double fps) { return std::max<size_t>(1, std::lround(duration_s * fps)); }

struct EyeSettings : Section {
  Side side = choice<Side>("side", one_of({"right", "left"}), "Which eye.");
  float axial_length_mm = number("axial_length_mm", {20, 32}, normal(24.3, 1.4), "Cornea to retina.");
  float pigmentation = number("pigmentation", {0, 1}, uniform(0.15, 0.8), "0 is a blond fundus, 1 a very dark one.");
  float disc_distance_mm = number("disc_distance_mm", {3.5, 6}, normal(4.76, 0.34), "Fovea to the centre of the disc.");
  float disc_diameter_mm = number("disc_diameter_mm", {1.2, 2.6}, normal(1.8, 0.15), "Width of the optic disc.");
  float cup_share = number("cup_share", {0, 0.9}, uniform(0.15, 0.55), "Width of the cup over that of the disc.");
  float wall_waviness_um =
      number("wall_waviness_um", {0, 600}, uniform(0, 200), "How far the wall departs from a sphere.");
  float thickness_scale = number("thickness_scale", {0.6, 1.4}, uniform(0.88, 1.06), "Scales every retinal layer.");
  float pit_diameter_mm = number("pit_diameter_mm", {1.2, 3.6}, uniform(1.8, 2.8), "Foveal pit, rim to rim.");
  float choroid_um = number("choroid_um", {40, 600}, uniform(80, 400), "Choroid under the fovea.");
  float vessel_scale = number("vessel_scale", {0.5, 1.8}, uniform(0.85, 1.2), "Scales the width of retinal vessels.");
  float tortuosity = number("tortuosity", {0, 3}, uniform(0.4, 1.4), "How much the vessels wind.");
  int erm_stage = integer("erm_stage", {0, 4}, one_of({1, 2, 3, 4}, {22, 45, 26, 6}),
                          "0 healthy, 1 pit kept, 2 pit lost, 3 inner layers cross the fovea, 4 layers disrupted.");
  float membrane_radius_mm = number("membrane_radius_mm", {1, 3.4}, uniform(2, 3.2), "Mean radius of the membrane.");
  float membrane_um = number("membrane_um", {3, 60}, log_uniform(10, 30), "Thickness of the membrane.");
  float fold_depth_um =
      number("fold_depth_um", {0, 150}, log_uniform(15, 80), "Depth of the folds beneath it, at stage 2.");
  float membrane_gap_um = number("membrane_gap_um", {0, 300}, one_of({0, 25, 60, 120}, {6, 2, 1, 1}),
                                 "How far it lifts off the retina in places.");
  float membrane_draping =
      number("membrane_draping", {0, 1}, uniform(0, 1), "How far it sinks into the folds that it would bridge at 0.");
  float membrane_db =
      number("membrane_db", {-20, 10}, uniform(-6, 2), "Its OCT backscatter, over that in the tissue table.");
  float tufts_um =
      number("tufts_um", {0, 300}, one_of({0, 40, 90}, {4, 3, 2}), "Height of lumps where it has rolled up or grown.");
  float adhesion = number("adhesion", {0.3, 3}, log_uniform(0.7, 1.4), "Scales the bonds that hold it to the retina.");
  bool pseudohole =
      flag("pseudohole", one_of({false, true}, {9, 1}), "A steep pit in a gap of a stage 1 or 2 membrane.");
  float cysts = number("cysts", {0, 1}, one_of({0, 0.4, 0.9}, {7, 2, 1}), "Fluid spaces in a retina with a membrane.");
  float drusen = number("drusen", {0, 1}, one_of({0, 0.3, 0.8}, {8, 1.5, 0.5}), "Density of deposits under the RPE.");
  int bleeds = integer("bleeds", {0, 30}, one_of({0, 1, 4}, {7, 2, 1}), "Small bleeds present before the operation.");
  float hyaloid_um = number("hyaloid_um", {0, 1500}, one_of({0, 60, 180, 450}, {6, 2, 1, 1}),
                            "Height of the posterior hyaloid over the macula; 0 for none in sight.");
  int floaters = integer("floaters", {0, 60}, uniform(0, 10), "Specks and shreds adrift in the vitreous.");
  EyeLens lens = choice<EyeLens>("lens", one_of({"implant", "natural", "cataract"}, {5, 3, 2}),
                                 "A natural lens yellows the view; a cataract also hazes it and weakens the OCT.");
};

struct LightSettings : Section {
  LightSource source =
      choice<LightSource>("source", one_of({"light_pipe", "chandelier"}, {6, 1}), "What lights the retina.");
  float cone_deg = number("cone_deg", {30, 140}, uniform(60, 100), "Full angle of the light pipe's cone.");
  float distance_mm = number("distance_mm", {3.5, 16}, uniform(6, 10), "Light pipe to retina, in the close view.");
  float source_mm = number("source_mm", {0.05, 1.2}, uniform(0.2, 0.45), "Width of the source, which softens shadows.");
  float scatter =
      number("scatter", {0.02, 0.9}, uniform(0.2, 0.38), "Share of light that tissue spreads into shadows.");
  float warmth = number("warmth", {-2, 2}, uniform(-0.5, 0.5), "Colour of the lamp, from bluish xenon to halogen.");
  float wander_mm = number("wander_mm", {0, 4}, uniform(0.4, 1.2), "How far the aim of the light strays.");
  float glare = number("glare", {0, 4}, uniform(0.2, 1.3), "Strength of the glow around the light pipe's tip.");
};

struct MicroscopeSettings : Section {
  Size size = pixels("size", {16, 4096}, {336, 336}, "Width and height in pixels.");
  float field_mm = number("field_mm", {4, 16}, uniform(7, 10), "Retina seen through the contact lens.");
  float wide_field_deg = number("wide_field_deg", {40, 130}, uniform(58, 85), "Field of the wide-angle lens.");
  float distortion = number("distortion", {0.1, 1}, uniform(0.2, 0.6), "Barrel distortion (xi) of the contact lens.");
  float aperture_share =
      number("aperture_share", {0.3, 1.8}, uniform(0.66, 0.95), "Bright disc over the frame's shorter side.");
  float aperture_softness =
      number("aperture_softness", {0.005, 0.4}, uniform(0.03, 0.1), "Its soft edge, over its radius.");
  float aperture_wander =
      number("aperture_wander", {0, 0.3}, uniform(0.02, 0.09), "How far it strays, over the frame.");
  float ring = number("ring", {0, 3}, uniform(0, 1), "Brightness of the red ring around it.");
  float depth_of_field_mm =
      number("depth_of_field_mm", {0.2, 5}, uniform(0.6, 1.1), "Depth that stays sharp in the close view.");
  float softness_um = number("softness_um", {0, 250}, uniform(25, 65), "Blur at best focus, on the retina.");
  float focus_error_mm = number("focus_error_mm", {0, 2}, uniform(0.05, 0.35), "How far focus drifts.");
  float rotation_deg =
      number("rotation_deg", {-180, 180}, uniform(-20, 20), "Camera roll; at 0 superior is at the bottom.");
  float stereo_deg = number("stereo_deg", {1, 15}, uniform(6.3, 7.8), "Angle between the two views, at the focus.");
};

struct CameraSettings : Section {
  float exposure = number("exposure", {0.15, 5}, log_uniform(0.7, 1.6), "Brightness that auto-exposure aims for.");
  float exposure_lag_s = number("exposure_lag_s", {0.02, 5}, uniform(0.2, 0.8), "How slowly it gets there.");
  float blue_gain =
      number("blue_gain", {0.3, 10}, log_uniform(0.8, 5), "White balance: 1 gives an orange fundus, 4.5 a pink one.");
  float green_gain = number("green_gain", {0.4, 2.5}, log_uniform(0.8, 1.3), "White balance, from red to yellow.");
  float saturation = number("saturation", {0, 1.6}, uniform(0.85, 1.15), "Colour saturation.");
  float gamma = number("gamma", {1.2, 3.2}, uniform(1.9, 2.4), "Of the tone curve; lower has more contrast.");
  float noise = number("noise", {0, 0.15}, log_uniform(0.004, 0.018), "Deviation at mid grey, over full scale.");
  float shutter_ms = number("shutter_ms", {0, 100}, uniform(8, 25), "Exposure time, which blurs moving tools.");
  int compression_quality = integer("compression_quality", {5, 100}, one_of({100, 80, 60}, {2, 1, 1}),
                                    "JPEG quality that the recorder leaves; 100 for no compression.");
  bool logo = flag("logo", false, "Adds a logo and a title in the corners, as online videos have.");
  bool captions = flag("captions", false, "Burns the present keystep into the picture, which gives the phase away.");
};

struct InstrumentSettings : Section {
  int gauge = integer("gauge", {23, 27}, one_of({25, 23, 27}, {5, 3, 2}), "23, 25 and 27 are 0.64, 0.51 and 0.41 mm.");
  ForcepsKind forceps = choice<ForcepsKind>("forceps", one_of({"end_gripping", "ilm"}), "Pattern of the forceps.");
  float jaw_opening_mm = number("jaw_opening_mm", {0.2, 1.6}, uniform(0.6, 1), "Gap between open jaw tips.");
  float reflectance = number("reflectance", {0.05, 1}, uniform(0.4, 0.75), "Brightness of the metal.");
  float roughness = number("roughness", {0.08, 1}, uniform(0.25, 0.5), "From polished to matt.");
  float trocar_angle_deg =
      number("trocar_angle_deg", {20, 120}, uniform(50, 80), "Of each hand's trocar, from superior.");
  float trocar_offset_mm = number("trocar_offset_mm", {2.5, 5}, uniform(3.5, 4), "Limbus to trocars.");
  Dye dye = choice<Dye>("dye", one_of(names_of<Dye>(), {5, 2, 2, 1}), "What stains the membranes.");
  float dye_strength = number("dye_strength", {0, 3}, uniform(0.5, 1.3), "How deeply it stains.");
  std::string forceps_rig = path("forceps_rig", "Rig of your own forceps.");
  std::string cannula_rig = path("cannula_rig", "Rig of your own cannula.");
  std::string cutter_rig = path("cutter_rig", "Rig of your own cutter.");
  std::string scraper_rig = path("scraper_rig", "Rig of your own scraper.");
  std::string laser_probe_rig = path("laser_probe_rig", "Rig of your own laser probe.");
  std::string light_pipe_rig = path("light_pipe_rig", "Rig of your own light pipe.");
};

/// The defaults here are those of `rescan`; assets/devices/ holds how the other devices differ.
struct OctSettings : Section {
  Size size = pixels("size", {16, 4096}, {256, 256}, "A-scans and rows of each B-scan.");
  OctDevice device = with_its_defaults(choice<OctDevice>("device", one_of({"rescan", "enfocus"}),
                                                         "Sets the defaults below, which are shown for rescan."));
  float width_mm = number("width_mm", {1, 16}, uniform(3, 5), "Length of a scan.");
  float depth_mm = number("depth_mm", {1, 6}, uniform(2.4, 2.9), "Depth of a scan, geometric, in vitreous.");
  float axial_resolution_um = number("axial_resolution_um", {1, 30}, 5.5, "Full width at half maximum, in tissue.");
  float spot_um = number("spot_um", {5, 80}, uniform(15, 25), "Width of the beam, and so of a speckle.");
  int averaging = integer("averaging", {1, 256}, one_of({1, 2, 4}, {3, 2, 1}), "Scans averaged into each picture.");
  float signal_db = number("signal_db", {5, 60}, uniform(27, 35), "RPE over the noise floor, before any loss.");
  float range_db = number("range_db", {20, 70}, uniform(36, 48), "Span of the grey scale.");
  float floor_grey = number("floor_grey", {0, 160}, uniform(35, 90), "Grey of the mean noise intensity.");
  float layer_contrast =
      number("layer_contrast", {0.2, 1.6}, uniform(0.6, 0.9), "Scales the differences between layers, in dB.");
  float attenuation = number("attenuation", {0, 3}, uniform(0.8, 1.25), "Scales the attenuation of every tissue.");
  float rolloff_db_per_mm = number("rolloff_db_per_mm", {0, 12}, uniform(3, 4), "Loss of sensitivity with depth.");
  float focus_depth_mm =
      number("focus_depth_mm", {0.2, 100}, uniform(0.9, 1.8), "Distance from focus at which signal halves.");
  float retina_position = number("retina_position", {-0.5, 0.9}, uniform(0.62, 0.72),
                                 "Where the window keeps the retina: 0 top, 1 bottom.");
  float window_wander_mm = number("window_wander_mm", {0, 0.8}, uniform(0.06, 0.16), "How loosely it does so.");
  float tilt =
      number("tilt", {-0.6, 0.6}, uniform(-0.1, 0.1), "Slope of the picture, from a beam off the pupil's centre.");
  float flattening =
      number("flattening", {-1, 1.5}, uniform(0.3, 0.9), "Share of the eye's curvature that the optics hide.");
  float motion_um = number("motion_um", {0, 100}, uniform(0, 5), "Axial eye motion within one scan.");
  float tracking_lag_ms = number("tracking_lag_ms", {0, 500}, uniform(3, 14), "How late the scans follow the tip.");
  float tracking_jitter_um = number("tracking_jitter_um", {0, 300}, uniform(2, 10), "Their error about it.");
  float signal_loss =
      number("signal_loss", {0, 1}, one_of({0, 0.03, 0.08}, {3, 1, 1}), "Share of the time that the signal fades out.");
  float saturation = number("saturation", {0, 4}, uniform(0.2, 1), "Strength of streaks from mirror-like metal.");
  int volume_slices = integer("volume_slices", {2, 512}, 32, "B-scans in `oct_volume`.");

  OctDevice with_its_defaults(OctDevice chosen) const;
};

struct SurgeonSettings : Section {
  float skill = number("skill", {0, 1}, uniform(0.2, 1), "0 is a novice, 1 an expert.");
  Side hand = choice<Side>("hand", one_of({"right", "left"}, {4, 1}), "The hand that works.");
  float tremor = number("tremor", {0, 4}, uniform(0.8, 1.2), "Scales a tremor of 20, 24 and 12 µm RMS at 6 to 12 Hz.");
  float drift_um = number("drift_um", {0, 400}, uniform(50, 150), "Drift below 2 Hz, RMS.");
  float speed_mm_s = number("speed_mm_s", {0.3, 4}, uniform(1, 1.4), "Typical speed of the tip while peeling.");
  float phase_spread = number("phase_spread", {0, 1.5}, 0.75, "Deviation of the logarithm of each phase's length.");
  bool peels_ilm =
      flag("peels_ilm", one_of({false, true}, {3, 2}), "Stains again and peels the ILM, if the video has room.");
  bool uses_laser = flag("uses_laser", one_of({false, true}, {2, 1}), "Lasers the periphery at the end.");
  bool exchanges_air = flag("exchanges_air", one_of({true, false}), "Ends with a fluid-air exchange.");
  Speaker speaker = choice<Speaker>("speaker", one_of({"teaching", "terse", "chatty"}), "Style of the narration.");
  float talkativeness = number("talkativeness", {0, 1}, uniform(0.55, 1), "Chance that a moment gets a remark.");
  float narration_lag_s =
      number("narration_lag_s", {-5, 5}, uniform(-0.8, 1.2), "How late remarks come; negative is early.");
};

struct OutputSettings : Section {
  std::vector<Stream> streams = list<Stream>(
      "streams", {"microscope", "oct_along", "oct_across", "microscope_mask", "oct_along_mask", "oct_across_mask"},
      "The streams that `generate` stores.");
  ImageFormat image_format = choice<ImageFormat>("image_format", "jpg", "Masks, depth and volumes are always PNG.");
  int noise_seed = integer("noise_seed", {0, 1e9}, 0, "Draws other speckle and camera noise for the same operations.");
};

/// The settings of one sequence, as drawn.
struct Scene : Section {
  RandomizeSettings randomize{section("randomize")};
  ProcedureSettings procedure{section("procedure")};
  EyeSettings eye{section("eye", "anatomy")};
  LightSettings light{section("light", "lighting")};
  MicroscopeSettings microscope{section("microscope", "camera")};
  CameraSettings camera{section("camera", "camera")};
  InstrumentSettings instruments{section("instruments", "instruments")};
  OctSettings oct{section("oct", "oct")};
  SurgeonSettings surgeon{section("surgeon", "surgeon")};
  OutputSettings output{section("output")};
};

const SettingsTable& scene_table();
Config load_scene(const ConfigChoice& choice);

/// The scene without the masks in its `output.streams`, for callers that read only the sensors.
Config remove_mask_streams(Config scene);

/// The checksum of each input file that the scene names, by setting. A rig's covers its mesh too.
Json hash_scene_inputs(const Config& scene);

/// The scene as part of a cache key: its settings, with each path replaced by the checksum of that input.
Json compute_scene_key(const Config& scene);

/// Everything about sequence `index` descends from this key.
Key sequence_key(uint64_t seed, size_t index);
Scene draw_scene(const Config& config, Key sequence);

}  // namespace vitreo
