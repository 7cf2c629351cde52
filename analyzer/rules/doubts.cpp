// Why a throw that the sender seems able to cause may still be a check of the program's own.
#include "rules/doubts.hpp"

namespace twolane::analyzer {
namespace {

using enum Verdict::Reason;

// Whether the value was reached through other objects' pointers, or through code that cannot be seen.
bool is_remote(const Verdict& verdict) { return has(verdict.origins, origin::related | origin::unknown); }

std::string_view doubt_from_words(const Verdict& verdict, const Appearance& appearance) {
  const Tone& tone = appearance.tone;
  if (tone.declares_bug) return "its author calls it a bug, or a misuse of an interface";
  if (tone.unfinished && verdict.reason != message) return "it marks code that is not written yet";
  const bool checks_input =
      only(verdict.origins, origin::message | origin::selected | origin::related) == origin::message ||
      (has(verdict.origins, origin::message) && appearance.is_given_message && !appearance.is_far);
  if (tone.declares_outage && (!checks_input || tone.failure || !tone.refusal))
    return "its type is named for an outage";
  if (tone.timeout && appearance.reads_clock) return "it reports that a wait has timed out";
  if (tone.bad_reply && has(verdict.origins, origin::loaded | origin::unknown)) return "it reports a peer's bad reply";
  if (tone.race && !has(verdict.origins, origin::message)) return "it reports a race, which a retry may win";
  if (appearance.is_logic_error && tone.names_code && appearance.is_below_handler)
    return "std::logic_error is usually thrown for a bug";
  if (tone.refusal) return {};
  const bool is_for_programmers =
      (tone.bug && (!checks_input || appearance.is_below_service)) || (tone.names_code && !appearance.is_given_message);
  if (is_for_programmers && appearance.is_below_handler) return "its words speak of a bug";
  const bool may_be_librarys = tone.failure || tone.outage || (appearance.is_below_service && !checks_input);
  return appearance.is_foreign_type && may_be_librarys ? "its type is a library's, and says nothing of a refusal" : "";
}

std::string_view doubt_from_function(const Verdict& verdict, const Appearance& appearance) {
  const Tone& tone = appearance.tone;
  if (appearance.is_in_dereference) return "a smart pointer throws it when it is null";
  if (appearance.names_enumerator) return "its function only gives an enumerator's name";
  const bool is_inner = verdict.reason == selected && is_remote(verdict) && appearance.is_below_handler;
  if ((appearance.is_in_accessor && (appearance.is_deep || tone.bug || is_inner)) ||
      (appearance.is_in_const_method && tone.bug && !tone.refusal)) {
    return "an accessor usually checks an invariant of its object";
  }
  const bool may_be_unset = has(verdict.origins, origin::unknown) ||
                            (verdict.reason == indirect ? has(verdict.origins, origin::own)
                                                        : !tone.refusal && (appearance.is_far || tone.bug));
  if (appearance.tests_own_pointer && may_be_unset) return "it checks that its object has been set up";
  const bool is_stored = only(verdict.origins, origin::loaded | origin::message) == origin::loaded;
  if (is_stored && (appearance.maps_row || appearance.checks_table)) return "it checks that stored data is well formed";
  if (appearance.fills_object && (is_stored || (appearance.is_far && has(verdict.origins, origin::selected))))
    return "it checks an object that is built from stored state, which was checked when it was stored";
  return {};
}

// The further a check is from a handler, the more often earlier checks have already made it hold.
std::string_view doubt_from_distance(const Verdict& verdict, const Appearance& appearance) {
  const Tone& tone = appearance.tone;
  if (!appearance.is_far) return {};
  const bool is_weak = is_remote(verdict) || (!tone.refusal && (tone.outage || tone.machinery || tone.failure));
  if (!appearance.is_given_message && appearance.is_below_service && (is_weak || (appearance.is_deep && !tone.refusal)))
    return "it is far from a handler, and none of its function's arguments comes from the message";
  if (!appearance.is_deep) return {};
  if (verdict.reason == selected && has(verdict.origins, origin::related))
    return "it is far from a handler, and checks an object that selected state only points to";
  if (appearance.is_logic_error && (!tone.refusal || tone.bug)) return "std::logic_error is usually thrown for a bug";
  const bool is_stored = only(verdict.origins, origin::loaded | origin::message) == origin::loaded;
  return is_stored && verdict.reason != mixed ? "it may only check stored data" : "";
}

}  // namespace

std::string_view doubt_about(const Verdict& verdict, const Appearance& appearance) {
  if (appearance.tone.plain_refusal) return {};
  for (const auto source : {doubt_from_words, doubt_from_function, doubt_from_distance}) {
    if (const std::string_view doubt = source(verdict, appearance); !doubt.empty()) return doubt;
  }
  return {};
}

}  // namespace twolane::analyzer
