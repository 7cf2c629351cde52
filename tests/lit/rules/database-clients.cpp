// The C interfaces of PostgreSQL and SQLite, from their real headers.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <postgresql/libpq-fe.h>
#include <sqlite3.h>

#include <cstring>

#include "order.hpp"

PGconn* postgres;

HANDLER void libpq(const Order& order) {
  if (PQstatus(postgres) != CONNECTION_OK) throw Error("x");
  const char* values[] = {order.id.c_str()};
  PGresult* rows = PQexecParams(postgres, "x", 1, nullptr, values, nullptr, nullptr, 0);
  if (!rows) throw Error("x");
  if (PQresultStatus(rows) != PGRES_TUPLES_OK) {
    const char* state = PQresultErrorField(rows, PG_DIAG_SQLSTATE);
    if (state && std::strcmp(state, "23505") == 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (std::string(state) == "23503") throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (!std::strcmp(state, "23514")) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (std::string(state) == "40001") throw Error("x");
    throw Error(PQerrorMessage(postgres));
  }
  if (PQnfields(rows) != 2) throw Error("x");
  if (PQntuples(rows) == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (std::string(PQgetvalue(rows, 0, 1)) == "closed") throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  PGresult* update = PQexec(postgres, order.text.c_str());
  if (PQresultStatus(update) != PGRES_COMMAND_OK) throw Error("x");
  if (std::atoi(PQcmdTuples(update)) == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

sqlite3* file;
struct Failure : Error {
  using Error::Error;
};

HANDLER void sqlite(const Order& order) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(file, order.text.c_str(), -1, &statement, nullptr) != SQLITE_OK) throw Error("x");
  if (sqlite3_bind_text(statement, 1, order.id.c_str(), -1, nullptr)) throw Error("x");
  const int code = sqlite3_step(statement);
  if (code == SQLITE_BUSY) throw Error("x");
  if (sqlite3_extended_errcode(file) == SQLITE_CONSTRAINT_UNIQUE) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (sqlite3_column_count(statement) != 2) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (sqlite3_column_type(statement, 0) != SQLITE_INTEGER) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (sqlite3_column_type(statement, 1) != SQLITE_NULL) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  sqlite3* db = file;
  if (sqlite3_changes(db) == 0) throw Failure("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
