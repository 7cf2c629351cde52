#include "model/source_tree.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>

#include "model/own_marker.hpp"
#include "model/paths.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

namespace fs = llvm::sys::fs;

std::string name_of_folder(const std::string& folder) { return llvm::sys::path::filename(folder).lower(); }

bool is_named_for_libraries(const std::string& folder) {
  return is_fetched_dependency(folder + "/", parent_directory(folder) + "/") ||
         is_one_of(name_of_folder(folder), "third_party|third-party|thirdparty|3rdparty|3rd_party|3rd-party|vendored");
}

// A service may well have a folder of its own with one of these names.
bool may_be_named_for_libraries(const std::string& folder) {
  return is_one_of(name_of_folder(folder),
                   "vendor|bundled|external|externals|extern|ext|deps|contrib|subprojects|system");
}

bool is_named_for_code(const std::string& folder) {
  return is_one_of(name_of_folder(folder), "include|inc|src|source|sources");
}

template <class Test>
bool has_entry(const std::string& folder, Test test) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error; entry.increment(error)) {
    if (test(llvm::sys::path::filename(entry->path()))) return true;
  }
  return false;
}

bool is_licence(llvm::StringRef name) {
  const bool is_text = !name.contains('.') || name.ends_with(".txt") || name.ends_with(".md") ||
                       name.ends_with(".rst") || name == name.upper();
  return is_text && (name.starts_with("LICENSE") || name.starts_with("LICENCE") || name.starts_with("COPYING"));
}

bool has_licence(const std::string& folder) { return has_entry(folder, is_licence); }

// Whether a folder has a licence file whose text is not that of any licence file in the folders above it.
bool has_foreign_licence(const std::string& folder) {
  return has_entry(folder, [&](llvm::StringRef name) {
    if (!is_licence(name)) return false;
    const auto text = read_file(folder + "/" + name.str());
    return std::ranges::none_of(folders_above(folder), [&](const std::string& above) {
      return has_entry(above, [&](llvm::StringRef other) {
        return is_licence(other) && read_file(above + "/" + other.str()) == text;
      });
    });
  });
}

bool is_installation(const std::string& folder) {
  if (is_one_of(folder, "/usr|/usr/include|/usr/local/include|/opt|/nix")) return true;
  const auto is_installed = [](llvm::StringRef name) {
    return name == "cmake" || name == "pkgconfig" || name.ends_with(".a") || name.ends_with(".so");
  };
  return fs::is_directory(folder + "/include") &&
         std::ranges::any_of(std::array{"/lib", "/lib64", "/share"},
                             [&](const char* part) { return has_entry(folder + part, is_installed); });
}

std::string cmake_source_directory(const std::string& build_directory) {
  const std::string cache = read_file(build_directory + "/CMakeCache.txt").value_or("");
  const llvm::StringRef value = llvm::StringRef(cache).split("\nCMAKE_HOME_DIRECTORY:INTERNAL=").second;
  return value.empty() ? "" : canonical_path(value.split('\n').first.rtrim('\r').str());
}

// The checkout that holds `folder`. Without version control it is guessed from the layout.
std::string top_of(const std::string& folder, const std::string& build_directory) {
  std::string guess = folder;
  bool is_guessed = false;
  for (const std::string& above : folders_above(folder + "/file")) {
    if (fs::exists(above + "/.git") || fs::exists(above + "/.hg") || fs::exists(above + "/.svn")) return above;
    if (above == build_directory || above == parent_directory(build_directory)) {
      guess = above;
      is_guessed = true;
    } else if (!is_guessed && is_named_for_code(above) && parent_directory(above).size() > 1) {
      guess = parent_directory(above);
      is_guessed = true;
    }
  }
  return guess == "/usr" ? folder : guess;
}

}  // namespace

SourceTree::SourceTree(std::string build_directory, const std::vector<std::string>& sources)
    : roots_{std::move(build_directory)} {
  const std::string build = roots_.front();
  std::set<std::string> folders;
  for (const std::string& source : sources)
    folders.insert(parent_directory(source));
  for (const std::string& folder : folders) {
    if (lies_in(folder, build)) continue;
    if (common_folder_.empty()) common_folder_ = folder;
    while (common_folder_.size() > 1 && !lies_in(folder, common_folder_))
      common_folder_ = parent_directory(common_folder_);
  }

  const std::string home = build.empty() ? "" : cmake_source_directory(build);
  if (!home.empty()) add_root(home);
  for (const std::string& folder : folders) {
    if (is_copied_library(folder)) continue;
    for (std::string& above : folders_above(folder + "/file"))
      source_folders_.insert(std::move(above));
    const bool is_generated = !home.empty() && home != build && lies_in(folder, build);
    if (!is_generated) add_root(top_of(folder, build));
  }
}

void SourceTree::add_root(const std::string& root) {
  const auto holds_it = [&](const std::string& other) { return lies_in(root, other); };
  if (std::any_of(roots_.begin() + 1, roots_.end(), holds_it)) return;
  const auto is_inside = [&](const std::string& other) { return lies_in(other, root); };
  roots_.erase(std::remove_if(roots_.begin() + 1, roots_.end(), is_inside), roots_.end());
  roots_.push_back(root);
}

// The folders that the whole project lies in say nothing of its parts.
bool SourceTree::is_copied_library(const std::string& folder) const {
  std::vector<std::string> passed;
  for (const std::string& above : folders_above(folder + "/file")) {
    if (lies_in(common_folder_, above) || lies_in(roots_.front(), above)) break;
    // A project's own libraries are kept in such a folder too.
    if (is_one_of(name_of_folder(above), "lib|libs|libraries") && !passed.empty() && has_foreign_licence(passed.back()))
      return true;
    passed.push_back(above);
    if (is_named_for_libraries(above)) return true;
    if (may_be_named_for_libraries(above) && std::ranges::any_of(passed, has_licence)) return true;
  }
  return false;
}

SourceTree::Owner SourceTree::owner_of(const std::string& folder) const {
  if (is_copied_library(folder)) return Owner::library;
  if (source_folders_.contains(folder)) return Owner::project;
  const bool is_inside = contains(folder);
  const bool is_built = lies_in(folder, roots_.front()) && std::ranges::count(roots_, roots_.front()) == 1;
  bool is_packaged = false;
  bool is_named = false;
  for (const std::string& above : folders_above(folder + "/file")) {
    if (source_folders_.contains(above) || std::ranges::count(roots_, above) != 0) break;
    const bool is_installed = is_installation(above);
    if (is_installed && !is_inside) return Owner::library;
    is_packaged = is_packaged || is_installed || has_licence(above);
    // include/shop/vendor is a part of the shop.
    is_named = (is_named && !is_named_for_code(above)) || may_be_named_for_libraries(above);
  }
  return !is_inside || is_packaged || is_named || is_built ? Owner::doubtful : Owner::project;
}

bool SourceTree::is_own(const std::string& path, bool is_system) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = owners_.try_emplace(parent_directory(path));
  if (is_new) entry->second = owner_of(entry->first);
  // The marker is looked for each time, since an editor keeps its tree for long.
  return entry->second == Owner::project || (entry->second == Owner::doubtful && !is_system) ||
         !own_marker_for(entry->first).empty();
}

bool SourceTree::contains(const std::string& path) const {
  return std::ranges::any_of(roots_, [&](const std::string& root) { return lies_in(path, root); });
}

std::string SourceTree::portable(std::string text) const {
  // The build directory comes first, because it often lies in another root.
  for (std::size_t number = 0; number < roots_.size(); ++number) {
    const std::string& root = roots_[number];
    if (root.size() < 2) continue;
    for (auto at = text.find(root); at != std::string::npos; at = text.find(root, at + 1)) {
      const std::size_t end = at + root.size();
      if (end == text.size() || llvm::StringRef("/=\"").contains(text[end])) {
        text.replace(at, root.size(), "\1" + std::to_string(number));
      }
    }
  }
  return text;
}

}  // namespace twolane::analyzer
