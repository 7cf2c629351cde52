// A baseline lists findings that are known, so that only new ones fail. It holds no line numbers.
#pragma once

#include <map>

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// Returns why it failed, or an empty string.
std::string write_baseline(const std::string& path, const std::vector<Finding>& findings);

class Baseline {
 public:
  explicit Baseline(const std::string& path);

  // Why the file cannot be used, or empty.
  const std::string& error() const { return error_; }

  // Removes the findings that the baseline lists, and returns their number. Each entry matches only one finding.
  std::size_t remove_known(std::vector<Finding>& findings);
  std::size_t unused_entries() const;

  using Key = std::array<std::string, 4>;

 private:
  std::string directory_;
  std::string error_;
  std::map<Key, std::int64_t> counts_;
};

}  // namespace twolane::analyzer
