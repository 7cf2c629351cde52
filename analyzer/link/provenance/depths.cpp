// How far each context is from a handler.
#include <llvm/ADT/STLExtras.h>

#include <limits>

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {
namespace {

// A function with no condition only passes the work on, as a controller, a dispatcher or a transaction's wrapper does.
bool decides(const Function& function) {
  return llvm::any_of(function.terms.terms,
                      [](const Term& term) { return term.is_step() && term.kind <= Term::Kind::refused; });
}

// Whether a call hands on the whole message, as a router or a mediator does. Its callee is then a handler in effect.
bool routes(const Provenance& provenance, const CallContext& caller, const Call& call) {
  if (caller.depth != 0 || call.point.term == 0) return false;
  return llvm::any_of(caller.terms().of(call.point.term), [&](TermId id) {
    if (id == 0 || caller.terms()[id].kind != Term::Kind::parameter || caller.value(id).origins != origin::message)
      return false;
    const Symbol& parameter = *provenance.meaning(caller.terms()[id].id).symbol;
    return parameter.shape == Symbol::Shape::object && parameter.type_home != Home::standard;
  });
}

// An object's helper methods belong to the same layer as the method that calls them.
bool stays_in_object(const CallContext& caller, const Call& call) {
  const Terms& terms = caller.terms();
  const TermId object = call.point.term == 0 ? 0 : terms.of(call.point.term).front();
  return object != 0 && terms[object].kind == Term::Kind::parameter && terms[object].position == 0;
}

}  // namespace

// A breadth-first search, in which a call that adds no depth goes to the front.
void Provenance::measure_depths(std::span<CallContext* const> reached) const {
  for (CallContext* context : reached)
    context->depth = context->is_entry ? 0 : std::numeric_limits<std::uint32_t>::max();
  for (std::deque<CallContext*> pending(roots_.begin(), roots_.end()); !pending.empty();) {
    const CallContext& caller = *pending.front();
    pending.pop_front();
    const bool is_layer = decides(caller.function());
    for (const CallContext::Callee& callee : caller.callees) {
      const bool descends = is_layer && !stays_in_object(caller, *callee.call) && !routes(*this, caller, *callee.call);
      const std::uint32_t depth = caller.depth + (descends ? 1 : 0);
      if (!callee.context || callee.context->depth <= depth) continue;
      callee.context->depth = depth;
      pending.insert(depth == caller.depth ? pending.begin() : pending.end(), callee.context);
    }
  }
}

}  // namespace twolane::analyzer
