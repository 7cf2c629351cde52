#include "link.hpp"

#include <algorithm>
#include <array>

#include <twolane/transactions.hpp>

namespace twolane::detail::pg {
namespace {

std::string_view field_of(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text != nullptr ? text : "";
}

bool succeeded(const PGresult* result) {
  const ExecStatusType status = PQresultStatus(result);
  return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
}

/// Calls one of libpq's functions that take connection parameters. The URL comes last, so that it overrides the rest.
template <class Function>
auto with_parameters(const std::string& url, Function function) {
  // With libpq's own defaults a server that has gone silent holds a worker for hours, and a standby is accepted.
  const std::array<const char*, 9> names{"target_session_attrs",      "connect_timeout",  "keepalives_idle",
                                         "keepalives_interval",       "keepalives_count", "tcp_user_timeout",
                                         "fallback_application_name", "dbname",           nullptr};
  const std::array<const char*, 9> values{"read-write", "10", "10", "5", "3", "25000", "twolane", url.c_str(), nullptr};
  return function(names.data(), values.data(), 1);
}

}  // namespace

std::string_view bytes_at(const Rows& rows, int row, int column) {
  return {PQgetvalue(rows.get(), row, column), static_cast<std::size_t>(PQgetlength(rows.get(), row, column))};
}

std::int64_t number_at(const Rows& rows, int row, int column) {
  std::uint64_t value = 0;
  for (const char byte : bytes_at(rows, row, column)) {
    value = value << 8U | static_cast<unsigned char>(byte);
  }
  return static_cast<std::int64_t>(value);
}

Failure Failure::of(const PGconn* connection, const PGresult* result) {
  Failure failure{std::string(field_of(result, PG_DIAG_SQLSTATE)),
                  std::string(field_of(result, PG_DIAG_MESSAGE_PRIMARY))};
  if (failure.text.empty()) failure.text = PQerrorMessage(connection);
  failure.text.erase(failure.text.find_last_not_of('\n') + 1);
  return failure;
}

bool Failure::is_conflict() const { return sqlstate == "40001" || sqlstate == "40P01"; }

bool Failure::is_outage() const {
  // A protocol violation is usually a wrong number of parameters.
  if (sqlstate == "08P01") return false;
  // Connection, resources, shutdown, system error, a server that has become read-only, an idle transaction's timeout.
  constexpr std::array<std::string_view, 6> states{"08", "53", "57P", "58", "25006", "25P03"};
  return std::ranges::any_of(states, [this](std::string_view state) { return sqlstate.starts_with(state); });
}

void Failure::raise(const std::string& prefix) const {
  const std::string what = prefix + "PostgreSQL: " + text + (sqlstate.empty() ? "" : " (SQLSTATE " + sqlstate + ")");
  if (is_conflict()) throw TransactionConflict(what);
  if (sqlstate.empty() || is_outage()) throw DatabaseUnavailable(what);
  throw DatabaseError(sqlstate, what);
}

Rows execute(PGconn* connection, const std::string& sql) {
  Rows rows(PQexec(connection, sql.c_str()));
  if (!succeeded(rows.get())) Failure::of(connection, rows.get()).raise();
  return rows;
}

bool server_answers(const std::string& url) { return with_parameters(url, PQpingParams) == PQPING_OK; }

Link::Link(const std::string& url) : connection_(with_parameters(url, PQconnectdbParams)) {
  require(static_cast<int>(PQstatus(get()) == CONNECTION_OK));
  require(PQregisterEventProc(get(), on_event, "twolane", this));
  earlier_receiver_ = PQsetNoticeReceiver(get(), on_notice, this);
}

void Link::prepare(const std::vector<std::pair<const char*, std::string>>& names_and_sql) {
  require(PQenterPipelineMode(get()));
  for (const auto& [name, sql] : names_and_sql) {
    require(PQsendPrepare(get(), name, sql.c_str(), 0, nullptr));
  }
  end_pipeline(names_and_sql.size());
}

std::vector<Rows> Link::run(std::initializer_list<Call> calls) {
  constexpr std::size_t most_parameters = 5;
  constexpr std::array<int, most_parameters> binary{1, 1, 1, 1, 1};
  require(PQenterPipelineMode(get()));
  for (const Call& call : calls) {
    std::array<const char*, most_parameters> values{};
    std::array<int, most_parameters> lengths{};
    int count = 0;
    for (const std::string_view parameter : call.parameters) {
      values.at(count) = parameter.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
      lengths.at(count++) = static_cast<int>(parameter.size());
    }
    require(PQsendQueryPrepared(get(), call.statement, count, values.data(), lengths.data(), binary.data(), 1));
  }
  return end_pipeline(calls.size());
}

std::vector<Rows> Link::end_pipeline(std::size_t count) {
  require(PQpipelineSync(get()));
  std::vector<Rows> results;
  results.reserve(count);
  while (results.size() < count) {
    results.emplace_back(PQgetResult(get()));
    // Each statement's results end with a null one.
    const Rows end(PQgetResult(get()));
  }
  const Rows sync(PQgetResult(get()));
  const bool ended = PQresultStatus(sync.get()) == PGRES_PIPELINE_SYNC && PQexitPipelineMode(get()) == 1;

  const auto failed = std::ranges::find_if(results, [](const Rows& rows) { return !succeeded(rows.get()); });
  if (!ended) {
    throw DatabaseUnavailable("PostgreSQL: " +
                              Failure::of(get(), failed != results.end() ? failed->get() : sync.get()).text);
  }
  if (failed != results.end()) Failure::of(get(), failed->get()).raise();
  return results;
}

void Link::require(int succeeded) const {
  if (succeeded == 0) Failure::of(get(), nullptr).raise();
}

int Link::on_event(PGEventId event, void* details, void* link) {
  // A result may be destroyed after the link, so `link` is used for this event alone.
  if (event != PGEVT_RESULTCREATE) return 1;
  const auto [connection, result] = *static_cast<PGEventResultCreate*>(details);
  Seen& seen = static_cast<Link*>(link)->seen_;
  if (const ExecStatusType status = PQresultStatus(result); status == PGRES_COMMAND_OK) {
    const std::string_view tag = PQcmdStatus(result);
    seen.transaction_control |= tag == "BEGIN" || tag == "START TRANSACTION" || tag == "COMMIT";
  } else if (status == PGRES_FATAL_ERROR && field_of(result, PG_DIAG_SQLSTATE) != "25P02") {
    seen.failure = Failure::of(connection, result);
  }
  return 1;
}

void Link::on_notice(void* link, const PGresult* notice) {
  Link& self = *static_cast<Link*>(link);
  // This warning has no SQLSTATE of its own, and its text is translated.
  if (field_of(notice, PG_DIAG_SOURCE_FUNCTION) == "SyncRepWaitForLSN") {
    self.seen_.unreplicated_commit = true;
  } else {
    self.earlier_receiver_(nullptr, notice);
  }
}

}  // namespace twolane::detail::pg
