#include "link/provenance/provenance.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace twolane::analyzer {
namespace {

// Calls with no term, such as those of destructors, come last.
TermId order_of(const CallContext::Callee& callee) { return callee.call->point.term - 1; }

bool has_loop(const Terms& terms) {
  for (TermId id = 1; id <= terms.size(); ++id) {
    if (terms[id].kind == Term::Kind::join && terms.of(id).back() >= id) return true;
  }
  return false;
}

// The object of a virtual call. Nothing is known of it for any other call.
Data receiver_of(const CallContext& caller, const Call& call) {
  const bool is_virtual = call.kind == Call::Kind::virtual_call && call.point.term != 0 &&
                          caller.terms()[call.point.term].kind == Term::Kind::call;
  return is_virtual ? caller.value(caller.terms().of(call.point.term).front()) : Data{};
}

// Whether code that the slice leaves out may show that a call does not run, or runs another override.
bool depends_on_outside(const CallContext& caller, const Call& call) {
  if (has(caller.value(call.point.path).origins, origin::outside)) return true;
  if (!has(receiver_of(caller, call).origins, origin::outside) || caller.callees_of(call.point.term).size() < 2)
    return false;
  // An object's own methods cannot change its class.
  const Terms& terms = caller.terms();
  TermId object = terms.of(call.point.term).front();
  while (object != 0 && terms[object].kind == Term::Kind::output && terms[object].position == 0 &&
         terms[terms.of(object)[0]].kind == Term::Kind::call) {
    object = terms.of(object)[1];
  }
  return has(caller.value(object).origins, origin::outside);
}

}  // namespace

std::span<const CallContext::Callee> CallContext::callees_of(TermId call) const {
  const auto found = std::ranges::equal_range(callees, call - 1, {}, order_of);
  return {found.begin(), found.end()};
}

void Provenance::add_entry(const Escapes::Instance& instance, Id message_type) {
  CallContext*& entry = entries_[&instance];
  if (entry) return;
  entry = &make(instance, handler_inputs(*instance.function, message_type));
  entry->is_entry = true;
  roots_.push_back(entry);
  enqueue(*entry);
}

CallContext& Provenance::make(const Escapes::Instance& instance, std::vector<Data> inputs) {
  CallContext& context = unused_.empty() ? contexts_.emplace_back() : *unused_.pop_back_val();
  context.is_stale = true;
  context.instance = &instance;
  context.inputs = std::move(inputs);
  context.values.resize(context.terms().size());
  const std::vector<Call>& calls = instance.function->calls;
  llvm::SmallVector<bool, 16> runs_something(calls.size());
  for (const Escapes::Step& step : escapes_.steps(instance)) {
    context.callees.push_back({step.call, step.callee});
    runs_something[static_cast<std::size_t>(step.call - calls.data())] = true;
  }
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const bool is_outside = !program_.slice().holds(call);
    if (is_outside || (!runs_something[i] && call.kind != Call::Kind::rethrow))
      context.callees.push_back({&call, nullptr});
    if (is_outside && call.point.term != 0) calls_outside_.push_back(&call);
  }
  std::ranges::sort(context.callees, {}, [](const CallContext::Callee& callee) {
    return std::tuple(order_of(callee), callee.call, callee.instance ? callee.instance->body : Escapes::no_node);
  });
  return context;
}

std::optional<TermId> Provenance::operand_for(const CallContext& caller, const Call& call, const Function& callee,
                                              std::size_t position) const {
  if (call.point.term == 0) return 0;
  const Term& term = caller.terms()[call.point.term];
  const auto operands = caller.terms().of(call.point.term);
  const std::size_t wanted = callee.parameter_types.size();
  const bool is_indirect = call.kind == Call::Kind::indirect;
  if (operands.size() <= wanted || position > wanted) return std::nullopt;
  if (term.kind == Term::Kind::call) {
    return is_indirect && operands.size() != wanted + 1 ? std::nullopt : std::optional(operands[position]);
  }
  const Meaning library = meaning(term.id);
  if (library.symbol->name == callee.name ||
      (call.kind == Call::Kind::virtual_call && !callee.overridden_names.empty() &&
       llvm::is_contained(callee.overridden_names, library.symbol->name))) {
    return operands[position];
  }
  if (!library.forwards || (!callee.is_constructor && library.role != Meaning::Role::invokes)) return std::nullopt;
  if (position > 0) return operands[operands.size() - wanted + position - 1];
  return callee.is_constructor ? 0 : operands[operands.size() - wanted - 1];
}

std::int32_t Provenance::class_number(const Function& function, std::string_view name) const {
  for (const Id id : function.constructs) {
    if (const Type* type = program_.type(id); type && type->name == name)
      return static_cast<std::int32_t>(classes_.insert(id));
  }
  return 0;
}

bool Provenance::is_excluded(const CallContext& caller, const CallContext::Callee& callee) const {
  const std::int32_t number = receiver_of(caller, *callee.call).exact_class();
  if (number == 0) return false;
  const std::vector<Id> possible = program_.overriders(callee.call->callee, classes_[static_cast<unsigned>(number)]);
  return !possible.empty() && !llvm::is_contained(possible, callee.instance->function->id);
}

// Returns false when a new callee must be solved first.
bool Provenance::advance(CallContext& context) {
  const TermId count = context.terms().size();
  for (;; ++context.next_term) {
    for (; context.next_callee < context.callees.size(); ++context.next_callee) {
      CallContext::Callee& callee = context.callees[context.next_callee];
      if (context.next_term <= count && callee.call->point.term != context.next_term) break;
      if (!callee.instance) continue;
      if (const std::uint32_t given = hash_of_operands(context, *callee.call);
          !callee.context || callee.given != given) {
        callee.given = given;
        callee.is_excluded = is_excluded(context, callee);
        connect(context, callee, context_for(context, callee));
      }
      CallContext& target = *callee.context;
      if (target.is_stale && (target.is_on_stack || target.is_shared)) enqueue(target);
      if (target.is_stale && !target.is_on_stack && (!target.is_shared || !target.was_solved)) {
        start(target);
        return false;
      }
    }
    if (context.next_term > count) return true;
    const std::pair effects{context.does_io, context.runs_unseen};
    const Data result = evaluate(*this, context, context.next_term);
    Data& value = context.values[context.next_term - 1];
    const Data joined = members_.join(value, result);
    const bool has_grown = std::exchange(value, joined) != joined;
    context.must_repeat |= has_grown;
    const Terms& terms = context.terms();
    context.has_changed |=
        effects != std::pair(context.does_io, context.runs_unseen) ||
        (has_grown && (context.next_term == terms.result || llvm::is_contained(terms.outputs, context.next_term)));
  }
}

void Provenance::finish(CallContext& context) {
  context.next_term = 1;
  context.next_callee = 0;
  if (std::exchange(context.must_repeat, false) && has_loop(context.terms())) return;
  stack_.pop_back();
  context.is_on_stack = false;
  context.was_solved = true;
  if (!std::exchange(context.has_changed, false)) return;
  CallContext* waiting = stack_.empty() ? nullptr : stack_.back();
  for (const CallContext::Caller& caller : context.callers) {
    if (caller.context != waiting || caller.call != waiting->callees[waiting->next_callee].call)
      enqueue(*caller.context);
  }
}

void Provenance::start(CallContext& context) {
  context.is_stale = false;
  context.is_on_stack = true;
  stack_.push_back(&context);
}

void Provenance::enqueue(CallContext& context) {
  context.is_stale = true;
  if (!std::exchange(context.is_queued, true)) queue_.push_back(&context);
}

void Provenance::solve() {
  while (!stack_.empty() || !queue_.empty()) {
    if (stack_.empty()) {
      CallContext& next = *queue_.front();
      queue_.pop_front();
      next.is_queued = false;
      // An unused context is solved again if it is ever called again.
      if (!next.is_stale || (next.callers.empty() && !next.is_entry)) continue;
      start(next);
    }
    if (CallContext& context = *stack_.back(); advance(context)) finish(context);
  }
  link_reached();
}

// Contexts that were made for values that have grown since are left out.
void Provenance::link_reached() {
  std::vector<CallContext*> reached;
  const auto reach = [&](CallContext& context) {
    if (std::exchange(context.is_reached, true)) return;
    context.callers.clear();
    reached.push_back(&context);
    reached_[&context.function()].push_back(&context);
  };
  for (CallContext* root : roots_)
    reach(*root);
  // The list grows while it is walked.
  std::size_t next = 0;
  while (next < reached.size()) {
    CallContext& caller = *reached[next++];
    for (const CallContext::Callee& callee : caller.callees) {
      if (!callee.context) continue;
      reach(*callee.context);
      callee.context->callers.push_back({&caller, callee.call});
      callee.context->rests_on_outside |= caller.rests_on_outside || depends_on_outside(caller, *callee.call);
    }
  }
  measure_depths(reached);
}

const CallContext* Provenance::only_callee(const CallContext& caller, TermId call) const {
  const auto callees = caller.callees_of(call);
  for (const CallContext::Callee& callee : callees) {
    if (!callee.instance) ask_for(*callee.call);
  }
  return callees.size() == 1 ? callees.front().context : nullptr;
}

void Provenance::rely_on(OriginSet origins) const {
  if (!has(origins, origin::outside)) return;
  for (const Call* call : std::exchange(calls_outside_, {}))
    program_.slice().ask(Dependency::Kind::below, *call);
}

}  // namespace twolane::analyzer
