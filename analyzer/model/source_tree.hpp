#pragma once

#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace twolane::analyzer {

// Distinguishes a project's own files from libraries' files by their paths. It may be used from several threads.
class SourceTree {
 public:
  // `sources` are the files that the build compiles. `build_directory` may be empty. All paths are canonical.
  SourceTree(std::string build_directory, const std::vector<std::string>& sources);

  // `is_system` says that the compiler takes the file for a system header. A precompiled header or a SYSTEM include
  // folder has that effect on the project's files too, so it is used only where the path is ambiguous.
  bool is_own(const std::string& path, bool is_system = false) const;
  // Whether the file is below one of the roots.
  bool contains(const std::string& path) const;

  // The build directory, and then the top folders of the sources.
  const std::vector<std::string>& roots() const { return roots_; }
  // `text` with each root in it replaced by its number, so that it is the same in another checkout.
  std::string portable(std::string text) const;

 private:
  enum class Owner { project, library, doubtful };

  bool is_copied_library(const std::string& folder) const;
  Owner owner_of(const std::string& folder) const;
  void add_root(const std::string& root);

  std::vector<std::string> roots_;
  std::string common_folder_;             // the innermost that holds every source that is not generated
  std::set<std::string> source_folders_;  // those that hold an own source, at any depth
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Owner> owners_;
};

}  // namespace twolane::analyzer
