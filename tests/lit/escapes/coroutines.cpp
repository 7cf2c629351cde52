// What a coroutine throws goes to its promise, which decides whether it reaches the caller.
// RUN: %tidy_strictly %s -- %flags | %expect %s

#include <coroutine>
#include <exception>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Refused {};
int limit;

struct Defaults {
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {}
};
template <class Promise>
struct Task {
  struct promise_type : Promise {
    Task get_return_object() { return {this}; }
  };
  bool await_ready() { return true; }
  void await_suspend(std::coroutine_handle<>) {}
  void await_resume() { promise->result(); }
  promise_type* promise;
};

struct Drops : Defaults {
  void unhandled_exception() {}
};
struct Terminates : Defaults {
  void unhandled_exception() { std::terminate(); }
};
struct Rethrows : Defaults {
  void unhandled_exception() { throw; }
};
struct Keeps : Defaults {
  void unhandled_exception() { keep(); }
  void keep() { error = std::current_exception(); }
  void result() {
    if (error) std::rethrow_exception(error);
  }
  std::exception_ptr error;
};
struct Elsewhere : Defaults {
  void unhandled_exception();
};

Task<Drops> dropped(int n) {
  if (n < 0) throw Refused();
  co_return;
}
Task<Terminates> terminated(int n) {
  if (n < 0) throw Refused();
  co_return;
}
Task<Rethrows> rethrown(int n) {
  if (n < 0) throw Refused();
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  co_return;
}
Task<Keeps> kept(int n) noexcept {
  if (n < 0) throw Refused();
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  co_return;
}
Task<Keeps> never_called(int n) {
  if (n < 0) throw Refused();
  co_return;
}
Task<Keeps> caught_by_its_caller(int n) {
  if (n < 0) throw Refused();
  co_return;
}
Task<Keeps> awaits(int n) {
  try {
    co_await caught_by_its_caller(n);
  } catch (const Refused&) {
  }
  co_await kept(n);
}
Task<Elsewhere> unknown(int n) {
  if (n < 0) throw Refused();
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  co_return;
}

struct Throws {
  Throws() {
    if (limit == 1) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  }
  std::suspend_never initial_suspend() {
    if (limit == 2) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
    return {};
  }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {
    if (limit == 3) throw Refused();
  }
  void unhandled_exception() {
    if (limit == 4) throw Refused();
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
  }
};
Task<Throws> in_the_promise() { co_return; }

struct Slot {
  struct promise_type : Drops {
    Slot get_return_object() {
      if (limit == 5) throw Refused();
      // CHECK: :[[@LINE-1]]:{{.*}} warning:
      return {};
    }
  };
};
Slot in_the_return_object() { co_return; }

HANDLER void handle(int n) {
  dropped(n);
  terminated(n);
  rethrown(n);
  awaits(n).await_resume();
  unknown(n);
  in_the_promise();
  in_the_return_object();
}
