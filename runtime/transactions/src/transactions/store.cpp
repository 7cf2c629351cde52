#include "transactions/store.hpp"

#include "codec/text.hpp"
#include "transactions/duties.hpp"

namespace twolane::detail {

Store::Store(std::unique_ptr<Database> database, std::chrono::milliseconds keep_for)
    : database_(std::move(database)), keep_for_(keep_for) {
  if (keep_for.count() <= 0 || keep_for > std::chrono::years(100)) {
    throw ConfigurationError("keep_for must be positive, and 100 years at most");
  }
}

std::unique_ptr<DatabaseConnection> Store::take_idle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<DatabaseConnection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Store::give_back(std::unique_ptr<DatabaseConnection> connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

void Store::close_idle() {
  std::vector<std::unique_ptr<DatabaseConnection>> closing;
  const std::lock_guard lock(mutex_);
  closing.swap(idle_);
}

void Store::check(const BusParts& parts) {
  close_idle();
  try {
    return give_back(database_->connect());
  } catch (const DatabaseUnavailable& error) {
    if (!database_->answers()) {
      return parts.reporter.notice(Level::warning, "starting without the database: " + quote(error.what()));
    }
  }
  // It may have come up just now. If not, it refuses us, and waiting would only fill the error queue.
  try {
    give_back(database_->connect());
  } catch (const DatabaseUnavailable& error) {
    throw ConnectionError(error.what());
  }
}

std::unique_ptr<Companion> Store::make_companion(const BusParts& parts, Drive drive) {
  return std::make_unique<Duties>(*this, parts, drive);
}

}  // namespace twolane::detail
