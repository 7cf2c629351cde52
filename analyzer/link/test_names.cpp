#include "link/test_names.hpp"

#include <algorithm>

#include "model/paths.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::string_view test_words = "test|tests|unittest|unittests";

// A file's name counts only in a folder of tests, or beside the `main` of a test in a target that has no other.
std::vector<bool> candidates_in(const Workspace& workspace) {
  const std::vector<Member>& members = workspace.members();
  std::vector<bool> candidates(members.size());
  std::unordered_set<std::string> with_test_main;
  std::unordered_set<std::string> with_product_main;
  for (const Definition& main : workspace.mains()) {
    const Member& member = members[main.member];
    candidates[main.member] = is_named_as_test(workspace.path(main.function->location.file));
    (candidates[main.member] || member.unit->is_test ? with_test_main : with_product_main)
        .insert(member.object_directory);
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::string& directory = members[i].object_directory;
    const bool is_beside_test =
        with_test_main.contains(directory) && !(is_target(directory) && with_product_main.contains(directory));
    if ((is_target(directory) && is_named_as_test(directory)) ||
        ((is_beside_test || is_in_test_folder(members[i].unit->file)) && is_named_as_test(members[i].unit->file))) {
      candidates[i] = true;
    }
  }
  return candidates;
}

bool has_own_handler(const Workspace& workspace, std::size_t member) {
  const Member& own = workspace.members()[member];
  const auto is_beside = [&](const Definition& other) {
    return workspace.members()[other.member].object_directory == own.object_directory;
  };
  return std::ranges::any_of(own.unit->functions, [&](const auto& function) {
    return (function->is_annotated_handler || !function->subscriptions.empty()) &&
           !is_in_test_folder(workspace.path(function->location.file)) &&
           std::ranges::all_of(workspace.definitions(function->id), is_beside);
  });
}

}  // namespace

bool is_named_as_test(const std::string& path) { return Words(path.substr(path.rfind('/') + 1)).has_any(test_words); }

bool is_in_test_folder(const std::string& path) {
  const std::string folder = parent_directory(path);
  return is_one_of(folder.substr(folder.rfind('/') + 1), test_words);
}

std::vector<bool> apparent_tests(const Workspace& workspace) {
  const std::vector<Member>& members = workspace.members();
  const std::vector<bool> named = candidates_in(workspace);
  std::vector<bool> tests = named;
  for (std::size_t i = 0; i < members.size(); ++i)
    tests[i] = named[i] || members[i].unit->is_test;
  const auto is_test = [&](const Definition& one) -> bool { return tests[one.member]; };
  const auto is_beside_main = [&](std::size_t member, bool of_test) {
    const std::string& directory = members[member].object_directory;
    return is_target(directory) && std::ranges::any_of(workspace.mains(), [&](const Definition& main) {
             return is_test(main) == of_test && members[main.member].object_directory == directory;
           });
  };

  // The functions that only apparent tests define. If production code calls one, its file is not a test.
  llvm::DenseMap<Id, std::size_t> providers;
  std::vector<std::size_t> in_products;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Unit& unit = *members[i].unit;
    if (!tests[i] || (unit.is_test && is_in_test_folder(unit.file))) continue;
    if (unit.is_test ? is_beside_main(i, false) : has_own_handler(workspace, i)) in_products.push_back(i);
    // A file with both a test framework and a test's name is a test that replaces a compiled library's function.
    if (unit.is_test && (named[i] || is_named_as_test(unit.file) || is_beside_main(i, true))) continue;
    for (const auto& function : unit.functions) {
      if (!function->is_inline && std::ranges::all_of(workspace.definitions(function->id), is_test)) {
        providers[function->id] = i;
      }
    }
  }
  const auto need = [&](Id function) {
    if (const auto found = providers.find(function); found != providers.end()) {
      in_products.push_back(found->second);
      providers.erase(found);
    }
  };
  const auto take_as_product = [&](std::size_t member) {
    tests[member] = false;
    for (const auto& function : members[member].unit->functions) {
      std::ranges::for_each(function->calls, need, &Call::callee);
      std::ranges::for_each(function->references, need);
    }
  };
  for (std::size_t i = 0; i < members.size() && !providers.empty(); ++i) {
    if (!tests[i] && !is_beside_main(i, true)) take_as_product(i);
  }

  while (!in_products.empty()) {
    const std::size_t member = in_products.back();
    in_products.pop_back();
    if (!tests[member]) continue;
    take_as_product(member);
    const std::string& directory = members[member].object_directory;
    for (std::size_t i = 0; i < members.size() && is_target(directory); ++i) {
      if (tests[i] && !members[i].unit->is_test && members[i].object_directory == directory) take_as_product(i);
    }
  }
  return tests;
}

}  // namespace twolane::analyzer
