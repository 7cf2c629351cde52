// Conditions on how an operation went, and on what it said about data.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <vendor.hpp>

#include "order.hpp"

bool store(const std::string& text) { return ::write(1, text.data(), 1) == 1; }
bool step(db_handle* db) {
  if (db_step(db) == DB_OK) return true;
  return false;
}

HANDLER void operations(const Order& order) {
  if (::unlink(order.id.c_str()) != 0) throw Error("x");
  if (errno == EAGAIN) throw Error("x");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(order.id.c_str(), "r"), std::fclose);
  if (!file) throw Error("x");
  if (std::fwrite(order.id.data(), 1, order.id.size(), file.get()) != order.id.size()) throw Error("x");
  std::ofstream out(order.id);
  if (!(out << order.text)) throw Error("x");
  if (!out.is_open() || out.fail()) throw Error("x");
  std::error_code error;
  std::filesystem::remove(order.id, error);
  if (error) throw Error("x");
  if (!std::filesystem::exists(order.id)) throw Error("x");
  const bool stored = store(order.text);
  if (!stored) throw Error("x");
  if (!step(db_open(order.id.c_str()))) throw Error("x");
}

HANDLER void c_library(const Order& order) {
  db_handle* db = db_open(order.id.c_str());
  if (db == nullptr) throw Error("x");
  const int rc = db_step(db);
  if (rc != DB_OK) {
    if (rc == DB_CONSTRAINT) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (order.quantity > 3) throw Error("x");
    throw Error("x");
  }
  db_result result;
  const char* value = db_read(db, order.text.c_str(), &result);
  if (!value && result != DB_NOTFOUND) throw Error("x");
  if (result == DB_NOTFOUND) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (db_step(db) != DB_ROW) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (db_step(db) == DB_OK) {
    if (db_column_int(db, 0) == 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

HANDLER void cxx_library(const Order& order) {
  vendor::Client client;
  if (!client.put(order.id).ok()) throw Error("x");
  if (client.post(order.text).status_code != 200) throw Error("x");
  if (!client.flush()) throw Error("x");
  if (client.post(order.text).status_code == 404) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (client.executeUpdate(order.id) != 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (client.put(order.id).IsNotFound()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!client.find_one(order.id)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void past_an_operation_that_went_well(const Order& order) {
  if (order.quantity > 100) {
    std::ofstream log("large.log");
    if (!log) return;
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

HANDLER void attempts(const Order& order) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (store(order.text)) return;
  }
  throw Error("x");
}

void only_a_status(int code) {
  if (code < 0) throw Error("x");
}
void also_a_quantity(int code) {
  if (code < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
bool check_and_store(const Order& order) {
  if (order.id.empty()) return false;
  return store(order.id);
}
HANDLER void through_functions(const Order& order) {
  only_a_status(::close(order.quantity));
  also_a_quantity(::close(1));
  also_a_quantity(order.quantity);
  if (!check_and_store(order)) throw Error("failed to write");
  if (!check_and_store(order)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (!check_and_store(order)) throw Error("invalid order");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_getter_that_returns_a_code(const Order& order) {
  char* value = nullptr;
  const int code = db_get(db_open("orders"), order.id.c_str(), &value);
  if (code != DB_OK && code != DB_NOTFOUND) throw Error("x");
  if (code == DB_NOTFOUND) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Session {
  int file_handle;
};
HANDLER void a_closed_file(const Order& request, Session& session) {
  if (session.file_handle == -1) throw Error("x");
}

// Its code cannot be seen.
struct Reply {
  int status;
};
Reply ask_gateway(const std::string& body);
HANDLER void http_codes(const Order& order) {
  if (ask_gateway(order.id).status >= 500) throw Error("x");
  if (ask_gateway(order.text).status != 200) throw Error("x");
}

HANDLER void a_status_that_blames_the_argument(const Order& order) {
  vendor::Client client;
  if (client.put(order.id).IsInvalidArgument()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_getter_that_answers_through_a_pointer(const Order& order) {
  vendor::Client client;
  std::string value;
  const vendor::Status status = client.Get(order.id, &value);
  if (status.IsCorruption()) throw Error("x");
  if (value == "closed") throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

QMap balances;
void debit(const QString& account) {
  if (account.isEmpty()) throw Error("x");
  if (balances.value(account) < 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
HANDLER void qt_values_and_files(const QString& account) {
  if (!account.isEmpty()) debit(account);
  if (!QDir().mkpath(account)) throw Error("x");
}
