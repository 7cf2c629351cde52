#pragma once

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// Facts about a file's text that SARIF needs and that summaries do not store.
class SourceText {
 public:
  explicit SourceText(const std::string& path);

  // The place after the throw, call or name that begins at `start`.
  Position end_of_expression(const Position& start) const;
  // What GitHub's code scanning calls primaryLocationLineHash, as its own uploader computes it. Empty if there is no
  // such line.
  std::string line_hash(std::uint32_t line) const;

 private:
  std::string text_;
  std::vector<std::size_t> line_starts_;
  std::vector<std::uint64_t> line_hashes_;
};

}  // namespace twolane::analyzer
