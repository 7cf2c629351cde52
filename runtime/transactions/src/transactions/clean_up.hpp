#pragma once

#include <chrono>
#include <string>

#include "transactions/database.hpp"

namespace twolane::detail {

/// Deletes a service's old inbox rows in small batches. The instance that begins a backlog keeps the duty until its
/// end.
class CleanUp {
 public:
  CleanUp(DatabaseConnection& connection, std::string service, std::chrono::milliseconds keep_for)
      : connection_(connection), service_(std::move(service)), keep_for_(keep_for) {}

  /// Deletes a batch if one is due. Returns when the next is.
  Clock::time_point run();

 private:
  DatabaseConnection& connection_;
  const std::string service_;
  const std::chrono::milliseconds keep_for_;
  Clock::time_point due_ = {};
  bool has_duty_ = false;
};

}  // namespace twolane::detail
