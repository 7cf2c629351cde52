#include <sqlite3.h>

#include "integration/classifiers/service.hpp"
#include "support/server_process.hpp"

namespace twolane::test {
namespace {

struct RunSql {
  static constexpr std::string_view topic = "classifiers.run_sql";
  std::string sql;
};
TWOLANE_JSON(RunSql, sql)

struct SqliteError : std::runtime_error {
  explicit SqliteError(sqlite3* database)
      : std::runtime_error(sqlite3_errmsg(database)), code(sqlite3_extended_errcode(database)) {}
  int code;
};

class SqliteFile {
 public:
  explicit SqliteFile(const std::string& path) {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(path.c_str(), &opened);
    database_.reset(opened);
    if (code != SQLITE_OK) throw SqliteError(opened);
  }

  void execute(const std::string& sql) {
    if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
      throw SqliteError(database_.get());
    }
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

class Sqlite : public Service {
 protected:
  Sqlite() : Service({RunSql::topic}) { other.execute("CREATE TABLE orders (id PRIMARY KEY)"); }

  void serve(Bus& bus, FailPolicy by_default) {
    bus.subscribe_command<RunSql>([this](const RunSql& command) { handlers.execute(command.sql); }, never_rejects,
                                  std::move(by_default)
                                      .classifier(classifiers::sqlite<SqliteError>(&SqliteError::code))
                                      .transient_retries({100'000, 20ms}));
    bus.start();
  }

  ScratchFolder folder;
  SqliteFile handlers{folder.path("orders.db")};
  SqliteFile other{folder.path("orders.db")};
};

TEST_F(Sqlite, ABusyDatabaseIsRetriedUntilTheOtherWriterIsDone) {
  Bus bus(options());
  serve(bus, FailPolicy::persistent_by_default());
  other.execute("BEGIN EXCLUSIVE");
  bus.send(RunSql{"INSERT INTO orders VALUES (1)"});
  const Report busy = log->reports.take();
  EXPECT_EQ(busy.exception_message, sqlite3_errstr(SQLITE_BUSY));
  EXPECT_EQ(busy.category, Category::transient);
  other.execute("COMMIT");
  EXPECT_GT(log->await(Outcome::handled).attempt, 1);
}

TEST_F(Sqlite, ABrokenConstraintIsParkedAfterOneAttempt) {
  Bus bus(options());
  serve(bus, FailPolicy::transient_by_default());
  bus.send(RunSql{"INSERT INTO orders VALUES (1), (1)"});
  const Report report = log->reports.take();
  EXPECT_THAT(report.exception_message, HasSubstr("UNIQUE"));
  EXPECT_EQ(report.outcome, Outcome::parked);
}

TEST(SqliteCodes, TheTableHasTheNumbersOfSqlitesHeader) {
  for (const int code : {SQLITE_BUSY, SQLITE_BUSY_SNAPSHOT, SQLITE_BUSY_TIMEOUT, SQLITE_LOCKED,
                         SQLITE_LOCKED_SHAREDCACHE, SQLITE_PROTOCOL, SQLITE_SCHEMA}) {
    EXPECT_EQ(classifiers::of_sqlite_code(code), Category::transient) << code;
  }
  for (const int code : {SQLITE_NOMEM, SQLITE_IOERR, SQLITE_IOERR_FSYNC, SQLITE_FULL}) {
    EXPECT_EQ(classifiers::of_sqlite_code(code), Category::semi_transient) << code;
  }
  for (const int code : {SQLITE_ERROR, SQLITE_CONSTRAINT_UNIQUE, SQLITE_CORRUPT, SQLITE_MISUSE, SQLITE_NOTADB}) {
    EXPECT_EQ(classifiers::of_sqlite_code(code), Category::persistent) << code;
  }
  for (const int code : {SQLITE_OK, SQLITE_INTERRUPT, SQLITE_NOTICE, SQLITE_ROW, SQLITE_DONE, -1}) {
    EXPECT_EQ(classifiers::of_sqlite_code(code), std::nullopt) << code;
  }
}

}  // namespace
}  // namespace twolane::test
