#pragma once

#include <memory>

#include "rules/analysis.hpp"

namespace clang::tidy {
class ClangTidyCheckFactories;
}

namespace twolane::analyzer {

class UnitAnalysis;

// The program that runs the checks: clang-tidy or an editor. One host serves all its threads.
class Host {
 public:
  struct Outcome {
    std::vector<Finding> findings;
    std::vector<std::string> errors;  // they make clang-tidy fail
  };

  virtual ~Host() = default;
  virtual Outcome check(UnitAnalysis& unit) = 0;
};

void register_checks(clang::tidy::ClangTidyCheckFactories& factories, Host& host);

}  // namespace twolane::analyzer
