#include "link/dependencies.hpp"

#include <llvm/ADT/STLExtras.h>

#include "link/kept_exceptions.hpp"

namespace twolane::analyzer {
namespace {

using enum Dependency::Kind;

// What an indirect call passes may arrive in any function.
Id any_argument_slot() { return id_of("(any argument)"); }

}  // namespace

void for_each_place(const Function& function, llvm::function_ref<void(const Location&)> visit) {
  const auto visit_all = [&](const auto& entries) {
    for (const auto& entry : entries)
      visit(entry.location);
  };
  visit_all(function.library_calls);
  visit_all(function.clauses);
  visit_all(function.sends);
  visit_all(function.subscriptions);
  for (const Throw& site : function.throws) {
    visit(site.location);
    llvm::for_each(site.circumstances.macros, visit);
  }
  for (const Call& call : function.calls) {
    if (!call.circumstances.empty()) visit(call.location);
  }
}

bool rethrows_for_caller(const Function& function) {
  const auto is_current = [](const Source& source) {
    return source.kind == Source::Kind::caught && source.detail == 0;
  };
  return llvm::any_of(function.calls, [&](const Call& call) {
    return (call.kind == Call::Kind::rethrow && call.place.clause == 0) || llvm::any_of(call.target, is_current);
  });
}

Dependencies::Dependencies(const Workspace& workspace) : workspace_(workspace), edges_(1) {
  llvm::DenseSet<const void*> shared;
  for (const Member& member : workspace.members()) {
    for (const auto& type : member.unit->types) {
      if (!shared.insert(type.get()).second) continue;
      add(*type);
      for (const Override& entry : type->overrides) {
        auto& methods = overridden_[entry.final_overrider];
        if (!llvm::is_contained(methods, entry.method)) methods.push_back(entry.method);
      }
    }
    for (const auto& function : member.unit->functions) {
      if (function.use_count() == 1 || shared.insert(function.get()).second) add(*function);
    }
  }
  lasting_edges_ = edges_.size();
}

void Dependencies::set_newcomer(const Unit& unit) {
  for (; edges_.size() > lasting_edges_; edges_.pop_back()) {
    if (const Edge& last = edges_.back(); last.previous == 0) {
      latest_.erase(last.key);
    } else {
      latest_[last.key] = last.previous;
    }
  }
  for (const auto& type : unit.types)
    add(*type);
  for (const auto& function : unit.functions) {
    add(*function);
    for (const Id method : entries_of(overridden_, function->id))
      add_override(method, *function);
  }
}

void Dependencies::for_each(Dependency dependency, llvm::function_ref<void(Dependency)> visit) const {
  for (std::uint32_t at = latest_.lookup(dependency.key()); at != 0; at = edges_[at].previous)
    visit(edges_[at].to);
}

void Dependencies::add(Dependency from, Dependency to) {
  std::uint32_t& latest = latest_[from.key()];
  if (latest != 0 && edges_[latest].to.key() == to.key()) return;
  edges_.push_back({from.key(), to, latest});
  latest = static_cast<std::uint32_t>(edges_.size() - 1);
}

void Dependencies::add(const Type& type) {
  for (const Override& entry : type.overrides) {
    add({itself, entry.method}, {above, type.id});
    if (entry.method == entry.final_overrider) continue;
    add({itself, entry.method}, {itself, entry.final_overrider});
    add({below, entry.method}, {below, entry.final_overrider});
    add({above, entry.final_overrider}, {above, entry.method});
    add({above, entry.final_overrider}, {itself, entry.method});
    const Function* last = nullptr;
    for (const Definition& overrider : workspace_.definitions(entry.final_overrider)) {
      if (overrider.function != last) add_override(entry.method, *overrider.function);
      last = overrider.function;
    }
  }
  if (type.overrides.empty()) return;
  add({above, type.id}, {interface, type.id});
  for (const Id base : type.bases)
    add({above, type.id}, {interface, base});
}

void Dependencies::add_override(Id method, const Function& overrider) {
  if (!overrider.flows.empty()) add_flow(result_slot(overrider.id), result_slot(method));
  for (std::size_t i = 0; overrider.takes_callables && i < overrider.parameter_types.size(); ++i)
    add_flow(parameter_slot(method, i), parameter_slot(overrider.id, i));
}

void Dependencies::add(const Function& function) {
  const Dependency ways_here{above, function.id};
  add_calls(function);
  add_findings(function);
  for (const Id reference : function.references)
    add({above, reference}, ways_here);
  for (const Id type : function.constructs)
    add({above, type}, ways_here);
  for (const Flow& flow : function.flows)
    add_value(flow.value, flow.slot, function.id);
  for (std::size_t i = 0; function.takes_callables && i < function.parameter_types.size(); ++i)
    add_flow(any_argument_slot(), parameter_slot(function.id, i));
  for (const Subscription& subscription : function.subscriptions) {
    add_value(subscription.handler, 0, function.id);
    add_value(subscription.mapper, 0, function.id);
    add(ways_here, {itself, bus_policy_slot()});
    for (const Value* value : {&subscription.handler, &subscription.mapper, &subscription.policy}) {
      for (const Source& source : *value)
        add(ways_here, {itself, origin_of(source)});
    }
  }
  for (const Middleware& layer : function.middleware) {
    add({middleware}, ways_here);
    for (const Source& source : layer.callable)
      add({middleware}, {below, origin_of(source)});
  }
  for (const Registration& registration : function.registrations)
    add_value(registration.callables, 0, function.id);
  if (!function.subscriptions.empty() || !function.awaited.empty()) add({listeners}, ways_here);

  // It can propagate exceptions from its callers' catch clauses, so every slice needs it.
  if (rethrows_for_caller(function) || takes_callers_exception(function)) add({always}, ways_here);
  const auto definitions = workspace_.definitions(function.id);
  const auto is_elsewhere = [&](const Definition& other) {
    return other.function->location.file != function.location.file;
  };
  if (definitions.size() > 1 && (is_elsewhere(definitions.front()) || is_elsewhere(definitions.back()))) {
    add({always}, {twins, function.id});
  }
}

void Dependencies::add_calls(const Function& function) {
  for (const Call& call : function.calls) {
    if (call.callee != 0) add({above, call.callee}, {above, function.id});
    if (call.kind == Call::Kind::virtual_call) add({interface, call.receiver_class}, {above, function.id});
    add_value(call.target, 0, function.id);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Value& value = call.arguments[i].value;
      if (value.empty()) continue;
      add_value(value, call.callee != 0 ? parameter_slot(call.callee, i) : any_argument_slot(), function.id);
    }
  }
}

void Dependencies::add_findings(const Function& function) {
  for_each_place(function, [&](const Location& location) { add({file, location.file}, {findings, function.id}); });
}

// `function` stores the value in `slot`, or only uses it if `slot` is 0.
void Dependencies::add_value(const Value& value, Id slot, Id function) {
  if (slot != 0) add({itself, slot}, {above, function});
  for (const Source& source : value) {
    const Id origin = origin_of(source);
    if (origin == 0) continue;
    add({above, origin}, {above, function});
    if (slot != 0) add_flow(origin, slot);
    for (std::size_t i = 0; i < source.arguments.size(); ++i) {
      if (!source.arguments[i].empty()) add_value(source.arguments[i], parameter_slot(source.id, i), function);
    }
  }
}

void Dependencies::add_flow(Id from, Id to) {
  add({above, from}, {above, to});
  add({itself, to}, {itself, from});
  add({below, to}, {below, from});
}

}  // namespace twolane::analyzer
