#pragma once

#include <twolane/postgres.hpp>

#include "link.hpp"
#include "transactions/database.hpp"

namespace twolane::detail {

class PostgresConnection final : public DatabaseConnection {
 public:
  PostgresConnection(const std::string& url, const postgres::Options& options);

  /// The quoted name of the schema that holds the tables.
  const std::string& schema_name() const { return schema_name_; }

  std::optional<InboxRow> claim(const Claim& claim) override;
  void lend(Context& context) override;
  void take_back(bool handler_threw) override;
  void commit(std::string_view outcome, bool keep_work) override;
  void roll_back() override;

  void prepare_for_duties() override;
  bool take_duty(Duty duty, const std::string& service) override;
  void leave_duty(Duty duty, const std::string& service) override;
  std::vector<OutboxRow> read_outbox(const OutboxQuery& query) override;
  void delete_from_outbox(const std::string& service, const std::vector<std::int64_t>& ids) override;
  int delete_from_inbox(const std::string& service, std::chrono::milliseconds age, int most_rows) override;

  int news_descriptor() const override { return PQsocket(link_.get()); }
  bool take_news() override;
  bool await_writers() override { return true; }

 private:
  /// Sets `schema_name_`, and gives the tables' version.
  std::optional<std::int64_t> find_tables();
  void check_commit(const pg::Rows& commit) const;
  std::string lock_name(Duty duty, const std::string& service) const;

  pg::Link link_;
  std::string schema_name_;
  /// The `ctid` of the claimed row.
  std::string claimed_;
  postgres::Transaction* lent_ = nullptr;
  /// Last, so that they go before the link.
  DriverObjects driver_objects_;
};

}  // namespace twolane::detail
