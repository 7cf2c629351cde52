#pragma once

#include <map>
#include <mutex>

#include <twolane/sqlite.hpp>

#include "statement.hpp"
#include "transactions/database.hpp"
#include "transport/descriptor.hpp"
#include "write_turns.hpp"

namespace twolane::detail {

class SqliteConnection final : public DatabaseConnection {
 public:
  /// `turns` is shared by the connections to this file, and must outlive them.
  SqliteConnection(const std::string& path, const sqlite::Options& options, WriteTurns& turns);

  std::optional<InboxRow> claim(const Claim& claim) override;
  void lend(Context& context) override;
  void take_back(bool handler_threw) override;
  void commit(std::string_view outcome, bool keep_work) override;
  void roll_back() override;

  void prepare_for_duties() override {}
  bool take_duty(Duty duty, const std::string& service) override;
  void leave_duty(Duty duty, const std::string& service) override;
  std::vector<OutboxRow> read_outbox(const OutboxQuery& query) override;
  void delete_from_outbox(const std::string& service, const std::vector<std::int64_t>& ids) override;
  int delete_from_inbox(const std::string& service, std::chrono::milliseconds age, int most_rows) override;

  int news_descriptor() const override { return -1; }
  bool take_news() override { return false; }
  bool await_writers() override;

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  /// Prepares it at its first use. `sql` is a literal, known by its address.
  lite::Statement& statement(const char* sql);
  void enter_wal_mode();
  std::optional<std::int64_t> find_tables();
  void begin();
  void end();
  /// Locks or unlocks the duty's byte of the lock file. False when another connection has it.
  bool set_lock(Duty duty, const std::string& service, short type);
  static int on_busy(void* self, int earlier_calls);

  /// Held while a transaction is open. First, so that it is given up after the connection has closed.
  std::unique_lock<WriteTurns> turn_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<const char*, lite::Statement> statements_;
  std::chrono::milliseconds busy_timeout_;
  Clock::time_point busy_since_;
  bool is_on_disk_ = false;
  Descriptor lock_file_;

  std::int64_t claimed_ = 0;
  sqlite::Transaction* lent_ = nullptr;
  bool rolled_back_ = false;
};

}  // namespace twolane::detail
