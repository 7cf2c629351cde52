// Exceptions and callables that are stored on their way to a handler.
// RUN: %tidy_strictly %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s && %twolane_check -p %t/build --index-only
// RUN: %compare_slices %t/build

#include <boost/bind/bind.hpp>
#include <boost/function.hpp>
#include <functional>
#include <future>
#include <vector>
#include <vendor.hpp>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Refused {};
using Rule = std::function<void(int)>;

struct Reader {
  void keep() { failure = std::current_exception(); }
  void give_up() { keep(); }
  void forget() { ignored = std::current_exception(); }
  std::exception_ptr failure;
  std::exception_ptr ignored;
};
// A C library calls it, so no handler is seen to.
void on_word(Reader& reader, int n) noexcept {
  try {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  } catch (...) {
    reader.give_up();
  }
}
HANDLER void kept_by_a_helper(Reader& reader, int n) {
  try {
    if (n == 1) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  } catch (...) {
    reader.keep();
  }
  try {
    if (n == 2) throw Refused();
  } catch (...) {
    reader.forget();
  }
  if (reader.failure) std::rethrow_exception(reader.failure);
}

void attempt(int n, std::exception_ptr* error) {
  try {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  } catch (...) {
    *error = std::current_exception();
  }
}
std::exception_ptr current() { return std::current_exception(); }
HANDLER void given_back(int n) {
  std::exception_ptr error;
  attempt(n, &error);
  try {
    if (n == 1) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  } catch (...) {
    error = current();
  }
  if (error) std::rethrow_exception(error);
}

void take(int n) {
  if (n < 0) throw Refused();
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
}
struct Stock {
  void take(int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  }
};
HANDLER void launched(Stock& stock, int n) {
  std::async(std::launch::async, take, n).get();
  auto later = std::async(std::launch::deferred | std::launch::async, &Stock::take, &stock, n);
  later.get();
  std::async(std::launch::async, [n] {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  }).share().get();
  std::async(std::launch::async, [n] {
    if (n < 0) throw Refused();
  }).wait();
  std::packaged_task<void()> task([n] {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  });
  std::future<void> done = task.get_future();
  task();
  done.get();
}

Rule validated(Rule next) {
  next = [next](int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
    next(n);
  };
  return next;
}
void add_limit(std::vector<Rule>& rules) {
  rules.push_back([](int n) {
    if (n > 9) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  });
}
void add_all(std::vector<Rule>& rules) { add_limit(rules); }
void add_unused(std::vector<Rule>& rules) {
  rules.push_back([](int n) {
    if (n > 9) throw Refused();
  });
}
HANDLER void assigned_parameters(int n) {
  validated([](int n) {
    if (n == 1) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  })(n);
  std::vector<Rule> rules;
  std::vector<Rule> unused;
  add_all(rules);
  add_unused(unused);
  for (const Rule& rule : rules) rule(n);
}

HANDLER void swapped(int n) {
  Rule active;
  Rule staged = [](int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  };
  std::swap(active, staged);
  active(n);
}

struct Limit {
  void check(int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  }
};
HANDLER void other_libraries(Limit& limit, int n) {
  const boost::function<void(int)> bound = boost::bind(&Limit::check, &limit, boost::placeholders::_1);
  bound(n);
  boost::function<void(int)> rule = [](int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  };
  const boost::function<void(int)> copy = rule;
  copy(n);
  boost::function<void(int)> unused = [](int n) {
    if (n < 0) throw Refused();
  };
  vendor::Signal<void(int)> signal;
  signal.connect([](int n) {
    if (n < 0) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  });
  signal(n);
}
