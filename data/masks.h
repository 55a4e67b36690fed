#pragma once

#include "data/sequence.h"

namespace vitreo {

/// Of the microscope or a B-scan.
inline Stream mask_of(Stream stream) { return from_name<Stream>(name_of(stream) + "_mask").value_or(stream); }

/// The main streams, and those of their masks that the sequence has.
inline std::vector<Stream> with_masks(const Sequence& sequence) {
  std::vector<Stream> streams = sequence.main_streams();
  for (const Stream stream : sequence.main_streams()) {
    if (sequence.streams.contains(mask_of(stream))) streams.push_back(mask_of(stream));
  }
  return streams;
}

}  // namespace vitreo
