// Middleware runs around every handler of its bus, outermost first, and `next()` throws what they throw.
// RUN: %tidy %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s
// RUN: %exits 1 %twolane_check -p %t/build --config={} | %expect %s
// RUN: %twolane_check -p %t/build --config={} --lanes | FileCheck %s --check-prefix=LANES
// RUN: %compare_slices %t/build

#include <any>
#include <vendor.hpp>

#include "shop.hpp"

using twolane::Bus;
using twolane::Context;
using twolane::DomainError;
using twolane::Next;

struct TooMany : std::exception {};
void take(const Reserve& command) {
  if (command.quantity > 9) throw OutOfStock();
}
void roll_back() {}
void pass(Context& /*context*/, Next next) { next(); }

void its_throws_take_a_lane() {
  Bus bus(twolane::BusOptions{});
  Bus without(twolane::BusOptions{});
  bus.use([](Context& context, Next next) {
    if (context.message_context().empty()) throw std::runtime_error("tenant is required");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
    // CHECK: note: this middleware runs around the handler
    if (context.message_context() == "closed") throw OutOfStock();
    next();
  });
  bus.subscribe_event<Canceled>([](const Canceled&) {});
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}'OutOfStock' can escape{{.*}}[twolane-missing-on-error]
  // LANES: event orders.canceled ({{.*}}:[[@LINE-2]])
  // LANES-NEXT: EXCEPTION
  // LANES-NEXT: std::runtime_error
  // LANES-NEXT: OutOfStock
  without.subscribe_event<Canceled>([](const Canceled&) {});
  // LANES: event orders.canceled ({{.*}}:[[@LINE-1]])
  // LANES-NEXT: no throw in the project can escape
}

void any_number_of_layers_let_them_through() {
  Bus bus(twolane::BusOptions{});
  bus.use(pass);
  bus.use(pass);
  bus.use(&pass);
  bus.use([](auto&, auto next) { next(); });
  bus.use([](Context&, const std::function<void()>& next) { next(); });
  bus.use(std::function<void(Context&, Next)>(pass));
  bus.subscribe_command<Reserve>([](const Reserve& command) {
    if (command.quantity > 9) throw TooMany();
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  }, twolane::on_error(twolane::generic_rejection));
}

void an_outer_layer_catches_what_an_inner_throws() {
  Bus bus(twolane::BusOptions{});
  bus.use([](Context&, Next next) {
    try {
      next();
    } catch (const TooMany&) {
      throw DomainError("too_many", "too many");
    }
  });
  bus.use([](Context& context, Next next) {
    if (context.message_context().size() > 9) throw TooMany();
    next();
  });
  bus.subscribe_command<Reserve>([](const Reserve& command) {
    if (command.quantity > 9) throw TooMany();
  }, twolane::on_error(twolane::generic_rejection));
}

struct Transactions {
  void operator()(Context& /*context*/, Next next) const { run(next); }
  static void run(Next next) {
    roll_back();
    try {
      next();
    } catch (...) {
    // CHECK: :[[@LINE-1]]:{{.*}} warning: this clause swallows the failures of all of a handler's work
      roll_back();
    }
  }
};
void it_can_swallow() {
  Bus bus(twolane::BusOptions{});
  bus.use(Transactions{});
  bus.use([](Context&, Next next) {
    try {
      roll_back();
    } catch (...) {
    }
    try {
      next();
    } catch (...) {
      roll_back();
      throw;
    }
  });
  bus.subscribe_event<Canceled>([](const Canceled&) {});
}

void it_can_switch_lanes() {
  Bus bus(twolane::BusOptions{});
  bus.use([&bus](Context&, Next next) {
    bus.publish(Canceled{});
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-send-outside-context]
    try {
      next();
    } catch (const std::exception& error) {
      throw twolane::InfrastructureError(error.what());
      // CHECK: :[[@LINE-1]]:{{.*}} warning: this turns 'OutOfStock' into {{.*}}[twolane-lane-switch]
    }
  });
  bus.subscribe_command<Reserve>(take, twolane::on_error(twolane::generic_rejection));
}

void what_cannot_be_followed_hides_nothing(const std::any& given, vendor::Client& client) {
  Bus bus(twolane::BusOptions{});
  bus.use(std::any_cast<std::function<void(Context&, Next)>>(given));
  bus.use([&client](Context&, Next next) { client.on_received([next](const std::string&) { next(); }); });
  bus.subscribe_command<Reserve>(take, twolane::on_error(twolane::generic_rejection));
  // LANES: command products.reserve ({{.*}}:[[@LINE-1]])
  // LANES-NEXT: EXCEPTION
  // LANES-NEXT: OutOfStock
  // LANES-NEXT: ? (the middleware cannot be seen)
  // LANES-NEXT: ? (vendor::Client::on_received cannot be seen)
}

// The other options of a subscription are no mappers, even those that hold a callable.
void options_hide_no_missing_mapper() {
  Bus bus(twolane::BusOptions{});
  using twolane::on_error;
  const auto key = [](const Reserve& command) { return command.sku; };
  const twolane::Concurrency two{2};
  const twolane::Timeout limit{std::chrono::seconds(30)};
  bus.subscribe_command<Reserve>(take, two, limit, twolane::AlsoAccepts{"old"});
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  bus.subscribe_command<Reserve>(take, twolane::ordered_by(key), twolane::identified_by(&Reserve::sku));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  bus.subscribe_command<Reserve>(take, twolane::ordered_by(&Reserve::sku), on_error(refuse), two, limit);
}
