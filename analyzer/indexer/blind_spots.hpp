// Finds blind spots: reasons why a run may have missed findings, such as a file that did not parse.
#pragma once

#include "indexer/whole_program.hpp"

namespace twolane::analyzer {

struct BlindSpot {
  Blindness kind = Blindness::no_handlers;
  std::string cause;   // with what to do about it
  std::string file{};  // set if it concerns one place
  bool is_allowed = false;

  static auto fields(auto& s) { return std::tie(s.kind, s.cause, s.file, s.is_allowed); }
};

// The sentence that says how to accept it. The option works everywhere, and the flag only for twolane-check.
std::string how_to_allow(Blindness kind, bool has_flag);

// Reports the check names, options and list entries that are configured for the selected sources but match nothing.
std::vector<BlindSpot> unmatched_names(const IndexUpdate& update, Configuration& configuration);

// Whether the analysis lacks the code behind the call, and has not merely lost track of a callable.
bool lacks_code(const UnseenCall& call);

std::vector<BlindSpot> blind_spots(const IndexUpdate& update, Configuration& configuration, const Analysis& analysis);

}  // namespace twolane::analyzer
