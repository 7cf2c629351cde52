#include "link/slicer.hpp"

#include <llvm/ADT/STLExtras.h>

namespace twolane::analyzer {
namespace {

// After this many analyses of a slice, analysing the whole workspace is likely to be faster.
constexpr int most_rounds = 5;

}  // namespace

using enum Dependency::Kind;

Slicer::Slicer(const Workspace& workspace, const Dependencies& dependencies, const std::vector<Dependency>& wanted)
    : workspace_(workspace), dependencies_(dependencies) {
  slice_.is_whole = false;
  slice_.members.resize(workspace.members().size());
  want({middleware});
  close();
  const llvm::DenseSet<Id> of_middleware = slice_.held;
  for (const Dependency dependency : wanted)
    want(dependency);
  close();
  if (!slice_.decided.empty()) want({always});
  close();
  // Every handler runs below middleware.
  slice_.is_whole |=
      llvm::any_of(slice_.decided, [&](Id id) { return of_middleware.contains(Dependency{below, id}.key()); });
}

bool Slicer::grow() {
  if (slice_.asked.empty()) return false;
  slice_.is_whole |= ++rounds_ >= most_rounds;
  for (const Dependency dependency : std::exchange(slice_.asked, {}))
    want(dependency);
  close();
  return true;
}

void Slicer::want(Dependency dependency) {
  if (slice_.held.insert(dependency.key()).second) pending_.push_back(dependency);
}

void Slicer::close() {
  while (!pending_.empty() && !slice_.is_whole) {
    const Dependency next = pending_.pop_back_val();
    bool has_more = false;
    dependencies_.for_each(next, [&](Dependency further) {
      has_more = true;
      want(further);
    });
    if (next.kind == interface && has_more) {
      want({above, next.id});
      for (const Id derived : workspace_.derived_classes(next.id))
        want({above, derived});
    }
    if (next.kind == twins && clashes(next.id)) want({above, next.id});
    if (next.kind == below) want({itself, next.id});
    const Function* last = nullptr;
    for (const Definition& definition : workspace_.definitions(next.id)) {
      if (next.kind == above) trace_into(definition);
      if (definition.function != last) meet(next.kind, *definition.function);
      last = definition.function;
    }
  }
}

void Slicer::meet(Dependency::Kind kind, const Function& function) {
  if (kind == itself) {
    slice_.functions.insert(function.id);
  } else if (kind == above) {
    slice_.traced.insert(function.id);
    want({itself, function.id});
  } else if (kind == below) {
    // It can throw anything that any caller has caught, so the whole workspace is needed.
    if (rethrows_for_caller(function)) slice_.is_whole = true;
    for (const Call& call : function.calls) {
      if (call.callee != 0) want({below, call.callee});
      for (const Source& source : call.target)
        want({below, origin_of(source)});
    }
  } else if (kind == findings) {
    bool has_place = false;
    for_each_place(function, [&](const Location& /*place*/) { has_place = true; });
    if (!has_place) return;
    slice_.decided.insert(function.id);
    want({above, function.id});
    // A throw helper's throws are the caller's.
    for (const Call& call : function.calls) {
      const auto is_helper = [](const Definition& callee) { return callee.function->is_throw_helper; };
      if (call.circumstances.empty()) continue;
      if (call.kind == Call::Kind::virtual_call || llvm::any_of(workspace_.definitions(call.callee), is_helper)) {
        want({below, call.callee});
      }
    }
  }
}

// Any function of a file brings its initialisers into a program.
void Slicer::trace_into(const Definition& definition) {
  slice_.members[definition.member] = true;
  if (definition.function->role != Function::Role::initializer) return;
  for (const auto& neighbour : workspace_.members()[definition.member].unit->functions)
    want({above, neighbour->id});
}

bool Slicer::clashes(Id function) const {
  return llvm::count_if(workspace_.definitions(function), [&](const Definition& twin) {
           return !workspace_.is_executable(workspace_.members()[twin.member].object_directory);
         }) > 1;
}

}  // namespace twolane::analyzer
