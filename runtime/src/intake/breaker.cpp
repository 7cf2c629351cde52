#include "intake/breaker.hpp"

namespace twolane::detail {

void Breaker::succeeded(bool as_probe) {
  // Any other handler began before the breaker opened, so its success says nothing about the present.
  if (open_ && !as_probe) return;
  open_ = false;
  outage_began_.reset();
  recent_.clear();
}

bool Breaker::failed(const FailedMessage& message, Time now) {
  if (!open_ && message.first_attempt && now - last_failure_ > settings_.window) outage_began_.reset();
  last_failure_ = now;
  open_ = recent_.add(message, now) || open_;
  if (!open_) return false;
  if (!outage_began_) outage_began_ = now;
  probe_at_ = now + settings_.probe_interval;
  return now - *outage_began_ < settings_.give_up_after;
}

}  // namespace twolane::detail
