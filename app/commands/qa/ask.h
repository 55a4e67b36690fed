#pragma once

#include <functional>

#include "data/questions/instructions.h"

namespace vitreo {

struct AskOptions {
  fs::path run;
  fs::path video;  ///< A file, a dataset's sequence, or a dataset of one.
  std::string question;
  std::string clip;  ///< "START-END", "all", or empty to have it found.
  std::vector<std::string> sets;
};

struct Reply {
  TimeSpan seconds;  ///< Those that were looked at.
  bool whole_video = false;
  bool found = false;  ///< Rather than given.
  std::string answer;
};

/// `begin` gets the reply without its answer, and `hear` then the answer's bytes as they come.
Reply ask(const AskOptions& options, const std::function<void(const Reply&)>& begin,
          const std::function<void(std::string_view)>& hear);

}  // namespace vitreo
