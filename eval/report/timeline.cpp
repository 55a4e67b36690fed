#include "eval/report/timeline.h"

#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "eval/metrics/phase_tally.h"
#include "eval/report/charts.h"
#include "eval/report/page.h"

namespace vitreo {
namespace {

constexpr size_t kListedSegments = 300;

}  // namespace

void write_timeline(const fs::path& path, const Timeline& timeline) {
  const LabelTable& table = timeline.predicted;
  const std::vector<std::string> labels = table.texts("phase");
  const std::vector<double> confidences = table.numbers("phase_confidence");
  const auto time_s = [&](size_t frame) {
    return frame < table.rows() ? table.number("time_s", frame) : timeline.duration_s;
  };
  const auto curve = [&](const char* column, const std::vector<double>& ticks) {
    return curves_svg({{"microscope", table.numbers(column)}}, ticks, timeline.duration_s);
  };
  const std::vector<Segment> segments = segments_of(labels);
  Page page = {{"about", escape_html(timeline.about)},
               {"notice", escape_html(timeline.notice)},
               {"phases", phase_legend(timeline.phases)},
               {"bar", timeline_svg(labels, timeline.phases)},
               {"end", spell_time(timeline.duration_s)},
               {"confidence", curve("phase_confidence", kShareTicks)},
               {"jaw", curve("jaw_closure", kShareTicks)},
               {"distance", curve("distance_um", kDistanceTicksUm)},
               {"segment_count", segments.size()},
               {"segments", Page::array()},
               {"frames", Page::array()}};
  for (const Segment& segment : std::span(segments).first(std::min(segments.size(), kListedSegments))) {
    const auto own = std::span(confidences).subspan(segment.first, segment.end - segment.first);
    const double confidence = std::reduce(own.begin(), own.end()) / static_cast<double>(own.size());
    page["segments"].push_back({{"phase", segment.label.empty() ? "none" : phase_title(segment.label)},
                                {"colour", colour_of(segment.label, timeline.phases)},
                                {"start", spell_time(time_s(segment.first))},
                                {"end", spell_time(time_s(segment.end))},
                                {"confidence", std::isnan(confidence) ? "–" : fmt::format("{:.2f}", confidence)}});
  }
  for (const auto& [frame, jpeg] : timeline.jpegs) {
    page["frames"].push_back({{"image", data_url(jpeg)},
                              {"time", spell_time(time_s(frame))},
                              {"phase", phase_title(labels[frame])},
                              {"colour", colour_of(labels[frame], timeline.phases)}});
  }
  write_page(path, timeline.name, "timeline.html", page);
}

}  // namespace vitreo
