// A test of a function's result is judged by the returns that can give that result.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <fstream>
#include <set>
#include <variant>

#include "order.hpp"

std::ofstream journal;
std::set<int> taken;

enum class Booking { done, taken, late, disk };

Booking book(int hour) {
  if (hour > 18) return Booking::late;
  if (taken.count(hour) != 0) return Booking::taken;
  if (!(journal << hour)) return Booking::disk;
  return Booking::done;
}

Booking book_for_all(int hour) { return book(hour); }

HANDLER void each_code_by_itself(int hour) {
  switch (book_for_all(hour)) {
    case Booking::done:
      break;
    case Booking::taken:
      throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    case Booking::late:
      throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    case Booking::disk:
      throw Error("x");
  }
}

struct Problem {
  std::string text;
};

template <class Value>
class Result {
 public:
  Result(Value value) : content_(value) {}
  Result(Problem problem) : content_(problem) {}
  bool ok() const { return content_.index() == 0; }
  Value value() const {
    if (!ok()) throw Error(std::get<1>(content_).text);
    return std::get<0>(content_);
  }

 private:
  std::variant<Value, Problem> content_;
};

Result<int> append(const std::string& text) {
  if (!(journal << text)) return Problem{"x"};
  return static_cast<int>(text.size());
}

Result<int> parse(const std::string& text) {
  if (text.size() != 11) return Problem{"x"};
  return 1;
}

HANDLER void what_a_good_result_holds_does_not_count(const Order& order) {
  if (!append(order.text).ok()) throw Error("x");
  if (!parse(order.text).ok()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

void throw_if_error(const Result<int>& result) {
  if (!result.ok()) throw Error("x");
}

HANDLER void a_helper_is_judged_at_each_call(const Order& order) {
  throw_if_error(append(order.text));
  throw_if_error(parse(order.text));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void so_is_a_method(const Order& order) {
  append(order.text).value();
  parse(order.text).value();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_result_that_has_been_tested(const Order& order) {
  const Result<int> result = parse(order.text);
  if (result.ok()) result.value();
}
