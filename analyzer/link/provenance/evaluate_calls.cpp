// The results of the project's functions, and what calls do to their operands.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/conditions.hpp"
#include "link/provenance/evaluator.hpp"
#include "link/provenance/message_readers.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;
using Shape = Symbol::Shape;

// `this` counts as a constant, as in `Circle* as_circle() override { return this; }`.
bool returns_constant(const CallContext::Callee& callee) {
  if (!callee.context) return false;
  const Terms& terms = callee.context->terms();
  TermId result = terms.result;
  if (result != 0 && terms[result].kind == Term::Kind::chosen) result = terms.of(result).front();
  return result != 0 &&
         (terms[result].is_constant() || (terms[result].kind == Term::Kind::parameter && terms[result].position == 0));
}

}  // namespace

// Whether the callee is a library's C function that the project has declared itself.
bool Evaluator::is_unseen_c_function(TermId call) const {
  const auto is_seen = [&](const CallContext::Callee& callee) {
    return callee.instance || provenance_.is_outside(*callee.call);
  };
  return provenance_.meaning(terms_[call].id).symbol->is_c && llvm::none_of(context_.callees_of(call), is_seen);
}

// A callee's result or output. A function with very many callers has contexts that they share, and what only the
// others gave it is left out.
Data Evaluator::given_back(const CallContext& callee, TermId term, std::span<const TermId> operands) const {
  if (!callee.is_shared) return callee.value(term);
  OriginSet possible = with(members_.all_origins(joined(operands)), own | outside | nested | allocated);
  if (has(possible, sender | asked))
    possible = with(possible, selected | chosen | related | link | asked | derived | unnamed);
  if (!callee.is_pure()) possible = with(possible, status | loaded | unknown);
  if (has(possible, status)) possible = with(possible, loaded | unknown);
  return members_.strip(callee.value(term), static_cast<OriginSet>(~possible));
}

// A new object has exactly its constructor's class, and so only that class's overrides.
Data Evaluator::constructed(Data object, Id callee) const {
  const Symbol& symbol = *provenance_.meaning(callee).symbol;
  if (!symbol.is_constructor) return object;
  const std::int32_t number = provenance_.class_number(context_.function(), symbol.type);
  return number == 0 ? object : Data{object.origins, Data::Known::non_zero, number, object.members};
}

Data Evaluator::call(TermId id) {
  const auto operands = terms_.of(id);
  const Meaning meaning = provenance_.meaning(terms_[id].id);
  const auto callees = context_.callees_of(id);
  // A trivial function has no call in the summary.
  if (callees.empty()) return varying(joined(operands));
  Data result;
  for (const CallContext::Callee& callee : callees) {
    if (callee.is_excluded) continue;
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
    result.origins = with(result.origins, only(at(operands.front()).origins, outside));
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

Data Evaluator::unseen(const CallContext::Callee& callee, std::span<const TermId> operands,
                       const Meaning& meaning) const {
  const unsigned is_outside = provenance_.is_outside(*callee.call) ? outside : 0;
  const Data object = at(operands.front());
  if (meaning.is_status) return Data::of(status | is_outside | asked_about(operands));
  // `if (!repository.save(order))` tests an operation, which may also have refused what it was given.
  if (meaning.role == Role::operates) return Data::of(status | unknown | is_outside | asked_about(operands));
  // It is taken for a getter of the object, or for a constructor that keeps what it is given.
  if (meaning.symbol->is_constructor) return Data::of(whole(joined(operands)) | is_outside);
  if (has(object.origins, meaning.symbol->is_const ? sender : message))
    return Data::of(object.origins | chosen | is_outside);
  if (parses_message(meaning, operands) && meaning.symbol->shape == Shape::object && operands.front() == 0)
    return Data::of(message | chosen | unknown | is_outside);
  return Data::of(unknown | is_outside | asked_about(operands) | derived_from(operands) |
                  (parses_message(meaning, operands) ? chosen : 0));
}

bool Evaluator::parses_message(const Meaning& meaning, std::span<const TermId> operands) const {
  return meaning.names_parser && has(joined(operands).origins, message);
}

Data Evaluator::output(const Term& term, TermId call_term, const Data& before) {
  Data result = before.known == Data::Known::non_zero ? before : varying(before);
  // A call cannot change an object's class, but may point a pointer at another object.
  const bool is_receiver = term.position == 0 && terms_[call_term].kind == Term::Kind::call;
  if (!is_receiver && provenance_.meaning(term.id).symbol->shape != Shape::object) result.number = 0;
  const auto add = [&](const Data& more) {
    result = members_.join(result, {more.origins, result.known, result.number, more.members});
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
    if (callee.is_excluded) continue;
    if (!callee.context) {
      if (provenance_.is_outside(*callee.call)) add(Data::of(outside));
      if (!is_library && term.position != 0)
        add(Data::of(unknown | asked_about(operands) | derived_from(operands) |
                     (parses_message(meaning, operands) ? message : 0)));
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
    add({is_assigned ? changed.origins : only(changed.origins, outside | (has(before.origins, selected) ? 0 : message)),
         changed.known, 0, changed.members});
    if (is_assigned && has(changed.origins, loaded) && !has(before.origins, sender))
      add(Data::of(asked_about(operands)));
  }
  if (is_library) add(library_output(term, call_term, meaning));
  return result;
}

}  // namespace twolane::analyzer
