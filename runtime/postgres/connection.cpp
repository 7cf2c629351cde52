#include "connection.hpp"

namespace twolane::detail {
namespace {

using pg::bytes_at;
using pg::number_at;

/// The server must not hold a dead client's claim for hours, nor answer a commit that a crash can take back.
constexpr const char* session_settings = R"(
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off')";

constexpr const char* row_age = "floor(extract(epoch FROM clock_timestamp() - stored_at) * 1000)::bigint";

const char* begin_statement(postgres::Isolation isolation) {
  switch (isolation) {
    case postgres::Isolation::read_committed:
      return "BEGIN ISOLATION LEVEL READ COMMITTED";
    case postgres::Isolation::repeatable_read:
      return "BEGIN ISOLATION LEVEL REPEATABLE READ";
    case postgres::Isolation::serializable:
      return "BEGIN ISOLATION LEVEL SERIALIZABLE";
    default:
      return "BEGIN";
  }
}

}  // namespace

PostgresConnection::PostgresConnection(const std::string& url, const postgres::Options& options) : link_(url) {
  pg::execute(link_.get(), session_settings);
  if (options.on_connect) options.on_connect(link_.get());

  std::optional<std::int64_t> version = find_tables();
  if (!version && options.create_tables) {
    // The lock is taken before the transaction begins, so that it sees the tables that an earlier holder made.
    pg::execute(link_.get(), "SELECT pg_advisory_lock(hashtext('twolane_version'))");
    if (!find_tables()) pg::execute(link_.get(), std::string(postgres::schema()));
    pg::execute(link_.get(), "SELECT pg_advisory_unlock(hashtext('twolane_version'))");
    version = find_tables();
  }
  check_tables_version(version);

  // Named with its schema, since a handler may set the search path.
  const std::string inbox = schema_name_ + ".twolane_inbox";
  const pg::Rows role = pg::execute(link_.get(), "SELECT quote_literal(current_setting('role'))");
  link_.prepare({
      {"twolane_begin", begin_statement(options.isolation)},
      // A repeat writes too, so that its commit waits for a standby that may not have the first one yet.
      {"twolane_claim", "INSERT INTO " + inbox +
                            " AS i (id, body_digest, service, topic, message_key) VALUES ($1, $2, $3, $4, $5)"
                            " ON CONFLICT (id) DO UPDATE SET repeats = i.repeats + 1 RETURNING ctid, repeats"},
      {"twolane_read", std::string("SELECT body_digest, outcome, ") + row_age + " FROM " + inbox + " WHERE ctid = $1"},
      // Rolling back to here keeps the claim, so that nobody runs the handler before its rejection is stored.
      {"twolane_savepoint", "SAVEPOINT twolane_handler"},
      {"twolane_undo", "ROLLBACK TO twolane_handler"},
      // The handler may have made its part read-only, or taken a tenant's role, and the outcome must still be stored.
      {"twolane_release", "RELEASE twolane_handler"},
      {"twolane_role", "SET ROLE " + std::string(bytes_at(role, 0, 0))},
      {"twolane_store", "UPDATE " + inbox + " SET outcome = $2 WHERE ctid = $1"},
      {"twolane_commit", "COMMIT"},
  });
}

std::optional<std::int64_t> PostgresConnection::find_tables() {
  const pg::Rows place = pg::execute(
      link_.get(), "SELECT relnamespace::regnamespace FROM pg_class WHERE oid = to_regclass('twolane_version')");
  if (PQntuples(place.get()) == 0) return std::nullopt;
  schema_name_ = bytes_at(place, 0, 0);
  const pg::Rows version = pg::execute(link_.get(), "SELECT coalesce(max(version), 0) FROM twolane_version");
  return std::stoll(std::string(bytes_at(version, 0, 0)));
}

std::optional<InboxRow> PostgresConnection::claim(const Claim& claim) {
  link_.forget();
  const pg::Rows row = std::move(
      link_.run({{"twolane_begin"},
                 {"twolane_claim", {claim.id.view(), claim.body_digest.view(), claim.service, claim.topic, claim.key}},
                 {"twolane_savepoint"}})[1]);
  claimed_ = bytes_at(row, 0, 0);
  if (number_at(row, 0, 1) == 0) return std::nullopt;

  const std::vector<pg::Rows> results = link_.run({{"twolane_read", {claimed_}}, {"twolane_commit"}});
  check_commit(results[1]);
  return InboxRow{std::string(bytes_at(results[0], 0, 0)), std::string(bytes_at(results[0], 0, 1)),
                  std::chrono::milliseconds(number_at(results[0], 0, 2))};
}

void PostgresConnection::lend(Context& context) {
  link_.forget();
  lent_ = &context.set(postgres::Transaction(link_.get(), &driver_objects_));
}

void PostgresConnection::take_back(bool handler_threw) {
  driver_objects_.of_transaction = {};
  *lent_ = postgres::Transaction(nullptr, nullptr);

  const pg::Link::Seen& seen = link_.seen();
  if (PQstatus(link_.get()) != CONNECTION_OK) {
    throw DatabaseUnavailable("PostgreSQL: " + pg::Failure::of(link_.get(), nullptr).text);
  }
  const PGTransactionStatusType status = PQtransactionStatus(link_.get());
  const bool is_open = status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  if (!is_open || seen.transaction_control || PQpipelineStatus(link_.get()) != PQ_PIPELINE_OFF) {
    throw transaction_ended_by_handler();
  }
  if (status != PQTRANS_INERROR) return;
  if (seen.failure.is_conflict() || seen.failure.is_outage()) seen.failure.raise();
  if (!handler_threw) seen.failure.raise("the handler returned after a statement failed: ");
}

void PostgresConnection::commit(std::string_view outcome, bool keep_work) {
  const std::vector<pg::Rows> results =
      keep_work
          ? link_.run(
                {{"twolane_release"}, {"twolane_role"}, {"twolane_store", {claimed_, outcome}}, {"twolane_commit"}})
          : link_.run({{"twolane_undo"}, {"twolane_store", {claimed_, outcome}}, {"twolane_commit"}});
  check_commit(results.back());
}

void PostgresConnection::check_commit(const pg::Rows& commit) const {
  // The COMMIT of an aborted transaction answers ROLLBACK, with no error.
  if (std::string_view(PQcmdStatus(commit.get())) != "COMMIT") {
    throw DatabaseError("25P02", "PostgreSQL rolled the transaction back at its commit");
  }
  if (link_.seen().unreplicated_commit) {
    throw DatabaseUnavailable("PostgreSQL: the commit stopped waiting for its synchronous standby");
  }
}

void PostgresConnection::roll_back() {
  if (PQtransactionStatus(link_.get()) != PQTRANS_IDLE) pg::execute(link_.get(), "ROLLBACK");
}

void PostgresConnection::prepare_for_duties() {
  // A plan that was made while a table was empty must still be quick when it has a backlog.
  pg::execute(link_.get(), R"(
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET default_transaction_isolation = 'read committed'; LISTEN twolane_outbox)");
  const std::string inbox = schema_name_ + ".twolane_inbox";
  const std::string outbox = schema_name_ + ".twolane_outbox";
  link_.prepare({
      {"twolane_lock", "SELECT pg_try_advisory_lock($1::bigint)"},
      {"twolane_unlock", "SELECT pg_advisory_unlock($1::bigint)"},
      {"twolane_read_outbox",
       std::string("SELECT id, topic, message, ") + row_age +
           " FROM (SELECT *, sum(length(message)) OVER (ORDER BY id) - length(message) AS bytes_before FROM (SELECT * "
           "FROM " +
           outbox +
           " WHERE service = $1 AND strpos($2, ' ' || topic || ' ') = 0 ORDER BY id LIMIT $3::text::int) AS oldest)"
           " AS measured WHERE bytes_before < $4::text::int ORDER BY id"},
      {"twolane_delete_outbox", "DELETE FROM " + outbox + " WHERE service = $1 AND id = ANY ($2::text::bigint[])"},
      {"twolane_delete_inbox", "DELETE FROM " + inbox + " WHERE ctid = ANY (ARRAY(SELECT ctid FROM " + inbox +
                                   " WHERE service = $1 AND stored_at < now() - $2::text::bigint * interval '1 ms'"
                                   " ORDER BY stored_at LIMIT $3::text::int FOR UPDATE SKIP LOCKED))"},
  });
}

std::string PostgresConnection::lock_name(Duty duty, const std::string& service) const {
  const std::string name = schema_name_ + (duty == Duty::relay ? " relay " : " clean-up ") + service;
  return std::string(digest_of(name).view().substr(0, sizeof(std::int64_t)));
}

bool PostgresConnection::take_duty(Duty duty, const std::string& service) {
  return number_at(link_.run({{"twolane_lock", {lock_name(duty, service)}}})[0], 0, 0) != 0;
}

void PostgresConnection::leave_duty(Duty duty, const std::string& service) {
  link_.run({{"twolane_unlock", {lock_name(duty, service)}}});
}

std::vector<OutboxRow> PostgresConnection::read_outbox(const OutboxQuery& query) {
  const pg::Rows found = std::move(link_.run(
      {{"twolane_read_outbox",
        {query.service, query.held_topics, std::to_string(query.most_rows), std::to_string(query.most_bytes)}}})[0]);
  std::vector<OutboxRow> rows;
  rows.reserve(PQntuples(found.get()));
  for (int row = 0; row < PQntuples(found.get()); ++row) {
    rows.push_back({.id = number_at(found, row, 0),
                    .topic = std::string(bytes_at(found, row, 1)),
                    .message = std::string(bytes_at(found, row, 2)),
                    .age = std::chrono::milliseconds(number_at(found, row, 3))});
  }
  return rows;
}

void PostgresConnection::delete_from_outbox(const std::string& service, const std::vector<std::int64_t>& ids) {
  std::string array;
  for (const std::int64_t id : ids) {
    array.append(array.empty() ? "{" : ",").append(std::to_string(id));
  }
  link_.run({{"twolane_delete_outbox", {service, array + '}'}}});
}

int PostgresConnection::delete_from_inbox(const std::string& service, std::chrono::milliseconds age, int most_rows) {
  const std::vector<pg::Rows> results =
      link_.run({{"twolane_delete_inbox", {service, std::to_string(age.count()), std::to_string(most_rows)}}});
  return std::stoi(PQcmdTuples(results[0].get()));
}

bool PostgresConnection::take_news() {
  if (PQconsumeInput(link_.get()) == 0) pg::Failure::of(link_.get(), nullptr).raise();
  bool any = false;
  for (PGnotify* news = PQnotifies(link_.get()); news != nullptr; news = PQnotifies(link_.get())) {
    PQfreemem(news);
    any = true;
  }
  return any;
}

}  // namespace twolane::detail
