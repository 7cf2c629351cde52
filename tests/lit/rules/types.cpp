// What a type says by itself.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <ios>
#include <map>
#include <twolane/errors.hpp>
#include <vendor.hpp>

#include "order.hpp"

struct CartError : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct DiskFull : std::system_error {
  DiskFull() : std::system_error(std::error_code()) {}
};
struct Hidden : private twolane::DomainError {
  Hidden() : DomainError("a", "b") {}
};
struct GatewayFault : std::exception {};

HANDLER void types(int n) {
  if (n == 1) throw twolane::DomainError("a", "b");
  if (n == 2) throw twolane::InfrastructureError("x");
  if (n == 3) throw twolane::InvariantError("x");
  if (n == 4) throw std::system_error(std::error_code(), "x");
  if (n == 5) throw std::bad_alloc();
  if (n == 6) throw std::ios_base::failure("x");
  if (n == 7) throw DiskFull();
  if (n == 8) throw std::bad_cast();
  if (n == 9) throw std::domain_error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 10) throw CartError("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 11) throw 42;
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 12) throw "sold out";
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 13) throw Hidden();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 14) throw GatewayFault();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 15) throw vendor::Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 16) throw vendor::Error("invalid quantity");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 17) throw std::logic_error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  vendor::insist(n);
}

void fourth(int n) {
  if (n == 1) throw std::logic_error("the lanes are out of step");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 2) throw std::logic_error("the order is already closed");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void third(int n) {
  if (n < 30) fourth(n);
}
void second(int n) {
  if (n < 40) third(n);
}
void first(int n) {
  if (n < 50) second(n);
}
HANDLER void a_logic_error_far_from_the_handler(int n) { first(n); }

HANDLER void a_message_in_the_librarys_own_form(const vendor::Row& row) {
  if (row.value(1) == "x") throw vendor::Error("could not resolve it");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (row.value(0) == "x") throw vendor::Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct IoError : Error {
  using Error::Error;
};
std::map<std::string, int> owners;
HANDLER void named_for_an_outage(const Order& order) {
  if (owners[order.id] != 0) throw IoError("must belong to root");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (owners[order.id] > order.quantity) throw IoError("must be fewer");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.quantity > 9) throw IoError("must be less");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
