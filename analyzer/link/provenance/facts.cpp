#include "link/provenance/facts.hpp"

#include <llvm/ADT/STLExtras.h>

#include "link/provenance/constraints.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::size_t most_facts = 300;
constexpr int most_steps = 200;
constexpr int deepest_check = 3;
constexpr std::size_t most_alternatives = 16;
constexpr std::size_t most_results = 4;

// The types that are thrown in the branch that a `refused` step has passed.
llvm::SmallVector<Id, 2> thrown_at(const Provenance& provenance, FrameTerm step) {
  const CallContext& context = *step.frame->context;
  const Terms& terms = context.terms();
  const auto is_in_branch = [&](TermId path) {
    while (path != 0 && terms[path].kind != Term::Kind::branch)
      path = terms.of(path).front();
    return path != 0 && terms.of(path)[1] == terms.of(step.term)[1];
  };
  llvm::SmallVector<Id, 2> types;
  for (const Throw& site : context.function().throws) {
    if (is_in_branch(site.point.path)) types.push_back(site.type);
  }
  for (const CallContext::Callee& callee : context.callees) {
    const Point& point = callee.call->point;
    const CallContext* helper = is_in_branch(point.path) ? provenance.only_callee(context, point.term) : nullptr;
    if (!helper || !helper->function().never_returns) continue;
    for (const Throw& site : helper->function().throws)
      types.push_back(site.type);
  }
  return types;
}

}  // namespace

bool Facts::is_named_to_check(std::string_view function) {
  return Words(function.substr(function.rfind(':') + 1)).has_any("check*|valid*|require*|ensure*|verify");
}

Facts::Facts(const Provenance& provenance, const Frame& frame, TermId path)
    : provenance_(provenance), frame_(frame), formulas_(provenance) {
  add_path(frame, path, 0);
  for (const Frame* callee = &frame; callee->caller; callee = callee->caller)
    add_path(*callee->caller, callee->call->point.path, 0);
  add_earlier_lookups(frame, {path, path});
  for (const Frame* callee = &frame; callee->caller; callee = callee->caller)
    add_earlier_lookups(*callee->caller, callee->call->point);
}

// A lookup such as `orders.get(id)` has not refused its key if it has returned. Checks have a step on the path instead.
void Facts::add_earlier_lookups(const Frame& frame, Point before) {
  const CallContext& context = *frame.context;
  const Terms& terms = context.terms();
  int count = 0;
  for (const Call& call : llvm::reverse(context.function().calls)) {
    const TermId term = call.point.term;
    if (term == 0 || term >= before.term || call.place.block != 0 || terms[term].kind != Term::Kind::call) continue;
    const auto is_senders = [&](TermId operand) {
      return has(context.value(operand).origins, origin::message | origin::outside);
    };
    if (provenance_.meaning(terms[term].id).symbol->shape <= Symbol::Shape::boolean ||
        llvm::none_of(terms.of(term).subspan(1), is_senders) || !terms.passes(before.path, call.point.path)) {
      continue;
    }
    if (const Frame* callee = formulas_.enter({&frame, term})) {
      add_path(*callee, callee->context->terms().exit, deepest_check - 1);
    }
    if (++count == most_results) return;
  }
}

void Facts::add_path(const Frame& frame, TermId path, int depth, FrameTerm cause) {
  const Terms& terms = frame.context->terms();
  for (int count = 0; path != 0 && count < most_steps && facts_.size() < most_facts;
       path = terms.of(path).front(), ++count) {
    const Term& step = terms[path];
    if (step.kind <= Term::Kind::refused || (step.kind == Term::Kind::loop && step.position == 1)) {
      const bool is_first = facts_.empty();
      add(formulas_.of({&frame, terms.of(path)[1]}), step.position != 0, cause.frame ? cause : FrameTerm{&frame, path},
          depth);
      if (is_first) own_facts_ = facts_.size();
      if (is_first && &frame == &frame_ && own_calls_.empty()) add_own_results(path);
    } else if (step.kind == Term::Kind::called && depth < deepest_check) {
      const TermId call = terms.of(path)[1];
      const auto is_senders = [&](TermId operand) {
        return has(provenance_.members().all_origins(frame.context->value(operand)), origin::sender | origin::outside);
      };
      if (llvm::none_of(terms.of(call), is_senders)) continue;
      if (const Frame* callee = formulas_.enter({&frame, call})) {
        add_path(*callee, callee->context->terms().exit, depth + 1, cause);
      } else {
        checks_.push_back(&formulas_.of({&frame, call}));
      }
    }
  }
}

// A function that has given a result has refused nothing on the way to it.
void Facts::add_own_results(TermId path) {
  for (const Frame* callee : formulas_.returned()) {
    if (own_calls_.size() < most_results && always_runs(*callee, path)) own_calls_.push_back(callee);
  }
  for (const Frame* callee : own_calls_)
    add_path(*callee, callee->context->terms().exit, deepest_check - 1);
}

// Whether a call is made on every way to the statement that `path` leads to.
bool Facts::always_runs(const Frame& callee, TermId path) const {
  const Frame* frame = &frame_;
  for (; frame && frame != callee.caller; frame = frame->caller)
    path = frame->call ? frame->call->point.path : 0;
  const Terms& terms = callee.caller->context->terms();
  return terms.passes(frame ? path : terms.exit, callee.call->point.path) &&
         (frame || llvm::is_contained(own_calls_, callee.caller));
}

void Facts::add(const Formula& formula, bool holds, FrameTerm step, int depth) {
  if (formula.is(Operator::negation)) return add(*formula.operands[0], !holds, step, depth);
  if (!formula.is(Operator::all) && !formula.is(Operator::any)) {
    facts_.push_back({&formula, holds, step});
    return add_way_to_result(formula, holds, step, depth);
  }
  if (formula.is(Operator::all) != holds) return alternatives_.push_back({&formula, holds, step});
  for (const Formula* part : formula.operands)
    add(*part, holds, step, depth);
}

// If only one of a function's returns can give the result that was tested, the conditions on the way to it hold too.
void Facts::add_way_to_result(const Formula& test, bool holds, FrameTerm step, int depth) {
  const bool is_presence = test.is(Operator::non_null) || test.is(Operator::has_value);
  const FrameTerm call = (is_presence ? *test.operands[0] : test).call;
  const Frame* callee = call.frame && depth < deepest_check ? formulas_.enter(call) : nullptr;
  if (!callee) return;
  const Terms& terms = callee->context->terms();
  if (terms.result == 0 || terms[terms.result].kind != Term::Kind::join) return;
  std::optional<std::pair<TermId, TermId>> only;
  for (const TermId result : terms.of(terms.result)) {
    const bool has_path = result != 0 && terms[result].kind == Term::Kind::chosen;
    const TermId value = has_path ? terms.of(result)[0] : result;
    const Data data = callee->context->value(value);
    if (holds ? data.is_false() || (is_presence && value == 0) : data.is_true()) continue;
    if (only) return;
    only = {value, has_path ? terms.of(result)[1] : 0};
  }
  if (!only) return;
  add_path(*callee, only->second, depth + 1, step);
  if (!is_presence && !callee->context->value(only->first).is_true() && !callee->context->value(only->first).is_false())
    add(formulas_.of({callee, only->first}), holds, step, depth + 1);
}

// Whether the refusal is in a caller, or in a constructor or a check that has run before the statement.
bool Facts::guards(const Fact& refusal, std::size_t own_frames) const {
  bool is_in_check = false;
  bool is_in_work = false;
  for (const Frame* place = refusal.step.frame; place; place = place->caller) {
    std::size_t level = 0;
    for (const Frame* frame = &frame_; frame; frame = frame->caller, ++level) {
      if (frame == place) return is_in_check || (level >= own_frames && !is_in_work);
    }
    const Function& function = place->context->function();
    if (function.is_throw_helper) continue;
    is_in_check |= llvm::is_contained(own_calls_, place) || function.is_constructor || is_named_to_check(function.name);
    is_in_work = true;
  }
  return false;
}

std::optional<FrameTerm> Facts::contradiction(std::size_t own_frames, llvm::function_ref<bool(Id)> is_domain) const {
  const auto is_refusal = [](const Fact& fact) {
    return fact.step.frame->context->terms()[fact.step.term].kind == Term::Kind::refused;
  };
  const auto counts = [&](const Fact& refusal) {
    return guards(refusal, own_frames) || llvm::any_of(thrown_at(provenance_, refusal.step), is_domain);
  };
  Constraints taken;
  for (const Fact& fact : facts_) {
    if (!is_refusal(fact) && !taken.assume(*fact.formula, fact.holds)) return fact.step;
  }
  FrameTerm culprit;
  const auto is_impossible = [&](const auto& self, const Formula& formula, bool holds, bool by_refusals) -> bool {
    if (formula.is(Operator::negation)) return self(self, *formula.operands[0], !holds, by_refusals);
    if (formula.is(Operator::all) || formula.is(Operator::any)) {
      const auto is_part_impossible = [&](const Formula* part) { return self(self, *part, holds, by_refusals); };
      if (formula.operands.size() > most_alternatives) return false;
      return formula.is(Operator::all) == holds ? llvm::any_of(formula.operands, is_part_impossible)
                                                : llvm::all_of(formula.operands, is_part_impossible);
    }
    if (!Constraints(taken).assume(formula, holds)) return true;
    return by_refusals && llvm::any_of(facts_, [&](const Fact& other) {
             if (!is_refusal(other) || !Constraints::exclude_each_other(formula, holds, *other.formula, other.holds))
               return false;
             culprit = other.step;
             return counts(other);
           });
  };
  for (const auto facts : {llvm::ArrayRef(facts_).take_front(most_alternatives),
                           llvm::ArrayRef(alternatives_).take_front(most_alternatives)}) {
    for (const Fact& fact : facts) {
      culprit = fact.step;
      const bool is_choice = fact.formula->is(Operator::all) || fact.formula->is(Operator::any);
      if (is_refusal(fact) && !is_choice) continue;
      if (is_impossible(is_impossible, *fact.formula, fact.holds, !is_refusal(fact)) &&
          (!is_refusal(fact) || counts(fact)))
        return culprit;
    }
  }
  return std::nullopt;
}

}  // namespace twolane::analyzer
