// What the data flow says of one throw, over the chains of calls that lead to it.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/facts.hpp"
#include "model/words.hpp"
#include "rules/appearance.hpp"
#include "rules/judge.hpp"

namespace twolane::analyzer {
namespace {

using Reason = Verdict::Reason;

// How many callers are searched for a condition that rules a throw out, and in how many chains.
constexpr std::size_t longest_chain = 7;
constexpr int most_chains = 48;
// How many callers' conditions stand in for those of a function that does nothing but throw.
constexpr std::size_t most_borrowed = 2;
constexpr int deepest_catch = 6;

Reason reason_of(OriginSet origins) {
  if (has(origins, origin::status)) {
    if (has(origins, origin::sender)) return Reason::mixed;
    return has(origins, origin::unknown) && has(origins, origin::asked) ? Reason::refused_input : Reason::status;
  }
  if (has(origins, origin::message)) return Reason::message;
  if (has(origins, origin::selected | origin::chosen)) return Reason::selected;
  if (has(origins, origin::related)) return Reason::indirect;
  if (has(origins, origin::unknown)) return has(origins, origin::asked) ? Reason::indirect : Reason::unknown;
  return has(origins, origin::asked) ? Reason::asked : Reason::own;
}

Verdict about(Reason reason, OriginSet origins, FrameTerm at) {
  return {.reason = reason, .origins = origins, .context = at.frame ? at.frame->context : nullptr, .term = at.term};
}

void push_caller(std::deque<Frame>& chain, const CallContext::Caller& caller) {
  Frame& callee = chain.back();
  callee.caller = &chain.emplace_back(Frame{caller.context, nullptr, nullptr, chain.size() + 1});
  callee.call = caller.call;
}

// The object, the variant or the result that decides whether a call runs this function. 0 if it always does.
TermId dispatcher(const Provenance& provenance, const Frame& callee) {
  const CallContext& caller = *callee.caller->context;
  const TermId call = callee.call->point.term;
  if (call == 0) return 0;
  const std::string_view name = provenance.meaning(caller.terms()[call].id).symbol->last_name();
  if (is_one_of(name, "or_else|orElse|map_error|transform_error|value_or_eval")) return caller.terms().of(call).front();
  if (caller.callees_of(call).size() < 2) return 0;
  if (callee.call->kind == Call::Kind::virtual_call || caller.terms()[call].kind == Term::Kind::call)
    return caller.terms().of(call).front();
  return name.ends_with("visit") ? caller.terms().of(call).back() : 0;
}

}  // namespace

const Verdict& Judge::verdict(const Site& site, bool escapes) {
  const auto [entry, is_new] = verdicts_.try_emplace({site.context, site.origin, escapes});
  if (!is_new) return entry->second;
  const Id type = site.origin->type;
  const std::string type_name = name(type);
  Verdict result;
  if (!is_judged(nature(type)) || (type_name.starts_with("std::bad_") && !site.origin->is_library) ||
      type == standard_type("future_error")) {
    result.reason = Reason::declared;
  } else if (site.guard->shape == Guard::Shape::exhausted && !tests_unnamed_value(site)) {
    result.reason = Reason::exhausted;
  } else if (site.is_assertion) {
    result.reason = Reason::assertion;
  } else if (!site.context) {
    // A compiled library calls its function, as it does a parser's callback, and a handler throws it again.
    result.reason = site.origin->is_library ? Reason::not_from_message : Reason::indirect;
    const Tone tone = tone_of({site.message.all(), type_names(type), site.guard->names});
    // A worker thread's failures are kept in the same way. Those are usually wrapped, or say that something failed.
    result.origins = escapes && !tone.failure ? origin::unknown | origin::derived : origin::unknown;
    weigh(result, {.tone = tone,
                   .is_below_handler = true,
                   .is_below_service = true,
                   .is_deep = true,
                   .is_logic_error = type == standard_type("logic_error")});
  } else {
    const Provenance& provenance = program_.provenance();
    const Data path = site.context->value(site.origin->point.path);
    provenance.rely_on(with(path.origins, site.context->rests_on_outside ? origin::outside : 0));
    Chain chain{{site.context, nullptr, nullptr, 1}};
    int budget = most_chains;
    result = site.context->is_dead || path.is_false() ? Verdict{Reason::dead}
                                                      : best_of_callers(site, chain, escapes, budget);
  }
  return entry->second = result;
}

// Whether the guard tests an enumeration that the sender can give any number.
bool Judge::tests_unnamed_value(const Site& site) const {
  return site.context && has(decision_at(site, false).nearest, origin::unnamed);
}

// The sender needs only one path to the throw, so the call chain with the strongest evidence decides.
Verdict Judge::best_of_callers(const Site& site, Chain& chain, bool escapes, int& budget) {
  const CallContext& top = *chain.back().context;
  Verdict here;
  if (chain.size() > site.helpers) {
    const LibraryThrow* library = LibraryThrow::from(*site.origin);
    here = library ? evidence_of_library_call(*library, chain.front()) : evidence_of_throw(site, chain);
    const bool may_borrow = here.reason == Reason::undecided && chain.size() <= site.helpers + most_borrowed;
    if (!here.confidence && !may_borrow) return here;
    Facts facts(program_.provenance(), chain.front(), site.origin->point.path);
    const auto is_domain = [&](Id type) { return nature(type) == Nature::domain; };
    if (const auto step = facts.contradiction(site.helpers + 1, is_domain))
      return about(Reason::contradicted, 0, *step);
    if (library ? facts.has_checked(library->what, {&chain.front(), library->point.term}) : facts.misses_own_key()) {
      return {library ? Reason::checked : Reason::own_key};
    }
    if (top.is_entry || chain.size() >= site.helpers + longest_chain || --budget <= 0) return here;
  }
  std::optional<Verdict> best;
  for (const CallContext::Caller& caller : top.callers) {
    // One recursive call is followed, since it may pass a part of the message that nobody has checked.
    const bool is_recursive = llvm::count_if(chain, [&](const Frame& frame) {
                                return frame.context == caller.context;
                              }) > (chain.size() == site.helpers + 1 ? 1 : 0);
    if (is_recursive || (escapes && !passes(caller, site.origin->type))) continue;
    push_caller(chain, caller);
    Verdict one = best_of_callers(site, chain, escapes, budget);
    if (best && !best->can_fire() && !one.open_call) one.open_call = caller.call->location;
    chain.pop_back();
    chain.back().caller = nullptr;
    if (!best || one.is_stronger_than(*best)) best = one;
    if (best->confidence == Confidence::likely || (best->confidence && best->confidence == here.confidence)) break;
  }
  return best.value_or(here);
}

// Whether an exception from a call gets past the caller's catch clauses.
bool Judge::passes(const CallContext::Caller& caller, Id type) const {
  const Escapes::Instance& instance = *caller.context->instance;
  return caller.call->place.block == 0 || program_.escapes().carries(instance.body, type);
}

Verdict Judge::evidence_of_library_call(const LibraryThrow& call, const Frame& frame) const {
  using enum LibraryThrow::Refuses;
  const CallContext& context = *frame.context;
  const auto operands = context.terms().of(call.point.term);
  const auto origins_of = [&](TermId operand) { return operand == 0 ? OriginSet{0} : context.value(operand).origins; };
  OriginSet all = 0;
  for (const TermId operand : operands)
    all = with(all, origins_of(operand));
  program_.provenance().rely_on(all);
  const unsigned wanted = call.what == rows      ? origin::sender
                          : call.what == absence ? origin::chosen | origin::message
                                                 : origin::message;
  // The key comes before the container.
  for (const TermId operand : llvm::reverse(operands)) {
    if (!has(origins_of(operand), wanted)) continue;
    Verdict verdict = about(reason_of(origins_of(operand)), origins_of(operand), {&frame, operand});
    // An index that the program counts or has stored itself is more often kept in range than not.
    const OriginSet position = origins_of(operands.back());
    const bool is_counted =
        call.what == index && (operand == operands.front() ? position != 0 : has(position, origin::selected));
    const bool is_doubtful = is_counted || has(verdict.origins, origin::status);
    verdict.confidence = is_doubtful ? Confidence::possible : Confidence::likely;
    return verdict;
  }
  return about(Reason::not_from_message, all, {});
}

Decision Judge::decision_in(const Site& site, const Chain& chain) const {
  Decision decision;
  TermId path = site.origin->point.path;
  for (std::size_t level = 0; level <= site.helpers && decision.handler.term == 0; ++level) {
    const Frame& frame = chain[level];
    // The conditions in a helper that never returns only choose what it throws, so they are skipped.
    const bool always_throws = level < site.helpers && frame.context->function().never_returns;
    if (!always_throws) decide(program_.provenance(), frame, path, decision);
    if (frame.caller) path = frame.call->point.path;
  }
  program_.provenance().rely_on(with(decision.nearest, decision.further));
  return decision;
}

// Follows the first caller only. With `of_try_block`, returns the inputs of the try block of the site's clause.
Decision Judge::decision_at(const Site& site, bool of_try_block) const {
  const Provenance& provenance = program_.provenance();
  const CallContext* context = site.context;
  const Escapes::Instance* thrower = site.thrower;
  for (const CallContext* candidate : provenance.contexts(*thrower->function)) {
    if (!context && candidate->instance == thrower) context = candidate;
  }
  if (!context) return {};
  Chain chain{{context, nullptr, nullptr, 1}};
  while (chain.size() <= site.helpers)
    push_caller(chain, chain.back().context->callers.front());
  if (!of_try_block) return decision_in(site, chain);
  const CallContext& catcher = *chain.back().context;
  Decision decision;
  for (TermId step = 1; step <= catcher.terms().size(); ++step) {
    const Term& term = catcher.terms()[step];
    if (term.kind == Term::Kind::handler && term.position == site.place.clause)
      decision.nearest = attempted(provenance, catcher, step);
  }
  return decision;
}

Verdict Judge::evidence_of_throw(const Site& site, const Chain& chain) {
  const Provenance& provenance = program_.provenance();
  Decision decision = decision_in(site, chain);
  Verdict verdict;
  for (std::size_t level = site.helpers;
       !decision.is_found && level + 1 < chain.size() && level < site.helpers + most_borrowed; ++level) {
    const Frame& caller = chain[level + 1];
    if (const TermId chooser = dispatcher(provenance, chain[level])) {
      const OriginSet origins = caller.context->value(chooser).origins;
      provenance.rely_on(origins);
      const Reason reason = has(origins, origin::status)                    ? reason_of(origins)
                            : has(origins, origin::sender)                  ? Reason::selected
                            : has(origins, origin::asked | origin::related) ? Reason::asked
                                                                            : Reason::own;
      verdict = about(reason, origins, {&caller, chooser});
      break;
    }
    decide(provenance, caller, chain[level].call->point.path, decision);
    provenance.rely_on(decision.nearest);
    if (decision.is_found && decision.handler.term == 0 && !decision.is_inside_failure) {
      verdict = about(std::min(reason_of(decision.nearest), Reason::asked), decision.nearest, decision.condition);
    }
  }
  if (verdict.reason != Reason::undecided || !decision.is_found) {
    // A caller has already decided the verdict, or there is no evidence.
  } else if (decision.handler.term != 0) {
    verdict = evidence_of_catch(decision.handler);
    const Term& step = decision.handler.frame->context->terms()[decision.handler.term];
    const Id caught = decision.handler.frame->context->function().clauses[step.position - 1].type;
    if (verdict.catches_written_rule && caught == site.origin->type) return {Reason::passes_on};
    // An exception that quotes the bad input counts as a refusal itself.
    if (verdict.reason == Reason::mixed && quotes(provenance, site, origin::message | origin::asked, 0))
      verdict.reason = Reason::indirect;
    // Around I/O, words such as "failed to find" can also describe an outage.
    if (verdict.reason == Reason::mixed && has(verdict.origins, origin::status)) verdict.reason = Reason::refused_input;
  } else if (decision.is_inside_failure) {
    verdict.reason = Reason::inside_failure;
  } else {
    verdict = about(reason_of(decision.nearest), decision.nearest, decision.condition);
    if (verdict.reason >= Reason::own && verdict.reason < Reason::indirect && verdict.reason != Reason::mixed &&
        verdict.reason != Reason::refused_input && has(decision.further, origin::sender) &&
        !has(decision.nearest, origin::loaded)) {
      verdict.reason = Reason::indirect;
      verdict.origins = with(decision.nearest, decision.further);
    }
  }
  weigh(verdict, appearance_of(site, *chain[site.helpers].context, verdict));
  return verdict;
}

// A throw in a catch clause is judged by what the clause caught.
Verdict Judge::evidence_of_catch(FrameTerm handler) {
  const CallContext& context = *handler.frame->context;
  const auto [entry, is_new] = catches_.try_emplace({&context, handler.term}, Verdict{Reason::caught_outage});
  if (!is_new || catch_depth_ >= deepest_catch) return entry->second;
  const std::uint32_t number = context.terms()[handler.term].position;
  const CatchClause& clause = context.function().clauses[number - 1];
  const OriginSet tried = attempted(program_.provenance(), context, handler.term);
  const Escapes::NodeId caught = context.instance->caught(number);
  bool has_rule = false;
  bool has_written = false;
  bool has_written_rule = false;
  bool has_other = false;
  bool has_outage = false;
  ++catch_depth_;
  Search search(program_.escapes(), program_.provenance());
  for (const Id type : program_.escapes().node(caught).types) {
    const bool is_unseen = type == unseen_exception || type == unseen_domain_error;
    has_rule |= nature(type) == Nature::domain;
    has_other |= is_unseen || (nature(type) != Nature::domain && !is_judged(nature(type)));
    has_outage |= nature(type) == Nature::infrastructure;
    if (is_unseen || !is_judged(nature(type))) continue;
    for (const Search::Hit& hit : search.run(caught, type, &context)) {
      if (has_written_rule && has_outage) break;
      const Verdict& inner = verdict(site_of(hit), false);
      if (!inner.can_fire()) continue;
      const bool is_rule = inner.confidence == Confidence::likely || inner.reason == Reason::passes_on;
      (is_rule ? has_rule : has_other) = true;
      has_written_rule |= is_rule && !hit.raise->site->is_library;
      has_outage |= inner.reason == Reason::status || inner.reason == Reason::inside_failure ||
                    inner.reason == Reason::caught_outage;
      has_written |= !hit.raise->site->is_library;
    }
  }
  --catch_depth_;
  const bool takes_everything = clause.type == 0 || clause.type == standard_type("exception");
  const bool does_io = has(tried, origin::status);
  Reason reason = Reason::caught_outage;
  const bool catches_a_refusal =
      nature(clause.type) == Nature::domain || (names_a_refusal(name(clause.type)) && has(tried, origin::sender));
  if (catches_a_refusal || (has_rule && !has_other && (takes_everything ? !has_written && !does_io : true))) {
    reason = Reason::caught_refusal;
  } else if (has_rule && has_outage) {
    reason = Reason::refused_input;
  } else if (has_rule || (has(tried, origin::sender | origin::asked) && !does_io && !has_outage)) {
    // If all the code in the try block is seen and only works on the message, little else can make it fail.
    const bool only_reads_message = without(tried, origin::chosen) == origin::message && !has_other;
    reason = !has_rule              ? (only_reads_message ? Reason::indirect : Reason::refused_input)
             : is_catch_all(clause) ? Reason::mixed
                                    : Reason::indirect;
  }
  entry->second = about(reason, tried, handler);
  entry->second.catches_written_rule = has_written_rule;
  return entry->second;
}

}  // namespace twolane::analyzer
