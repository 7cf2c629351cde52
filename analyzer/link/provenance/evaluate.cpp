// What each kind of term does to the origins of its operands.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/conditions.hpp"
#include "link/provenance/handler_inputs.hpp"
#include "link/provenance/message_readers.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;
using Role = Meaning::Role;
using Shape = Symbol::Shape;

Data varying(Data data) { return {data.origins, Data::Known::varies, 0, data.members}; }

Data truth(OriginSet origins, std::optional<bool> holds) {
  return holds ? Data{origins, Data::Known::number, *holds ? 1 : 0} : Data::of(origins);
}

std::optional<bool> truth_of(const Data& data) {
  return data.is_true() || data.is_false() ? std::optional(data.is_true()) : std::nullopt;
}

// The origins of a pointer's or an optional's content, once it is known to be present.
OriginSet content_of(OriginSet origins) {
  return without(has(origins, chosen) && !has(origins, message) ? with(origins, selected) : origins, chosen);
}

// Whether a field is a reference through which one of the project's objects can be changed.
bool is_collaborator(const Symbol& field) {
  return field.home == Home::project && !field.is_const && field.shape == Shape::object && !field.type.empty() &&
         field.type_home == Home::project;
}

// `this` counts as a constant, as in `Circle* as_circle() override { return this; }`.
bool returns_constant(const CallContext::Callee& callee) {
  if (!callee.context) return false;
  const Terms& terms = callee.context->terms();
  TermId result = terms.result;
  if (result != 0 && terms[result].kind == Term::Kind::chosen) result = terms.of(result).front();
  return result != 0 &&
         (terms[result].is_constant() || (terms[result].kind == Term::Kind::parameter && terms[result].position == 0));
}

// Text that is built on what an operation gave, such as a path below the home folder, is no handle and no status.
bool is_text(const Symbol& symbol) { return symbol.type == "std::basic_string"; }

class Evaluator {
 public:
  Evaluator(const Provenance& provenance, CallContext& context)
      : provenance_(provenance), members_(provenance.members()), context_(context), terms_(context.terms()) {}

  Data value_of(TermId id) {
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
        return Data::of(own);
      case Term::Kind::field:
        return field(at(operands[0]), term.id);
      case Term::Kind::stored:
        return members_.store(at(operands[0]), term.id, at(operands[1]));
      case Term::Kind::join:
        return operands.back() >= id ? varying(joined(operands)) : joined(operands);
      case Term::Kind::operation:
        return operation(term, operands);
      case Term::Kind::call:
        return is_unseen_c_function(id) ? library(id) : call(id);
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

 private:
  Data at(TermId id) const { return context_.value(id); }

  // Whether the callee is a library's C function that the project has declared itself.
  bool is_unseen_c_function(TermId call) const {
    const auto is_seen = [&](const CallContext::Callee& callee) {
      return callee.instance || provenance_.is_outside(*callee.call);
    };
    return provenance_.meaning(terms_[call].id).symbol->is_c && llvm::none_of(context_.callees_of(call), is_seen);
  }

  // The object of a call is 0 where there is none.
  static std::span<const TermId> given(std::span<const TermId> operands) {
    return operands.subspan(operands.front() == 0 ? 1 : 0);
  }

  Data joined(std::span<const TermId> operands) const {
    Data result;
    for (const TermId operand : operands)
      result = members_.join(result, at(operand));
    return result;
  }

  // A number or a truth that is computed from an object depends on its members too.
  OriginSet whole(const Data& data) const { return with(data.origins, only(members_.all_origins(data), sender)); }

  // An object that the program filled has each member's own origins. If it was filled from a row that the message
  // selects, so were its flags and states, which are often set by tests of that row.
  OriginSet inside(const Data& object) const {
    const OriginSet all = members_.all_origins(object);
    const bool is_row = has(all, selected) && has(all, loaded);
    return object.members == 0 || is_row ? content_of(object.origins) : without(object.origins, chosen);
  }

  OriginSet asked_about(std::span<const TermId> arguments) const {
    return has(members_.all_origins(joined(arguments)), sender | asked) ? asked : 0;
  }

  Data field(const Data& object, Id symbol) const {
    const Meaning meaning = provenance_.meaning(symbol);
    const bool is_foreign = meaning.symbol->home != Home::project;
    const bool is_reported =
        is_foreign && has(object.origins, status) && (meaning.names_status || meaning.symbol->name == "type");
    if (is_reported || (meaning.is_status && !has(object.origins, message))) {
      return Data::of(with(status, only(object.origins, asked)));
    }
    const OriginSet stored = members_.origins_of(object.members, symbol);
    OriginSet from = is_foreign ? content_of(object.origins) : inside(object);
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
    if (stored != 0) from = without(from, own | asked);
    return {with(from, without(stored, nested)), Data::Known::varies, 0, has(stored, nested) ? object.members : 0};
  }

  Data operation(const Term& term, std::span<const TermId> operands) const {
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
        return {content_of(first.origins), Data::Known::non_zero, 0, first.members};
      case Operator::content:
      case Operator::each:
        return {inside(first), Data::Known::varies, 0, first.members};
      case Operator::index:
        return look_up(first, at(operands[1]));
      case Operator::downcast:
        return {has(first.origins, sender) ? with(first.origins, related) : first.origins, Data::Known::varies, 0,
                first.members};
      case Operator::put:
        return varying(
            members_.join(members_.join(first, at(operands[2])), Data::of(only(at(operands[1]).origins, message))));
      case Operator::update: {
        // An object whose cursor has been set on the message is a reader of the message.
        const bool reads = operands[1] != 0 && terms_[operands[1]].kind == Term::Kind::output &&
                           inspects_message(provenance_, context_, terms_.of(operands[1]).front());
        return members_.join(varying(first),
                             {reads ? message : OriginSet{0}, Data::Known::varies, 0, at(operands[1]).members});
      }
      default:
        return comparison(term.op(), operands[0], operands[1]);
    }
  }

  // A null check of a handler's message or of a function's argument does not depend on the data.
  OriginSet tested_for_null(TermId pointer) const {
    const OriginSet origins = at(pointer).origins;
    const Call* helper_call = context_.instance->call;
    const bool is_condition =
        helper_call && llvm::any_of(helper_call->arguments, [](const Argument& one) { return !one.condition.empty(); });
    const bool is_argument = pointer != 0 && terms_[pointer].kind == Term::Kind::parameter && !is_condition;
    // Unseen code may never give null.
    const bool is_unseen = only(origins, message | selected | unknown) == unknown;
    if (has(origins, chosen) && !(is_argument && is_unseen)) return origins;
    return with(without(origins, is_argument ? sender | related | asked | unknown : sender), own);
  }

  Data connective(bool is_all, std::span<const TermId> operands) const {
    const auto is = [&](bool wanted) { return [=, this](TermId id) { return truth_of(at(id)) == wanted; }; };
    const OriginSet origins = joined(operands).origins;
    if (llvm::any_of(operands, is(!is_all))) return truth(origins, !is_all);
    return truth(origins, llvm::all_of(operands, is(is_all)) ? std::optional(is_all) : std::nullopt);
  }

  bool counts_rows(TermId id) const {
    return id != 0 && terms_[id].kind == Term::Kind::library && provenance_.meaning(terms_[id].id).counts_rows;
  }

  Data comparison(Operator relation, TermId left_term, TermId right_term) const {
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
    if (!has(origins, status)) {
      if (has(origins, sender) || relation != Operator::equal) return Data::of(origins);
      const auto is = [&](Meaning::Code code) {
        return code_of(provenance_, terms_, left_term) == code || code_of(provenance_, terms_, right_term) == code;
      };
      // A code such as 404 that was read from a peer's reply is about data. Unseen code's `Result::error` is not.
      if (has(origins, loaded) && is(Meaning::Code::miss)) return Data::of(answer_about_data(origins));
      return Data::of(has(origins, unknown) && is(Meaning::Code::failure) ? with(origins, status) : origins);
    }
    const Data& reported = has(left.origins, status) ? left : right;
    const Meaning::Code code = code_of(provenance_, terms_, has(left.origins, status) ? right_term : left_term);
    return Data::of(code == Meaning::Code::miss || code == Meaning::Code::row ? answer_about_data(reported.origins)
                                                                              : reported.origins);
  }

  Data look_up(Data container, const Data& key) const {
    container = varying(container);
    // Code that cannot be seen may have made the key from the message.
    const bool is_senders = has(whole(key), sender) || only(key.origins, asked | unknown | status) == (asked | unknown);
    if (is_senders && !has(container.origins, message | status)) {
      container.origins = with(without(container.origins, own | link), selected);
    }
    container.origins = has(container.origins, message | selected) ? with(container.origins, chosen)
                                                                   : without(container.origins, chosen);
    container.origins = with(container.origins, only(key.origins, related | asked | unknown));
    return container;
  }

  // A callee's result or output. A function with very many callers has contexts that they share, and what only the
  // others gave it is left out.
  Data given_back(const CallContext& callee, TermId term, std::span<const TermId> operands) const {
    if (!callee.is_shared) return callee.value(term);
    OriginSet possible = with(members_.all_origins(joined(operands)), own | outside | nested);
    if (has(possible, sender | asked)) possible = with(possible, selected | chosen | related | link | asked);
    if (!callee.is_pure()) possible = with(possible, status | loaded | unknown);
    if (has(possible, status)) possible = with(possible, loaded | unknown);
    return members_.strip(callee.value(term), static_cast<OriginSet>(~possible));
  }

  // `errno` reports on the C function before it, which may only have parsed a number.
  Data error_number(TermId id) {
    while (--id != 0) {
      if (terms_[id].kind != Term::Kind::library && terms_[id].kind != Term::Kind::call) continue;
      const Meaning meaning = provenance_.meaning(terms_[id].id);
      if (meaning.symbol->name.find("strto") != std::string::npos) return Data::of(at(id).origins);
      if (meaning.role != Role::reads_errno && (meaning.symbol->is_c || terms_[id].kind == Term::Kind::call)) break;
    }
    return Data::of(status);
  }

  Data call(TermId id) {
    const auto operands = terms_.of(id);
    const Meaning meaning = provenance_.meaning(terms_[id].id);
    const auto callees = context_.callees_of(id);
    // A trivial function has no call in the summary.
    if (callees.empty()) return varying(joined(operands));
    Data result;
    for (const CallContext::Callee& callee : callees) {
      context_.does_io |= callee.context && callee.context->does_io;
      context_.runs_unseen |= !callee.context || callee.context->runs_unseen;
      result =
          members_.join(result, callee.context ? given_back(*callee.context, callee.context->terms().result, operands)
                                               : unseen(callee, operands, meaning));
    }
    if (provenance_.is_faked(*callees.front().call)) return Data::of(status);
    // Whether a file that the message names exists counts as data, although the system reports it as a failed call.
    const bool is_named = asked_about(operands.subspan(1)) != 0 || has(whole(at(operands.front())), message);
    if (meaning.names_existence && has(result.origins, status) && is_named)
      return Data::of(answer_about_data(with(result.origins, asked)));
    if (callees.front().call->kind == Call::Kind::virtual_call) {
      // Overrides that return constants tell which kind of object the message is or selects.
      if (llvm::all_of(callees, returns_constant) && has(at(operands.front()).origins, sender))
        result.origins = with(without(result.origins, own), chosen);
      // A plugin may override it too.
      if (result.known == Data::Known::number) result = varying(result);
    }
    if (result.known == Data::Known::varies && !has(result.origins, sender) && !meaning.symbol->is_constructor) {
      // A search for the message's key that is partly hidden in unseen code still gives what the key selects.
      const bool is_search = meaning.names_question && meaning.symbol->shape == Shape::pointer &&
                             meaning.symbol->type_home == Home::project && !meaning.symbol->type.empty();
      if (is_search && only(result.origins, unknown | status) == unknown &&
          has(joined(operands.subspan(1)).origins, message)) {
        result.origins = with(result.origins, chosen);
      }
      result.origins = with(result.origins, asked_about(operands.subspan(1)));
    }
    return result;
  }

  Data unseen(const CallContext::Callee& callee, std::span<const TermId> operands, const Meaning& meaning) const {
    const unsigned is_outside = provenance_.is_outside(*callee.call) ? outside : 0;
    const Data object = at(operands.front());
    if (meaning.is_status) return Data::of(status | is_outside | asked_about(operands));
    // `if (!repository.save(order))` tests an operation, which may also have refused what it was given.
    if (meaning.role == Role::operates && !has(object.origins, message))
      return Data::of(status | unknown | is_outside | asked_about(operands));
    // It is taken for a getter of the object, or for a constructor that keeps what it is given.
    if (meaning.symbol->is_constructor) return Data::of(whole(joined(operands)) | is_outside);
    if (has(object.origins, meaning.symbol->is_const ? sender : message))
      return Data::of(object.origins | chosen | is_outside);
    return Data::of(unknown | is_outside | asked_about(operands) | (parses_message(meaning, operands) ? chosen : 0));
  }

  bool parses_message(const Meaning& meaning, std::span<const TermId> operands) const {
    return meaning.names_parser && has(joined(operands).origins, message);
  }

  // What the project functions that a library call runs give back: constructors, or else callbacks.
  Data reached(TermId id, bool constructors) {
    Data result;
    for (const CallContext::Callee& callee : context_.callees_of(id)) {
      if (!callee.instance && provenance_.is_outside(*callee.call)) result.origins = with(result.origins, outside);
      if (!callee.context) continue;
      context_.does_io |= callee.context->does_io;
      const TermId returned = callee.context->terms().result;
      if (callee.context->function().is_constructor == constructors && (constructors || returned != 0)) {
        result = members_.join(result, given_back(*callee.context, returned, terms_.of(id)));
      }
    }
    return result;
  }

  Role role_here(const Meaning& meaning, TermId call) const {
    if (meaning.role == Role::operates && inspects_message(provenance_, context_, call)) return Role::computes;
    const auto operands = terms_.of(call);
    const OriginSet subject = operands.size() > 1 || operands[0] != 0 ? at(given(operands)[0]).origins : 0;
    const bool is_senders = has(subject, sender | related) && !has(subject, status);
    if (meaning.role == Role::queries && is_senders) return Role::looks_up;
    if (meaning.role != Role::acts) return meaning.role;
    return is_senders && operands[0] != 0 ? Role::computes : Role::operates;
  }

  // A number that is compared with a constant such as `KV_SUCCESS` is a status, whatever its function is called.
  bool is_compared_with_code(TermId number) const {
    for (TermId id = number + 1; id <= terms_.size(); ++id) {
      if (terms_[id].kind != Term::Kind::operation || !is_comparison(terms_[id].op())) continue;
      const auto sides = terms_.of(id);
      const TermId other = sides[0] == number ? sides[1] : sides[1] == number ? sides[0] : 0;
      if (other != 0 && terms_[other].kind == Term::Kind::named &&
          code_of(provenance_, terms_, other) != Meaning::Code::other) {
        return true;
      }
    }
    return false;
  }

  Data library(TermId id) {
    const Meaning meaning = provenance_.meaning(terms_[id].id);
    const auto operands = given(terms_.of(id));
    const Data all = varying(members_.join(joined(operands), reached(id, false)));
    const OriginSet subject = operands.empty() ? 0 : at(operands[0]).origins;
    const Shape shape = meaning.symbol->shape;
    const auto defined = context_.callees_of(id);
    // A function that was declared by a library's header may be the project's after all.
    if (defined.size() == 1 && defined[0].context && defined[0].context->function().name == meaning.symbol->name)
      return call(id);
    // The end of a range says nothing of what is in it.
    if (meaning.symbol->home == Home::standard && is_one_of(meaning.symbol->last_name(), "end|cend|rend"))
      return Data::of(0);
    if (meaning.role == Role::queries && shape == Shape::number && is_compared_with_code(id)) {
      context_.does_io = true;
      return Data::of(status | asked_about(operands));
    }
    switch (role_here(meaning, id)) {
      case Role::invokes:
        return call(id);
      case Role::reads_errno:
        return error_number(id);
      case Role::reads_message:
        return Data::of(message | chosen);
      case Role::operates:
        context_.does_io = true;
        if (shape == Shape::object && !meaning.is_status && reads_stream(provenance_, context_, id))
          return Data::of(message);
        // A third party's free function may as well be a parser, or give access to an object.
        if (meaning.role == Role::acts && terms_.of(id)[0] == 0 &&
            (asked_about(operands) != 0 || shape >= Shape::pointer)) {
          return Data::of(unknown | asked_about(operands));
        }
        if (shape == Shape::stream || asked_about(operands) == 0) return Data::of(status);
        return Data::of(status | asked |
                        (meaning.may_judge_input && has(joined(operands).origins, message) ? unknown : 0));
      case Role::queries:
        context_.does_io = true;
        if (meaning.is_status) return Data::of(status | asked_about(operands));
        return Data::of(asked_about(operands) != 0 ? selected | chosen | (meaning.counts_rows ? 0 : loaded)
                        : meaning.counts_rows      ? unknown | asked
                                                   : loaded);
      case Role::allocates:
      case Role::holds: {
        const Data made = reached(id, true);
        Data result =
            made.known == Data::Known::nothing_yet || !meaning.forwards ? members_.join(all, made) : varying(made);
        if (meaning.role == Role::allocates)
          result = {content_of(result.origins), Data::Known::non_zero, 0, result.members};
        return operands.empty() ? members_.join(result, {own, result.known}) : result;
      }
      case Role::looks_up:
        if (operands.empty() || has(subject, status)) break;
        return look_up(at(operands[0]), members_.join(joined(operands.subspan(1)), reached(id, false)));
      default:
        break;
    }
    if (has(subject, status) && !is_text(*meaning.symbol)) {
      const bool reports =
          shape == Shape::stream || shape == Shape::boolean || meaning.is_status || meaning.names_status;
      return Data::of(reports ? subject : with(without(subject, status), loaded));
    }
    OriginSet origins = shape == Shape::object ? all.origins : whole(all);
    if (has(origins, status)) origins = with(without(origins, status), loaded);
    origins = all.members == 0 || shape != Shape::object ? content_of(origins) : origins;
    // A search gives null when it finds nothing.
    if (shape == Shape::pointer && has(origins, sender) && meaning.symbol->last_name() != "data")
      origins = with(origins, chosen);
    const bool is_scalar = shape == Shape::boolean || shape == Shape::number || shape == Shape::enumeration;
    return {operands.empty() ? own : origins, Data::Known::varies, 0, is_scalar ? 0 : all.members};
  }

  Data output(const Term& term, TermId call_term, const Data& before) {
    Data result = before.known == Data::Known::non_zero ? before : varying(before);
    const auto add = [&](const Data& more) {
      result = members_.join(result, {more.origins, result.known, 0, more.members});
    };
    const auto operands = terms_.of(call_term);
    const Meaning meaning = provenance_.meaning(terms_[call_term].id);
    const bool is_library =
        terms_[call_term].kind == Term::Kind::library ? meaning.role != Role::invokes : is_unseen_c_function(call_term);
    if (term.position > (operands.front() == 0 ? 1 : 0) && reads_stream(provenance_, context_, call_term) &&
        !provenance_.meaning(term.id).is_status && !provenance_.meaning(term.id).names_status) {
      add(Data::of(message));
      return result;
    }
    for (const CallContext::Callee& callee : context_.callees_of(call_term)) {
      if (!callee.context) {
        if (provenance_.is_outside(*callee.call)) add(Data::of(outside));
        if (!is_library && term.position != 0)
          add(Data::of(unknown | asked_about(operands) | (parses_message(meaning, operands) ? message : 0)));
        if (!is_library && term.position == 0 && meaning.names_setter)
          add(Data::of(only(joined(operands.subspan(1)).origins, message | asked | unknown)));
        continue;
      }
      // A callback may change what it captured.
      const bool is_callback = is_library && callee.context->function().role == Function::Role::lambda;
      const TermId after =
          is_library && !is_callback ? 0 : callee.context->terms().output(is_callback ? 0 : term.position);
      if (after == 0) continue;
      const Data changed = given_back(*callee.context, after, operands);
      // A method can change its object's members, but not the origin of the object itself.
      const bool is_assigned = term.position != 0 && !is_callback;
      add({is_assigned ? changed.origins
                       : only(changed.origins, outside | (has(before.origins, selected) ? 0 : message)),
           changed.known, 0, changed.members});
      if (is_assigned && has(changed.origins, loaded) && !has(before.origins, sender))
        add(Data::of(asked_about(operands)));
    }
    if (is_library) add(library_output(term, call_term, meaning));
    return result;
  }

  Data library_output(const Term& term, TermId call_term, const Meaning& meaning) {
    const auto operands = terms_.of(call_term);
    const Meaning variable = provenance_.meaning(term.id);
    const bool is_subject = term.position == (operands[0] == 0 ? 1 : 0);
    const Role role = role_here(meaning, call_term);
    if (role == Role::operates || role == Role::queries) {
      if (variable.symbol->shape == Shape::stream) return Data::of(status);
      if (is_subject && variable.symbol->shape != Shape::number && !variable.is_status)
        return Data::of(asked_about(operands));
      const bool reports = variable.is_status || variable.names_status ||
                           variable.symbol->shape == Shape::enumeration ||
                           (variable.symbol->shape == Shape::pointer && !variable.symbol->type.empty());
      if (!reports && role == Role::queries) return Data::of(content_of(at(call_term).origins));
      return Data::of((reports ? status : loaded) | (reports ? asked_about(operands) : 0));
    }
    const OriginSet subject = at(given(operands)[0]).origins;
    if (has(subject, status) && (is_subject ? !is_text(*variable.symbol) : !meaning.symbol->is_c))
      return Data::of(is_subject ? 0 : loaded);
    if (is_one_of(meaning.symbol->last_name(), "erase|clear|resize|pop_back|pop_front|sort|remove|remove_if"))
      return {};
    Data result = reached(call_term, true);
    if (meaning.forwards && result.known != Data::Known::nothing_yet) return result;
    result = members_.join(joined(given(operands)), reached(call_term, false));
    if (has(result.origins, status)) result.origins = with(without(result.origins, status), loaded);
    if (result.members == 0) result.origins = content_of(result.origins);
    return result;
  }

  Data on_path(TermId value_term, TermId path) const {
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
  bool is_made_of_constants(TermId id) const {
    if (terms_[id].kind == Term::Kind::output) id = terms_.of(id).front();
    const Term& term = terms_[id];
    if (term.kind != Term::Kind::library && term.kind != Term::Kind::call) return false;
    const Meaning meaning = provenance_.meaning(term.id);
    if (term.kind == Term::Kind::call && (meaning.symbol->shape != Shape::object || terms_.of(id).front() != 0))
      return false;
    return without(at(id).origins, own | chosen) == 0 && at(id).known != Data::Known::non_zero;
  }

  // Its number is 0 where the path cannot be taken.
  Data step(const Term& term, std::span<const TermId> operands) const {
    const Data before = at(operands[0]);
    const bool is_exact = term.kind <= Term::Kind::refused || (term.kind == Term::Kind::loop && term.position == 1);
    const Data condition = is_exact ? at(operands[1]) : Data::of(0);
    const bool is_dead = before.is_false() || truth_of(condition) == (term.position == 0);
    return truth(only(with(before.origins, condition.origins), outside), is_dead ? std::optional(false) : std::nullopt);
  }

  const Provenance& provenance_;
  MemberSets& members_;
  CallContext& context_;
  const Terms& terms_;
};

}  // namespace

Data evaluate(const Provenance& provenance, CallContext& context, TermId id) {
  Data result = Evaluator(provenance, context).value_of(id);
  const Term& term = context.terms()[id];
  if (term.is_step() || term.kind == Term::Kind::call) return result;
  for (const TermId operand : context.terms().of(id).subspan(term.kind == Term::Kind::output ? 1 : 0))
    result.origins = with(result.origins, only(context.value(operand).origins, outside));
  return result;
}

}  // namespace twolane::analyzer
