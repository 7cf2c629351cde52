#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "model/summary.hpp"

namespace twolane::analyzer {

struct Member {
  std::shared_ptr<const Unit> unit;
  // Where its object file goes. A compilation database has no link edges, so this stands in for its target.
  std::string object_directory;
};

// Whether the build system keeps one target's objects there, and no others.
inline bool is_target(std::string_view object_directory) {
  return object_directory.ends_with(".dir") || object_directory.ends_with(".p") ||
         object_directory.find("/_objs/") != std::string_view::npos;
}

struct Definition {
  const Function* function = nullptr;
  std::size_t member = 0;
};

// All the units under analysis, which may make up several programs, with their contents found by id.
class Workspace {
 public:
  struct Extent {
    // Other files of the program exist, and are not here.
    bool is_partial = false;
    // The member whose copies of inline functions are newer than the others'.
    std::optional<std::size_t> freshest;
    std::function<bool(const std::string& path)> is_excluded;
  };

  Workspace(std::vector<Member> members, Extent extent);

  const std::vector<Member>& members() const { return members_; }
  const Extent& extent() const { return extent_; }

  // The cost of each of these depends only on the one unit. Programs that were linked earlier must no longer be used.
  void replace(std::size_t member, std::shared_ptr<const Unit> unit);
  void push(Member member);
  void pop();
  void set_partial(bool is_partial) { extent_.is_partial = is_partial; }
  void set_freshest(std::optional<std::size_t> member) { extent_.freshest = member; }

  std::span<const Definition> definitions(Id function) const;
  const std::vector<Definition>& mains() const { return mains_; }
  bool is_executable(const std::string& object_directory) const { return executables_.contains(object_directory); }

  bool is_test(std::size_t member) const;

  const Type* type(Id id) const;
  // Each member's copy of a type. Two programs may give one name to different types.
  std::span<const Type* const> copies(Id type) const;
  // The members that have a copy of a type.
  std::span<const std::size_t> homes(Id type) const;
  std::vector<Id> derived_classes(Id base) const;

  // Returns a symbol with an empty name if the id is unknown.
  const Symbol& symbol(Id id) const;

  const std::string& path(Id file) const;
  bool is_excluded(Id file) const { return excluded_.contains(file); }

 private:
  struct KnownType {
    std::vector<std::size_t> homes;
    std::vector<const Type*> copies;  // one for each home
  };

  void enter(std::size_t member);
  void withdraw(std::size_t member);
  void survey_mains();

  std::vector<Member> members_;
  Extent extent_;
  llvm::DenseMap<Id, llvm::SmallVector<Definition, 1>> definitions_;
  std::vector<Definition> mains_;
  std::unordered_set<std::string> executables_;
  std::vector<bool> apparent_tests_;
  bool names_count_ = false;
  std::unordered_map<Id, KnownType> types_;
  std::unordered_map<Id, std::vector<Id>> derived_;  // also those that have been withdrawn
  llvm::DenseSet<Id> derivations_;
  llvm::DenseMap<Id, std::shared_ptr<const Symbol>> symbols_;  // also those that have been withdrawn
  std::unordered_map<Id, std::string> paths_;
  std::unordered_set<Id> excluded_;
};

// What a map of vectors holds for `key`; empty if nothing.
template <class Map>
std::span<const typename Map::mapped_type::value_type> entries_of(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  if (found == map.end()) return {};
  return found->second;
}

}  // namespace twolane::analyzer
