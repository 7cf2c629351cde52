#pragma once

#include <clang/Basic/SourceLocation.h>

#include "extract/extract.hpp"
#include "tidy/checks.hpp"
#include "tidy/parsed_file.hpp"

namespace twolane::analyzer {

// The state that the checks of one translation unit share: its findings, and their mapping back to AST nodes.
class UnitAnalysis {
 public:
  UnitAnalysis(Host& host, Options options, std::vector<std::string> option_errors)
      : host_(host), options_(std::move(options)), option_errors_(std::move(option_errors)) {}

  // As the host's clang-tidy has read them.
  const Options& options() const { return options_; }
  const std::vector<std::string>& option_errors() const { return option_errors_; }

  bool has_run() const { return context_ != nullptr; }
  void run(clang::ASTContext& context);
  const Host::Outcome& outcome() const { return outcome_; }

  // The methods below may be called only during or after `run`.
  clang::ASTContext& context() const { return *context_; }
  bool compiles() const;
  std::string file() const;
  std::string_view text() const;
  std::string working_directory() const;

  // Leaves `directory` to the caller. Empty if the code does not compile.
  std::optional<ParsedFile> summarise(const SourceTree& tree);
  // Loads the file if this unit's summaries do not name it. Invalid if it cannot be read.
  clang::SourceLocation locate(const Position& position);
  // Null before `summarise`.
  const clang::Expr* expression_at(const Position& position) const;

 private:
  Host& host_;
  Options options_;
  std::vector<std::string> option_errors_;
  clang::ASTContext* context_ = nullptr;
  std::map<Location, const clang::Expr*> expressions_;
  std::map<Id, clang::FileID> files_;
  Host::Outcome outcome_;
};

}  // namespace twolane::analyzer
