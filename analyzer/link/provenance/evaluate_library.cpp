// The results and outputs of libraries' functions.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/conditions.hpp"
#include "link/provenance/evaluator.hpp"
#include "link/provenance/message_readers.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;
using Shape = Symbol::Shape;

// Text that is built on what an operation gave, such as a path below the home folder, is no handle and no status.
bool is_text(const Symbol& symbol) { return symbol.type == "std::basic_string"; }

bool is_collection(const Symbol& symbol) {
  return symbol.type_home == Home::standard && Words(symbol.type).has_any("vector|list|deque|set|map");
}

// The arguments that a lookup searches by. Those of a map's `emplace` go on with the value.
std::span<const TermId> keys_of(const Symbol& function, std::span<const TermId> operands) {
  const bool has_value = operands.size() == 3 &&
                         is_one_of(function.last_name(), "emplace|try_emplace|insert_or_assign") &&
                         function.name.find("map::") != std::string::npos;
  return operands.subspan(1, has_value ? 1 : std::dynamic_extent);
}

}  // namespace

// `errno` reports on the C function before it, which may only have parsed a number.
Data Evaluator::error_number(TermId id) {
  while (--id != 0) {
    if (terms_[id].kind != Term::Kind::library && terms_[id].kind != Term::Kind::call) continue;
    const Meaning meaning = provenance_.meaning(terms_[id].id);
    if (meaning.symbol->name.find("strto") != std::string::npos) return Data::of(at(id).origins);
    if (meaning.role != Role::reads_errno && (meaning.symbol->is_c || terms_[id].kind == Term::Kind::call))
      return Data::of(status | (meaning.symbol->is_c && has(at(id).origins, status) ? only(at(id).origins, asked) : 0));
  }
  return Data::of(status);
}

// `strtok(nullptr, ...)` reads on in the text that the call before it was given.
Data Evaluator::next_token(TermId id) const {
  for (TermId earlier = id - 1; earlier != 0; --earlier) {
    if (terms_[earlier].kind == Term::Kind::library && terms_[earlier].id == terms_[id].id) return at(earlier);
  }
  return Data::of(unknown);
}

// What the project functions that a library call runs give back: constructors, or else callbacks.
Data Evaluator::reached(TermId id, bool constructors) {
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

Meaning::Role Evaluator::role_here(const Meaning& meaning, TermId call) const {
  if (meaning.role == Role::operates && inspects_message(provenance_, context_, call)) return Role::computes;
  const auto operands = terms_.of(call);
  const OriginSet subject = terms_.subject(call) == 0 ? 0 : at(terms_.subject(call)).origins;
  const bool is_senders = has(subject, sender | related) && !has(subject, status);
  if (meaning.role == Role::queries && is_senders) return Role::looks_up;
  if (meaning.role != Role::acts) return meaning.role;
  if (operands[0] == 0) return Role::operates;
  // A method that gives a collection gives data, as `client.select(id)` does.
  return is_senders ? Role::computes : is_collection(*meaning.symbol) ? Role::queries : Role::operates;
}

// A number that is compared with a constant such as `KV_SUCCESS` is a status, whatever its function is called.
bool Evaluator::is_compared_with_code(TermId number) const {
  // A status is tested soon after its call. The limit keeps a long function's cost linear.
  constexpr TermId furthest_test = 500;
  for (TermId id = number + 1; id <= std::min(terms_.size(), number + furthest_test); ++id) {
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

Data Evaluator::library(TermId id) {
  const Meaning meaning = provenance_.meaning(terms_[id].id);
  const auto operands = terms_.given(id);
  const Data all = varying(members_.join(joined(operands), reached(id, false)));
  const OriginSet subject = operands.empty() ? 0 : at(operands[0]).origins;
  const Shape shape = meaning.symbol->shape;
  const auto defined = context_.callees_of(id);
  // A function that was declared by a library's header may be the project's after all.
  if (defined.size() == 1 && defined[0].context && defined[0].context->function().name == meaning.symbol->name)
    return call(id);
  // The end of a range says nothing of what is in it.
  if (meaning.role == Role::computes && is_one_of(meaning.symbol->last_name(), "end|cend|rend|constEnd"))
    return Data::of(0);
  if (meaning.symbol->name == "strtok" && at(terms_.of(id)[1]).is_false()) return next_token(id);
  // A C function that gives its answer through a pointer returns a status.
  const auto is_address = [&](TermId operand) { return operand != 0 && terms_[operand].is(Operator::address); };
  const bool answers_by_pointer = meaning.symbol->is_c && !has(subject, message) && llvm::any_of(operands, is_address);
  if (meaning.role == Role::queries && shape == Shape::number && (answers_by_pointer || is_compared_with_code(id))) {
    context_.does_io = true;
    return Data::of(status | asked_about(operands));
  }
  switch (role_here(meaning, id)) {
    case Role::invokes:
      return call(id);
    case Role::reads_errno:
      return error_number(id);
    case Role::reserves:
      return members_.join(Data::of(own | allocated), has(subject, allocated) ? varying(at(operands[0])) : Data{});
    case Role::reads_message:
      return Data::of(message | chosen);
    case Role::reads_context:
      return Data::of(selected | unknown);
    case Role::operates:
      context_.does_io = true;
      if (shape == Shape::object && !meaning.is_status && reads_stream(provenance_, context_, id))
        return Data::of(message);
      // A third party's free function may as well be a parser, or give access to an object.
      if (meaning.role == Role::acts && terms_.of(id)[0] == 0 &&
          (asked_about(operands) != 0 || shape >= Shape::pointer)) {
        return Data::of(unknown | asked_about(operands) | derived_from(terms_.of(id)));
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
      return look_up(at(operands[0]), members_.join(joined(keys_of(*meaning.symbol, operands)), reached(id, false)));
    default:
      break;
  }
  // As in `EVP_DigestVerify(context, signature, ...)`, whose first operand is only a handle.
  if (has(subject, status) && meaning.symbol->is_c && parses_message(meaning, operands)) return Data::of(message | own);
  if (has(subject, status) && !is_text(*meaning.symbol)) {
    const bool reports = shape == Shape::stream || shape == Shape::boolean || meaning.is_status || meaning.names_status;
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

Data Evaluator::library_output(const Term& term, TermId call_term, const Meaning& meaning) {
  const auto operands = terms_.of(call_term);
  const Meaning variable = provenance_.meaning(term.id);
  const bool is_subject = term.position == (operands[0] == 0 ? 1 : 0);
  const Role role = role_here(meaning, call_term);
  if (role == Role::reserves || is_one_of(meaning.symbol->last_name(), "free|g_free")) return {};
  if (role == Role::operates || role == Role::queries) {
    if (variable.symbol->shape == Shape::stream) return Data::of(status);
    // The kind and the size of a file that the message names are state that it selects.
    if (is_one_of(variable.symbol->type, "stat|stat64") && asked_about(operands) != 0)
      return Data::of(selected | loaded);
    if (is_subject && variable.symbol->shape != Shape::number && !variable.is_status)
      return Data::of(asked_about(operands));
    const bool reports = variable.is_status || variable.names_status || variable.symbol->shape == Shape::enumeration ||
                         (variable.symbol->shape == Shape::pointer && !variable.symbol->type.empty());
    // A question that returns a status gives its answer here.
    const bool answers = role == Role::queries || (meaning.names_question && meaning.is_status);
    if (!reports && answers && has(at(call_term).origins, status))
      return Data::of(asked_about(operands) != 0 ? selected | loaded : loaded);
    if (!reports && role == Role::queries) return Data::of(content_of(at(call_term).origins));
    return Data::of((reports ? status : loaded) | (reports ? asked_about(operands) : 0));
  }
  const OriginSet subject = at(terms_.subject(call_term)).origins;
  if (has(subject, status) && (is_subject ? !is_text(*variable.symbol) : !meaning.symbol->is_c))
    return Data::of(is_subject ? 0 : loaded);
  if (is_one_of(meaning.symbol->last_name(), "erase|clear|resize|pop_back|pop_front|sort|remove|remove_if")) return {};
  Data result = reached(call_term, true);
  if (meaning.forwards && result.known != Data::Known::nothing_yet) return result;
  result = members_.join(joined(terms_.given(call_term)), reached(call_term, false));
  if (has(result.origins, status)) result.origins = with(without(result.origins, status), loaded);
  if (result.members == 0) result.origins = content_of(result.origins);
  return result;
}

}  // namespace twolane::analyzer
