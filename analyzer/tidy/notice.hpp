#pragma once

#include <string>

namespace twolane::analyzer {

// A message for the user that is not a finding.
struct Notice {
  enum class Kind {
    bad_setting,
    unseen_code,          // a handler calls code that is not in its file, and there is no index
    needs_whole_program,  // a check cannot work on one file
    unparsed_file,
    unusable_index,
  };
  Kind kind = Kind::bad_setting;
  std::string text;
};

}  // namespace twolane::analyzer
