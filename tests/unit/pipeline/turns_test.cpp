#include "schedule/turns.hpp"

#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

using detail::Turns;

TEST(TakingTurns, QueuesAreServedInTheOrderInWhichTheyLinedUpAndOnceEach) {
  Turns turns(3, {1, 1, 1});
  for (const std::size_t queue : {2, 0, 2, 1}) {
    turns.line_up(queue);
  }
  turns.move_to_front(1);
  for (const std::size_t queue : {1, 2, 0}) {
    EXPECT_EQ(turns.next_queue(), queue);
  }
  EXPECT_FALSE(turns.next_queue());
}

TEST(TakingTurns, NoLimitIsPassedAndAJobAloneHasNoCompany) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<int> limits{any_int(1, 3), any_int(1, 3), any_int(1, 3)};
    Turns turns(3, limits);
    std::vector<std::optional<std::size_t>> running;
    bool wanted = false;
    for (int step = 0; step < 200; ++step) {
      const int event = any_int(0, 9);
      if (event == 0) {
        turns.want_alone(wanted = !wanted);
      } else if (event < 4) {
        turns.line_up(any_int(0, 2));
      } else if (event < 6 && !running.empty()) {
        turns.end(running.front());
        running.erase(running.begin());
      } else if (turns.may_begin_alone()) {
        turns.begin_alone(std::nullopt);
        running.emplace_back();
      } else if (const auto queue = turns.next_queue(); queue && turns.has_room(*queue)) {
        RC_ASSERT(!wanted);
        turns.begin(queue);
        running.push_back(queue);
        RC_ASSERT(std::ranges::count(running, queue) <= limits[*queue]);
      }
      RC_ASSERT(turns.running() == std::ssize(running));
      RC_ASSERT(running.size() == 1 || std::ranges::all_of(running, [](const auto& key) { return key.has_value(); }));
    }
  }));
}

}  // namespace
}  // namespace twolane::test
