#pragma once

#include "core/enum.h"
#include "core/files.h"

namespace vitreo {

VITREO_ENUM(ExportFormat, fido, coco, mstcn)

inline constexpr const char* kUsualFeatures = "timm/resnet50.tv_in1k";

struct ExportOptions {
  fs::path data;
  fs::path out;
  std::optional<ExportFormat> format;
  std::string features;  ///< For mstcn: a run, or a pretrained ResNet.
};

void export_dataset(const ExportOptions& options);

}  // namespace vitreo
