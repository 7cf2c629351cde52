// A view's callable runs when the view is walked, and not when it is made.
// RUN: %tidy %s -- %flags | %expect %s

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <twolane/errors.hpp>
#include <vector>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Refused {};

int by_name(int n) { return n < 0 ? throw Refused() : n; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
int through_iterators(int n) { return n < 0 ? throw Refused() : n; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
int erased(int n) { return n < 0 ? throw Refused() : n; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
bool in_a_chain(int n) { return n < 0 ? throw Refused() : true; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
struct Line {
  int price() const { return n < 0 ? throw Refused() : n; }
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  int n;
};
int copied(int n) { return n < 0 ? throw Refused() : n; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
int inserted(int n) { return n < 0 ? throw Refused() : n; }
// CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
int never_walked(int n) { return n < 0 ? throw Refused() : n; }
int caught(int n) { return n < 0 ? throw Refused() : n; }

HANDLER int total(const std::vector<int>& numbers, const std::vector<Line>& lines) {
  int sum = 0;
  for (int n : numbers | std::views::transform([](int n) { return n < 0 ? throw Refused() : n; })) sum += n;
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  for (int n : numbers | std::views::transform(by_name)) sum += n;
  for (int n : numbers | std::views::filter(in_a_chain) | std::views::take(3)) sum += n;
  for (int n : lines | std::views::transform(&Line::price)) sum += n;
  auto kept = std::views::transform(numbers, through_iterators);
  sum += std::accumulate(kept.begin(), kept.end(), 0);
  std::ranges::for_each(numbers | std::views::transform(std::function<int(int)>(erased)), [&](int n) { sum += n; });
  auto to_copy = numbers | std::views::transform(copied);
  std::vector<int> all(to_copy.begin(), to_copy.end());
  auto to_insert = numbers | std::views::transform(inserted);
  all.insert(all.end(), to_insert.begin(), to_insert.end());

  sum += (numbers | std::views::transform(never_walked)).size();
  auto guarded = numbers | std::views::transform(caught);
  try {
    for (int n : guarded) sum += n;
  } catch (const Refused&) {
  }
  return sum;
}
