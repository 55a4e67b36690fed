#include "eval/report/page.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <inja/inja.hpp>

#include "core/assets.h"
#include "core/text.h"
#include "eval/report/charts.h"

namespace vitreo {

std::string escape_html(std::string_view text) { return inja::htmlescape(std::string(text)); }

std::string phase_title(std::string_view phase) { return escape_html(with_spaces(phase)); }

std::string data_url(const std::string& image, std::string_view type) {
  std::string base64(4 * (image.size() / 3 + 1) + 1, '\0');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                reinterpret_cast<const unsigned char*>(image.data()), static_cast<int>(image.size())));
  return fmt::format("data:image/{};base64,{}", type, base64);
}

Page phase_legend(const std::vector<std::string>& phases) {
  Page legend = Page::array();
  for (const std::string& phase : phases)
    legend.push_back({{"name", phase_title(phase)}, {"colour", colour_of(phase, phases)}});
  return legend;
}

void write_page(const fs::path& path, const std::string& title, std::string_view body_template, const Page& values) {
  const Page frame = {
      {"title", escape_html(title)}, {"body", inja::render(asset(body_template), values)}, {"version", version()}};
  write_file(path, inja::render(asset("page.html"), frame));
}

}  // namespace vitreo
