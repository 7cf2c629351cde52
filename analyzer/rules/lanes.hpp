#pragma once

#include "rules/analysis.hpp"
#include "rules/judge.hpp"

namespace twolane::analyzer {

// Who subscribes to, or waits for, each event, over all the programs of a workspace. Tests do not count.
class Listeners {
 public:
  explicit Listeners(const std::vector<std::unique_ptr<HandledProgram>>& programs);

  std::span<const Listener> of(const Message& event) const;

 private:
  std::unordered_map<Id, std::vector<Listener>> listeners_;
};

Lanes lanes_of(const HandledProgram& program, const Handler& handler, Judge& judge, const Listeners& listeners);

}  // namespace twolane::analyzer
