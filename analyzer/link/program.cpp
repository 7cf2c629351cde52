#include "link/program.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace twolane::analyzer {
namespace {

std::string name_of(const Member& member) {
  const bool is_cmake_target = member.object_directory.ends_with(".dir");
  const std::string& path = is_cmake_target ? member.object_directory : member.unit->file;
  const std::string last = path.substr(path.rfind('/') + 1);
  return is_cmake_target ? last.substr(0, last.size() - 4) : last;
}

// Groups the functions that no `main` reaches: one group for each executable, and one for all libraries unless their
// definitions conflict.
std::map<std::string, std::vector<Definition>> group_unreached(const Workspace& workspace, const Slice& slice,
                                                               const llvm::DenseSet<const Function*>& reached,
                                                               const llvm::DenseSet<Id>& reached_ids) {
  const std::vector<Member>& members = workspace.members();
  const bool only_tests = std::ranges::all_of(members, [](const Member& member) { return member.unit->is_test; });
  std::vector<Definition> unreached;
  std::unordered_map<Id, Location> library_functions;
  bool libraries_clash = false;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!slice.traces_into(index) || (workspace.is_test(index) && !only_tests)) continue;
    const bool is_library = !workspace.is_executable(members[index].object_directory);
    for (const auto& function : members[index].unit->functions) {
      if (!slice.traces(function->id)) continue;
      if (reached.contains(function.get()) || (function->is_inline && reached_ids.contains(function->id))) continue;
      unreached.push_back({function.get(), index});
      if (!is_library) continue;
      const Id file = library_functions.try_emplace(function->id, function->location).first->second.file;
      libraries_clash |= file != function->location.file;
    }
  }
  std::map<std::string, std::vector<Definition>> groups;
  for (const Definition& definition : unreached) {
    const std::string& directory = members[definition.member].object_directory;
    groups[libraries_clash || workspace.is_executable(directory) ? "/" + directory : ""].push_back(definition);
  }
  return groups;
}

// The member from which the combined libraries measure distances to definitions. It must not depend on what is reached.
std::size_t first_library(const Workspace& workspace, std::size_t known) {
  for (std::size_t member = 0; member < known; ++member) {
    if (!workspace.is_test(member) && !workspace.is_executable(workspace.members()[member].object_directory)) {
      return member;
    }
  }
  return known;
}

}  // namespace

Program::Program(const Workspace& workspace, const Slice& slice, std::size_t home, bool is_library)
    : workspace_(workspace),
      slice_(slice),
      home_(home),
      is_library_(is_library),
      is_test_(workspace.is_test(home)),
      name_(name_of(workspace.members()[home])) {}

std::vector<std::unique_ptr<Program>> Program::link(const Workspace& workspace, const Slice& slice) {
  std::vector<std::unique_ptr<Program>> programs;
  llvm::DenseSet<const Function*> reached;
  llvm::DenseSet<Id> reached_ids;
  for (const Definition& main : workspace.mains()) {
    Program& program = *programs.emplace_back(new Program(workspace, slice, main.member, false));
    program.add(main);
    program.touch_own_target();
    program.add_plugins();
    program.close();
    // What only a test reaches has not been seen with its real collaborators yet.
    if (program.is_test_ && workspace.members().size() > 1) continue;
    for (const Function* function : program.functions_) {
      reached.insert(function);
      reached_ids.insert(function->id);
    }
  }

  const std::size_t executables = programs.size();
  for (const auto& [key, roots] : group_unreached(workspace, slice, reached, reached_ids)) {
    const std::size_t home = key.empty() ? first_library(workspace, roots.front().member) : roots.front().member;
    Program& library = *programs.emplace_back(new Program(workspace, slice, home, true));
    if (key.empty()) library.name_ = "library";
    for (const Definition& root : roots) {
      if (root.function->is_inline) {
        library.reach(root.function->id, root.member);
        for (const Function* chosen : library.definitions(root.function->id))
          library.roots_.insert(chosen);
      } else {
        library.roots_.insert(root.function);
      }
    }
    for (const Definition& root : roots) {
      if (!root.function->is_inline) library.add(root);
    }
    for (std::size_t i = 0; i < executables; ++i) {
      const Program& sibling = *programs[i];
      if (sibling.is_test_ || "/" + workspace.members()[sibling.home_].object_directory != key) continue;
      for (const Id type : sibling.constructed_)
        library.construct(type, sibling.home_);
    }
    library.close();
  }
  return programs;
}

void Program::add(const Definition& definition) {
  auto& known = definitions_[definition.function->id];
  if (std::ranges::count(known, definition.function) != 0) return;
  known.push_back(definition.function);
  functions_.push_back(definition.function);
  pending_.push_back(definition);
}

void Program::close() {
  for (std::size_t next_interface = 0; !pending_.empty() || next_interface < interfaces_.size();) {
    if (pending_.empty()) {
      const auto [interface, from] = interfaces_[next_interface++];
      assume_implementations(interface, from);
    } else {
      const Definition next = pending_.back();
      pending_.pop_back();
      visit(next);
    }
  }
}

void Program::visit(const Definition& definition) {
  touch(definition.member);
  const Function& function = *definition.function;
  for (const Call& call : function.calls) {
    if (call.kind == Call::Kind::direct) reach(call.callee, definition.member);
    if (call.kind == Call::Kind::virtual_call && is_test_) called_virtually_.insert(call.callee);
    if (call.kind == Call::Kind::virtual_call && is_library_) {
      interfaces_.emplace_back(call.receiver_class, definition.member);
    }
  }
  for (const Id reference : function.references)
    reach(reference, definition.member);
  for (const Id type : function.constructs)
    construct(type, definition.member);
}

void Program::touch(std::size_t member) {
  if (!touched_.insert(member).second) return;
  const Unit& unit = *workspace_.members()[member].unit;
  for (const auto& type : unit.types) {
    if (member == workspace_.extent().freshest) types_.erase(type->id);
    types_.try_emplace(type->id, type.get());
  }
  for (const auto& function : unit.functions) {
    if (function->role == Function::Role::initializer) reach(function->id, member);
  }
}

// A file that registers itself through a global's initialiser is linked in although nothing names it.
void Program::touch_own_target() {
  const std::vector<Member>& members = workspace_.members();
  const auto is_beside = [&](std::size_t member) {
    return member != home_ && members[member].object_directory == members[home_].object_directory;
  };
  if (std::ranges::any_of(workspace_.mains(), is_beside, &Definition::member)) return;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (slice_.traces_into(member) && is_beside(member) && workspace_.is_test(member) == is_test_) touch(member);
  }
}

// Any library may be the one that is loaded. It is entered through its initialisers and its functions with C linkage.
void Program::add_plugins() {
  const std::vector<Member>& members = workspace_.members();
  const auto is_library = [&](const Member& member) { return !workspace_.is_executable(member.object_directory); };
  const auto loads = [&](const Member& member) {
    return member.unit->loads_plugins &&
           (member.object_directory == members[home_].object_directory || is_library(member));
  };
  if (is_test_ || std::ranges::none_of(members, loads)) return;
  for (std::size_t member = 0; member < members.size(); ++member) {
    const bool may_be_plugin = is_library(members[member]) || !is_target(members[member].object_directory);
    if (!may_be_plugin || !slice_.traces_into(member) || workspace_.is_test(member)) continue;
    if (std::ranges::count(workspace_.mains(), member, &Definition::member) != 0) continue;
    touch(member);
    for (const auto& function : members[member].unit->functions) {
      const std::string_view name = function->name;
      const bool has_c_linkage = function->id == id_of(name.substr(name.rfind(':') + 1));
      // Each plugin has its own function of the one name that the program looks up.
      if (has_c_linkage && slice_.has(function->id)) add({function.get(), member});
    }
  }
}

void Program::reach(Id function, std::size_t from) {
  if (!slice_.has(function) || !definitions_.try_emplace(function).second) return;
  for (const Definition& definition : choose(workspace_.definitions(function), from))
    add(definition);
}

// Returns a score. The higher it is, the more likely the member is linked into this program.
std::size_t Program::closeness(std::size_t member) const {
  const std::string own = workspace_.members()[home_].object_directory + "/";
  const std::string& directory = workspace_.members()[member].object_directory;
  const std::string other = directory + "/";
  const auto is_other_main = [&](const Definition& main) { return main.member == member && member != home_; };
  if (!is_library_ && std::ranges::any_of(workspace_.mains(), is_other_main)) return 0;
  if (own == other) return std::numeric_limits<std::size_t>::max();
  if (workspace_.is_executable(directory)) return 1;
  const auto common_end = std::ranges::mismatch(own, other).in1;
  return 2 + static_cast<std::size_t>(std::count(own.begin(), common_end, '/'));
}

std::vector<Definition> Program::choose(std::span<const Definition> candidates, std::size_t from) {
  if (candidates.size() < 2) return {candidates.begin(), candidates.end()};
  std::vector<Definition> best;
  if (const auto own = std::ranges::find(candidates, from, &Definition::member); own != candidates.end()) {
    best.push_back(*own);
  } else {
    std::pair<bool, std::size_t> best_rank;
    for (const Definition& candidate : candidates) {
      const std::pair rank{!candidate.function->is_inline, closeness(candidate.member)};
      if (rank > best_rank) best.clear();
      if (rank < best_rank) continue;
      best_rank = rank;
      const auto is_same_code = [&](const Definition& other) {
        return other.function->is_inline || other.function->location == candidate.function->location;
      };
      if (std::ranges::none_of(best, is_same_code)) best.push_back(candidate);
    }
  }
  if (best.size() > 1) {
    auto& twins = unsettled_twins_.emplace_back();
    for (const Definition& twin : best)
      twins.push_back(twin.function);
  } else if (best.front().function->is_inline) {
    for (const Definition& candidate : candidates) {
      const bool is_newer_copy = candidate.member == workspace_.extent().freshest &&
                                 candidate.function->location.file == best.front().function->location.file;
      if (is_newer_copy) best.front().function = candidate.function;
    }
  }
  return best;
}

void Program::construct(Id id, std::size_t from) {
  const Type* made = type(id);
  const auto is_test = [&](std::size_t member) { return workspace_.is_test(member); };
  const bool is_fake = std::ranges::all_of(workspace_.homes(id), is_test);
  if (!made || is_fake || !is_constructed_.insert(id).second) return;
  constructed_.push_back(id);
  implemented_.insert(id);
  implemented_.insert(made->bases.begin(), made->bases.end());
  for (const Override& entry : made->overrides) {
    candidates_[entry.method].push_back({made, entry.final_overrider});
    if (entry.method != entry.final_overrider) overrides_.push_back(entry);
    reach(entry.final_overrider, from);
  }
}

// A library that constructs no implementation of an interface is given one by its users: any that it defines.
void Program::assume_implementations(Id interface, std::size_t from) {
  if (implemented_.contains(interface)) return;
  const auto is_ours = [&](std::size_t member) {
    const std::string& directory = workspace_.members()[member].object_directory;
    return !workspace_.is_executable(directory) || directory == workspace_.members()[home_].object_directory;
  };
  const auto assume = [&](Id id) {
    const Type* candidate = type(id);
    if (candidate && !candidate->is_abstract && std::ranges::any_of(workspace_.homes(id), is_ours)) construct(id, from);
  };
  assume(interface);
  for (const Id derived : workspace_.derived_classes(interface))
    assume(derived);
  implemented_.insert(interface);
}

std::vector<Id> Program::overriders(Id method, Id receiver_class) const {
  std::vector<Id> result;
  for (const Candidate& candidate : entries_of(candidates_, method)) {
    const bool fits = receiver_class == 0 || candidate.owner->id == receiver_class ||
                      std::ranges::count(candidate.owner->bases, receiver_class) != 0;
    if (fits && std::ranges::count(result, candidate.function) == 0) result.push_back(candidate.function);
  }
  return result;
}

bool Program::is_faked(Id function) const {
  if (!is_test_) return false;
  if (called_virtually_.contains(function) && !candidates_.contains(function)) return true;
  const auto linked = definitions(function);
  if (linked.empty()) return false;
  // A test may also bring its own definition of a function.
  bool has_real_twin = false;
  for (const Definition& twin : workspace_.definitions(function)) {
    if (workspace_.is_test(twin.member)) continue;
    if (twin.function->location.file == linked.front()->location.file) return false;
    has_real_twin = true;
  }
  return has_real_twin;
}

const Type* Program::type(Id id) const {
  const auto found = types_.find(id);
  return found == types_.end() ? workspace_.type(id) : found->second;
}

Id Program::add_type(Type type) {
  const auto [entry, is_new] = types_.try_emplace(type.id);
  if (is_new) entry->second = &added_types_.emplace_back(std::move(type));
  return entry->first;
}

}  // namespace twolane::analyzer
