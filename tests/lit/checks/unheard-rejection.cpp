// A rejection that nothing listens for.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %exits 1 %twolane_check -p %t/build --config='{CheckOptions: {twolane-unheard-rejection.Enabled: true}}' \
// RUN:   | %expect %s
// RUN: %compare_slices %t/build
// It is off unless it is asked for, and quiet on what is heard elsewhere.
// RUN: %twolane_check -p %t/build --config={}
// RUN: %twolane_check -p %t/build --config='{CheckOptions: {twolane-unheard-rejection.Enabled: true, \
// RUN:   twolane-unheard-rejection.HeardElsewhere: "^orders[.]"}}'

#include "shop.hpp"

struct Refund {
  static constexpr std::string_view topic = "orders.refund";
  int amount = 0;
};
TWOLANE_JSON(Refund, amount)

void subscribe(twolane::Bus& bus) {
  bus.subscribe_command<Reserve>([](const Reserve&) {}, twolane::on_error(refuse));
  bus.subscribe_event<ReserveRejected>([](const ReserveRejected&) {});
  bus.subscribe_command<Refund>([](const Refund&) {}, twolane::on_error(twolane::generic_rejection));
  // CHECK: :[[@LINE-1]]:7: warning: nothing in the analysed programs listens for 'twolane::Rejected<Refund>' on 'orders.refund_rejected': a refused 'Refund' would go unnoticed [twolane-unheard-rejection]
  bus.subscribe_event<Canceled>([](const Canceled&) {}, twolane::never_rejects);
}
