// Each step of docs/runtime/changes.md.

#include "scene.hpp"

namespace twolane::test::changes {

namespace earlier {
struct ShipOrder {
  static constexpr std::string_view topic = "shipping.ship_order";
  std::string order_id;
};
TWOLANE_JSON(ShipOrder, order_id)

enum class Speed { standard };
TWOLANE_ENUM(Speed, standard)
}  // namespace earlier

struct ShipOrder {
  static constexpr std::string_view topic = "shipping.ship_order";
  std::string order_id;
  std::string warehouse = "main";  // new in this release
};
TWOLANE_JSON(ShipOrder, order_id, TWOLANE_DEFAULTED(warehouse))

struct NeedsWarehouse {
  std::string order_id;
  std::string warehouse;
};
TWOLANE_JSON(NeedsWarehouse, order_id, warehouse)

struct BothIds {
  std::string order_id;
  std::optional<int> number;
};
TWOLANE_JSON(BothIds, order_id, number)

struct NewIdOnly {
  int number;
};
TWOLANE_JSON(NewIdOnly, number)

struct Respelled {
  std::string orderid;
};
TWOLANE_JSON(Respelled, orderid)

enum class Speed { standard, express };
TWOLANE_ENUM(Speed, standard, express)

enum class TolerantSpeed { unknown, standard };
TWOLANE_ENUM_WITH_FALLBACK(TolerantSpeed, unknown, standard)

struct DispatchOrder {
  static constexpr std::string_view topic = "shipping.dispatch_order";
  std::string order_id;
};
TWOLANE_JSON(DispatchOrder, order_id)

/// What a reader with one release's type makes of what a sender with another's wrote.
template <class Reader, class Sent>
Reader read_as(const Sent& sent) {
  return detail::decode<Reader>(detail::write_text(detail::write_erased<Sent>, &sent, false));
}

TEST(ChangingAMessage, AMemberWithADefaultCanBeAddedInAnyOrder) {
  EXPECT_EQ(read_as<ShipOrder>(earlier::ShipOrder{"o"}).warehouse, "main");
  EXPECT_EQ(read_as<earlier::ShipOrder>(ShipOrder{"o", "east"}).order_id, "o");
}

TEST(ChangingAMessage, AMemberIsRemovedFromTheReadersFirst) {
  EXPECT_EQ(read_as<earlier::ShipOrder>(NeedsWarehouse{"o", "east"}).order_id, "o");
  EXPECT_THROW(read_as<NeedsWarehouse>(earlier::ShipOrder{"o"}), CodecError);
}

TEST(ChangingAMessage, AMemberIsRenamedBySendingBoth) {
  EXPECT_EQ(read_as<earlier::ShipOrder>(BothIds{"7", 7}).order_id, "7");
  EXPECT_EQ(read_as<BothIds>(earlier::ShipOrder{"7"}).number, std::nullopt);
  EXPECT_EQ(read_as<NewIdOnly>(BothIds{"7", 7}).number, 7);
  EXPECT_EQ(read_as<Respelled>(earlier::ShipOrder{"o"}).orderid, "o");
  EXPECT_EQ(read_as<earlier::ShipOrder>(Respelled{"o"}).order_id, "o");
}

TEST(ChangingAMessage, ANameOrAnAlternativeIsAddedToTheReadersFirst) {
  EXPECT_EQ(read_as<Speed>(earlier::Speed::standard), Speed::standard);
  EXPECT_THROW(read_as<earlier::Speed>(Speed::express), CodecError);
  EXPECT_EQ(read_as<TolerantSpeed>(Speed::express), TolerantSpeed::unknown);
  using Wider = std::variant<NewIdOnly, BothIds>;
  EXPECT_EQ(read_as<Wider>(std::variant<BothIds>()).index(), 1U);
  EXPECT_THROW(read_as<std::variant<BothIds>>(Wider()), CodecError);
}

class Changes : public Scene {
 protected:
  void TearDown() override {
    if (!in_memory()) delete_queues(url, {queue});
    Scene::TearDown();
  }

  /// Runs the first release once, which leaves its queue and its binding in the broker.
  void run_first_release() {
    Bus bus(options());
    bus.subscribe_command<ShipOrder>([](const ShipOrder&) {}, never_rejects);
    bus.start();
  }

  void subscribe_to_both(Bus& bus) {
    const auto dispatch = [this](const DispatchOrder& order) {
      if (order.order_id == "refuse") throw OutOfStock();
      if (order.order_id == "break") throw InvariantError("a bug");
      handled.put(order.order_id);
    };
    bus.subscribe_command<DispatchOrder>(dispatch, twolane::on_error(twolane::generic_rejection),
                                         twolane::AlsoAccepts{"shipping.ship_order"},
                                         twolane::Queue{.name = bus.service() + "/shipping.ship_order"});
  }

  const std::string queue = service + "/shipping.ship_order";
  Mailbox<std::string> handled;
};

TEST_F(Changes, ARenamedTopicKeepsItsBacklogAndServesBothKindsOfSender) {
  run_first_release();
  Bus sender(other_options());
  sender.send(ShipOrder{"waiting"});
  {
    Bus bus(options());
    subscribe_to_both(bus);
    bus.start();
    sender.send(ShipOrder{"old"});
    sender.send(DispatchOrder{"new"});
    EXPECT_THAT(handled.take(3), ElementsAre("waiting", "old", "new"));
  }
  Bus bus(options());
  bus.subscribe_command<DispatchOrder>([&](const DispatchOrder& order) { handled.put(order.order_id); },
                                       Queue{.name = queue});
  bus.start();
  sender.send(ShipOrder{"late"});
  sender.send(DispatchOrder{"last"});
  EXPECT_EQ(handled.take(), "last");
  EXPECT_THAT(text_in(take_parked(), "twolane-exception-message"), HasSubstr("shipping.ship_order"));
}

TEST_F(Changes, EachSenderHearsRejectionsAndFaultsUnderTheNameThatItSent) {
  Bus bus(options());
  subscribe_to_both(bus);
  bus.start();
  Bus sender(other_options());
  const auto expect_both_answers = [&]<class Command>(const Command& refused, const Command& broken) {
    EXPECT_TRUE(std::holds_alternative<Rejected<Command>>(sender.request<Reserved>(refused).get()));
    EXPECT_TRUE(std::holds_alternative<Faulted<Command>>(sender.request<Reserved>(broken).get()));
  };
  expect_both_answers(ShipOrder{"refuse"}, ShipOrder{"break"});
  expect_both_answers(DispatchOrder{"refuse"}, DispatchOrder{"break"});
}

TEST_F(Changes, ARetiredSubscriptionsQueueFillsUntilItIsDeleted) {
  run_first_release();
  Bus sender(other_options());
  sender.send(ShipOrder{"unheard"});
  EXPECT_THAT(probe.take(queue).body, HasSubstr("unheard"));
  // memory:// has no operator to delete a queue.
  if (in_memory()) return;
  delete_queues(url, {queue});
  EXPECT_THAT([&] { sender.send(ShipOrder{"o"}); }, ::testing::Throws<PublishError>(::testing::Property(
                                                        &PublishError::cause, PublishError::Cause::unroutable)));
  EXPECT_NO_THROW(sender.publish(ShipOrder{"o"}));
}

}  // namespace twolane::test::changes
