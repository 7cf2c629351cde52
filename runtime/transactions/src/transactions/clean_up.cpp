#include "transactions/clean_up.hpp"

#include <algorithm>

namespace twolane::detail {

Clock::time_point CleanUp::run() {
  using namespace std::chrono_literals;
  constexpr int batch_size = 500;
  // Deleting a row is far quicker than handling its message, so a tenth of one connection's time keeps up.
  constexpr int rest_for_each_unit_of_work = 9;

  const Clock::time_point began = Clock::now();
  if (began < due_) return due_;
  due_ = began + std::clamp<std::chrono::milliseconds>(keep_for_ / 10, 100ms, 1min);
  has_duty_ = has_duty_ || connection_.take_duty(Duty::clean_up, service_);
  if (!has_duty_) return due_;

  if (connection_.delete_from_inbox(service_, keep_for_, batch_size) == batch_size) {
    const Clock::time_point ended = Clock::now();
    due_ = std::min(due_, ended + rest_for_each_unit_of_work * (ended - began));
  } else {
    connection_.leave_duty(Duty::clean_up, service_);
    has_duty_ = false;
  }
  return due_;
}

}  // namespace twolane::detail
