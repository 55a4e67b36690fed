// The sensors against closed forms.
#include "tests/support/operations.h"
#include "tests/support/scratch.h"
#include "tests/support/still.h"

namespace vitreo {
namespace {

/// Bright, unattenuated by the optics, and on a grey scale that clips nothing.
const std::string kPlainOct = "oct={rolloff_db_per_mm: 0, focus_depth_mm: 100, range_db: 70, flattening: 1}";

double correlation(const Picture& a, const Picture& b, int first_row, int end_row) {
  std::array<double, 3> sums{};
  for (int y = first_row; y < end_row; ++y) {
    for (int x = 1; x < a.width(); ++x) {
      // Differences along a row remove the layers, and leave the speckle.
      const double p = a(x, y) - a(x - 1, y);
      const double q = b(x, y) - b(x - 1, y);
      sums = {sums[0] + p * q, sums[1] + p * p, sums[2] + q * q};
    }
  }
  return sums[0] / std::sqrt(sums[1] * sums[2]);
}

TEST(Oct, ASlabSpansItsOpticalThickness) {
  Still still({kPlainOct, "oct={size: [33, 1000], depth_mm: 2, width_mm: 1}"});
  still.hold_over(vec2(0, 0), 1);
  const Picture mask = still.render(Stream::oct_across_mask);
  const int rows = mask.first_row(16, class_of("layer_choroid")) -
                   static_cast<int>(std::lround(still.labels().number("oct_surface_row", 0)));
  const double geometric_mm = profile_at(still.model->eye.shape, {}, vec2(0)).top_mm[0];
  EXPECT_NEAR(rows * 0.002 * 1.336, geometric_mm * 1.38, 0.003);
}

TEST(Oct, SignalDecaysByBeerLambertAndRollsOff) {
  for (const double rolloff_db_per_mm : {0.0, 6.0}) {
    Still still({kPlainOct,
                 "oct={width_mm: 1, depth_mm: 2.56, averaging: 256, signal_db: 60, floor_grey: 0, retina_position: "
                 "0.3, attenuation: 1}",
                 fmt::format("oct.rolloff_db_per_mm={}", rolloff_db_per_mm)});
    const Picture scan = still.render(Stream::oct_along);
    const int top = still.render(Stream::oct_along_mask).first_row(128, class_of("layer_sclera")) + 14;
    double drop_db = 0;
    for (int x = 0; x < 256; ++x) drop_db += (still.decibels(scan(x, top)) - still.decibels(scan(x, top + 40))) / 256;
    // 40 rows are 0.4 mm of vitreous, and light crosses the sclera twice.
    const double sclera_mm = 0.4 * 1.336 / 1.38;
    EXPECT_NEAR(
        drop_db,
        10 * std::log10(std::exp(2 * tissues().layers.back().attenuation_per_mm * sclera_mm)) + 0.4 * rolloff_db_per_mm,
        0.25);
  }
}

TEST(Oct, SpeckleContrastIsOneOverRootN) {
  for (const int averaging : {1, 4, 16}) {
    // Without attenuation the sclera is a uniform slab; above the retina there is only detector noise.
    Still still({kPlainOct, "oct={width_mm: 5, attenuation: 0, signal_db: 22, floor_grey: 130, retina_position: 0.35}",
                 fmt::format("oct.averaging={}", averaging)});
    const Picture scan = still.render(Stream::oct_along);
    for (const int first_row : {0, 190}) {
      double mean = 0;
      double mean_square = 0;
      for (int i = 0; i < 256 * 60; ++i) {
        const double intensity = std::pow(10, still.decibels(scan(i % 256, first_row + i / 256)) / 10);
        mean += intensity / (256 * 60);
        mean_square += intensity * intensity / (256 * 60);
      }
      EXPECT_NEAR(std::sqrt(mean_square / (mean * mean) - 1) * std::sqrt(averaging), 1, 0.05)
          << averaging << " from row " << first_row;
    }
  }
}

TEST(Oct, SpeckleBelongsToTheTissueAndNoiseToTheFrame) {
  Still still({kPlainOct, "oct={attenuation: 0, signal_db: 35, floor_grey: 70, retina_position: 0.35, spot_um: 20}"});
  EXPECT_NEAR(correlation(still.render(Stream::oct_across, 0), still.render(Stream::oct_across, 1), 0, 40), 0, 0.2);
  const Picture across = still.render(Stream::oct_across, 0);
  EXPECT_GT(correlation(across, still.render(Stream::oct_across, 1), 150, 250), 0.6);
  still.snapshot.following.scan_centre_mm.x += 0.04F;
  EXPECT_NEAR(correlation(across, still.render(Stream::oct_across, 0), 150, 250), 0, 0.1);
}

TEST(Oct, WhatLiesAboveTheWindowFoldsBackAndMetalCastsAShadow) {
  Still still({kPlainOct, "procedure.kind=subretinal_injection",
               "oct={depth_mm: 2.56, retina_position: 0.6, averaging: 16, floor_grey: 40}"});
  still.hold_over(vec2(0), 2.2F);
  const Picture scan = still.render(Stream::oct_across);
  const Picture mask = still.render(Stream::oct_across_mask);
  const LabelTable labels = still.labels();
  const double tip_row = labels.number("oct_surface_row", 0) - labels.number("distance_um", 0) / 10;
  ASSERT_LT(tip_row, -20);
  EXPECT_TRUE(std::isnan(labels.number("oct_tip_row", 0)));
  int brightest = 0;
  for (int y = 0; y < 256; ++y) brightest = scan(128, y) > scan(128, brightest) ? y : brightest;
  // The top of the needle is up to its radius over the sine of its slant, 12 rows, above the tip on its axis.
  EXPECT_NEAR(brightest, -1 - tip_row + 6, 8);
  EXPECT_EQ(mask(128, brightest), class_of("mirror_artifact"));

  const int rpe = mask.first_row(128, class_of("layer_rpe")) + 1;
  EXPECT_NEAR(still.decibels(scan(128, rpe)), 0, 3);
  EXPECT_GT(still.decibels(scan(150, mask.first_row(150, class_of("layer_rpe")) + 1)), 18);
}

TEST(Oct, AVesselLiesInTheSamePlaceInBothSensors) {
  Still still({"eye.vessel_scale=1.4", "microscope={size: [400, 400], field_mm: 10}",
               "oct={size: [200, 100], width_mm: 6, volume_slices: 5}", "output.streams=oct_volume"});
  int in_scan = 0;
  int in_both = 0;
  for (const float angle_rad : {0.0F, 0.8F, 1.6F, 2.4F}) {
    still.pose({.scan_angle_rad = angle_rad});
    const LabelTable labels = still.labels();
    const auto pair = [&](const std::string& suffix) {
      return vec2(labels.number("volume_x" + suffix, 0), labels.number("volume_y" + suffix, 0));
    };
    const Picture fundus = still.render(Stream::microscope_mask);
    const Picture scan = still.render(Stream::oct_along_mask);
    for (int column = 0; column < 200; ++column) {
      if (scan.first_row(column, class_of("vessel")) < 0) continue;
      ++in_scan;
      in_both += fundus.distance_to(class_of("vessel"), pair("_px") + 2.0F * pair("_per_slice") +
                                                            static_cast<float>(column) * pair("_per_column")) <= 1.5F;
    }
  }
  EXPECT_GE(in_scan, 12);
  EXPECT_GE(in_both, 0.85 * in_scan);
}

TEST(Oct, ABleedShowsInBothSensors) {
  Still still({kPlainOct, "oct.averaging=64"});
  const Picture clean_scan = still.render(Stream::oct_along);
  const Picture clean_view = still.render(Stream::microscope);
  still.snapshot.marks.push_back({vec2(0.8, 0), 0.25F, -100, false});
  const vec3 place_mm = still.model->eye.above_mm(vec2(0.8, 0), 0);
  const vec2 pixel = pixel_of(viewpoint(*still.model, still.snapshot).lens, place_mm);
  EXPECT_LT(still.render(Stream::microscope)(pixel, 1), clean_view(pixel, 1) - 20);
  const int column = std::lround(scan_column(scan_planes(*still.model, still.snapshot)[0], place_mm));
  const int rpe = still.render(Stream::oct_along_mask).first_row(column, class_of("layer_rpe")) + 1;
  EXPECT_LT(still.decibels(still.render(Stream::oct_along)(column, rpe)), still.decibels(clean_scan(column, rpe)) - 4);
}

TEST(Oct, TheMiddleSliceOfAVolumeIsTheScanAlongTheTool) {
  Still still({"oct={size: [64, 64], volume_slices: 5, averaging: 256}"});
  const Picture volume = still.render(Stream::oct_volume);
  const Picture scan = still.render(Stream::oct_along);
  std::array<double, 5> difference{};
  for (int i = 0; i < 5 * 64 * 64; ++i)
    difference.at(i / 4096) += std::abs(volume(i % 64, i / 64) - scan(i % 64, i / 64 % 64)) / 4096.0;
  EXPECT_LT(difference[2], 2);
  EXPECT_GT(std::min(difference[1], difference[3]), 2 * difference[2]);
}

TEST(Microscope, TheShadowLeavesTheTipAsItRises) {
  Still still(
      {"microscope={size: [500, 500], softness_um: 0}", "instruments.gauge=27", "light={source_mm: 0.05, glare: 0}"});
  float last_offset_px = -1;
  for (const float height_mm : {0.02F, 0.6F, 1.2F}) {
    still.hold_over(vec2(0.8, 0.8), height_mm);
    const Picture lit = still.render(Stream::microscope);
    const Picture mask = still.render(Stream::microscope_mask);
    const vec3 lamp_mm = lamp(*still.model, still.snapshot).position_mm;
    const vec3 tip_mm = still.snapshot.command.tip_mm;
    const Lens lens = viewpoint(*still.model, still.snapshot).lens;
    still.snapshot.command.instrument.reset();
    const Picture bare = still.render(Stream::microscope);

    // By similar triangles, a point's shadow lies on the line from the lamp, as much further on as the retina is lower.
    const vec3 shaft = normalize(still.model->trocar_mm(Port::work) - tip_mm);
    const auto shadow_of = [&](float up_shaft_mm) {
      const vec3 ray = normalize(tip_mm + up_shaft_mm * shaft - lamp_mm);
      return pixel_of(lens, lamp_mm + ray * sphere_exit_mm(still.model->eye.shape.radius_mm - 0.32F, lamp_mm, ray));
    };
    const auto darkening = [&](vec2 pixel) { return bare(pixel, 1) - lit(pixel, 1); };
    const vec2 onwards = normalize(shadow_of(1) - shadow_of(0));
    EXPECT_GT(darkening(shadow_of(1.2F)), 25);
    EXPECT_NE(mask(shadow_of(1.2F)), class_of("cannula"));
    EXPECT_GT(darkening(shadow_of(0) + 4.0F * onwards), 15);
    EXPECT_LT(darkening(shadow_of(0) - 15.0F * onwards), 5);
    const float offset_px = length(shadow_of(0) - pixel_of(lens, tip_mm));
    EXPECT_TRUE(height_mm < 0.1 ? offset_px < 2 : offset_px > last_offset_px + 8) << offset_px;
    last_offset_px = offset_px;
  }
}

TEST(Microscope, StereoDisparityFollowsHeight) {
  Still still({"microscope={size: [500, 500], stereo_deg: 8, depth_of_field_mm: 5, rotation_deg: 0}",
               "light.scatter=0.9", "instruments.reflectance=0.05"});
  for (const float height_mm : {0.1F, 2.0F}) {
    still.hold_over(vec2(0), height_mm);
    const Viewpoint view = viewpoint(*still.model, still.snapshot);
    const vec3 tip_mm = still.snapshot.command.tip_mm;
    // The shaft comes in from the right, so the tip is the leftmost dark pixel of its row.
    const auto tip_column = [&](Stream stream) {
      const Picture picture = still.render(stream);
      int x = 150;
      while (picture(x, std::lround(pixel_of(view.lens, tip_mm).y)) > 100) ++x;
      return x;
    };
    const float range_mm = length(tip_mm - view.lens.centre_mm);
    const float disparity_px =
        std::tan(glm::radians(8.0F)) * (view.focus_mm - range_mm) * magnification(view.lens, range_mm);
    EXPECT_NEAR(tip_column(Stream::microscope) - tip_column(Stream::microscope_right), disparity_px, 1.5);
  }
}

TEST(Microscope, TheStoredCameraAndDepthGiveBackTheScene) {
  Still still({"microscope.rotation_deg=15", "procedure.kind=subretinal_injection"});
  still.hold_over(vec2(1, -1.5), 0.7F);
  const LabelTable labels = still.labels();
  const Picture depth = still.render(Stream::depth);
  // The formulas of docs/datasets.md, from the labels alone.
  const float xi = labels.number("camera_xi", 0);
  const float focal_px = labels.number("camera_focal_px", 0);
  const auto point_at = [&](vec2 pixel) {
    const vec2 m = (pixel - pixel_in(labels, "camera_principal", 0)) / focal_px;
    const float s = (xi + std::sqrt(1 + (1 - xi * xi) * dot(m, m))) / (1 + dot(m, m));
    return point_in(labels, "camera", 0) +
           rotation_in(labels, "camera", 0) * vec3(s * m, s - xi) * (0.004F * static_cast<float>(depth(pixel)));
  };
  const vec3 q = (point_in(labels, "tip", 0) - point_in(labels, "camera", 0)) * rotation_in(labels, "camera", 0);
  const vec2 tip_px = pixel_in(labels, "tip", 0);
  EXPECT_LT(length(pixel_in(labels, "camera_principal", 0) + focal_px * vec2(q) / (q.z + xi * length(q)) - tip_px),
            0.02);
  EXPECT_LT(length(point_at(glm::round(tip_px)) - point_in(labels, "tip", 0)), 0.15);

  const Eye& eye = still.model->eye;
  const vec3 retina_mm = point_at({120, 130}) + eye.point_at(vec2(0), 0);
  EXPECT_LT(length(retina_mm - eye.above_mm(eye.chart_of(retina_mm), 0)), 0.005);
  EXPECT_EQ(depth(0, 0), 0);
}

}  // namespace
}  // namespace vitreo
