#pragma once

#include <deque>

#include "link/program.hpp"

namespace twolane::analyzer {

// The known values of a function's parameters and captures, for one way of calling it. 0 means that none are known.
using Environment = std::uint32_t;

struct Target {
  Source::Kind kind = Source::Kind::null;  // function, caught, policy_rule, null or continuation
  Id id = 0;
  std::uint32_t detail = 0;
  Environment captured = 0;

  bool operator==(const Target&) const = default;
};

struct Resolution {
  std::vector<Target> targets;
  // Whether there may be more targets, from code outside the workspace or from a value that could not be traced.
  bool is_open = false;
};

struct Binding {
  Id slot = 0;
  Resolution value{};
};

// Resolves values. A parameter that its environment binds has the caller's value, and what is assigned to it. Any
// other slot has all the values that the program ever puts into it.
class Bindings {
 public:
  explicit Bindings(const Program& program);

  Resolution resolve(const Value& value, Environment environment) { return resolve(value, environment, 0); }

  // The environment in which `call` runs `callee`.
  Environment enter(const Function& callee, Environment captured, const Call& call, Environment caller);
  Environment extend(Environment base, std::vector<Binding> bindings);

  bool binds_values(Environment environment) const { return frames_[environment].depth > 0; }

  struct Caller {
    const Function* function;
    const Call* call;
  };
  // Only the calls that pass a tracked value.
  std::span<const Caller> callers(Id function) const { return entries_of(callers_, function); }

 private:
  struct Frame {
    std::vector<Binding> bindings;
    int depth = 0;
  };

  Resolution resolve(const Value& value, Environment environment, int depth);
  Environment bind_result(const Source& result, Environment environment, int depth);
  const Binding* find(Id slot, Environment environment) const;
  void alias(Id slot, Id source);

  const Program& program_;
  llvm::DenseMap<Id, llvm::SmallVector<const Value*, 1>> assignments_;
  llvm::DenseMap<Id, llvm::SmallVector<const Value*, 1>> arguments_;
  llvm::DenseMap<Id, llvm::SmallVector<Caller, 1>> callers_;
  std::deque<Value> aliases_;
  std::deque<Frame> frames_;
  llvm::DenseMap<Id, Environment> interned_;
};

}  // namespace twolane::analyzer
