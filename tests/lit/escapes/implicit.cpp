// Code that runs without a call to it in the source.
// RUN: %tidy_strictly %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s && %twolane_check -p %t/build --index-only
// RUN: %compare_slices %t/build

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <memory>
#include <twolane/errors.hpp>
#include <vector>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Refused {};

int connect_this_thread() { throw Refused(); }
// CHECK: :[[@LINE-1]]:{{.*}} warning:
int connect_at_start() { throw Refused(); }
thread_local int connection = connect_this_thread();
int shared_connection = connect_at_start();
HANDLER int uses_globals() { return connection + shared_connection; }

struct Pooled {
  static void* operator new(std::size_t) { throw Refused(); }
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
};
struct Owned {
  static void* operator new(std::size_t) { throw Refused(); }
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
};
HANDLER void allocates() {
  delete new Pooled;
  std::make_unique<Owned>();
}

struct Price {};
struct Line {};
struct Secret {};
template <>
struct fmt::formatter<Price> : fmt::formatter<int> {
  format_context::iterator format(const Price&, format_context&) const { throw Refused(); }
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
};
template <>
struct fmt::formatter<Line> : fmt::formatter<int> {
  template <class Context>
  auto format(const Line&, Context& context) const -> decltype(context.out()) { throw Refused(); }
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
};
template <>
struct fmt::formatter<Secret> : fmt::formatter<int> {
  format_context::iterator format(const Secret&, format_context&) const { throw Refused(); }
};
std::string not_a_handler() { return fmt::format("{}", Secret{}); }
HANDLER std::string formats(const Price& price, const std::vector<Line>& lines) {
  return fmt::format("{}", price) + fmt::format("{}", lines);
}

HANDLER void runs_the_loop() {
  asio::io_context loop;
  asio::post(loop, [] { throw Refused(); });
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  loop.run();
}
HANDLER void leaves_it_to_another_thread(asio::io_context& loop) {
  asio::post(loop, [] { throw Refused(); });
}
