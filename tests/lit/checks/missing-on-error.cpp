// RUN: %tidy %s -- %flags 2> %t.err | %expect %s
// RUN: FileCheck %s --check-prefix=NOTICE --implicit-check-not=twolane: < %t.err
// RUN: rm -rf %t && %database %t/build %s && %twolane_check -p %t/build --index-only
// RUN: %compare_slices %t/build
// NOTICE: twolane: a handler calls code that cannot be seen from its file ({{.*}}), and no compile_commands.json lists

#include "shop.hpp"

using twolane::on_error;
using Mapper = std::function<ReserveRejected(const Reserve&, const twolane::DomainError&)>;

void nothing(const Reserve&) {}
void elsewhere(int quantity);
void elsewhere_but_noexcept() noexcept;
void handler_elsewhere(const Canceled& event);
void take(int quantity) {
  if (quantity > 9) throw OutOfStock();
}

void commands(twolane::Bus& bus, const Mapper& given) {
  bus.subscribe_command<Reserve>(nothing);
  // CHECK: :[[@LINE-1]]:7: warning: command 'Reserve' has no on_error mapper: a DomainError would park it, and its sender would get no rejection [twolane-missing-on-error]
  bus.subscribe_command<Reserve>([](const Reserve& command) { take(command.quantity); }, twolane::FailPolicy());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  // CHECK: :[[@LINE-2]]:{{.*}} note: a lambda calls 'take' here
  // CHECK: note: 'OutOfStock' is thrown here
  bus.subscribe_command<Reserve>(nothing, on_error(refuse));
  bus.subscribe_command<Reserve>(nothing, twolane::Queue{}, on_error(twolane::generic_rejection));
  bus.subscribe_command<Reserve>(nothing, on_error(twolane::park));
  bus.subscribe_command<Reserve>(nothing, twolane::never_rejects);
  bus.subscribe_command<Reserve>(nothing);  // NOLINT(twolane-missing-on-error)

  bus.subscribe_command<Reserve>(nothing, on_error(nullptr));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  ReserveRejected (*null_pointer)(const Reserve&, const twolane::DomainError&) = nullptr;
  bus.subscribe_command<Reserve>(nothing, on_error(null_pointer));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: command 'Reserve' has a null on_error mapper{{.*}}[twolane-missing-on-error]
  bus.subscribe_command<Reserve>(nothing, on_error(Mapper{}));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  Mapper empty;
  const auto option = on_error(empty);
  bus.subscribe_command<Reserve>(nothing, option);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]
  Mapper filled;
  filled = refuse;
  bus.subscribe_command<Reserve>(nothing, on_error(filled));
  bus.subscribe_command<Reserve>(nothing, on_error(given));
}

void events(twolane::Bus& bus) {
  bus.subscribe_event<Canceled>([](const Canceled& event) { std::to_string(event.quantity); });
  bus.subscribe_event<Canceled>([](const Canceled&) { elsewhere_but_noexcept(); });
  bus.subscribe_event<Canceled>([](const Canceled&) { throw twolane::InfrastructureError("x"); });
  bus.subscribe_event<Canceled>([](const Canceled& event) {
    try {
      take(event.quantity);
      elsewhere(event.quantity);
    } catch (const twolane::DomainError&) {
    }
  });
  bus.subscribe_event<Canceled>([](const Canceled& event) { take(event.quantity); });
  // CHECK: :[[@LINE-1]]:{{.*}} warning: event 'Canceled' has no on_error mapper, but 'OutOfStock' can escape{{.*}}[twolane-missing-on-error]
  bus.subscribe_event<Canceled>([](const Canceled& event) { elsewhere(event.quantity); });
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}calls code that cannot be seen{{.*}}[twolane-missing-on-error]
  // CHECK: note: what 'elsewhere' throws cannot be seen
  bus.subscribe_event<Canceled>(handler_elsewhere);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-missing-on-error]

  bus.subscribe_event<Canceled>(handler_elsewhere, twolane::never_rejects);
  bus.subscribe_event<Canceled>([](const Canceled& event) { take(event.quantity); }, twolane::never_rejects);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: event 'Canceled' is marked never_rejects, but 'OutOfStock' can escape{{.*}}[twolane-missing-on-error]
}

template <class Message, class Handler, class... Options>
void command(twolane::Bus& bus, Handler&& handler, Options&&... options) {
  bus.subscribe_command<Message>(std::forward<Handler>(handler), std::forward<Options>(options)...);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: command 'Canceled'{{.*}}[twolane-missing-on-error]
}

void through_a_wrapper(twolane::Bus& bus) {
  command<Reserve>(bus, nothing, on_error(refuse));
  command<Canceled>(bus, handler_elsewhere);
  // CHECK: :[[@LINE-1]]:3: note: subscribed through this call
}
