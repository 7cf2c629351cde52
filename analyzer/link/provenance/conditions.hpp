// Works out which data the conditions on a path depend on.
#pragma once

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {

// A context, as it was called by one of its callers.
struct Frame {
  const CallContext* context = nullptr;
  const Frame* caller = nullptr;  // null if none has been chosen
  const Call* call = nullptr;
  Id identity = 0;  // tells apart the values that only exist in this frame
};

struct FrameTerm {
  const Frame* frame = nullptr;
  TermId term = 0;
};

// Why a path is taken.
struct Decision {
  bool is_found = false;
  OriginSet nearest = 0;  // what the last condition reads, leaving out those that only say that an operation went well
  OriginSet further = 0;  // what the conditions around that one read
  bool is_miss = false;   // the nearest is a status code that reports on data
  bool is_inside_failure = false;
  FrameTerm condition{};  // the part of the conditions that the sender most likely controls
  FrameTerm handler{};    // if nothing decides inside a catch clause, the step into it
  int depth = 0;          // how far the reading of another condition has gone to get here
};

// Adds the steps of `path` to `decision`, from the last to the first. To go on in a caller, call it again.
void decide(const Provenance& provenance, const Frame& frame, TermId path, Decision& decision);

// The origins of a try block's call arguments, plus `status` if a call does I/O. `handler` enters one of its clauses.
OriginSet attempted(const Provenance& provenance, const CallContext& context, TermId handler);

// `reported` is the status that the constant is compared with. The answer is never `file_miss`.
Meaning::Code code_of(const Provenance& provenance, const Terms& terms, TermId constant, OriginSet reported = 0);

// The origins of a status that was compared with a code such as "not found".
OriginSet answer_about_data(OriginSet status);

}  // namespace twolane::analyzer
