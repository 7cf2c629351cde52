#include "rules/appearance.hpp"

#include <llvm/ADT/STLExtras.h>

#include "model/words.hpp"
#include "rules/judge.hpp"

namespace twolane::analyzer {
namespace {

using Reason = Verdict::Reason;

// The usual call depth from a handler, through a service and an entity, to the entity's helper.
constexpr int few_calls = 3;
// How many of those functions usually have conditions of their own. Any number of others may stand between them.
constexpr std::uint32_t few_layers = 2;

bool is_far(const CallContext* context) {
  for (int calls = 0; !context->is_entry && calls < few_calls; ++calls)
    context = context->callers.front().context;
  return !context->is_entry;
}

const Function& handler_of(const CallContext* context) {
  while (!context->is_entry)
    context = context->callers.front().context;
  return context->function();
}

// A lambda's captures count as its arguments.
bool is_given_message(const Provenance& provenance, const CallContext& context) {
  const auto has_it = [&](const Data& input) {
    provenance.rely_on(provenance.members().all_origins(input));
    return has(provenance.members().all_origins(input), origin::message | origin::derived);
  };
  return llvm::any_of(llvm::drop_begin(context.inputs, context.function().role == Function::Role::lambda ? 0 : 1),
                      has_it);
}

// Whether `wanted` accepts a term, or one that it is computed from in at most `steps` steps.
bool is_made_from(const CallContext& context, TermId term, int steps, llvm::function_ref<bool(TermId)> wanted) {
  if (term == 0 || steps < 0 || context.terms()[term].is_step()) return false;
  if (wanted(term)) return true;
  const Term::Kind kind = context.terms()[term].kind;
  return kind != Term::Kind::output && kind != Term::Kind::stored && kind != Term::Kind::join &&
         llvm::any_of(context.terms().of(term),
                      [&](TermId operand) { return is_made_from(context, operand, steps - 1, wanted); });
}

bool asks_question(const Provenance& provenance, const Verdict& verdict) {
  // The verdict may point to an outer condition, which did not give the status.
  if (verdict.reason == Reason::refused_input && verdict.context &&
      !has(verdict.context->value(verdict.term).origins, origin::status))
    return false;
  return verdict.context && is_made_from(*verdict.context, verdict.term, 2, [&](TermId id) {
           const Term& term = verdict.context->terms()[id];
           return term.kind == Term::Kind::call && provenance.meaning(term.id).names_question;
         });
}

bool reads_clock(const Provenance& provenance, const Verdict& verdict) {
  return verdict.context && is_made_from(*verdict.context, verdict.term, 4, [&](TermId id) {
           const Term& term = verdict.context->terms()[id];
           return (term.kind == Term::Kind::call || term.kind == Term::Kind::library) &&
                  is_one_of(provenance.meaning(term.id).symbol->last_name(), "now|time|elapsed");
         });
}

// The meaning of the function's name at its first call. It is empty for a handler or a lambda.
Meaning called_as(const Provenance& provenance, const CallContext& context) {
  if (context.is_entry || context.function().role == Function::Role::lambda) return provenance.meaning(0);
  const CallContext::Caller& caller = context.callers.front();
  const TermId call = caller.call->point.term;
  return provenance.meaning(call == 0 ? 0 : caller.context->terms()[call].id);
}

// Whether the function is a const method with a result, and the sender controls nothing but its object.
bool is_accessor(const Symbol& method, const CallContext& context) {
  const auto is_senders = [](const Data& input) { return has(input.origins, origin::sender); };
  return method.is_const && method.shape != Symbol::Shape::nothing &&
         llvm::none_of(llvm::drop_begin(context.inputs), is_senders);
}

// Whether the function is a constructor or a setter that is given a value to check, or a check that one of those calls.
bool fills_object(const Provenance& provenance, const CallContext& context) {
  const auto is_senders = [](const Data& input) { return has(input.origins, origin::sender); };
  const auto fills = [&](const CallContext& one) {
    // What a setter asks of its own object is a rule about that object's state.
    return one.function().is_constructor ||
           (called_as(provenance, one).names_setter && llvm::any_of(llvm::drop_begin(one.inputs), is_senders) &&
            llvm::none_of(llvm::drop_begin(one.inputs),
                          [](const Data& input) { return has(input.origins, origin::message); }));
  };
  return fills(context) ||
         (!context.is_entry && called_as(provenance, context).symbol->shape == Symbol::Shape::nothing &&
          fills(*context.callers.front().context));
}

// Whether the condition is a null check of a member of the method's object, or of that member in another object.
bool tests_own_pointer(const Verdict& verdict) {
  if (!verdict.context || verdict.term == 0 || verdict.context->function().role == Function::Role::lambda) return false;
  const Terms& terms = verdict.context->terms();
  const TermId pointer = terms[verdict.term].is(Operator::non_null) ? terms.of(verdict.term).front() : 0;
  if (pointer == 0 || terms[pointer].kind != Term::Kind::field) return false;
  for (TermId id = 1; id <= terms.size(); ++id) {
    if (terms[id].kind != Term::Kind::field || terms[id].id != terms[pointer].id) continue;
    const TermId object = terms.of(id).front();
    if (object != 0 && terms[object].kind == Term::Kind::parameter && terms[object].position == 0) return true;
  }
  return false;
}

bool maps_row(const Provenance& provenance, const Symbol& function, const CallContext& context) {
  if (function.shape <= Symbol::Shape::boolean || function.is_constructor) return false;
  const auto has_message = [&](const Data& input) {
    return has(provenance.members().all_origins(input), origin::message | origin::derived);
  };
  const auto is_raw = [&](const Term& term) {
    if (term.kind != Term::Kind::parameter ||
        !has(context.inputs[term.position].origins, origin::loaded | origin::status))
      return false;
    const Symbol& parameter = *provenance.meaning(term.id).symbol;
    return term.position > 0 &&
           (parameter.type_home == Home::library || parameter.type.starts_with("std::basic_string") ||
            (function.shape == Symbol::Shape::enumeration && parameter.type.empty()));
  };
  return llvm::none_of(context.inputs, has_message) && llvm::any_of(context.terms().terms, is_raw);
}

// Whether the condition is like `rows.size() > 1`, tests the number or the types of the columns, or asks whether a
// column that is being read is NULL.
bool checks_table(const Provenance& provenance, const Symbol& function, const Verdict& verdict) {
  if (!verdict.context || verdict.term == 0) return false;
  const Terms& terms = verdict.context->terms();
  const auto calls = [&](TermId id, std::string_view names) {
    if (id == 0 || terms[id].kind != Term::Kind::library) return false;
    const Symbol& callee = *provenance.meaning(terms[id].id).symbol;
    return Words(callee.last_name()).has_any(names);
  };
  const auto operands = terms.of(verdict.term);
  const auto asks_shape = [&](TermId side) { return calls(side, "column count|column type"); };
  const auto is_null = [&](TermId side) {
    return side != 0 && terms[side].kind == Term::Kind::named &&
           provenance.meaning(terms[side].id).symbol->name.ends_with("NULL");
  };
  if (terms[verdict.term].kind == Term::Kind::operation && llvm::any_of(operands, asks_shape))
    return llvm::none_of(operands, is_null);
  if (terms[verdict.term].is(Operator::greater))
    return verdict.context->value(operands[1]) == Data::constant(1) && calls(operands[0], "size|rows|ntuples");
  const TermId asked = terms[verdict.term].is(Operator::non_null) ? operands[0] : verdict.term;
  return function.shape > Symbol::Shape::boolean && calls(asked, "is null|getisnull|column");
}

bool names_enumerator(const Provenance& provenance, const Symbol& function, const CallContext& context) {
  const bool gives_text = function.type.starts_with("std::basic_string") ||
                          (function.shape == Symbol::Shape::pointer && function.type.empty());
  return gives_text && context.inputs.size() == 2 && llvm::any_of(context.terms().terms, [&](const Term& term) {
           return term.kind == Term::Kind::parameter && term.position == 1 &&
                  provenance.meaning(term.id).symbol->shape == Symbol::Shape::enumeration;
         });
}

// The name of a constant, which may have been passed to a throw helper. Otherwise the name of that helper's parameter.
std::string_view name_of_constant(const Provenance& provenance, const CallContext& context, TermId value) {
  const Term& term = context.terms()[value];
  if (term.kind != Term::Kind::named && term.kind != Term::Kind::parameter) return {};
  if (term.kind == Term::Kind::parameter && context.instance->call) {
    const CallContext::Caller& caller = context.callers.front();
    const TermId given =
        provenance.operand_for(*caller.context, *caller.call, context.function(), term.position).value_or(0);
    const std::string_view name = given == 0 ? "" : name_of_constant(provenance, *caller.context, given);
    if (!name.empty()) return name;
  }
  return provenance.meaning(term.id).symbol->name;
}

// Of the arguments that the exception is made with.
Blame blame_of_arguments(const Provenance& provenance, const Site& site) {
  const Terms& terms = site.context->terms();
  const TermId exception = site.origin->point.term;
  if (exception == 0 || (terms[exception].kind != Term::Kind::call && terms[exception].kind != Term::Kind::library))
    return Blame::nobody;
  for (const TermId argument : terms.given(exception)) {
    const Data code = site.context->value(argument);
    if (code.known != Data::Known::number) continue;
    const Blame blame = blame_of_code(name_of_constant(provenance, *site.context, argument), code.number);
    if (blame != Blame::nobody) return blame;
  }
  return Blame::nobody;
}

}  // namespace

bool quotes(const Provenance& provenance, const Site& site, OriginSet wanted, OriginSet unwanted) {
  return is_made_from(*site.context, site.origin->point.term, 8, [&](TermId term) {
    const OriginSet origins = site.context->value(term).origins;
    // What the exception's own constructor gives is of no interest.
    if (term != site.origin->point.term) provenance.rely_on(origins);
    return term != site.origin->point.term && has(origins, wanted) && !has(origins, unwanted);
  });
}

// `context` is that of the site's own function.
Appearance Judge::appearance_of(const Site& site, const CallContext& context, const Verdict& verdict) {
  const Provenance& provenance = program_.provenance();
  const Id type = site.origin->type;
  const bool is_tie = verdict.reason >= Reason::own && verdict.reason <= Reason::indirect;
  const Symbol& method = *called_as(provenance, context).symbol;
  const Blame code = blame_of_arguments(provenance, site);
  const std::string text = site.message.all();
  const std::string names = type_names(type, handler_of(&context).name) + " , " + site.origin->maker;
  const Tone tone =
      tone_of({text, names, site.guard->names, code, context.depth == 0 && verdict.reason >= Reason::selected});
  return {.tone = tone,
          .is_below_handler = context.depth > 0,
          .is_below_service = context.depth > 1,
          .is_far = is_far(&context),
          .is_deep = is_far(&context) && context.depth > few_layers,
          .is_given_message = (is_far(&context) || tone.bug || tone.names_code || tone.declares_outage) &&
                              is_given_message(provenance, context),
          .is_logic_error = type == standard_type("logic_error"),
          .is_foreign_type = nature(type) == Nature::foreign,
          .is_in_const_method = method.is_const,
          .is_in_accessor = is_accessor(method, context),
          .is_in_dereference = context.inputs.size() == 1 && context.function().name.ends_with("::operator->"),
          .fills_object = fills_object(provenance, context),
          .maps_row = maps_row(provenance, method, context),
          .checks_table = checks_table(provenance, method, verdict),
          .tests_own_pointer = tests_own_pointer(verdict),
          .names_enumerator = names_enumerator(provenance, method, context),
          .reads_clock = tone.timeout && reads_clock(provenance, verdict),
          .reports_status = is_tie && code != Blame::sender && quotes(provenance, site, origin::status, origin::sender),
          .asks_question = is_tie && asks_question(provenance, verdict)};
}

}  // namespace twolane::analyzer
