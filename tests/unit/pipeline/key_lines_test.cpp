#include "schedule/key_lines.hpp"

#include <map>

#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

using detail::KeyLines;

/// Plays the broker and the workers for a `KeyLines`, and checks what it hands out. A message's tag is its sequence
/// number.
class KeyedWorld {
 public:
  void arrive(std::size_t key, bool suspect = false) {
    key_of_[++last_] = key;
    unfinished_[key].push_back(last_);
    detail::Arrival arrival = arrival_of(last_);
    arrival.suspect = suspect;
    arrival.place = detail::Place{last_};
    lines.add({std::move(arrival), key});
    take_actions();
  }

  /// False when nothing may run.
  bool start() {
    auto sequence = running_.empty() ? lines.next_alone() : std::nullopt;
    if (!sequence) sequence = lines.next([](const detail::Arrival&) { return true; });
    if (!sequence) return false;
    RC_ASSERT(unfinished_[key_of_[*sequence]].front() == *sequence);
    RC_ASSERT(due_[*sequence] <= now_);
    RC_ASSERT(running_.insert(*sequence).second);
    lines.take(*sequence);
    return true;
  }

  void finish(std::optional<detail::Clock::duration> retry_after) {
    if (running_.empty()) return;
    const KeyLines::Sequence sequence = running_.extract(running_.begin()).value();
    if (retry_after) {
      due_[sequence] = now_ + *retry_after;
      held_.insert(sequence);
      returning_.push_back(sequence);
    } else {
      unfinished_[key_of_[sequence]].pop_front();
    }
    lines.settled(sequence, retry_after, now_);
    take_actions();
  }

  void confirm_a_copy() {
    if (unconfirmed_.empty()) return;
    lines.settled(unconfirmed_.front(), detail::Clock::duration{}, now_);
    unconfirmed_.pop_front();
    take_actions();
  }

  void deliver_a_copy() {
    if (returning_.empty()) return;
    detail::Arrival copy = arrival_of(returning_.front());
    RC_ASSERT(lines.add_copy(copy, returning_.front(), 0));
    returning_.pop_front();
    take_actions();
  }

  void pass(detail::Clock::duration time, bool renew) {
    lines.tick(now_ += time);
    if (renew) lines.renew_before(now_);
    take_actions();
  }

  void stop() {
    lines.stop();
    take_actions();
  }

  std::size_t unfinished() const {
    std::size_t count = 0;
    for (const auto& [key, line] : unfinished_) {
      count += line.size();
    }
    return count;
  }

  bool all_are_held() const {
    return std::ranges::all_of(
        unfinished_, [&](const auto& line) { return line.second.empty() || held_.contains(line.second.back()); });
  }

  KeyLines lines;

 private:
  detail::Arrival arrival_of(KeyLines::Sequence sequence) const {
    return {{std::make_unique<detail::Envelope>(), {.tag = static_cast<std::uint64_t>(sequence)}, false, now_}};
  }

  void take_actions() {
    for (const detail::Arrival& arrival : lines.take_actions().hold) {
      const KeyLines::Sequence sequence = arrival.place->sequence;
      // The next owner reads the held queue first, so all that comes before it in its key must be there already.
      for (const KeyLines::Sequence earlier : unfinished_[key_of_[sequence]]) {
        RC_ASSERT(earlier >= sequence || held_.contains(earlier));
      }
      held_.insert(sequence);
      unconfirmed_.push_back(sequence);
      returning_.push_back(sequence);
    }
  }

  detail::Clock::time_point now_;
  KeyLines::Sequence last_ = 0;
  std::map<KeyLines::Sequence, std::size_t> key_of_;
  std::map<KeyLines::Sequence, detail::Clock::time_point> due_;
  std::map<std::size_t, std::deque<KeyLines::Sequence>> unfinished_;
  std::set<KeyLines::Sequence> running_;
  std::set<KeyLines::Sequence> held_;
  std::deque<KeyLines::Sequence> unconfirmed_;
  std::deque<KeyLines::Sequence> returning_;
};

void disturb(KeyedWorld& world) {
  for (int step = 0; step < 150; ++step) {
    switch (any_int(0, 6)) {
      case 0:
        world.arrive(any_int(0, 3), any_int(0, 9) == 0);
        break;
      case 1:
      case 2:
        world.start();
        break;
      case 3:
        world.finish(any_bool() ? std::nullopt : std::optional(milliseconds(any_int(0, 2) * 100)));
        break;
      case 4:
        world.confirm_a_copy();
        break;
      case 5:
        world.deliver_a_copy();
        break;
      default:
        world.pass(30ms, any_int(0, 9) == 0);
    }
  }
}

void run_out(KeyedWorld& world) {
  for (int step = 0; step < 500; ++step) {
    world.finish(std::nullopt);
    world.confirm_a_copy();
    world.deliver_a_copy();
    world.pass(100ms, false);
    world.start();
  }
}

TEST(KeyOrder, WhateverTheTimingOnlyAKeysOldestMessageRunsNeverEarlyAndAllEnd) {
  EXPECT_TRUE(rc::check([] {
    KeyedWorld world;
    disturb(world);
    run_out(world);
    RC_ASSERT(world.unfinished() == 0U);
  }));
}

TEST(KeyOrder, AfterAStopAllThatHasNotEndedIsInTheHeldQueue) {
  EXPECT_TRUE(rc::check([] {
    KeyedWorld world;
    disturb(world);
    world.stop();
    RC_ASSERT(!world.start());
    run_out(world);
    RC_ASSERT(world.all_are_held());
  }));
}

TEST(OrderKeys, OneValueHasOneHashWhateverItsType) {
  EXPECT_EQ(detail::key_hash(42), detail::key_hash(std::string("42")));
  EXPECT_EQ(detail::key_hash(std::uint64_t{42}), detail::key_hash(std::optional<short>(42)));
  EXPECT_EQ(detail::key_hash(std::tuple("a", 1)), detail::key_hash(std::vector<std::string>{"a", "1"}));
  EXPECT_NE(detail::key_hash(std::pair(1, 2)), detail::key_hash(std::pair(2, 1)));
}

class OrderInATestBus : public ::testing::Test {
 protected:
  OrderInATestBus() {
    const Queue queue{"test/seats"};
    bus.subscribe_command<Book>(
        [this](const Book& command) {
          if (command.seat == "a" && down) throw NetworkError();
          trace += "book " + command.seat + ", ";
        },
        never_rejects, queue, ordered_by(&Book::seat));
    bus.subscribe_event<Booked>([this](const Booked& event) { trace += "booked " + event.seat + ", "; }, never_rejects,
                                queue, ordered_by([](const Booked& event) {
                                  if (event.seat.empty()) throw std::out_of_range("no seat");
                                  return event.seat;
                                }));
  }

  bool down = true;
  std::string trace;
  TestBus bus;
};

TEST_F(OrderInATestBus, AWaitingMessageHoldsBackItsOwnKeyOnly) {
  bus.deliver(Book{"a"});
  EXPECT_EQ(bus.deliver(Booked{"a"}).attempt, 0);
  bus.deliver(Booked{"b"});
  down = false;
  bus.advance(1999ms);
  EXPECT_EQ(trace, "booked b, ");
  bus.advance(1ms);
  EXPECT_EQ(trace, "booked b, book a, booked a, ");
}

TEST_F(OrderInATestBus, AParkedMessageFreesItsKey) {
  bus.deliver(Book{"a"});
  bus.deliver(Booked{"a"});
  bus.run_retries();
  EXPECT_EQ(header_integer(bus.parked().at(0).headers, "twolane-attempts"), 4);
  EXPECT_EQ(trace, "booked a, ");
}

TEST_F(OrderInATestBus, AMessageWhoseKeyCannotBeReadIsParkedWithTheCause) {
  EXPECT_THAT(bus.deliver(Booked{""}).note, HasSubstr("ordered_by"));
  EXPECT_THAT(bus.deliver_body(Book::topic, "{").note, HasSubstr("does not decode"));
  EXPECT_THAT(bus.parked(), SizeIs(2));
}

TEST(OrderWithABreaker, ProbesTryOtherKeysAndTheOrderOutlastsTheOutage) {
  bool down = true;
  std::string trace;
  TestBus bus;
  bus.subscribe_command<Book>(
      [&](const Book& command) {
        if (down || command.seat == "a1") throw NetworkError();
        trace += command.seat + ' ';
      },
      never_rejects, ordered_by([](const Book& command) { return command.seat[0]; }),
      FailPolicy().circuit_breaker({.threshold = 2}));
  for (const char* seat : {"a1", "b1", "b2", "a2", "b3"}) {
    bus.deliver(Book{seat});
  }
  bus.advance(30min);
  EXPECT_THAT(bus.parked(), IsEmpty());
  down = false;
  bus.advance(1min);
  EXPECT_EQ(trace, "b1 b2 b3 a2 ");
}

}  // namespace
}  // namespace twolane::test
