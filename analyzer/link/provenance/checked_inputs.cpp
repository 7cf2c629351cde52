// Whether the conditions on the way to a lookup or a conversion keep it from failing.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/constraints.hpp"
#include "link/provenance/facts.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using Kind = Formula::Kind;

constexpr std::ptrdiff_t most_earlier_calls = 32;
constexpr int deepest_filling = 4;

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

// The optional that was found empty in the branch where `value` was assigned, or 0.
TermId found_empty(const Terms& terms, TermId value) {
  const TermId path = value != 0 && terms[value].kind == Term::Kind::chosen ? terms.of(value)[1] : 0;
  if (path == 0 || terms[path].kind != Term::Kind::branch) return 0;
  TermId test = terms.of(path)[1];
  const bool is_negated = test != 0 && terms[test].is(Operator::negation);
  if (is_negated) test = terms.of(test).front();
  const bool is_empty = is_negated == (terms[path].position != 0) && test != 0 && terms[test].is(Operator::has_value);
  return is_empty ? terms.of(test).front() : 0;
}

// Whether a text is a part of what a regular expression has matched, as `groups[1].str()` is.
bool is_matched_group(const Provenance& provenance, const Terms& terms, TermId text) {
  for (int step = 0; step < 3 && text != 0 && terms[text].kind == Term::Kind::library; ++step)
    text = terms.subject(text);
  return text != 0 && terms[text].kind == Term::Kind::output &&
         is_one_of(provenance.meaning(terms[terms.of(text).front()].id).symbol->last_name(),
                   "regex_match|regex_search");
}

}  // namespace

bool Facts::mentions(llvm::function_ref<bool(const Formula&)> wanted) const {
  const auto has_it = [&](const Fact& fact) { return any_part(*fact.formula, wanted); };
  // `if (is_express && !address) return;` checks the address only if `is_express` is known to hold.
  const auto has_it_on_each_way = [&](const Fact& choice) {
    return has_it(choice) && llvm::all_of(choice.formula->operands, [&](const Formula* way) {
             return any_part(*way, wanted) || llvm::any_of(facts_, [&](const Fact& fact) {
                      return Constraints::exclude_each_other(*way, choice.holds, *fact.formula, fact.holds);
                    });
           });
  };
  return llvm::any_of(facts_, has_it) || llvm::any_of(alternatives_, has_it_on_each_way) ||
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
    return terms.passes(own->point.path, other.point.path) &&
           formulas_.of({call.frame, other.point.term}).key == formulas_.of(call).key;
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

// Whether an optional has been given a value on every path, as by `if (!limit) limit = 10;`. Unless `field` is 0, the
// optional is that member of `value`.
bool Facts::is_filled(TermId value, Id field, int depth) const {
  if (value == 0 || depth > deepest_filling) return false;
  const Terms& terms = frame_.context->terms();
  const Term& term = terms[value];
  const auto operands = terms.of(value);
  if (term.kind == Term::Kind::chosen) return is_filled(operands[0], field, depth);
  if (term.kind == Term::Kind::field) return field == 0 && is_filled(operands[0], term.id, depth);
  if (term.kind == Term::Kind::stored)
    return term.id == field ? is_filled(operands[1], 0, depth) : is_filled(operands[0], field, depth + 1);
  if (term.is(Operator::update) && field == 0) return is_filled(operands[0], 0, depth + 1);
  if (term.kind == Term::Kind::output)
    return field == 0 && provenance_.meaning(terms[operands[0]].id).symbol->last_name() == "emplace";
  if (term.kind != Term::Kind::join) return field == 0 && term.is(Operator::address);
  const auto is_replaced_if_empty = [&](TermId before) {
    return llvm::any_of(operands, [&](TermId other) {
      const bool is_member = other != 0 && terms[other].kind == Term::Kind::stored && terms[other].id == field;
      const TermId tested = found_empty(terms, is_member ? terms.of(other)[1] : other);
      if (tested == 0 || field == 0) return tested != 0 && tested == before;
      return terms[tested].kind == Term::Kind::field && terms[tested].id == field && terms.of(tested)[0] == before;
    });
  };
  return llvm::all_of(operands,
                      [&](TermId one) { return is_filled(one, field, depth + 1) || is_replaced_if_empty(one); });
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
  if (what == text &&
      is_matched_group(provenance_, call.frame->context->terms(), call.frame->context->terms().subject(call.term)))
    return true;
  if (what == absence && is_filled(operands[0], 0, 0)) return true;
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
