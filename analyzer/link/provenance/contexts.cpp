// Which context a call runs, and when a context is made, grown or dropped.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/provenance.hpp"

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

Id address_in_memory(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Faster than `combine`, for keys that are never stored.
Id mix(Id key, Id more) {
  key = (key ^ (key >> 32U) ^ more) * 0x9E3779B97F4A7C15ULL;
  return (key ^ (key >> 29U)) * 0xBF58476D1CE4E5B9ULL;
}

}  // namespace

// Changes when anything does that decides which context a call runs.
std::uint32_t Provenance::hash_of_operands(const CallContext& caller, const Call& call) {
  Id hash = caller.value(call.point.path).is_false() ? 1 : 2;
  for (const TermId operand : call.point.term == 0 ? std::span<const TermId>{} : caller.terms().of(call.point.term)) {
    const Data data = caller.value(operand);
    hash = mix(mix(hash, (Id{data.members} << 16U) | data.origins),
               (static_cast<Id>(data.number) << 2U) | static_cast<Id>(data.known));
  }
  return static_cast<std::uint32_t>(hash >> 32U);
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

}  // namespace twolane::analyzer
