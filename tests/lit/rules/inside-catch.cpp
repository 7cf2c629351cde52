// A throw in a catch clause is judged by what the clause catches.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <vendor.hpp>

#include "order.hpp"

struct CartError : std::exception {};
void rule(int quantity) {
  if (quantity > 100) throw CartError();
}
std::string setting;

HANDLER void operations(const Order& order) {
  vendor::Client client;
  try {
    client.put(order.id);
  } catch (const vendor::unique_violation&) {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  } catch (const vendor::Error&) {
    throw Error("x");
  } catch (const std::exception&) {
    throw Error("x");
  }
}

HANDLER void parsing(const Order& order) {
  try {
    std::stoi(order.id);
  } catch (...) {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  try {
    std::stoi(setting);
  } catch (const std::exception&) {
    throw Error("x");
  }
}

HANDLER void rules(const Order& order) {
  try {
    rule(order.quantity);
  } catch (const CartError&) {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  try {
    rule(static_cast<int>(setting.size()));
  } catch (const CartError&) {
    throw Error("x");
  }
}

HANDLER void a_type_that_names_a_miss(const Order& order, vendor::Client& client) {
  try {
    client.put(order.id);
  } catch (const vendor::NoSuchKey&) {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

HANDLER void a_library_reads_only_the_message(const Order& order) {
  try {
    order.text.substr(order.quantity);
  } catch (const std::exception&) {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

struct FilterError : Error {
  using Error::Error;
};
void compile(const std::string& filter, vendor::Client& client) {
  if (filter.empty()) throw FilterError("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!client.put(filter).ok()) throw FilterError("x");
}
HANDLER void a_clause_for_one_type_adds_detail(const Order& order, vendor::Client& client) {
  try {
    compile(order.text, client);
  } catch (const FilterError& error) {
    throw FilterError(std::string("x") + error.what());
  }
}

struct HttpError {
  int status() const { return status_; }
  int status_ = 0;
};
void fetch(vendor::Client& client, const std::string& id) {
  const int status = client.post(id).status_code;
  if (status != 200) throw HttpError{status};
}
HANDLER void the_code_of_what_was_caught(const Order& order, vendor::Client& client) {
  try {
    fetch(client, order.id);
  } catch (const HttpError& error) {
    if (error.status() == 404) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (error.status() == 503) throw Error("x");
  }
}

struct ModelError : Error {
  using Error::Error;
};
void rename(const std::string& name) {
  if (name.empty()) throw ModelError("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
HANDLER void the_same_type_is_thrown_again_with_more_detail(const Order& order) {
  try {
    rename(order.id);
  } catch (const ModelError& error) {
    throw ModelError(order.id + error.what());
  }
}
