#pragma once

#include "eval/report/page.h"
#include "eval/text/examination.h"

namespace vitreo {

/// The tables and examples of a report's part about answers, from the `answers` block of its metrics.
Page answers_section(const Examination& examination, const Json& metrics);

}  // namespace vitreo
