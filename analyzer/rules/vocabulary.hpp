// The English words that break a tie when the data flow does not decide.
#pragma once

#include <cstdint>
#include <string_view>

namespace twolane::analyzer {

// What a code that the exception carries, such as 404 or EIO, says.
enum class Blame { nobody, sender, machinery };

// `name` is that of the macro or constant, if it has one.
Blame blame_of_code(std::string_view name, std::int64_t value);

struct ThrowWords {
  std::string_view message;
  std::string_view type_names;   // of the exception's class and its bases, but for the standard library's
  std::string_view guard_names;  // the identifiers in the guard
  Blame code = Blame::nobody;
  bool has_evidence = false;  // the data flow shows, near a handler, that the sender decides
};

struct Tone {
  bool plain_refusal = false;  // no outage or bug is described like this
  bool refusal = false;
  bool outage = false;
  bool declares_outage = false;  // by its type's name, as `IoError` does
  bool race = false;             // "modified concurrently"
  bool timeout = false;
  bool bad_reply = false;  // "invalid response"
  bool machinery = false;  // names a part of the infrastructure, as a refusal may too
  bool failure = false;    // "failed to"
  bool bug = false;
  bool names_code = false;    // as in "Queue::erase() found no item"
  bool unfinished = false;    // "not implemented"
  bool declares_bug = false;  // explicitly, as in "internal error"
};

Tone tone_of(const ThrowWords& words);

// Whether a caught type's name says that data was refused, as `pqxx::unique_violation` does.
bool names_a_refusal(std::string_view type_name);

}  // namespace twolane::analyzer
