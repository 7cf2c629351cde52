#pragma once

// What <twolane/postgres.hpp> and <twolane/sqlite.hpp> have in common. Include one of those.

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <twolane/twolane.hpp>

namespace twolane {
namespace detail {
class Store;
}

/// How long a message's outcome is kept, unless the options say otherwise.
inline constexpr std::chrono::days default_keep_for{7};

/// The database cannot be reached or used. It counts as an outage.
class DatabaseUnavailable : public InfrastructureError {
 public:
  using InfrastructureError::InfrastructureError;
};

/// A deadlock or a serialization failure that quick retries did not get past.
class TransactionConflict : public InfrastructureError {
 public:
  using InfrastructureError::InfrastructureError;
};

/// The database is up, and refuses: a deferred constraint fails, or the handler went on after a failed statement.
class DatabaseError : public std::runtime_error {
 public:
  DatabaseError(std::string code, const std::string& what) : std::runtime_error(what), code_(std::move(code)) {}

  /// The SQLSTATE, or SQLite's extended result code in decimal.
  const std::string& code() const noexcept { return code_; }

 private:
  std::string code_;
};

/// Middleware that runs each message in one database transaction, and stores its outcome there. Copies share their
/// connections.
class Transactions {
 public:
  explicit Transactions(std::shared_ptr<detail::Store> store) : store_(std::move(store)) {}

  void operator()(Context& context, Next next) const;
  /// For `Bus::use`.
  detail::CompanionSource& companion_source() const;

 private:
  std::shared_ptr<detail::Store> store_;
};

}  // namespace twolane
