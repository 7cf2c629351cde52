#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <twolane/answer.hpp>

#include "transport/transport.hpp"

namespace twolane::detail {

/// The requests that await an answer, and which of them an event answers. It has no clock and no lock.
class PendingRequests {
 public:
  struct Request {
    /// Generated here and unique, whereas a sender may choose a message id or correlation id, and reuse it.
    std::string id;
    std::string correlation_id;
    Clock::time_point deadline;
    Awaited awaited;
  };

  struct Match {
    Request request;
    std::size_t topic;
  };

  void add(Request request);
  std::optional<Request> take(const std::string& id);
  /// Nothing for another instance's answer, a late or repeated one, or one that could be either of two requests'.
  std::optional<Match> take_answered_by(const Envelope& event);
  std::vector<Request> take_due(Clock::time_point now);
  std::optional<Clock::time_point> next_deadline() const;

 private:
  std::map<std::string, Request> requests_;
  std::set<std::pair<std::string, std::string>> by_correlation_;
  std::set<std::pair<Clock::time_point, std::string>> by_deadline_;
};

}  // namespace twolane::detail
