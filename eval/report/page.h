#pragma once

#include "core/files.h"

// What all HTML pages share. Templates insert values as they are, so all text in a Page must be escaped.
namespace vitreo {

using Page = nlohmann::json;

std::string escape_html(std::string_view text);

/// A phase's name for people, escaped.
std::string phase_title(std::string_view phase);

/// The `name` and `colour` of each phase.
Page phase_legend(const std::vector<std::string>& phases);

std::string data_url(const std::string& image, std::string_view type = "jpeg");

/// Fills a template under assets/, and sets it in assets/page.html. The file needs no network.
void write_page(const fs::path& path, const std::string& title, std::string_view body_template, const Page& values);

}  // namespace vitreo
