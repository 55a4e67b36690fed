#include "data/exporting/fido_images.h"

#include <opencv2/imgproc.hpp>

#include "data/fido_layout.h"

namespace vitreo::fido {
namespace {

enum ScanClass : uint8_t {
  kIlm = 1,
  kRpe = 2,
  kVessel = 3,
  kLiquid = 7,
  kEndoilluminator = 10,
  kInstrument = 11,
  kMirrorArtifact = 12,
};

constexpr int kIlmRowCount = 2;

const std::map<std::string, ScanClass> kScanClasses = {{"layer_rpe", kRpe},
                                                       {"vessel", kVessel},
                                                       {"subretinal_fluid", kLiquid},
                                                       {"cyst", kLiquid},
                                                       {"forceps", kInstrument},
                                                       {"cannula", kInstrument},
                                                       {"cutter", kInstrument},
                                                       {"scraper", kInstrument},
                                                       {"laser_probe", kInstrument},
                                                       {"trocar", kInstrument},
                                                       {"light_pipe", kEndoilluminator},
                                                       {"mirror_artifact", kMirrorArtifact}};

/// Vitreo's classes in each of the challenge's microscope masks. Its `ilm` is the whole visible fundus.
const std::map<std::string, std::vector<std::string>> kMicroscopeClasses = {
    {"ilm", {"retina", "optic_disc", "membrane", "vessel"}},
    {"arteriesorveins", {"vessel"}},
    {"cannula", {"cannula"}},
    {"endoilluminator", {"light_pipe"}},
    {"forceps", {"forceps"}}};

constexpr std::array kExtraMicroscopeClasses = {"cutter", "scraper", "laser_probe", "trocar", "membrane"};

cv::Mat apply_table(const cv::Mat& mask, const cv::Mat1b& table) {
  cv::Mat result;
  cv::LUT(mask, table, result);
  return result;
}

}  // namespace

int get_resampled_row_count(int row_count, double um_per_row) {
  return std::isnan(um_per_row) ? row_count : std::max(cvRound(row_count * um_per_row / kUmPerRow), 1);
}

cv::Mat convert_scan(const cv::Mat& scan, Stream stream, double um_per_row) {
  const cv::Size size(scan.cols, get_resampled_row_count(scan.rows, um_per_row));
  const int interpolation = size.height < scan.rows ? cv::INTER_AREA : cv::INTER_LINEAR;
  cv::Mat result;
  cv::resize(scan, result, size, 0, 0, is_mask(stream) ? cv::INTER_NEAREST_EXACT : interpolation);
  if (stream == Stream::oct_along || stream == Stream::oct_along_mask) cv::flip(result, result, 1);
  return result;
}

MaskConverter::MaskConverter(const Json& mask_classes) {
  for (const auto& [name, value] : mask_classes.items()) {
    const auto id = value.get<uint8_t>();
    if (kScanClasses.contains(name)) scan_ids_(id) = kScanClasses.at(name);
    is_retina_(id) = name.starts_with("layer_") || name == "optic_disc" || name == "vessel" ? 1 : 0;
    const auto add_to_mask = [&](const std::string& stem) {
      microscope_tables_.try_emplace(stem, cv::Mat1b::zeros(1, 256)).first->second(id) = 255;
    };
    for (const auto& [stem, names] : kMicroscopeClasses) {
      if (std::ranges::contains(names, name)) add_to_mask(stem);
    }
    if (std::ranges::contains(kExtraMicroscopeClasses, name)) add_to_mask(name);
  }
}

cv::Mat MaskConverter::convert_scan_mask(const cv::Mat& mask) const {
  cv::Mat1b result = apply_table(mask, scan_ids_);
  const cv::Mat1b is_retina = apply_table(mask, is_retina_);
  for (int column = 0; column < result.cols; ++column) {
    int top = 0;
    while (top < result.rows && is_retina(top, column) == 0) ++top;
    if (top == 0) continue;  // the surface is above the scan
    for (int row = top; row < std::min(top + kIlmRowCount, result.rows) && is_retina(row, column) != 0; ++row)
      result(row, column) = kIlm;
  }
  return result;
}

std::map<std::string, cv::Mat> MaskConverter::split_microscope_mask(const cv::Mat& mask) const {
  std::map<std::string, cv::Mat> masks;
  for (const auto& [stem, table] : microscope_tables_) {
    const cv::Mat binary = apply_table(mask, table);
    if (kMicroscopeClasses.contains(stem) || cv::countNonZero(binary) > 0) masks[stem] = binary;
  }
  return masks;
}

Json MaskConverter::get_scan_classes() {
  return {{"Background", 0},
          {"Ilm", int{kIlm}},
          {"Rpe", int{kRpe}},
          {"ArteriesOrVeins", int{kVessel}},
          {"Liquid", int{kLiquid}},
          {"Endoilluminator", int{kEndoilluminator}},
          {"InstrumentInOCT", int{kInstrument}},
          {"ToolMirrorOCTArtifact", int{kMirrorArtifact}}};
}

}  // namespace vitreo::fido
