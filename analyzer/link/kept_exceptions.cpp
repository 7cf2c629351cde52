#include "link/kept_exceptions.hpp"

#include <llvm/ADT/STLExtras.h>

namespace twolane::analyzer {
namespace {

bool is_callers_exception(const Value& value) {
  return llvm::any_of(value, [](const Source& source) {
    return (source.kind == Source::Kind::caught && source.detail == 0) ||
           llvm::any_of(source.arguments, is_callers_exception);
  });
}

}  // namespace

bool takes_callers_exception(const Function& function) {
  const auto holds_it = [](const auto& holder) { return is_callers_exception(holder.value); };
  return llvm::any_of(function.flows, holds_it) ||
         llvm::any_of(function.calls, [&](const Call& call) { return llvm::any_of(call.arguments, holds_it); });
}

KeptExceptions::KeptExceptions(const Program& program) {
  std::vector<Id> takers;
  for (const Function* function : program.functions()) {
    if (takes_callers_exception(*function)) takers.push_back(function->id);
  }
  if (takers.empty()) return;
  for (const Function* function : program.functions()) {
    for (const Call& call : function->calls) {
      if (call.callee != 0) callers_[call.callee].push_back({function, call.place.clause});
    }
  }
  for (const Override& entry : program.overrides())
    overridden_[entry.final_overrider].push_back(entry.method);
  for (const Id taker : takers)
    climb(taker, keepers_);
}

std::vector<KeptExceptions::Catcher> KeptExceptions::catchers(Id function) const {
  llvm::DenseSet<Id> visited;
  return climb(function, visited);
}

std::vector<KeptExceptions::Catcher> KeptExceptions::climb(Id function, llvm::DenseSet<Id>& visited) const {
  std::vector<Catcher> found;
  for (llvm::SmallVector<Id> pending{function}; !pending.empty();) {
    const Id next = pending.pop_back_val();
    if (!visited.insert(next).second) continue;
    llvm::append_range(pending, entries_of(overridden_, next));
    for (const Catcher& caller : entries_of(callers_, next)) {
      if (caller.clause == 0) {
        pending.push_back(caller.function->id);
      } else {
        found.push_back(caller);
      }
    }
  }
  return found;
}

}  // namespace twolane::analyzer
