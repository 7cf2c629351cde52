#pragma once

// RAII wrappers for libpq, which report errors as exceptions.

#include <libpq-events.h>
#include <libpq-fe.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace twolane::detail::pg {

struct ClearResult {
  void operator()(PGresult* result) const { PQclear(result); }
};
using Rows = std::unique_ptr<PGresult, ClearResult>;

/// Empty for NULL.
std::string_view bytes_at(const Rows& rows, int row, int column);
/// For a result in binary form, and a number that is not negative or has 64 bits.
std::int64_t number_at(const Rows& rows, int row, int column);

/// What the server or libpq said of a failed statement.
struct Failure {
  /// Empty when the error is libpq's own.
  std::string sqlstate;
  std::string text;

  static Failure of(const PGconn* connection, const PGresult* result);
  bool is_conflict() const;
  bool is_outage() const;
  /// Throws the exception of its kind.
  [[noreturn]] void raise(const std::string& prefix = {}) const;
};

/// Runs SQL that has no parameters, on anyone's connection. Gives the last statement's rows, as text.
Rows execute(PGconn* connection, const std::string& sql);

/// True when a server at that URL takes logins.
bool server_answers(const std::string& url);

/// An open connection. It sees every statement's result, whichever driver runs the statement.
class Link {
 public:
  /// A prepared statement, and its parameters in binary form.
  struct Call {
    const char* statement;
    std::initializer_list<std::string_view> parameters = {};
  };
  /// What has been seen since `forget`.
  struct Seen {
    /// The last error, other than "the transaction is aborted".
    Failure failure;
    /// A `BEGIN` or a `COMMIT`.
    bool transaction_control = false;
    /// A commit is on this server's disk, and stopped waiting for a synchronous standby.
    bool unreplicated_commit = false;
  };

  explicit Link(const std::string& url);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  PGconn* get() const { return connection_.get(); }
  void prepare(const std::vector<std::pair<const char*, std::string>>& names_and_sql);
  /// Runs the calls in one round trip, and gives their rows in binary form. It leaves pipeline mode again.
  std::vector<Rows> run(std::initializer_list<Call> calls);

  const Seen& seen() const { return seen_; }
  void forget() { seen_ = {}; }

 private:
  struct Finish {
    void operator()(PGconn* connection) const { PQfinish(connection); }
  };

  static int on_event(PGEventId event, void* details, void* link);
  static void on_notice(void* link, const PGresult* notice);
  void require(int succeeded) const;
  std::vector<Rows> end_pipeline(std::size_t count);

  Seen seen_;
  PQnoticeReceiver earlier_receiver_ = nullptr;
  std::unique_ptr<PGconn, Finish> connection_;
};

}  // namespace twolane::detail::pg
