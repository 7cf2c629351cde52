// The ways an exception gets from a callee to a handler, and the ways it does not.
// RUN: %tidy %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s
// As a program, and not a library, it has only what its main reaches.
// RUN: %exits 1 %twolane_check -p %t/build --config={} --extra-arg=-DPROGRAM | %expect %s
// RUN: %compare_slices %t/build

#include <algorithm>
#include <future>
#include <map>
#include <memory>
#include <ranges>
#include <thread>
#include <variant>
#include <vector>
#include <vendor.hpp>

#define HANDLER [[clang::annotate("twolane::handler")]]
#define RULE(n) \
  if ((n) < 0) throw std::runtime_error("x")

int in_argument(int n) {
  RULE(n);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  // CHECK: note: 'arguments' is a handler
  // CHECK: note: 'arguments' calls 'between' here
  // CHECK: note: 'between' calls 'in_argument' here
  return n;
}
int between(int n) { return std::max(in_argument(n), 1); }
// For code that is given no input: a plain refusal on a value of which nothing is known.
int stock() noexcept;
#define STOCK_RULE(n) \
  if ((n) < 0) throw std::runtime_error("sold out")
int in_default_argument() {
  STOCK_RULE(stock());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  return 0;
}
int in_unused_default() {
  STOCK_RULE(stock());
  return 0;
}
void with_defaults(int = in_unused_default(), int = in_default_argument()) {}
HANDLER void arguments(int n) { with_defaults(between(n)); }

int in_member_initialiser() {
  STOCK_RULE(stock());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  return 0;
}
struct Base {
  explicit Base(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Part {
  Part() {
    STOCK_RULE(stock());
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Whole : Base {
  using Base::Base;
  Part part;
  int value = in_member_initialiser();
};
struct Commit {
  ~Commit() noexcept(false) {
    STOCK_RULE(stock());
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Session {
  Commit commit;
};
void cleanup() { STOCK_RULE(stock()); }
struct Guard {
  ~Guard() { cleanup(); }
};
HANDLER void objects(int n) {
  Whole whole(n);
  Session session;
  Guard guard;
}

struct Unique {
  explicit Unique(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
  explicit Unique(const char*) { STOCK_RULE(stock()); }
};
struct Shared {
  explicit Shared(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Emplaced {
  explicit Emplaced(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Mapped {
  explicit Mapped(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
HANDLER void factories(int n) {
  std::make_unique<Unique>(n);
  std::make_shared<Shared>(n);
  std::vector<Emplaced>().emplace_back(n);
  std::map<int, Mapped>().try_emplace(1, n);
}

void by_pointer(int n) {
  RULE(n);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
HANDLER void algorithms(std::vector<int> items, std::variant<int, long> choice, vendor::Client& client) {
  std::for_each(items.begin(), items.end(), by_pointer);
  std::sort(items.begin(), items.end(), [](int a, int b) {
    RULE(a);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
    return a < b;
  });
  std::ranges::for_each(items, [](int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  std::visit([](auto n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }, choice);
  client.transaction([&] {
    RULE(items[0]);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  std::async([&] {
    RULE(items[0]);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }).get();
}

HANDLER void never_run_here(int n, vendor::Client& client) {
  const auto unused = [n] { RULE(n); };
  std::function<void()> stored = [n] { RULE(n); };
  std::vector<std::function<void()>> later;
  later.push_back(stored);
  later.emplace_back([n] { RULE(n); });
  std::thread([n] { RULE(n); }).join();
  client.on_received([n](const std::string&) { RULE(n); });
}

int unevaluated(int n) {
  RULE(n);
  return n;
}
void sealed(int n) noexcept { unevaluated(n); }
template <bool enabled>
void discarded(int n) {
  if constexpr (enabled) unevaluated(n);
}
HANDLER void boundaries(int n) {
  (void)sizeof(unevaluated(n));
  (void)noexcept(unevaluated(n));
  (void)typeid(unevaluated(n));
  decltype(unevaluated(n)) same = n;
  discarded<false>(same);
  if constexpr (false) unevaluated(n);
  sealed(n);
}

void ping(int n);
void pong(int n) {
  RULE(n);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  ping(n - 1);
}
void ping(int n) { pong(n); }
template <class Work>
void twice(Work work) {
  work();
}
void nest(const std::function<void()>& work, int depth) {
  if (depth == 0) return work();
  nest([&] { work(); }, depth - 1);
}
HANDLER void recursion(int n) {
  ping(n);
  nest([n] {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }, 9);
  // Two instantiations that differ only in their lambda.
  try {
    twice([n] { RULE(n); });
  } catch (...) {
  }
  twice([] {});
}

void with_transaction(const std::function<void()>& work) { work(); }
void with_retry(const std::function<void()>& work) {
  with_transaction([&] { work(); });
}
void best_effort(void (*work)(int)) {
  try {
    work(1);
  } catch (const std::exception&) {
  }
}
HANDLER void callbacks(int n) {
  with_retry([n] {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  best_effort([](int n) { RULE(n); });
}
void not_a_handler(int n) {
  with_retry([n] { RULE(n); });
}

struct Engine {
  explicit Engine(std::function<void(int)> validator) : validate(std::move(validator)) {}
  void step(int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
  HANDLER void run(int n) {
    validate(n);
    price(n);
    (this->*next)(n);
    for (const auto& [name, rule] : rules) rule(n);
  }
  std::function<void(int)> validate;
  std::function<void(int)> on_shutdown;
  void (*price)(int) = nullptr;
  void (Engine::*next)(int) = &Engine::step;
  std::map<std::string, std::function<void(int)>> rules;
};
void wire_up() {
  auto engine = std::make_unique<Engine>([](int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  engine->price = [](int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  };
  engine->rules["a"] = [](int n) {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  };
  engine->on_shutdown = [](int n) { RULE(n); };
}

struct Policy {
  virtual ~Policy() = default;
  virtual void apply(int n) { RULE(n); }
  virtual void audit(int) {}
};
struct Strict : Policy {
  void apply(int n) override {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
struct Lenient : Policy {
  void apply(int) override {}
  void audit(int n) override { RULE(n); }
};
struct MadeShared : Policy {
  void apply(int n) override {
    RULE(n);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
};
const std::shared_ptr<Policy> fallback = std::make_shared<MadeShared>();
struct NeverMade : Policy {
  void apply(int n) override { RULE(n); }
};
std::unique_ptr<Policy> choose(bool strict) {
  if (strict) return std::make_unique<Strict>();
  return std::make_unique<Lenient>();
}
HANDLER void virtual_calls(Policy& policy, int n) {
  policy.apply(n);
  Strict strict;
  Policy& known = strict;
  known.audit(n);
  std::unique_ptr<Policy> owned = std::make_unique<Strict>();
  owned->audit(n);
}

#ifdef PROGRAM
int main() {
  vendor::Client client;
  arguments(1);
  objects(1);
  factories(1);
  algorithms({}, 1, client);
  never_run_here(1, client);
  boundaries(1);
  recursion(1);
  callbacks(1);
  not_a_handler(1);
  wire_up();
  Engine(nullptr).run(1);
  virtual_calls(*choose(true), 1);
}
#endif
