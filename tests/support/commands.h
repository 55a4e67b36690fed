#pragma once

#include <sys/wait.h>

#include "tests/support/scratch.h"

namespace vitreo {

inline const std::string kShort = " tiny --set procedure.duration_s=5 --set 'microscope.size=[64, 64]' ";
inline const std::string kBrief =
    " --set stage_a.steps=4 --set stage_b.steps=4 --set stage_c.steps=4 --set input.image_px=64 ";

/// What goes before the program to bring about one of the faults in faults.cpp.
inline std::string with_fault(const std::string& variable) {
  return fmt::format("{} LD_PRELOAD='{}'", variable, FAULTS_LIBRARY);
}

/// Runs the program as users do.
class Commands : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out;
    std::string err;
  };

  /// Runs in the scratch folder. `before` goes in front of the program, for variables and wrappers.
  Result run(const std::string& arguments, const std::string& before = "") const {
    const std::string line =
        fmt::format("cd '{}' && {} '{}' {} >.out 2>.err", scratch.path(), before, VITREO_PROGRAM, arguments);
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the tests' own fixed commands
    return {WEXITSTATUS(status), read_text(scratch / ".out"), read_bytes(scratch / ".err")};
  }

  std::string succeed(const std::string& arguments) const {
    const Result result = run(arguments);
    EXPECT_EQ(result.status, 0) << arguments << '\n' << result.err;
    return result.out;
  }

  void expect_one_line(const Result& result, int status, const std::string& cause) const {
    EXPECT_EQ(result.status, status) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_EQ(result.out, "");
  }

  Scratch scratch;
};

}  // namespace vitreo
