#include <ostream>

#include <twolane/testing.hpp>

#include "codec/text.hpp"

namespace twolane {

std::ostream& operator<<(std::ostream& out, Category category) { return out << to_string(category); }
std::ostream& operator<<(std::ostream& out, Lane lane) { return out << to_string(lane); }
std::ostream& operator<<(std::ostream& out, Outcome outcome) { return out << to_string(outcome); }

namespace testing {

void WireMessage::expect_topic(std::string_view expected) const {
  if (topic == expected) return;
  throw InvariantError("the message is on " + detail::quote(topic) + ", not on " + detail::quote(expected));
}

const WireMessage& Result::rejection_message() const {
  if (outcome != Outcome::rejected || outgoing.empty()) {
    throw InvariantError("the message was not rejected: " + log_line(*this));
  }
  // The rejection is last. Any earlier messages were sent by the handler directly through the bus.
  return outgoing.back();
}

std::ostream& operator<<(std::ostream& out, const Result& result) { return out << log_line(result); }

}  // namespace testing
}  // namespace twolane
