#include "rules/verdict.hpp"

#include "rules/doubts.hpp"

namespace twolane::analyzer {

using enum Verdict::Reason;

namespace {

// Whether the condition is like `folder.size() >= 9`, in which no operation's result can be hidden.
bool compares_state(const Verdict& verdict) {
  if (!verdict.context || verdict.term == 0 || has(verdict.origins, origin::chosen)) return false;
  const Term& condition = verdict.context->terms()[verdict.term];
  return condition.kind == Term::Kind::operation && is_comparison(condition.op());
}

// Sets the confidence from the data flow's reason, raised or lowered by the throw's words.
void break_tie(Verdict& verdict, const Appearance& appearance) {
  const Tone& tone = appearance.tone;
  const auto give = [&](std::optional<Confidence> confidence, std::string_view words = {}) {
    verdict.confidence = confidence;
    verdict.words = words;
  };
  constexpr std::string_view of_refusal = "its words are those of a refusal";
  constexpr std::string_view of_machinery = "its words speak of infrastructure or a bug";
  const bool is_trouble = tone.outage || tone.bug || tone.names_code || appearance.reports_status;
  const bool refuses = tone.plain_refusal || (tone.refusal && !is_trouble);
  const bool is_machinery = !refuses && (is_trouble || tone.machinery || tone.failure);
  const bool is_unanswered = appearance.asks_question && !is_machinery && !appearance.is_far;
  // Weak evidence counts near a handler. Further down, it must be about the message itself.
  const bool is_near = tone.plain_refusal || !appearance.is_below_service;
  const bool is_converted = has(verdict.origins, origin::derived | origin::message);
  // All the code that gives the condition its value has been seen, and it only reads what the message selects.
  const bool is_sure = has(verdict.origins, origin::selected) && !appearance.is_far &&
                       !has(verdict.origins, origin::unknown | origin::related | origin::link);
  switch (verdict.reason) {
    case message:
    case caught_refusal:
    case selected:
      if (!tone.refusal && appearance.is_deep && is_machinery) return give(Confidence::possible, of_machinery);
      // As in `if (!repository.update(order)) throw Error("failed to ship")`.
      if (!tone.refusal && verdict.reason == selected &&
          ((tone.outage && (tone.failure || !is_sure)) ||
           (tone.failure && tone.machinery && !compares_state(verdict)))) {
        return give(Confidence::possible, of_machinery);
      }
      return give(Confidence::likely);
    case indirect:
      if (is_machinery) return give(Confidence::possible, of_machinery);
      return give(is_near || (is_converted && (refuses || !appearance.is_deep)) ? Confidence::likely
                                                                                : Confidence::possible);
    case mixed:
    case asked:
      if ((verdict.reason == mixed || is_near) &&
          ((refuses && (verdict.reason == mixed || !appearance.is_far)) || is_unanswered))
        return give(Confidence::likely, of_refusal);
      return is_machinery ? give(std::nullopt, of_machinery) : give(Confidence::possible);
    case refused_input:
      if ((refuses && !tone.failure && !appearance.is_deep) || is_unanswered) give(Confidence::likely, of_refusal);
      return;
    case unknown:
      if (tone.plain_refusal) return give(Confidence::likely, of_refusal);
      return is_machinery ? give(std::nullopt, of_machinery) : give(Confidence::possible);
    case own:
    case undecided:
      if (!refuses || tone.declares_bug || tone.unfinished) return;
      return give(tone.plain_refusal && verdict.reason == own ? Confidence::likely : Confidence::possible, of_refusal);
    default:
      return;
  }
}

}  // namespace

void weigh(Verdict& verdict, const Appearance& appearance) {
  break_tie(verdict, appearance);
  if (verdict.confidence != Confidence::likely) return;
  if (const std::string_view doubt = doubt_about(verdict, appearance); !doubt.empty()) {
    verdict.confidence = Confidence::possible;
    verdict.words = doubt;
  }
}

std::string describe(const Verdict& verdict) {
  std::string reads = "its conditions read " + describe(verdict.origins);
  switch (verdict.reason) {
    case declared:
      return "its type says what it is";
    case dead:
      return "it cannot happen: a condition on the way to it is constant";
    case contradicted:
      return "it cannot happen: the same condition has been refused or ruled out before";
    case exhausted:
      return "it cannot happen: every enumerator has been handled before it";
    case assertion:
      return "it is an assertion";
    case not_from_message:
      return "the call's input is not the message, but " + describe(verdict.origins);
    case checked:
      return "the call's input has been checked before";
    case own_key:
      return "it looks for a key that the program has just stored";
    case inside_failure:
      return "it is part of handling a failed operation";
    case caught_outage:
      return "it stands for what its clause caught, which is not seen to be a refusal";
    case passes_on:
      return "it passes on what its clause caught, which is judged where it is thrown";
    case caught_refusal:
      return "it stands for a refusal that its clause caught";
    case undecided:
      return "no condition decides it";
    default:
      return reads;
  }
}

}  // namespace twolane::analyzer
