// A service's own interfaces to stores and peers, with and without code behind them.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <vendor.hpp>

#include "order.hpp"

enum class Charge { paid, declined, error };

struct Ports {
  virtual bool is_member(const std::string& id) = 0;
  virtual bool store(const Order& order) = 0;
  virtual bool insertOrder(const Order& order) = 0;
  virtual bool deliver(const std::string& text) = 0;
  virtual Charge charge(const std::string& card) = 0;
};

Ports* ports;

HANDLER void questions_and_operations(const Order& order) {
  if (!ports->is_member(order.id)) throw Error("sconosciuto");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!ports->store(order)) throw Error("salvataggio");
  if (!ports->insertOrder(order)) throw Error("the order already exists");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!ports->deliver(order.text)) throw Error("posta");
  const Charge charge = ports->charge(order.text);
  if (charge == Charge::declined) throw Error("rifiutata");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (charge == Charge::error) throw Error("errore");
}

class Statement {
 public:
  void bind(const std::string& value) { check(db_bind(handle_, value.c_str())); }
  int number() { return db_column_int(handle_, 0); }

 private:
  void check(db_result result) {
    if (result != DB_OK) throw Error("x");
  }
  db_handle* handle_ = db_open("shop");
};

struct Account {
  int loans;
};

Account load(const std::string& id) {
  Statement statement;
  statement.bind(id);
  return {statement.number()};
}

HANDLER void a_wrapped_statement(const Order& order) {
  if (load(order.id).loans > 0) throw Error("offene Kredite");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

extern "C" long read(int descriptor, void* bytes, std::size_t count);

int status_of_reply() {
  char line[16] = {};
  read(3, line, sizeof line - 1);
  return std::atoi(line);
}

HANDLER void a_reply_that_the_program_parses(const Order&) {
  const int status = status_of_reply();
  if (status == 402) throw Error("tarjeta rechazada");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (status == 503) throw Error("sin servicio");
}
