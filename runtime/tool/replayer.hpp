#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mend.hpp"
#include "walk.hpp"
#include "wire/ids.hpp"

namespace twolane::tool {

/// What became of the messages for one work queue.
struct Target {
  std::uint64_t replayed = 0;
  std::uint64_t stayed = 0;
  /// Why they stayed. Once it is set, no more are tried.
  std::string problem;
};
using Targets = std::map<std::string, Target>;

/// Sends the selected messages of one walk back to their queues, and removes each whose copy the broker confirms.
class Replayer {
 public:
  /// `mend` may be null.
  Replayer(const Invocation& invocation, const Mend* mend);

  /// Asks `interrupted` between batches, and returns false if that ended it early.
  bool run(const std::function<bool()>& interrupted);
  /// Also after `run` has thrown.
  const Targets& targets() const { return targets_; }

 private:
  struct Answer {
    Walk::Slot slot;
    Target* target;
    detail::PublishResult result;
  };

  void visit(Walk::Slot slot, const detail::Envelope& parked_message);
  Target& target_for(const std::string& queue);
  /// Calls `meanwhile` four times a second.
  void await_answers(const std::function<void()>& meanwhile);

  const Invocation& invocation_;
  const Mend* mend_;
  const std::string replay_id_ = detail::random_id();
  Client client_;
  Walk walk_;
  Targets targets_;
  std::size_t unanswered_ = 0;
  std::size_t unanswered_bytes_ = 0;
  detail::Clock::time_point last_deadline_;

  std::mutex mutex_;
  std::condition_variable answered_;
  std::vector<Answer> answers_;
  /// Last, because closing it calls back.
  std::shared_ptr<detail::Transport> publisher_;
};

}  // namespace twolane::tool
