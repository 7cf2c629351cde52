#pragma once

#include "clangd/connection.hpp"
#include "clangd/index_keeper.hpp"
#include "clangd/open_files.hpp"
#include "tidy/checks.hpp"

namespace twolane::analyzer {

// Hosts the checks in an editor, and joins them to the LSP connection and to the index.
class Editor : public Host {
 public:
  // clangd's hooks carry no state, so they find it here. It is never destroyed: its threads may be in the middle of
  // a parse, which the process must not wait for.
  static Editor& of_process();

  // Returns the transport for clangd to use in place of `transport`.
  clang::clangd::Transport& connect(clang::clangd::Transport& transport);

  Outcome check(UnitAnalysis& unit) override;
  void notify(const Notice& notice);

  struct Project {
    std::string directory;  // of the compilation database; empty if the file has none
    std::shared_ptr<const SourceTree> tree;
  };
  Project project_of(const std::string& file, const std::string& working_directory);

 private:
  Editor();

  std::string named_directory();

  Connection connection_;
  Databases databases_;
  IndexKeeper keeper_;
  OpenFiles open_files_;
  std::mutex mutex_;
  std::string initialized_directory_;
  std::set<std::string> said_;
  std::set<Notice::Kind> shown_kinds_;
};

}  // namespace twolane::analyzer
