#pragma once

#include "link/workspace.hpp"

namespace twolane::analyzer {

// Something that a slice must hold. Ids of functions, slots and classes never collide, so one kind serves them all.
struct Dependency {
  enum class Kind : std::uint8_t {
    itself,      // the function and what may stand in for it, or all that is put into the slot
    above,       // all that may call the function, read the slot or construct the class
    below,       // all that may run when the function, or what the slot holds, is called
    interface,   // all that decides whether a library is given implementations of the class
    findings,    // the findings in the function
    file,        // the findings of the functions that may have one in the file
    listeners,   // all that subscribes or waits for an answer; it has no id
    middleware,  // all that runs around handlers; it has no id
    twins,       // the function's definitions, if they keep libraries from being linked together
    always,      // what every slice holds; it has no id
  };
  Kind kind = Kind::always;
  Id id = 0;

  Id key() const { return id + static_cast<Id>(kind); }
};

// What a source stands for: a function, or the slot that it reads. 0 if neither.
Id origin_of(const Source& source);

// The part of a workspace that decides the findings in a few functions. By default it is all of it.
//
// It starts with all the code that leads to those functions. When the analysis needs code outside the slice, it calls
// `ask`. The analysis is then repeated on a larger slice, until it asks for nothing more.
struct Slice {
  bool is_whole = true;
  llvm::DenseSet<Id> functions;
  llvm::DenseSet<Id> traced;   // the functions that are included with all the code that leads to them
  llvm::DenseSet<Id> decided;  // the functions whose findings are wanted
  std::vector<bool> members;   // whether each member defines a traced function
  llvm::DenseSet<Id> held{};   // the keys of dependencies
  mutable std::vector<Dependency> asked{};

  bool has(Id function) const { return is_whole || functions.contains(function); }
  bool traces(Id function) const { return is_whole || traced.contains(function); }
  bool decides(Id function) const { return is_whole || decided.contains(function); }
  bool traces_into(std::size_t member) const { return is_whole || members[member]; }

  // Whether all functions that a call may run are here.
  bool holds(const Call& call) const;
  void ask(Dependency dependency) const;
  void ask(Dependency::Kind kind, const Call& call) const;
};

}  // namespace twolane::analyzer
