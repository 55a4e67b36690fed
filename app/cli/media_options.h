#pragma once

#include "app/cli/command.h"
#include "data/annotations/column_names.h"
#include "data/importing/media_options.h"

// The options that describe users' files, which several commands share.
namespace vitreo::cli {

inline void add_crop_option(CLI::App& command, const std::function<void(const Crop&)>& set_crop,
                            const std::string& help) {
  command
      .add_option_function<std::string>(
          "--crop", [=](const std::string& text) { set_crop(parse_crop(text)); }, help)
      ->type_name("none|disc|X,Y,WIDTH,HEIGHT");
}

inline CLI::Option* add_columns_option(CLI::App& command, ColumnOverrides& columns, const std::string& name,
                                       const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&](const std::string& text) { columns = parse_column_overrides(text); },
          help + ", by name or number, as in start=von,end=bis,phase=4")
      ->type_name("KEY=COLUMN,...");
}

/// Adds all options of MediaOptions except the positional `inputs`.
inline void add_media_options(CLI::App& command, MediaOptions& options) {
  command.add_option("--frames-fps", options.frames_fps, "The rate at which the numbers in a folder of frames rise")
      ->type_name("F")
      ->transform(number_within(0.01, 1000));
  command.add_flag("--join", options.join,
                   "The given video files, or those in each folder, are parts of one operation");
  command
      .add_option_function<std::string>(
          "--stereo", [&](const std::string& name) { options.stereo = *from_name<StereoLayout>(name); },
          "The layout of 3D video, of which the left view is used; by default from its tags")
      ->check(CLI::IsMember(names_of<StereoLayout>()));
  command
      .add_option("--oct-along", options.scans[Stream::oct_along], "B-scans along the instrument, as video or frames")
      ->type_name("PATH");
  command.add_option("--oct-across", options.scans[Stream::oct_across], "B-scans across the instrument")
      ->type_name("PATH");
  command.add_option("--oct-um-per-row", options.oct_um_per_row, "Their row spacing: geometric, in vitreous")
      ->type_name("UM")
      ->transform(number_within(0.1, 1000));
  command.add_option("--oct-um-per-column", options.oct_um_per_column, "Their column spacing")
      ->type_name("UM")
      ->transform(number_within(0.1, 1000));
}

}  // namespace vitreo::cli
