#pragma once

#include <deque>

#include "link/slice.hpp"

namespace twolane::analyzer {

// A `main` and the definitions it reaches, or the functions that no `main` reaches and the definitions they reach.
class Program {
 public:
  // Splits a slice of a workspace into its programs. Both must outlive them.
  static std::vector<std::unique_ptr<Program>> link(const Workspace& workspace, const Slice& slice);

  const Workspace& workspace() const { return workspace_; }
  const Slice& slice() const { return slice_; }
  const std::string& name() const { return name_; }
  bool is_test() const { return is_test_; }

  // In the order they were reached.
  const std::vector<const Function*>& functions() const { return functions_; }
  // Whether the handlers in `function` are checked as part of this program. A library does not check them if a program
  // with a `main` reaches the function.
  bool judges(const Function& function) const { return !is_library_ || roots_.contains(&function); }

  // Returns several only for twins (definitions of one function in different files) that could not be told apart.
  std::span<const Function* const> definitions(Id function) const { return entries_of(definitions_, function); }
  const std::vector<std::vector<const Function*>>& unsettled_twins() const { return unsettled_twins_; }

  // What a virtual call can run. `receiver_class` may be 0 when it is not known.
  std::vector<Id> overriders(Id method, Id receiver_class) const;
  // Each method that a constructed class overrides, with the override.
  const std::vector<Override>& overrides() const { return overrides_; }
  // Whether this program is a test that replaces the function with a fake, and so says nothing about the real one.
  bool is_faked(Id function) const;

  const Type* type(Id id) const;
  // For a type that no summary describes. Returns its id.
  Id add_type(Type type);

 private:
  struct Candidate {
    const Type* owner;
    Id function;
  };

  Program(const Workspace& workspace, const Slice& slice, std::size_t home, bool is_library);

  void add(const Definition& definition);
  void close();
  void visit(const Definition& definition);
  void touch(std::size_t member);
  void touch_own_target();
  void add_plugins();
  void reach(Id function, std::size_t from);
  std::vector<Definition> choose(std::span<const Definition> candidates, std::size_t from);
  std::size_t closeness(std::size_t member) const;
  void construct(Id type, std::size_t from);
  void assume_implementations(Id interface, std::size_t from);

  const Workspace& workspace_;
  const Slice& slice_;
  std::size_t home_;
  bool is_library_;
  bool is_test_ = false;
  std::string name_;
  std::vector<const Function*> functions_;
  std::vector<Definition> pending_;
  llvm::DenseSet<const Function*> roots_;
  llvm::DenseMap<Id, llvm::SmallVector<const Function*, 1>> definitions_;
  std::vector<std::vector<const Function*>> unsettled_twins_;
  std::unordered_set<std::size_t> touched_;
  std::unordered_map<Id, const Type*> types_;
  std::deque<Type> added_types_;
  std::vector<Id> constructed_;
  std::unordered_set<Id> is_constructed_;
  std::unordered_set<Id> implemented_;  // the constructed classes and their bases
  std::vector<std::pair<Id, std::size_t>> interfaces_;
  std::unordered_map<Id, std::vector<Candidate>> candidates_;
  std::vector<Override> overrides_;
  llvm::DenseSet<Id> called_virtually_;  // only in a test
};

}  // namespace twolane::analyzer
