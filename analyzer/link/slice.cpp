#include "link/slice.hpp"

#include <llvm/ADT/STLExtras.h>

namespace twolane::analyzer {

Id origin_of(const Source& source) {
  if (source.kind == Source::Kind::policy_rule) return 0;
  return source.kind == Source::Kind::result ? result_slot(source.id) : source.id;
}

bool Slice::holds(const Call& call) const {
  const auto is_held = [&](Id id) { return id == 0 || held.contains(Dependency{Dependency::Kind::itself, id}.key()); };
  return is_whole || (is_held(call.callee) &&
                      llvm::all_of(call.target, [&](const Source& source) { return is_held(origin_of(source)); }));
}

void Slice::ask(Dependency dependency) const {
  if (is_whole || held.contains(dependency.key())) return;
  if (asked.empty() || asked.back().key() != dependency.key()) asked.push_back(dependency);
}

void Slice::ask(Dependency::Kind kind, const Call& call) const {
  if (call.callee != 0) ask({kind, call.callee});
  for (const Source& source : call.target) {
    if (const Id origin = origin_of(source); origin != 0) ask({kind, origin});
  }
}

}  // namespace twolane::analyzer
