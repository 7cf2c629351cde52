// --fix: applies the editor's quick fixes to many findings at once.
#pragma once

#include "indexer/indexer.hpp"
#include "rules/analysis.hpp"
#include "tidy/fix_kind.hpp"

namespace twolane::analyzer {

class Rewrite {
 public:
  // Parses the files of the findings again, and works out the edits. It writes nothing yet.
  Rewrite(const std::vector<Finding>& findings, FixKind kind, const IndexUpdate& update, const SourceTree& tree);

  std::size_t fixed() const { return fixed_; }
  // Findings of the matching check for which this fix is not available, as in a macro's body.
  std::size_t unfixable() const { return unfixable_; }

  // Both return why they failed, or an empty string.
  std::string apply() const;
  std::string undo() const;

  struct Edit {
    std::string file;
    std::size_t offset = 0;
    std::size_t length = 0;
    std::string text;

    auto operator<=>(const Edit&) const = default;
  };

 private:
  bool add(const std::vector<Edit>& edits);

  std::map<std::string, std::string> originals_;
  std::set<Edit> edits_;
  std::size_t fixed_ = 0;
  std::size_t unfixable_ = 0;
};

}  // namespace twolane::analyzer
