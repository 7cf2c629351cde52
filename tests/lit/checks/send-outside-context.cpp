// RUN: %tidy %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s
// RUN: %exits 1 %twolane_check -p %t/build --config={} | %expect %s
// RUN: %compare_slices %t/build

#include <thread>

#include "shop.hpp"

using twolane::Bus;
using twolane::Context;
using twolane::never_rejects;

struct Notifier {
  void canceled(const std::string& sku) noexcept {
    bus.publish(Canceled{sku});
    // CHECK: :[[@LINE-1]]:{{.*}} warning: 'Bus::publish' in a handler sends 'Canceled' at once, outside the transaction and the correlation, even if the handler then fails [twolane-send-outside-context]
    // CHECK: note: the handler of 'Reserve' is subscribed here
    // CHECK: note: a lambda calls 'Notifier::canceled' here
  }
  void started() { bus.publish(Canceled{}); }
  Bus& bus;
};

void serve() {
  Bus bus(twolane::BusOptions{});
  Bus other(twolane::BusOptions{});
  Notifier notifier{bus};
  bus.subscribe_command<Reserve>([&](const Reserve& command) { notifier.canceled(command.sku); }, never_rejects);
  bus.subscribe_event<Canceled>([&](const Canceled& event, Context& context) {
    bus.send(Reserve{event.sku});
    // CHECK: :[[@LINE-1]]:{{.*}} warning: 'Bus::send'
    bus.publish_async(event, nullptr);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: 'Bus::publish_async'
    context.send(Reserve{event.sku});
    other.send(Reserve{event.sku});
    bus.publish(event);  // NOLINT(twolane-send-outside-context)
    std::thread([&bus] { bus.send(Reserve{}); }).detach();
  });
  notifier.started();
  bus.send(Reserve{});
}

struct Refusals {
  Canceled operator()(const Canceled& event, const twolane::DomainError&) const {
    bus.publish(event);  // Not the overload for the subscribed message.
    return event;
  }
  ReserveRejected operator()(const Reserve& command, const twolane::DomainError&) const {
    bus.send(command);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: 'Bus::send' in a mapper
    return {};
  }
  Bus& bus;
};

void refuse(Bus& bus) {
  bus.subscribe_command<Reserve>([](const Reserve&) {}, twolane::on_error(Refusals{bus}));
  const auto mapper = [&bus](const Reserve& command, const twolane::DomainError&) {
    bus.publish(Canceled{command.sku});
    // CHECK: :[[@LINE-1]]:{{.*}} warning: 'Bus::publish' in a mapper sends 'Canceled' at once, outside the correlation, and again if the message is delivered again
    return ReserveRejected{};
  };
  bus.subscribe_command<Reserve>([](const Reserve&) {}, twolane::on_error(mapper));
}

// It has no Context, so the bus is its only way.
[[clang::annotate("twolane::handler")]] void on_http_request(Bus& bus, int quantity) {
  bus.send(Reserve{"sku", quantity});
}
