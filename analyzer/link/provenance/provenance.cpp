#include "link/provenance/provenance.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>

namespace twolane::analyzer {
namespace {

// An instance's first contexts tell constants apart, the next ones origins, and the last ones only which operands the
// sender controls. Then all further calls share one.
constexpr std::uint32_t most_with_constants = 6;
constexpr std::uint32_t most_with_origins = 20;
constexpr std::uint32_t most_contexts = 32;
// Past this many, unused contexts are kept, so that none is made again and again.
constexpr std::uint32_t most_dropped = 100;

using Detail = CallContext::Detail;

Detail detail_of_context(std::uint32_t earlier) {
  if (earlier < most_with_constants) return Detail::constants;
  if (earlier < most_with_origins) return Detail::origins;
  return earlier < most_contexts ? Detail::sender : Detail::nothing;
}

// Calls with no term, such as those of destructors, come last.
TermId order_of(const CallContext::Callee& callee) { return callee.call->point.term - 1; }

Id address_in_memory(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Faster than `combine`, for keys that are never stored.
Id mix(Id key, Id more) {
  key = (key ^ (key >> 32U) ^ more) * 0x9E3779B97F4A7C15ULL;
  return (key ^ (key >> 29U)) * 0xBF58476D1CE4E5B9ULL;
}

// Changes when anything does that decides which context a call runs.
std::uint32_t hash_of_operands(const CallContext& caller, const Call& call) {
  Id hash = caller.value(call.point.path).is_false() ? 1 : 2;
  for (const TermId operand : call.point.term == 0 ? std::span<const TermId>{} : caller.terms().of(call.point.term)) {
    const Data data = caller.value(operand);
    hash = mix(mix(hash, (Id{data.members} << 16U) | data.origins),
               (static_cast<Id>(data.number) << 2U) | static_cast<Id>(data.known));
  }
  return static_cast<std::uint32_t>(hash >> 32U);
}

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

// A breadth-first search, in which a call that adds no depth goes to the front.
void measure_depths(const Provenance& provenance, std::span<CallContext* const> roots,
                    std::span<CallContext* const> reached) {
  for (CallContext* context : reached)
    context->depth = context->is_entry ? 0 : std::numeric_limits<std::uint32_t>::max();
  for (std::deque<CallContext*> pending(roots.begin(), roots.end()); !pending.empty();) {
    const CallContext& caller = *pending.front();
    pending.pop_front();
    const bool is_layer = decides(caller.function());
    for (const CallContext::Callee& callee : caller.callees) {
      const bool descends =
          is_layer && !stays_in_object(caller, *callee.call) && !routes(provenance, caller, *callee.call);
      const std::uint32_t depth = caller.depth + (descends ? 1 : 0);
      if (!callee.context || callee.context->depth <= depth) continue;
      callee.context->depth = depth;
      pending.insert(depth == caller.depth ? pending.begin() : pending.end(), callee.context);
    }
  }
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

CallContext& Provenance::context_for(CallContext& caller, const CallContext::Callee& callee) {
  const Function& function = *callee.instance->function;
  const Point& point = callee.call->point;
  const auto operands = point.term == 0 ? std::span<const TermId>{} : caller.terms().of(point.term);
  // A middleware's `next()` has no arguments. The runtime supplies them.
  if (callee.call->kind == Call::Kind::indirect && operands.size() <= 1 && !function.parameter_types.empty()) {
    if (CallContext* entry = entries_.lookup(callee.instance)) return *entry;
  }
  const bool is_dead = caller.is_dead || callee.is_excluded || caller.value(point.path).is_false();
  llvm::SmallVector<Data, 8> inputs(function.parameter_types.size() + 1, Data::of(origin::own));
  for (std::size_t position = 0; position < inputs.size() && !is_dead; ++position) {
    if (const auto operand = operand_for(caller, *callee.call, function, position)) {
      inputs[position] = caller.value(*operand);
      continue;
    }
    // A callback is given elements of the library call's ranges, and is itself among the operands.
    Data any = Data::of(0);
    for (const TermId operand : operands)
      any = members_.join(any, caller.value(operand));
    const bool is_closure =
        position == 0 && (function.role == Function::Role::lambda || function.name.ends_with("::operator()"));
    inputs[position] = {is_closure ? origin::own : without(any.origins, origin::chosen), any.known, 0, any.members};
  }

  CallContext& found = context_with(callee, inputs, is_dead);
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const Data joined = members_.join(found.inputs[position], inputs[position]);
    found.is_stale |= std::exchange(found.inputs[position], joined) != joined;
  }
  return found;
}

Id Provenance::key_of(const CallContext::Callee& callee, std::span<const Data> inputs, Detail detail) const {
  Id key = mix(mix(0, address_in_memory(callee.instance)), static_cast<Id>(detail));
  if (detail <= Detail::nothing) return key;
  for (const Data& input : inputs) {
    const Id constant = detail == Detail::constants
                            ? (static_cast<Id>(input.number) << 2U) | static_cast<Id>(input.known)
                            : static_cast<Id>(input.exact_class());
    key = detail == Detail::sender ? mix(key, has(members_.all_origins(input), origin::sender) ? 1 : 0)
                                   : mix(mix(key, constant), (Id{input.members} << 16U) | input.origins);
  }
  return key;
}

CallContext& Provenance::context_with(const CallContext::Callee& callee, std::span<const Data> inputs, bool is_dead) {
  std::uint32_t& count = counts_[callee.instance].kept;
  // A context that only this call uses grows with the call's operands. A new one would leave it unused, and counted.
  CallContext* previous = callee.context;
  const bool can_grow = previous && previous->callers.size() == 1 && !previous->is_entry && !is_dead &&
                        previous->detail > Detail::nothing;
  const Detail wanted = is_dead ? Detail::dead : can_grow ? previous->detail : detail_of_context(count);
  for (Detail detail = is_dead ? wanted : Detail::constants;;
       detail = static_cast<Detail>(static_cast<int>(detail) - 1)) {
    if (CallContext* known = interned_.lookup(key_of(callee, inputs, detail))) return *known;
    if (detail == wanted) break;
  }
  CallContext& context = can_grow ? *previous : make(*callee.instance, {inputs.begin(), inputs.end()});
  if (can_grow) {
    interned_.erase(context.key);
  } else {
    ++count;
  }
  context.detail = wanted;
  context.is_dead = is_dead;
  context.is_shared = !is_dead && wanted < Detail::origins;
  context.key = key_of(callee, inputs, wanted);
  return *(interned_[context.key] = &context);
}

void Provenance::connect(CallContext& caller, CallContext::Callee& callee, CallContext& target) {
  CallContext* previous = std::exchange(callee.context, &target);
  if (previous == &target) return;
  target.callers.push_back({&caller, callee.call});
  // Most contexts are only used while values grow. Each that is dropped makes room for a more exact one.
  llvm::SmallVector<std::pair<CallContext*, CallContext::Caller>> left{{previous, {&caller, callee.call}}};
  while (!left.empty()) {
    const auto [context, former] = left.pop_back_val();
    if (!context) continue;
    llvm::erase(context->callers, former);
    if (!context->callers.empty() || context->is_entry || context->is_on_stack || context->detail <= Detail::nothing)
      continue;
    Counts& counts = counts_[context->instance];
    if (counts.dropped == most_dropped) continue;
    ++counts.dropped;
    --counts.kept;
    for (const CallContext::Callee& below : context->callees)
      left.push_back({below.context, {context, below.call}});
    interned_.erase(context->key);
    *context = {.is_stale = false, .is_queued = context->is_queued};
    unused_.push_back(context);
  }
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
      callee.context->rests_on_outside |=
          caller.rests_on_outside ||
          has(with(caller.value(callee.call->point.path).origins, receiver_of(caller, *callee.call).origins),
              origin::outside);
    }
  }
  measure_depths(*this, roots_, reached);
}

const CallContext* Provenance::only_callee(const CallContext& caller, TermId call) const {
  const auto callees = caller.callees_of(call);
  for (const CallContext::Callee& callee : callees) {
    if (!callee.instance) program_.slice().ask(Dependency::Kind::itself, *callee.call);
  }
  return callees.size() == 1 ? callees.front().context : nullptr;
}

void Provenance::rely_on(OriginSet origins) const {
  if (!has(origins, origin::outside)) return;
  for (const Call* call : std::exchange(calls_outside_, {}))
    program_.slice().ask(Dependency::Kind::below, *call);
}

}  // namespace twolane::analyzer
