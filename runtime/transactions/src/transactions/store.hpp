#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/bus_parts.hpp"
#include "transactions/database.hpp"

namespace twolane::detail {

/// A database and its idle connections. It implements `Transactions`. Every member is thread-safe.
class Store final : public CompanionSource {
 public:
  /// Throws `ConfigurationError`.
  Store(std::unique_ptr<Database> database, std::chrono::milliseconds keep_for);

  Database& database() const { return *database_; }
  std::chrono::milliseconds keep_for() const { return keep_for_; }

  /// Null when there is none. There are never more connections than workers that needed one at once.
  std::unique_ptr<DatabaseConnection> take_idle();
  void give_back(std::unique_ptr<DatabaseConnection> connection);
  void close_idle();

  void check(const BusParts& parts) override;
  std::unique_ptr<Companion> make_companion(const BusParts& parts, Drive drive) override;

 private:
  const std::unique_ptr<Database> database_;
  const std::chrono::milliseconds keep_for_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<DatabaseConnection>> idle_;
};

}  // namespace twolane::detail
