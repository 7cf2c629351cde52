// Callables that are assigned through a reference, a pointer, an iterator or an algorithm.
// RUN: %tidy_strictly %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s && %twolane_check -p %t/build --index-only
// RUN: %compare_slices %t/build

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Refused {};
using Rule = std::function<void()>;
void nothing() {}

struct Rules {
  Rule& first() { return first_; }
  Rule& second() { return second_; }
  void check() const { first_(); }
  Rule first_ = nothing;
  Rule second_ = nothing;
};
HANDLER void through_an_accessor(Rules& rules) {
  rules.first() = [] { throw Refused(); };
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  rules.second() = [] { throw Refused(); };
  rules.check();
}

HANDLER void through_a_pointer() {
  Rule rule = nothing;
  Rule* pointer = &rule;
  *pointer = [] { throw Refused(); };
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  rule();
}

HANDLER void pointer_moved_on() {
  Rule rule = nothing;
  Rule other = [] { throw Refused(); };
  Rule* pointer = &rule;
  pointer = &other;
  rule();
}

HANDLER void through_iterators_and_bindings() {
  std::map<int, Rule> rules{{1, nothing}};
  const auto found = rules.find(1);
  found->second = [] { throw Refused(); };
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  for (auto& [key, rule] : rules) rule = [] { throw Refused(); };
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  auto [added, is_new] = rules.try_emplace(2);
  added->second = [] { throw Refused(); };
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  rules[1]();
}

HANDLER void through_algorithms() {
  std::vector<Rule> rules{nothing};
  const std::vector<Rule> copied{[] { throw Refused(); }};
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  std::copy(copied.begin(), copied.end(), std::back_inserter(rules));
  const std::vector<Rule> as_a_range{[] { throw Refused(); }};
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  std::ranges::copy(as_a_range, std::back_inserter(rules));
  std::fill(rules.begin(), rules.end(), [] { throw Refused(); });
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  std::vector<Rule> unused{[] { throw Refused(); }};
  std::copy(rules.begin(), rules.end(), std::back_inserter(unused));
  for (const Rule& rule : rules) rule();
}
