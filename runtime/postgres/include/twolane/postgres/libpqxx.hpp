#pragma once

// Lets libpqxx code join the message's transaction. It needs libpqxx 6.4, or 7.7.1 or later, which the program links.

#include <pqxx/pqxx>

#include <twolane/postgres.hpp>

namespace twolane {
namespace detail {

#if PQXX_VERSION_MAJOR < 7
/// A libpqxx connection on a libpq one that it does not own.
class BorrowedPqxx : public pqxx::connection_base {
 public:
  // The base only keeps the reference until `init`.
  explicit BorrowedPqxx(PGconn* raw) : connection_base(policy_), policy_(raw) { init(); }
  ~BorrowedPqxx() { close(); }
  pqxx::connection_base& get() { return *this; }

 private:
  /// It never connects again: a new connection would be outside the transaction.
  class Policy : public pqxx::connectionpolicy {
   public:
    explicit Policy(PGconn* raw) : connectionpolicy(std::string()), raw_(raw) {}
    handle do_startconnect(handle /*old*/) override { return raw_; }
    handle do_dropconnect(handle /*old*/) noexcept override { return nullptr; }
    handle do_disconnect(handle /*old*/) noexcept override { return nullptr; }

   private:
    PGconn* raw_;
  };

  Policy policy_;
};
#else
/// A libpqxx connection on a libpq one that it does not own.
class BorrowedPqxx {
 public:
  explicit BorrowedPqxx(PGconn* raw) : connection_(pqxx::connection::seize_raw_connection(raw)) {}
  ~BorrowedPqxx() { static_cast<void>(std::move(connection_).release_raw_connection()); }
  pqxx::connection& get() { return connection_; }

 private:
  pqxx::connection connection_;
};
#endif

}  // namespace detail

namespace postgres {

/// The message's transaction, for libpqxx code. The middleware commits it or rolls it back, so its own `commit` and
/// `abort` do neither. Its `conn()` lives as long as the worker's connection, and keeps its prepared statements.
inline pqxx::transaction_base& work(const Context& context) {
  const Transaction& transaction = context.get<Transaction>();
  auto& [connection, joined] = transaction.driver_objects();
  if (connection.get() == nullptr) connection = detail::Erased(new detail::BorrowedPqxx(transaction.connection()));
  if (joined.get() == nullptr) {
    joined = detail::Erased(new pqxx::nontransaction(static_cast<detail::BorrowedPqxx*>(connection.get())->get()));
  }
  return *static_cast<pqxx::nontransaction*>(joined.get());
}

/// Sends the command if and only if `transaction` commits.
template <class Command>
std::string send(Bus& bus, pqxx::transaction_base& transaction, const Command& command,
                 const SendOptions& options = {}) {
  return detail::put_in_postgres_outbox(bus, detail::encode(command, detail::MessageKind::command), options,
                                        [&](const std::string& sql) { transaction.exec(sql); });
}

template <class Event>
std::string publish(Bus& bus, pqxx::transaction_base& transaction, const Event& event,
                    const SendOptions& options = {}) {
  return detail::put_in_postgres_outbox(bus, detail::encode(event, detail::MessageKind::event), options,
                                        [&](const std::string& sql) { transaction.exec(sql); });
}

}  // namespace postgres
}  // namespace twolane
