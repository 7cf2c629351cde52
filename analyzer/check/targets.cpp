#include "check/targets.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "indexer/whole_program.hpp"

namespace twolane::analyzer {
namespace {

std::vector<Id> used_by(const Unit& unit) {
  std::vector<Id> used;
  for (const auto& function : unit.functions) {
    for (const Call& call : function->calls)
      used.push_back(call.callee);
    llvm::append_range(used, function->references);
  }
  for (const auto& type : unit.types) {
    for (const Override& entry : type->overrides)
      used.push_back(entry.final_overrider);
  }
  return used;
}

}  // namespace

IndexUpdate narrowed_to(IndexUpdate all, const std::vector<std::string>& targets) {
  const Workspace workspace = workspace_of(all);
  const std::vector<Member>& members = workspace.members();
  std::set<std::string> chosen;
  std::vector<std::size_t> pending;
  const auto choose = [&](const std::string& directory) {
    if (!chosen.insert(directory).second) return;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members[i].object_directory == directory) pending.push_back(i);
    }
  };
  const auto choose_if_library = [&](std::size_t member) {
    const std::string& directory = members[member].object_directory;
    if (!workspace.is_executable(directory) && !workspace.is_test(member)) choose(directory);
  };
  for (const Member& member : members) {
    if (is_in_targets(member.object_directory, targets)) choose(member.object_directory);
  }
  const auto is_chosen = [&](const Definition& one) { return chosen.contains(members[one.member].object_directory); };
  while (!pending.empty()) {
    const Unit& unit = *members[pending.back()].unit;
    pending.pop_back();
    for (std::size_t i = 0; unit.loads_plugins && i < members.size(); ++i)
      choose_if_library(i);
    for (const Id function : used_by(unit)) {
      const auto definitions = workspace.definitions(function);
      if (std::ranges::any_of(definitions, is_chosen)) continue;
      for (const Definition& definition : definitions) {
        if (!definition.function->is_inline) choose_if_library(definition.member);
      }
    }
  }
  std::erase_if(all.selected, [&](const IndexEntry* entry) { return !chosen.contains(entry->object_directory); });
  std::erase_if(all.failures, [&](const ParseFailure& failure) {
    return !chosen.contains(failure.object_directory) && !is_in_targets(failure.object_directory, targets);
  });
  return all;
}

}  // namespace twolane::analyzer
