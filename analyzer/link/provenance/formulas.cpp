#include "link/provenance/formulas.hpp"

#include <llvm/ADT/STLExtras.h>

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using Kind = Formula::Kind;

// Past these limits values are opaque, and so equal to nothing else.
constexpr int deepest_formula = 40;
constexpr std::size_t most_formulas = 4000;

// The latest change in place to the container of `element` that may have written `field`, or 0.
TermId last_change(const Terms& terms, TermId element, Id field) {
  for (int step = 0; element != 0 && step < deepest_formula; ++step) {
    const Term& term = terms[element];
    if (term.is(Operator::update)) {
      const TermId changed = terms.of(element)[1];
      if (changed == 0 || terms[changed].kind != Term::Kind::stored || terms[changed].id == field) return element;
    } else if (term.kind != Term::Kind::library && !term.is(Operator::content) && !term.is(Operator::index)) {
      return 0;
    }
    element = terms.subject(element);
  }
  return 0;
}

// Whether a function has one result, and not one for each return. It has if it checks the result once that is complete.
bool is_one_value(const Terms& terms) {
  return terms[terms.result].kind != Term::Kind::join ||
         (terms.exit > terms.result && terms[terms.exit].kind == Term::Kind::refused);
}

}  // namespace

Formula& Formulas::make(Kind kind, Id id, llvm::ArrayRef<const Formula*> operands) {
  Formula& formula = formulas_.emplace_back(Formula{kind, id, {operands.begin(), operands.end()}});
  formula.key = combine(static_cast<Id>(kind), id);
  for (const Formula* operand : operands)
    formula.key = combine(formula.key, operand->key);
  if (kind == Kind::number) formula.bounds = {static_cast<std::int64_t>(id), static_cast<std::int64_t>(id)};
  if (kind == Kind::size || kind == Kind::contains) formula.bounds.least = 0;
  if (kind == Kind::size && operands[0]->kind == Kind::filled) formula.bounds.least = 1;
  return formula;
}

const Formula& Formulas::of(FrameTerm at) {
  // Term 0 has no known inputs, so each use of it is a distinct value.
  if (at.term == 0) return make(Kind::opaque, formulas_.size());
  const Id key = combine(at.frame->identity, at.term);
  if (const auto [entry, is_new] = known_.try_emplace(key); !is_new) return entry->second ? *entry->second : opaque(at);
  ++depth_;
  const Formula& result = depth_ > deepest_formula || formulas_.size() > most_formulas ? opaque(at) : build(at);
  --depth_;
  return *(known_[key] = &result);
}

llvm::SmallVector<const Formula*, 2> Formulas::operands_of(FrameTerm at) {
  const Terms& terms = at.frame->context->terms();
  const auto operands = terms.of(at.term);
  const bool lacks_object = terms[at.term].kind != Term::Kind::operation && operands.front() == 0;
  llvm::SmallVector<const Formula*, 2> result;
  for (const TermId operand : operands.subspan(lacks_object ? 1 : 0))
    result.push_back(&of({at.frame, operand}));
  return result;
}

// A question such as `find(id)` or `is_valid()` changes nothing and gets the same answer again, even if it does I/O.
bool Formulas::only_asks(FrameTerm call) const {
  const Terms& terms = call.frame->context->terms();
  const Meaning meaning = provenance_.meaning(terms[call.term].id);
  if (!meaning.names_question || meaning.names_parser || meaning.symbol->shape == Symbol::Shape::nothing) return false;
  if (meaning.symbol->is_const) return true;
  // `get_bytes(4)` reads on, and `find_or_add(id)` adds.
  return terms.of(call.term).size() > 1 && !Words(meaning.symbol->last_name()).has_any("get|fetch|next|or|and");
}

// Two calls of one function with equal operands are taken to do the same.
const Frame* Formulas::enter(FrameTerm at) {
  const CallContext* callee = provenance_.only_callee(*at.frame->context, at.term);
  if (!callee) return nullptr;
  Id identity = callee->function().id;
  for (const Formula* operand : operands_of(at))
    identity = combine(identity, operand->key);
  if (!callee->is_pure() && !only_asks(at)) identity = combine(at.frame->identity, at.term);
  return &frames_.emplace_back(Frame{callee, at.frame, at.frame->context->callees_of(at.term).front().call, identity});
}

// Returns the term that `at` is an alias of, if any.
std::optional<FrameTerm> Formulas::source_of(FrameTerm at) const {
  const CallContext& context = *at.frame->context;
  const Term& term = context.terms()[at.term];
  if (term.kind == Term::Kind::chosen || term.kind == Term::Kind::named || term.is(Operator::address) ||
      term.is(Operator::enumerator) ||
      ((term.is(Operator::update) || term.is(Operator::content)) && term.position == 0)) {
    return FrameTerm{at.frame, context.terms().of(at.term).front()};
  }
  if (term.kind != Term::Kind::parameter || !at.frame->caller) return std::nullopt;
  const auto given =
      provenance_.operand_for(*at.frame->caller->context, *at.frame->call, context.function(), term.position);
  return given && *given != 0 ? std::optional(FrameTerm{at.frame->caller, *given}) : std::nullopt;
}

const Formula& Formulas::build(FrameTerm at) {
  const Terms& terms = at.frame->context->terms();
  const Term& term = terms[at.term];
  if (const auto source = source_of(at)) return source->term == 0 ? opaque(at) : of(*source);
  if (const Formula* test = was_absent(at)) return *test;
  switch (term.kind) {
    case Term::Kind::number:
      return make(Kind::number, term.id);
    case Term::Kind::literal:
      return term.id == 0 ? opaque(at) : make(Kind::opaque, term.id);
    case Term::Kind::global:
      // A number may be changed by any call. An object is only used to tell containers apart.
      return provenance_.meaning(term.id).symbol->shape == Symbol::Shape::object ? make(Kind::opaque, term.id)
                                                                                 : opaque(at);
    case Term::Kind::field: {
      const Formula* found = member({at.frame, terms.of(at.term).front()}, term.id);
      return found ? *found : opaque(at);
    }
    case Term::Kind::operation: {
      if (is_comparison(term.op())) return comparison(at);
      auto operands = operands_of(at);
      if (term.is(Operator::put)) return make(Kind::filled, 0, {operands[0], operands[1]});
      const Bounds bounds = term.is(Operator::arithmetic) ? bounds_of_arithmetic(term, operands) : Bounds{};
      if (term.position != 0) operands.push_back(&make(Kind::number, term.position));
      Formula& result = make(Kind::operation, term.id, operands);
      result.bounds = bounds;
      return result;
    }
    case Term::Kind::call:
      return project_call(at);
    case Term::Kind::library:
      return library(at);
    case Term::Kind::output:
      return changed(at);
    case Term::Kind::join: {
      // Only containers are looked into.
      const bool is_small = terms.of(at.term).size() <= 4;
      Formula& either = make(Kind::either, 0, is_small ? operands_of(at) : llvm::SmallVector<const Formula*, 2>{});
      either.key = opaque(at).key;
      either.bounds = bounds_of_choice(at);
      return either;
    }
    default:
      return opaque(at);
  }
}

const Formula& Formulas::project_call(FrameTerm at) {
  const Term& term = at.frame->context->terms()[at.term];
  const Frame* callee = enter(at);
  // A plugin may override a virtual function, so its result is not looked into.
  const bool is_fixed =
      callee && callee->call->kind != Call::Kind::virtual_call && !callee->context->function().is_constructor;
  const TermId result = is_fixed ? callee->context->terms().result : 0;
  if (result != 0 && is_one_value(callee->context->terms())) {
    returned_.push_back(callee);
    return of({callee, result});
  }
  auto operands = operands_of(at);
  const bool repeats = only_asks(at) || (callee && callee->context->is_pure());
  if (!repeats || operands.empty()) operands.push_back(&opaque(at));
  Formula& call = make(Kind::call, term.id, operands);
  call.key = combine(call.key, term.position);
  call.call = at;
  if (result != 0 && provenance_.meaning(term.id).symbol->shape == Symbol::Shape::number)
    call.bounds = bounds_of_choice({callee, result});
  return call;
}

// The key that a call such as `insert` or `emplace` adds to its object, or null.
const Formula* Formulas::inserted_key(FrameTerm call) {
  const Terms& terms = call.frame->context->terms();
  if (call.term == 0 || terms[call.term].kind != Term::Kind::library) return nullptr;
  const auto given = terms.of(call.term);
  const std::string_view name = provenance_.meaning(terms[call.term].id).symbol->last_name();
  if (given.size() < 2 || !is_one_of(name, "insert|emplace|try_emplace|insert_or_assign")) return nullptr;
  // A range may be empty.
  if (name == "insert" && given.size() > 2) return nullptr;
  // The key may be the first of a pair.
  const Formula* key = &of({call.frame, given[1]});
  return key->kind == Kind::call && given.size() == 2 && key->operands.size() == 2 ? key->operands.front() : key;
}

// `insert(key).second` is `!contains(key)`. Null for any other term.
const Formula* Formulas::was_absent(FrameTerm at) {
  const Terms& terms = at.frame->context->terms();
  const Term& term = terms[at.term];
  const bool is_second = term.kind == Term::Kind::field ? provenance_.meaning(term.id).symbol->name == "second"
                                                        : term.is(Operator::content) && term.position == 2;
  const TermId call = is_second ? terms.of(at.term).front() : 0;
  const Formula* key = inserted_key({at.frame, call});
  if (!key) return nullptr;
  const Formula& found = make(Kind::contains, 0, {&of({at.frame, terms.of(call).front()}), key});
  return &make(Kind::operation, static_cast<Id>(Operator::negation), {&found});
}

const Formula& Formulas::library(FrameTerm at) {
  const Term& term = at.frame->context->terms()[at.term];
  const Meaning meaning = provenance_.meaning(term.id);
  const std::string_view name = meaning.symbol->last_name();
  auto operands = operands_of(at);
  if (operands.size() == 1 && is_one_of(name, "size|length|ssize|strlen")) return make(Kind::size, 0, operands);
  if (operands.size() == 1 && is_one_of(name, "empty|isEmpty")) {
    return make(Kind::operation, static_cast<Id>(Operator::equal),
                {&make(Kind::size, 0, operands), &make(Kind::number, 0)});
  }
  if (operands.size() == 2 && is_one_of(name, "contains|count|has_field")) return make(Kind::contains, 0, operands);
  if (operands.size() == 2 && name == "erase" && meaning.symbol->shape == Symbol::Shape::number) {
    Formula& erased = make(Kind::contains, 0, operands);
    if (meaning.symbol->name.find("multi") == std::string::npos) erased.bounds.most = 1;
    return erased;
  }
  if (operands.size() == 2 && is_one_of(name, "at|operator[]"))
    return make(Kind::operation, static_cast<Id>(Operator::index), operands);
  if (operands.size() == 1 && name == "value") return *operands.front();
  const bool is_pure = meaning.role <= Meaning::Role::looks_up && !operands.empty();
  if (!is_pure) operands.push_back(&opaque(at));
  Formula& call = make(Kind::call, term.id, operands);
  // The const and the other overload of a method give the same.
  call.key = combine(id_of(name), term.position);
  for (const Formula* operand : operands)
    call.key = combine(call.key, operand->key);
  call.bounds = bounds_of_call(meaning.symbol->name, operands);
  return call;
}

// `find(key) != end()` is `contains(key)`.
const Formula& Formulas::comparison(FrameTerm at) {
  const Term& term = at.frame->context->terms()[at.term];
  const auto operands = operands_of(at);
  const auto calls = [&](const Formula* side, std::string_view names) {
    return side->kind == Kind::call && is_one_of(provenance_.meaning(side->id).symbol->last_name(), names);
  };
  for (const bool is_left : {true, false}) {
    const Formula* search = operands[is_left ? 0 : 1];
    if (!calls(search, "find|constFind") || search->operands.size() != 2 ||
        !calls(operands[is_left ? 1 : 0], "end|cend|constEnd"))
      continue;
    const Formula& found = make(Kind::contains, 0, search->operands);
    return term.is(Operator::equal) ? make(Kind::operation, static_cast<Id>(Operator::negation), {&found}) : found;
  }
  // `a - b < 0` is `a < b`.
  const bool tests_sign = (term.is(Operator::less) || term.is(Operator::greater_equal)) &&
                          operands[1]->kind == Kind::number && operands[1]->id == 0;
  const bool is_difference = operands[0]->is(Operator::arithmetic) && operands[0]->operands.size() == 3 &&
                             operands[0]->operands[2]->id == arithmetic::difference;
  Formula& result = make(
      Kind::operation, term.id,
      tests_sign && is_difference ? llvm::ArrayRef(operands[0]->operands).take_front(2) : llvm::ArrayRef(operands));
  result.is_whole = term.position == 0;
  return result;
}

// An operand after a call.
const Formula& Formulas::changed(FrameTerm at) {
  const CallContext& context = *at.frame->context;
  const auto operands = context.terms().of(at.term);
  const Term& call = context.terms()[operands[0]];
  if (call.kind == Term::Kind::library) {
    const Formula* key = context.terms()[at.term].position == 0 ? inserted_key({at.frame, operands[0]}) : nullptr;
    const bool appends =
        is_one_of(provenance_.meaning(call.id).symbol->last_name(), "push|push_back|emplace_back|push_front");
    if (appends && context.terms()[at.term].position == 0) key = &opaque(at);
    return key ? make(Kind::filled, 0, {&of({at.frame, operands[1]}), key}) : opaque(at);
  }
  if (context.terms()[at.term].position == 0 && only_asks({at.frame, operands[0]})) return of({at.frame, operands[1]});
  const CallContext* callee = provenance_.only_callee(context, operands[0]);
  return callee && callee->terms().output(context.terms()[at.term].position) == 0 ? of({at.frame, operands[1]})
                                                                                  : opaque(at);
}

// Null on the way round a loop that does not change the field.
const Formula* Formulas::member(FrameTerm object, Id field) {
  if (object.term == 0) return &of(object);
  const Id key = combine(combine(object.frame->identity, object.term), field);
  if (const auto [entry, is_new] = known_.try_emplace(key); !is_new) return entry->second;
  ++depth_;
  const bool is_too_much = depth_ > deepest_formula || known_.size() > 2 * most_formulas;
  const Formula* result = is_too_much ? &make(Kind::field, field, {&opaque(object)}) : find_member(object, field);
  --depth_;
  return known_[key] = result;
}

const Formula* Formulas::find_member(FrameTerm object, Id field) {
  if (const auto source = source_of(object)) return member(*source, field);
  const Terms& terms = object.frame->context->terms();
  // A long run of changes to other members is passed in one step.
  TermId earlier = object.term;
  while (earlier != 0) {
    const bool is_other = terms[earlier].kind == Term::Kind::stored && terms[earlier].id != field;
    const auto before = is_other ? terms.of(earlier).front() : kept_.before(*object.frame->context, earlier, field);
    if (!before) break;
    earlier = *before;
  }
  if (earlier != object.term) return member({object.frame, earlier}, field);
  const Term& term = terms[object.term];
  const auto operands = terms.of(object.term);
  if (term.kind == Term::Kind::stored) return &of({object.frame, operands[1]});
  if (term.kind == Term::Kind::join) {
    llvm::SmallVector<const Formula*, 2> values;
    for (const TermId operand : operands) {
      const Formula* one = member({object.frame, operand}, field);
      if (one && (values.empty() || one->key != values.front()->key)) values.push_back(one);
      if (values.size() < 2) continue;
      Formula& either = make(Kind::either, 0, values);
      either.key = combine(opaque(object).key, field);
      return &either;
    }
    return values.empty() ? nullptr : values.front();
  }
  if (term.kind == Term::Kind::output && terms[operands[0]].kind == Term::Kind::call) {
    if (term.position == 0 && only_asks({object.frame, operands[0]})) return member({object.frame, operands[1]}, field);
    const Frame* callee = enter({object.frame, operands[0]});
    const TermId after = callee ? callee->context->terms().output(term.position) : 0;
    if (callee) return member(after == 0 ? FrameTerm{object.frame, operands[1]} : FrameTerm{callee, after}, field);
  } else if (term.kind == Term::Kind::call ||
             (term.kind == Term::Kind::library && provenance_.meaning(term.id).forwards)) {
    const Frame* callee = enter(object);
    if (callee && callee->context->terms().result != 0) return member({callee, callee->context->terms().result}, field);
  }
  const TermId change = last_change(terms, object.term, field);
  return change == 0 ? &make(Kind::field, field, {&of(object)})
                     : &make(Kind::field, field, {&of(object), &opaque({object.frame, change})});
}

}  // namespace twolane::analyzer
