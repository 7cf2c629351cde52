// What fields, operators and paths do to the origins of their operands.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/conditions.hpp"
#include "link/provenance/evaluator.hpp"
#include "link/provenance/handler_inputs.hpp"
#include "link/provenance/message_readers.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;
using Shape = Symbol::Shape;

Data truth(OriginSet origins, std::optional<bool> holds) {
  return holds ? Data{origins, Data::Known::number, *holds ? 1 : 0} : Data::of(origins);
}

std::optional<bool> truth_of(const Data& data) {
  return data.is_true() || data.is_false() ? std::optional(data.is_true()) : std::nullopt;
}

// Whether a field is a reference through which one of the project's objects can be changed.
bool is_collaborator(const Symbol& field) {
  return field.home == Home::project && !field.is_const && field.shape == Shape::object && !field.type.empty() &&
         field.type_home == Home::project;
}

OriginSet origins_of_global(const Function& reader, const Meaning& global) {
  // A generated lexer hands each token to `yyparse` in `yylval`. Both may have another prefix.
  if (reader.name.ends_with("parse") && global.symbol->name.ends_with("lval")) return unknown | asked | derived;
  return global.is_status ? status : own;
}

}  // namespace

Data Evaluator::value_of(TermId id) {
  const Term& term = terms_[id];
  const auto operands = terms_.of(id);
  switch (term.kind) {
    case Term::Kind::number:
      return Data::constant(static_cast<std::int64_t>(term.id));
    case Term::Kind::literal:
      return Data::of(0);
    case Term::Kind::named:
      return at(operands[0]);
    case Term::Kind::parameter:
      return context_.inputs[term.position];
    case Term::Kind::global:
      return Data::of(origins_of_global(context_.function(), provenance_.meaning(term.id)));
    case Term::Kind::field:
      return field(at(operands[0]), term.id);
    case Term::Kind::stored:
      return members_.store(at(operands[0]), term.id, at(operands[1]));
    case Term::Kind::join:
      return operands.back() >= id ? of_same_class(varying(joined(operands)), joined(operands)) : joined(operands);
    case Term::Kind::operation:
      return operation(term, operands);
    case Term::Kind::call:
      return is_unseen_c_function(id) ? library(id) : constructed(call(id), term.id);
    case Term::Kind::library:
      return library(id);
    case Term::Kind::output:
      return output(term, operands[0], at(operands[1]));
    case Term::Kind::chosen:
      return on_path(operands[0], operands[1]);
    default:
      return step(term, operands);
  }
}

Data Evaluator::joined(std::span<const TermId> operands) const {
  Data result;
  for (const TermId operand : operands)
    result = members_.join(result, at(operand));
  return result;
}

// A number or a truth that is computed from an object depends on its members too.
OriginSet Evaluator::whole(const Data& data) const {
  return with(data.origins, only(members_.all_origins(data), sender));
}

// An object that the program filled has each member's own origins. If it was filled from a row that the message
// selects, so were its flags and states, which are often set by tests of that row.
OriginSet Evaluator::inside(const Data& object) const {
  const OriginSet all = members_.all_origins(object);
  const bool is_row = has(all, selected) && has(all, loaded);
  // An object that a function has built from selected state, as by replaying events, is that state.
  if (has(all, selected) && only(object.origins, asked | sender) == asked) return with(object.origins, selected);
  return object.members == 0 || is_row ? content_of(object.origins) : without(object.origins, chosen);
}

OriginSet Evaluator::asked_about(std::span<const TermId> arguments) const {
  return has(members_.all_origins(joined(arguments)), sender | asked) ? asked : 0;
}

// A free function that is given the message, or a method of the message, may well only decode or convert it.
OriginSet Evaluator::derived_from(std::span<const TermId> operands) const {
  const Data given = operands.front() == 0 ? joined(operands) : at(operands.front());
  return has(given.origins, message | derived) ? derived : 0;
}

Data Evaluator::field(const Data& object, Id symbol) const {
  const Meaning meaning = provenance_.meaning(symbol);
  const bool is_foreign = meaning.symbol->home != Home::project;
  const bool is_reported = is_foreign && has(object.origins, status) &&
                           (meaning.names_status || is_one_of(meaning.symbol->name, "type|available"));
  if (is_reported || (meaning.is_status && !has(object.origins, message))) {
    return Data::of(with(status, only(object.origins, asked)));
  }
  const OriginSet stored = members_.origins_of(object.members, symbol);
  OriginSet from = is_foreign ? content_of(object.origins) : inside(object);
  from = without(from, allocated);
  if (has(from, status)) from = with(without(from, status), is_foreign && has(from, asked) ? selected : loaded);
  // A member of a standard type, such as a pair, has the origins of the whole object.
  if (meaning.symbol->home == Home::standard) return {from, Data::Known::varies, 0, object.members};
  // A request that refers to its reply or its server does not contain them.
  if (has(from, message) && is_collaborator(*meaning.symbol)) {
    from = with(without(from, sender), origin_of_input(*meaning.symbol));
  }
  if (has(from, link)) from = with(without(from, link | selected), related);
  if (has(from, message | selected) && meaning.symbol->shape == Shape::pointer) {
    from = with(from, has(from, message) || meaning.symbol->type.empty() ? chosen : chosen | link);
  }
  if (stored != 0) from = without(from, own | asked | derived);
  return {with(from, without(stored, nested)), Data::Known::varies, 0, has(stored, nested) ? object.members : 0};
}

Data Evaluator::operation(const Term& term, std::span<const TermId> operands) const {
  const Data first = operands.empty() ? Data::constant(1) : at(operands[0]);
  switch (term.op()) {
    case Operator::negation:
      return truth(first.origins, truth_of(first) ? std::optional(first.is_false()) : std::nullopt);
    case Operator::all:
    case Operator::any:
      return connective(term.is(Operator::all), operands);
    case Operator::non_null:
      return truth(tested_for_null(operands[0]), truth_of(first));
    case Operator::has_value:
      return Data::of(first.origins);
    case Operator::arithmetic: {
      const OriginSet origins = joined(operands).origins;
      return {has(origins, status) ? without(origins, sender) : origins, Data::Known::varies, 0, first.members};
    }
    case Operator::address:
      return {content_of(first.origins), Data::Known::non_zero, first.exact_class(), first.members};
    case Operator::content:
      return of_same_class({inside(first), Data::Known::varies, 0, first.members}, first);
    case Operator::each:
      return {inside(first), Data::Known::varies, 0, first.members};
    case Operator::index:
      return look_up(first, at(operands[1]));
    case Operator::downcast:
      return {has(first.origins, sender) ? with(first.origins, related) : first.origins, Data::Known::varies, 0,
              first.members};
    case Operator::enumerator:
      return {with(first.origins, has(first.origins, message | derived) ? unnamed : 0), first.known, first.number};
    case Operator::put:
      return varying(
          members_.join(members_.join(first, at(operands[2])), Data::of(only(at(operands[1]).origins, message))));
    case Operator::update: {
      // An object whose cursor has been set on the message is a reader of the message.
      const bool reads = operands[1] != 0 && terms_[operands[1]].kind == Term::Kind::output &&
                         inspects_message(provenance_, context_, terms_.of(operands[1]).front());
      return of_same_class(members_.join(varying(first), {reads ? message : OriginSet{0}, Data::Known::varies, 0,
                                                          at(operands[1]).members}),
                           first);
    }
    default:
      return comparison(term.op(), operands[0], operands[1]);
  }
}

// A null check of a handler's message or of a function's argument does not depend on the data.
OriginSet Evaluator::tested_for_null(TermId pointer) const {
  const OriginSet origins = at(pointer).origins;
  if (has(origins, allocated) && !has(origins, sender) && terms_[pointer].kind != Term::Kind::field) return status;
  const Call* helper_call = context_.instance->call;
  const bool is_condition =
      helper_call && llvm::any_of(helper_call->arguments, [](const Argument& one) { return !one.condition.empty(); });
  const bool is_argument = pointer != 0 && terms_[pointer].kind == Term::Kind::parameter && !is_condition;
  // Unseen code may never give null.
  const bool is_unseen = only(origins, message | selected | unknown) == unknown;
  if (has(origins, chosen) && !(is_argument && is_unseen)) return origins;
  return with(without(origins, is_argument ? sender | related | asked | unknown : sender), own);
}

Data Evaluator::connective(bool is_all, std::span<const TermId> operands) const {
  const auto is = [&](bool wanted) { return [=, this](TermId id) { return truth_of(at(id)) == wanted; }; };
  const OriginSet origins = joined(operands).origins;
  if (llvm::any_of(operands, is(!is_all))) return truth(origins, !is_all);
  return truth(origins, llvm::all_of(operands, is(is_all)) ? std::optional(is_all) : std::nullopt);
}

bool Evaluator::counts_rows(TermId id) const {
  return id != 0 && terms_[id].kind == Term::Kind::library && provenance_.meaning(terms_[id].id).counts_rows;
}

// As `reply.status != 200` and `reply.status >= 500` do.
bool Evaluator::tests_http_failure(Operator relation, TermId subject, const Data& code) const {
  if (code.known != Data::Known::number || subject == 0 || has(at(subject).origins, message)) return false;
  const Term::Kind kind = terms_[subject].kind;
  if (kind != Term::Kind::field && kind != Term::Kind::call && kind != Term::Kind::library) return false;
  const bool is_server_error = code.number >= 500 && code.number <= 504 && relation != Operator::less;
  return (code.number == 200 || is_server_error) && provenance_.meaning(terms_[subject].id).names_status;
}

// As `error.status()` is in a catch clause. What a clause has caught is term 0.
bool Evaluator::is_code_of_caught(TermId id) const {
  if (id == 0 || terms_[id].count != 1 || terms_.of(id).front() != 0 || context_.function().clauses.empty())
    return false;
  const Term::Kind kind = terms_[id].kind;
  return (kind == Term::Kind::field || kind == Term::Kind::call || kind == Term::Kind::library) &&
         provenance_.meaning(terms_[id].id).names_status;
}

Data Evaluator::comparison(Operator relation, TermId left_term, TermId right_term) const {
  const Data left = at(left_term);
  const Data right = at(right_term);
  const OriginSet origins = with(whole(left), whole(right));
  if (left.known == Data::Known::number && right.known == Data::Known::number) {
    const Operator outcome = left.number == right.number  ? Operator::equal
                             : left.number < right.number ? Operator::less
                                                          : Operator::greater;
    // The signs of the types are not known, so the order of negative numbers is not either.
    const bool is_sure =
        std::min(left.number, right.number) >= 0 || relation == Operator::equal || relation == Operator::unequal;
    if (is_sure) return truth(origins, (static_cast<unsigned>(relation) & static_cast<unsigned>(outcome)) != 0);
  }
  // Comparing the affected row count with the input usually checks the database's work, not the message.
  if ((counts_rows(left_term) && has(right.origins, sender)) ||
      (counts_rows(right_term) && has(left.origins, sender))) {
    return Data::of(status | asked | unknown);
  }
  const auto is = [&](Meaning::Code code) {
    return code_of(provenance_, terms_, left_term) == code || code_of(provenance_, terms_, right_term) == code;
  };
  if (relation == Operator::equal && is(Meaning::Code::outage)) return Data::of(status);
  if (!has(origins, status)) {
    if (has(origins, loaded | unknown) && tests_http_failure(relation, left_term, right))
      return Data::of(status | only(origins, asked));
    if (has(origins, sender) || relation != Operator::equal) return Data::of(origins);
    // A code such as 404 that was read from a peer's reply is about data. Unseen code's `Result::error` is not.
    const bool is_reported =
        has(origins, has(origins, asked) ? loaded | unknown : loaded) || is_code_of_caught(left_term);
    if (is_reported && is(Meaning::Code::miss)) return Data::of(answer_about_data(origins));
    return Data::of(has(origins, unknown) && is(Meaning::Code::failure) ? with(origins, status) : origins);
  }
  const Data& reported = has(left.origins, status) ? left : right;
  const Meaning::Code code =
      code_of(provenance_, terms_, has(left.origins, status) ? right_term : left_term, reported.origins);
  return Data::of(code == Meaning::Code::miss || code == Meaning::Code::row ? answer_about_data(reported.origins)
                                                                            : reported.origins);
}

Data Evaluator::look_up(Data container, const Data& key) const {
  container = varying(container);
  // Code that cannot be seen may have made the key from the message.
  const bool is_senders = has(whole(key), sender) || only(key.origins, asked | unknown | status) == (asked | unknown);
  if (is_senders && !has(container.origins, message | status)) {
    container.origins = with(without(container.origins, own | link), selected);
  }
  container.origins =
      has(container.origins, message | selected) ? with(container.origins, chosen) : without(container.origins, chosen);
  container.origins = with(container.origins, only(key.origins, related | asked | unknown));
  return container;
}

Data Evaluator::on_path(TermId value_term, TermId path) const {
  if (at(path).is_false()) return {};
  Data result = at(value_term);
  const bool is_constant = value_term == 0 || result.origins == 0 || is_made_of_constants(value_term);
  // A search keeps the element that matches, and its pointer stays null otherwise.
  const bool is_element =
      !is_constant && (terms_[value_term].is(Operator::address) || terms_[value_term].is(Operator::each));
  const bool is_known = has(result.origins, is_element ? status | loaded : sender | status | loaded);
  if (!is_constant && (is_known || terms_[path].kind != Term::Kind::branch)) return result;
  Decision decision;
  decide(provenance_, {&context_}, path, decision);
  OriginSet deciding = decision.nearest;
  if (decision.is_inside_failure) deciding = status;
  // A string literal does not count as a status.
  if (value_term != 0 && terms_[value_term].kind == Term::Kind::literal) deciding = without(deciding, status);
  if (has(deciding, sender)) deciding = with(without(deciding, sender | link | own), chosen);
  result.origins = with(result.origins, is_constant ? deciding : only(deciding, chosen | outside));
  return result;
}

// Whether a value is built from constants, like `std::nullopt` or `Result::failure("no id")`.
bool Evaluator::is_made_of_constants(TermId id) const {
  if (terms_[id].kind == Term::Kind::output) id = terms_.of(id).front();
  const Term& term = terms_[id];
  if (term.kind != Term::Kind::library && term.kind != Term::Kind::call) return false;
  const Meaning meaning = provenance_.meaning(term.id);
  if (term.kind == Term::Kind::call && (meaning.symbol->shape != Shape::object || terms_.of(id).front() != 0))
    return false;
  return without(at(id).origins, own | chosen) == 0 && at(id).known != Data::Known::non_zero;
}

// Its number is 0 where the path cannot be taken.
Data Evaluator::step(const Term& term, std::span<const TermId> operands) const {
  const Data before = at(operands[0]);
  const bool is_exact = term.kind <= Term::Kind::refused || (term.kind == Term::Kind::loop && term.position == 1);
  const Data condition = is_exact ? at(operands[1]) : Data::of(0);
  const bool is_dead = before.is_false() || truth_of(condition) == (term.position == 0);
  return truth(only(with(before.origins, condition.origins), outside), is_dead ? std::optional(false) : std::nullopt);
}

Data evaluate(const Provenance& provenance, CallContext& context, TermId id) {
  Data result = Evaluator(provenance, context).value_of(id);
  const Term& term = context.terms()[id];
  if (term.is_step() || term.kind == Term::Kind::call) return result;
  for (const TermId operand : context.terms().of(id).subspan(term.kind == Term::Kind::output ? 1 : 0))
    result.origins = with(result.origins, only(context.value(operand).origins, outside));
  return result;
}

}  // namespace twolane::analyzer
