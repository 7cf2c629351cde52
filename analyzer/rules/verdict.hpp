#pragma once

#include "link/provenance/provenance.hpp"
#include "model/options.hpp"
#include "rules/vocabulary.hpp"

namespace twolane::analyzer {

// Whether the sender can cause a throw, and the reason for that conclusion.
struct Verdict {
  // What the data flow shows. From `own` on, later values are stronger evidence of a business rule.
  enum class Reason : std::uint8_t {
    declared,  // its type says what it is
    dead,
    contradicted,
    exhausted,
    assertion,
    not_from_message,  // of a library call
    checked,           // the same
    own_key,
    inside_failure,
    status,
    caught_outage,
    passes_on,  // the type that its clause has caught, whose own throws are judged instead
    undecided,
    own,
    unknown,
    refused_input,  // a status of a call that was given the message, and may have refused it
    asked,          // the program's own answer to a question about the message
    mixed,          // either the message or an operation
    indirect,
    caught_refusal,
    selected,
    message,
  };
  Reason reason = Reason::undecided;
  std::optional<Confidence> confidence{};  // empty if it is not flagged
  std::string_view words{};                // what its words changed, if anything
  OriginSet origins = 0;
  // The condition or the input that the reason refers to.
  const CallContext* context = nullptr;
  TermId term = 0;
  bool catches_written_rule = false;
  Location open_call{};  // a call on the way to the throw, if another caller rules the throw out

  bool can_fire() const {
    return reason != Reason::dead && reason != Reason::contradicted && reason != Reason::checked &&
           reason != Reason::not_from_message;
  }
  bool is_stronger_than(const Verdict& other) const {
    return std::tie(confidence, reason) > std::tie(other.confidence, other.reason);
  }
};

// What else is known of a throw.
struct Appearance {
  Tone tone;
  bool is_below_handler = false;  // below a function that has conditions of its own, and in another object
  bool is_below_service = false;  // below two of those
  bool is_far = false;            // it is many calls below a handler
  bool is_deep = false;           // and below many functions that decide, where most checks are of invariants
  bool is_given_message = false;  // as an argument; only worked out where a doubt depends on it
  bool is_logic_error = false;    // exactly that type
  bool is_foreign_type = false;
  bool is_in_const_method = false;
  bool is_in_accessor = false;  // a const method with a result, which checks its own object
  bool is_in_dereference = false;
  bool fills_object = false;  // it is in a constructor or a setter, or in a check that one of those calls
  bool maps_row = false;      // its function turns a stored row or column into a value, and is not given the message
  bool checks_table = false;  // the condition asks what a table's constraints should ensure
  bool tests_own_pointer = false;  // the condition only asks whether a pointer in the method's class is null
  bool names_enumerator = false;   // its function turns an enumerator into text
  bool reads_clock = false;
  bool reports_status = false;  // the exception is built from a status
  bool asks_question = false;   // the condition calls a function with a name such as `find` or `exists`
};

// Sets the confidence of a written throw from its reason. Words only break ties.
void weigh(Verdict& verdict, const Appearance& appearance);

// The reason, as a sentence.
std::string describe(const Verdict& verdict);

}  // namespace twolane::analyzer
