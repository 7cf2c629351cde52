#include "link/bindings.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace twolane::analyzer {
namespace {

// Closures that capture closures nest without end under recursion. Past this depth what they captured is forgotten,
// and so resolved over the whole program.
constexpr int deepest_closure = 4;
constexpr int deepest_result = 4;

Id key_of(const Target& target) {
  const Id small_fields = (Id{target.captured} << 32U) | (Id{target.detail} << 8U) | static_cast<Id>(target.kind);
  return combine(target.id, small_fields);
}

}  // namespace

Bindings::Bindings(const Program& program) : program_(program), frames_(1) {
  for (const Function* function : program.functions()) {
    for (const Flow& flow : function->flows)
      (flow.is_argument ? arguments_ : assignments_)[flow.slot].push_back(&flow.value);
    for (const Call& call : function->calls) {
      bool passes_value = false;
      for (std::size_t i = 0; i < call.arguments.size() && call.callee != 0; ++i) {
        if (call.arguments[i].value.empty()) continue;
        arguments_[parameter_slot(call.callee, i)].push_back(&call.arguments[i].value);
        passes_value = true;
      }
      if (passes_value) callers_[call.callee].push_back({function, &call});
    }
  }
  for (const Override& entry : program.overrides()) {
    alias(result_slot(entry.method), result_slot(entry.final_overrider));
    for (const Function* overrider : program.definitions(entry.final_overrider)) {
      for (std::size_t i = 0; i < overrider->parameter_types.size() && overrider->takes_callables; ++i) {
        alias(parameter_slot(overrider->id, i), parameter_slot(entry.method, i));
        alias(assigned_slot(parameter_slot(entry.method, i)), assigned_slot(parameter_slot(overrider->id, i)));
      }
    }
  }
}

void Bindings::alias(Id slot, Id source) {
  if (!assignments_.contains(source) && !arguments_.contains(source)) return;
  arguments_[slot].push_back(&aliases_.emplace_back(Value{{Source::Kind::slot, source}}));
}

const Binding* Bindings::find(Id slot, Environment environment) const {
  const std::vector<Binding>& bindings = frames_[environment].bindings;
  const auto found = std::ranges::find(bindings, slot, &Binding::slot);
  return found == bindings.end() ? nullptr : &*found;
}

Resolution Bindings::resolve(const Value& value, Environment environment, int depth) {
  Resolution result;
  std::vector<Id> second_choices;
  llvm::SmallDenseSet<Id, 8> seen;
  llvm::SmallVector<std::pair<const Source*, Environment>, 8> pending;
  const auto push = [&](const Value& sources, Environment where) {
    for (const Source& source : llvm::reverse(sources))
      pending.emplace_back(&source, where);
  };
  const auto add = [&](const Target& target) {
    if (seen.insert(key_of(target)).second) result.targets.push_back(target);
  };
  const auto open = [&](Id slot, Environment where, bool may_be_empty = false) {
    if (!seen.insert(combine(slot, ~Id{where})).second) return;
    const auto assigned = entries_of(assignments_, slot);
    if (const Binding* bound = find(slot, where)) {
      std::ranges::for_each(bound->value.targets, add);
      result.is_open |= bound->value.is_open;
    } else {
      const auto given = entries_of(arguments_, slot);
      result.is_open |= given.empty() && assigned.empty() && !may_be_empty;
      for (const Value* argument : llvm::reverse(given))
        push(*argument, 0);
    }
    for (const Value* assignment : llvm::reverse(assigned))
      push(*assignment, where);
  };

  push(value, environment);
  while (!pending.empty()) {
    const auto [source, where] = pending.back();
    pending.pop_back();
    switch (source->kind) {
      case Source::Kind::function:
        if (source->detail != 0) {
          second_choices.push_back(source->id);
        } else {
          const auto found = program_.definitions(source->id);
          const bool captures = !found.empty() && found.front()->role == Function::Role::lambda;
          add({Source::Kind::function, source->id, 0, captures ? where : 0});
        }
        break;
      case Source::Kind::virtual_function: {
        const std::vector<Id> overriders = program_.overriders(source->id, 0);
        for (const Id overrider : overriders)
          add({Source::Kind::function, overrider});
        if (overriders.empty()) add({Source::Kind::function, source->id});
        break;
      }
      case Source::Kind::shared_slot:
        result.is_open |= program_.workspace().extent().is_partial;
        open(source->id, 0);
        break;
      case Source::Kind::slot:
        open(source->id, where, source->detail == Source::may_be_empty);
        break;
      case Source::Kind::result:
        open(result_slot(source->id), bind_result(*source, where, depth));
        break;
      default:
        add({source->kind, source->id, source->detail, 0});
    }
  }
  for (const Id id : second_choices) {
    if (std::ranges::count(result.targets, id, &Target::id) == 0) add({Source::Kind::function, id});
  }
  return result;
}

Environment Bindings::bind_result(const Source& result, Environment environment, int depth) {
  std::vector<Binding> bindings;
  for (std::size_t i = 0; i < result.arguments.size() && depth < deepest_result; ++i) {
    if (result.arguments[i].empty()) continue;
    bindings.push_back({parameter_slot(result.id, i), resolve(result.arguments[i], environment, depth + 1)});
  }
  return extend(0, std::move(bindings));
}

Environment Bindings::enter(const Function& callee, Environment captured, const Call& call, Environment caller) {
  std::vector<Binding> bindings;
  for (std::size_t i = 0; i < std::min(call.arguments.size(), callee.parameter_types.size()); ++i) {
    const Value& given = call.arguments[i].value;
    if (!given.empty()) bindings.push_back({parameter_slot(callee.id, i), resolve(given, caller)});
  }
  return extend(captured, std::move(bindings));
}

Environment Bindings::extend(Environment base, std::vector<Binding> bindings) {
  if (bindings.empty()) return base;
  for (const Binding& inherited : frames_[base].bindings) {
    if (std::ranges::count(bindings, inherited.slot, &Binding::slot) == 0) bindings.push_back(inherited);
  }
  std::ranges::sort(bindings, {}, &Binding::slot);
  Frame frame{std::move(bindings)};
  Id key = 0;
  for (Binding& binding : frame.bindings) {
    key = combine(combine(key, binding.slot), Id{binding.value.is_open});
    for (Target& target : binding.value.targets) {
      if (frames_[target.captured].depth >= deepest_closure) target.captured = 0;
      frame.depth = std::max(frame.depth, frames_[target.captured].depth + 1);
      key = combine(key, key_of(target));
    }
  }
  const auto [entry, is_new] = interned_.try_emplace(key, static_cast<Environment>(frames_.size()));
  if (is_new) frames_.push_back(std::move(frame));
  return entry->second;
}

}  // namespace twolane::analyzer
