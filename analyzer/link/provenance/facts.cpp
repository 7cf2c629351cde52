#include "link/provenance/facts.hpp"

#include <llvm/ADT/STLExtras.h>

#include "link/provenance/constraints.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using Kind = Formula::Kind;

constexpr std::size_t most_facts = 300;
constexpr int most_steps = 200;
constexpr std::ptrdiff_t most_earlier_calls = 32;
constexpr int deepest_check = 3;
constexpr std::size_t most_alternatives = 16;

bool any_part(const Formula& formula, llvm::function_ref<bool(const Formula&)> wanted, int depth = 0) {
  return wanted(formula) ||
         (depth < 5 && formula.kind != Kind::either &&
          llvm::any_of(formula.operands, [&](const Formula* part) { return any_part(*part, wanted, depth + 1); }));
}

bool was_filled(const Formula* container, const Formula& key, int depth = 0) {
  if (depth > 8) return false;
  if (container->kind == Kind::filled) {
    return container->operands[1]->key == key.key || was_filled(container->operands[0], key, depth + 1);
  }
  return container->kind == Kind::either &&
         llvm::any_of(container->operands, [&](const Formula* one) { return was_filled(one, key, depth + 2); });
}

// The member or variable that a container is, whatever has happened to it and to the object that holds it.
Id place_of(const Formula* container) {
  while ((container->kind == Kind::filled || container->kind == Kind::either) && !container->operands.empty())
    container = container->operands.front();
  return container->kind == Kind::field ? container->id : container->key;
}

bool is_size_of(const Formula& size, const Formula& container) {
  return size.kind == Kind::size && place_of(size.operands[0]) == place_of(&container);
}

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

bool is_named_to_check(std::string_view function) {
  return Words(function.substr(function.rfind(':') + 1)).has_any("check*|valid*|require*|ensure*|verify");
}

bool exclude_each_other(const Formula& first, bool first_holds, const Formula& second, bool second_holds) {
  Constraints both;
  return !both.assume(first, first_holds) || !both.assume(second, second_holds);
}

}  // namespace

Facts::Facts(const Provenance& provenance, const Frame& frame, TermId path)
    : provenance_(provenance), frame_(frame), formulas_(provenance) {
  add_path(frame, path, 0);
  for (const Frame* callee = &frame; callee->caller; callee = callee->caller)
    add_path(*callee->caller, callee->call->point.path, 0);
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
    is_in_check |= function.is_constructor || is_named_to_check(function.name);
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
             if (!is_refusal(other) || !exclude_each_other(formula, holds, *other.formula, other.holds)) return false;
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

bool Facts::mentions(llvm::function_ref<bool(const Formula&)> wanted) const {
  const auto has_it = [&](const Fact& fact) { return any_part(*fact.formula, wanted); };
  return llvm::any_of(facts_, has_it) || llvm::any_of(alternatives_, has_it) ||
         llvm::any_of(checks_, [&](const Formula* call) { return wanted(*call); });
}

bool Facts::misses_own_key() const {
  return llvm::any_of(llvm::ArrayRef(facts_).take_front(own_facts_), [](const Fact& fact) {
    const Formula* test = fact.formula;
    bool is_missing = !fact.holds;
    if (test->is_comparison() && test->operands[1]->kind == Kind::number && test->operands[1]->id == 0) {
      is_missing = test->is(Operator::equal) == fact.holds;
      test = test->operands[0];
    }
    return is_missing && test->kind == Kind::contains && was_filled(test->operands[0], *test->operands[1]);
  });
}

// Whether the same call has returned before, on the way to this one.
bool Facts::repeats_call(FrameTerm call) {
  const Terms& terms = call.frame->context->terms();
  const std::vector<LibraryCall>& calls = call.frame->context->function().library_calls;
  const auto own = llvm::find_if(calls, [&](const LibraryCall& one) { return one.point.term == call.term; });
  if (own == calls.end()) return false;
  const auto is_same_before = [&](const LibraryCall& other) {
    if (other.point.term >= call.term || terms[other.point.term].id != terms[call.term].id ||
        other.place.block != own->place.block) {
      return false;
    }
    TermId path = own->point.path;
    while (path > other.point.path)
      path = terms.of(path).front();
    return path == other.point.path && formulas_.of({call.frame, other.point.term}).key == formulas_.of(call).key;
  };
  return std::any_of(own - std::min(own - calls.begin(), most_earlier_calls), own, is_same_before);
}

// Whether the conditions compare a container's size only with constants and the index, and let the index past its end.
bool Facts::checks_too_little(const Formula& container, const Formula& index) const {
  const auto is_size = [&](const Formula& part) { return is_size_of(part, container); };
  const auto has_size = [&](const Fact& fact) { return any_part(*fact.formula, is_size); };
  if (llvm::any_of(alternatives_, has_size)) return false;
  Constraints taken;
  const Formula* size = nullptr;
  for (const Fact& fact : llvm::make_filter_range(facts_, has_size)) {
    if (!fact.formula->is_comparison()) return false;
    const auto sides = llvm::ArrayRef(fact.formula->operands);
    const auto [measured, other] = is_size(*sides[0]) ? std::pair(sides[0], sides[1]) : std::pair(sides[1], sides[0]);
    if (!is_size(*measured) || measured->operands[0]->key != container.key) return false;
    if (other->kind != Kind::number && other->key != index.key) return false;
    size = measured;
    taken.assume(*fact.formula, fact.holds);
  }
  return size && taken.assume(*size, Operator::less_equal, index);
}

// `index % size()`, `std::min(index, last)` and the like.
bool Facts::is_kept_in_range(const Formula& index) const {
  if (index.kind == Kind::call) return is_one_of(provenance_.meaning(index.id).symbol->last_name(), "min|clamp");
  return index.is(Operator::arithmetic) && index.operands.size() > 1 && index.operands[1]->kind == Kind::size;
}

// Whether an optional has been given a value on every path, as by `if (!limit) limit = 10;`.
bool Facts::is_filled(TermId optional, int depth) const {
  if (optional == 0 || depth > deepest_check) return false;
  const Terms& terms = frame_.context->terms();
  const Term& term = terms[optional];
  const auto operands = terms.of(optional);
  if (term.kind == Term::Kind::chosen) return is_filled(operands[0], depth);
  if (term.kind == Term::Kind::output)
    return provenance_.meaning(terms[operands[0]].id).symbol->last_name() == "emplace";
  if (term.kind != Term::Kind::join) return term.is(Operator::address);
  const auto is_replaced_if_empty = [&](TermId before) {
    return llvm::any_of(operands, [&](TermId other) {
      const TermId path = other != 0 && terms[other].kind == Term::Kind::chosen ? terms.of(other)[1] : 0;
      if (path == 0 || terms[path].kind != Term::Kind::branch) return false;
      TermId test = terms.of(path)[1];
      const bool is_negated = test != 0 && terms[test].is(Operator::negation);
      if (is_negated) test = terms.of(test).front();
      return is_negated == (terms[path].position != 0) && test != 0 && terms[test].is(Operator::has_value) &&
             terms.of(test).front() == before;
    });
  };
  return llvm::all_of(operands, [&](TermId one) { return is_filled(one, depth + 1) || is_replaced_if_empty(one); });
}

bool Facts::has_checked(LibraryThrow::Refuses what, FrameTerm call) {
  using enum LibraryThrow::Refuses;
  const auto operands = call.frame->context->terms().of(call.term);
  if (what == rows || (operands.size() < 2 && operands[0] == 0)) return false;
  const Formula& subject = formulas_.of({call.frame, operands[operands[0] == 0 ? 1 : 0]});
  const Formula& input =
      (what == key || what == index) && operands.size() > 1 ? formulas_.of({call.frame, operands[1]}) : subject;
  const auto is_input = [&](const Formula& part) { return part.key == input.key; };
  const auto takes = [&](const Formula& formula, const Formula& value) {
    return llvm::any_of(formula.operands, [&](const Formula* part) {
      return any_part(*part, [&](const Formula& one) { return one.key == value.key; }, 3);
    });
  };
  if ((what == key && was_filled(&subject, input)) || (what == index && is_kept_in_range(input)) || repeats_call(call))
    return true;
  if (what == absence && is_filled(operands[0], 0)) return true;
  const bool is_size_checked = what == index && !checks_too_little(subject, input);
  return mentions([&](const Formula& part) {
    const Symbol* callee = part.kind == Kind::call ? provenance_.meaning(part.id).symbol : nullptr;
    // A predicate or a check in the project that is too long to inline.
    if (callee && callee->home == Home::project && callee->shape != Symbol::Shape::object && !callee->is_constructor) {
      return llvm::any_of(part.operands, [&](const Formula* given) { return is_input(*given); }) &&
             (callee->shape != Symbol::Shape::nothing || is_named_to_check(callee->name));
    }
    switch (what) {
      case key:
        return part.kind == Kind::contains && is_input(*part.operands[1]) &&
               place_of(part.operands[0]) == place_of(&subject);
      case index:
        if (is_size_of(part, subject)) return is_size_checked;
        // The index may also be compared with a limit that stands for the size.
        return input.kind != Kind::number && part.is_comparison() && !part.is(Operator::equal) &&
               !part.is(Operator::unequal) && (part.operands[1]->kind != Kind::number || part.operands[1]->id != 0) &&
               llvm::none_of(part.operands, [&](const Formula* side) { return is_size_of(*side, subject); }) &&
               takes(part, input);
      case absence:
        return (part.is(Operator::has_value) || callee) && takes(part, input);
      default:
        if (part.kind == Kind::field) return provenance_.meaning(part.id).symbol->name == "type" && takes(part, input);
        // A value that is not null can still have the wrong type.
        return callee && takes(part, input) && !Words(callee->last_name()).has_any("null|nil|member|defined") &&
               Words(callee->last_name()).has_any("is|isdigit|all of|any of|none of|not of|regex|accept|strspn|type");
    }
  });
}

}  // namespace twolane::analyzer
