#include "schedule/hand_over.hpp"

#include <future>
#include <thread>

#include <gtest/gtest.h>

namespace twolane::test {
namespace {

using detail::HandOver;

TEST(HandingOver, AThreadThatIsHeldUpIsNotOvertaken) {
  std::vector<int> taken;
  std::promise<void> held_up;
  std::promise<void> go_on;
  HandOver<int> hand_over([&](int item) {
    if (item == 1) {
      held_up.set_value();
      go_on.get_future().wait();
    }
    taken.push_back(item);
  });
  hand_over.add({1, 2});
  std::thread first([&] { hand_over.run(); });
  held_up.get_future().wait();

  hand_over.add({3});
  hand_over.run();
  go_on.set_value();
  hand_over.wait_until_empty();
  EXPECT_EQ(taken, (std::vector{1, 2, 3}));
  first.join();
}

TEST(HandingOver, WhatTheFunctionItselfAddsComesLast) {
  std::vector<int> taken;
  HandOver<int> hand_over([&](int item) {
    taken.push_back(item);
    if (item != 1) return;
    hand_over.add({3});
    hand_over.run();
  });
  hand_over.add({1, 2});
  hand_over.run();
  EXPECT_EQ(taken, (std::vector{1, 2, 3}));
}

}  // namespace
}  // namespace twolane::test
