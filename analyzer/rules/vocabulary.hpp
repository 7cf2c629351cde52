// The English words that break a tie when the data flow does not decide.
#pragma once

#include <string_view>

namespace twolane::analyzer {

struct ThrowWords {
  std::string_view message;
  std::string_view type_names;   // of the exception's class and its bases, but for the standard library's
  std::string_view guard_names;  // the identifiers in the guard
};

struct Tone {
  bool plain_refusal = false;  // no outage or bug is described like this
  bool refusal = false;
  bool outage = false;
  bool declares_outage = false;  // by its type's name, as `IoError` does
  bool machinery = false;        // names a part of the infrastructure, as a refusal may too
  bool failure = false;          // "failed to"
  bool bug = false;
  bool declares_bug = false;  // explicitly, as in "internal error"
};

Tone tone_of(const ThrowWords& words);

// Whether a caught type's name says that data was refused, as `pqxx::unique_violation` does.
bool names_a_refusal(std::string_view type_name);

}  // namespace twolane::analyzer
