// What counts as a handler, and which types a fail policy excuses.
// RUN: %tidy %s -- %flags | %expect %s
// The runtime is no project code when it arrives through -I either, and twolane-check agrees with the module.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %exits 1 %twolane_check -p %t/build --config={} --extra-arg=-I%runtime_include/../include/. | %expect %s
// RUN: %compare_slices %t/build

#include "shop.hpp"

#define RULE(message) \
  if ((message).quantity < 0) throw std::runtime_error("x")

using twolane::never_rejects;

void free_function(const Reserve& command) {
  RULE(command);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void through_pointer(const Reserve& command) {
  RULE(command);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void never_subscribed(const Reserve& command) { RULE(command); }

struct Overloads {
  void operator()(const Reserve& command) const {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
  void operator()(const Canceled& event) const { RULE(event); }
};

struct Service {
  void bound(const Reserve& command) {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
  void bound_the_old_way(const Reserve& command) {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }
  void unbound(const Reserve& command) { RULE(command); }
};

template <class Message>
void generic(const Message& message) {
  RULE(message);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}

void by_signature(const Reserve& command, twolane::Context&) {
  RULE(command);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void helper_with_that_signature(const Reserve& command, twolane::Context&) { RULE(command); }
void catches_its_helper(const Reserve& command, twolane::Context& context) {
  try {
    helper_with_that_signature(command, context);
  } catch (const std::runtime_error&) {
    context.publish(Canceled{});
  }
}
struct NotAMessage {
  int quantity;
};
void takes_no_message(const NotAMessage& value, twolane::Context&) { RULE(value); }

template <class Message, class Handler>
void on(twolane::Bus& bus, Handler handler) {
  bus.subscribe_command<Message>([handler](const Message& message) { handler(message); }, never_rejects);
}
void on_reserve(twolane::Bus& bus, std::function<void(const Reserve&)> handler) {
  bus.subscribe_command<Reserve>(std::move(handler), never_rejects);
}
template <class Handler>
auto logged(Handler handler) {
  return [handler](const Reserve& command) { handler(command); };
}
void decorated(const Reserve& command) {
  RULE(command);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void decorated_but_dropped(const Reserve& command) { RULE(command); }

#define SUBSCRIBE(Message, handler) bus.subscribe_command<Message>(handler, never_rejects)

void subscribe(twolane::Bus& bus, Service& service) {
  bus.subscribe_command<Reserve>(free_function, never_rejects);
  void (*pointer)(const Reserve&) = &through_pointer;
  bus.subscribe_command<Reserve>(pointer, never_rejects);
  bus.subscribe_command<Reserve>(Overloads{}, never_rejects);
  bus.subscribe_command<Reserve>(std::bind_front(&Service::bound, &service), never_rejects);
  bus.subscribe_command<Reserve>(std::bind(&Service::bound_the_old_way, &service, std::placeholders::_1), never_rejects);
  bus.subscribe_command<Reserve>(generic<Reserve>, never_rejects);
  bus.subscribe_event<Canceled>(generic<Canceled>, never_rejects);
  bus.subscribe_command<Reserve>(logged(decorated), never_rejects);
  logged(decorated_but_dropped);

  const auto named = [](const auto& command) {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
    // CHECK: :[[@LINE+2]]:7: note: the handler of 'Reserve' is subscribed here
  };
  bus.subscribe_command<Reserve>(named, never_rejects);
  on<Reserve>(bus, [](const Reserve& command) {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  on_reserve(bus, [](const Reserve& command) {
    RULE(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  SUBSCRIBE(Reserve, [](const Reserve& command) {
    if (command.sku.empty()) throw std::runtime_error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  });
  bus.subscribe_command<Reserve>([](const Reserve& command) noexcept { never_subscribed(command); }, never_rejects);
  const auto unused = [](const Reserve& command, twolane::Context&) { RULE(command); };
}

struct Busy : std::exception {};
struct VeryBusy : Busy {};
struct Paused : std::exception {};

void excused(const Reserve& command) {
  if (command.quantity == 1) throw Busy();
  if (command.quantity == 2) throw VeryBusy();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  if (command.quantity == 3) throw std::runtime_error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void excused_only_once(const Reserve& command) {
  if (command.quantity == 1) throw Busy();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}
void excused_by_the_bus(const Reserve& command) {
  if (command.quantity == 1) throw Paused();
}
void own_policy_replaces_the_buses(const Reserve& command) {
  if (command.quantity == 1) throw Paused();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
}

twolane::FailPolicy patient() {
  auto policy = twolane::FailPolicy::persistent_by_default().transient<std::runtime_error>();
  policy.semi_transient<Busy>();
  return policy;
}

void policies() {
  twolane::Bus bus({.url = "memory://", .service = "s", .fail_policy = twolane::FailPolicy().transient<Paused>()});
  bus.subscribe_command<Reserve>(excused, never_rejects, patient());
  bus.subscribe_command<Reserve>(excused_only_once, never_rejects, patient());
  bus.subscribe_command<Reserve>(excused_only_once, never_rejects);
  bus.subscribe_command<Reserve>(excused_by_the_bus, never_rejects);
  bus.subscribe_command<Reserve>(own_policy_replaces_the_buses, never_rejects, patient());
}

// With a main, only what it reaches is in the program: that includes a function object's operator.
int main() {
  twolane::Bus bus({.url = "memory://", .service = "s"});
  Service service;
  subscribe(bus, service);
}
