#pragma once

#include "app/sources/sources.h"
#include "eval/text/examination.h"
#include "trainer/vidlm.h"

namespace vitreo {

/// Asks a run every held-out question about a selection, with the clips given and, where a question tells its clip,
/// found. Writes each set of answers into `folder`, as `score-text` reads them.
Examination examine(const Answerer& answerer, const DatasetSubset& subset, const fs::path& folder);

}  // namespace vitreo
