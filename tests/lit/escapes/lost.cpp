// The lane map names each place where a callable is lost, and says that nothing escapes only if it followed everything.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %twolane_check -p %t/build --config={} --lanes | FileCheck %s --implicit-check-not='can escape'

#include <algorithm>
#include <any>
#include <exception>
#include <vendor.hpp>

#define HANDLER [[clang::annotate("twolane::handler")]]

using Hook = std::function<void()>;
void nothing() {}

HANDLER void from_any(const std::any& given) { std::any_cast<Hook>(given)(); }
// CHECK-LABEL: handler from_any
// CHECK: cannot be seen){{.*}}lost.cpp:[[@LINE-2]]

HANDLER void beside_a_known_one(const std::any& given, void* raw) {
  Hook hook = nothing;
  if (given.has_value()) hook = std::any_cast<Hook>(given);
  hook();
  // CHECK-LABEL: handler beside_a_known_one
  // CHECK: ? (hook cannot be seen){{.*}}lost.cpp:[[@LINE-2]]
  void (*pointer)() = raw ? reinterpret_cast<void (*)()>(raw) : &nothing;
  pointer();
  // CHECK: ? (pointer cannot be seen){{.*}}lost.cpp:[[@LINE-1]]
}

HANDLER void exception_from_outside(std::exception_ptr error) { std::rethrow_exception(error); }
// CHECK-LABEL: handler exception_from_outside
// CHECK: ? (error cannot be seen)

HANDLER void nested(const std::exception& error) { std::rethrow_if_nested(error); }
// CHECK-LABEL: handler nested
// CHECK: ? (the nested exception cannot be seen)

int on_row(void* /*user*/) { return 0; }
HANDLER void handed_to_a_library(vendor::Client& client) {
  client.on_received([](const std::string&) {});
  // CHECK-LABEL: handler handed_to_a_library
  // CHECK: ? (vendor::Client::on_received cannot be seen)
  db_each_row(nullptr, on_row);
  // CHECK: ? (db_each_row cannot be seen)
}

HANDLER void kept_by_a_library(vendor::Properties& properties) { properties.get<Hook>("hook")(); }
// CHECK-LABEL: handler kept_by_a_library
// CHECK: cannot be seen){{.*}}lost.cpp:[[@LINE-2]]

HANDLER void rethrown_by_an_algorithm(std::vector<std::exception_ptr>& errors) {
  std::for_each(errors.begin(), errors.end(), std::rethrow_exception);
}
// CHECK-LABEL: handler rethrown_by_an_algorithm
// CHECK: cannot be seen){{.*}}lost.cpp:[[@LINE-3]]

struct Printer : vendor::Consumer {
  void consume(const std::string& body) override { std::stoi(body); }
};
HANDLER void called_back_through_a_base(vendor::Client& client) {
  Printer printer;
  printer.consume_all();
  // CHECK-LABEL: handler called_back_through_a_base
  // CHECK: ? (vendor::Consumer::consume_all cannot be seen)
  client.read_into(printer);
  // CHECK: ? (vendor::Client::read_into cannot be seen)
}

HANDLER void all_followed(vendor::Client& client) {
  Hook hook = nothing;
  hook();
  client.transaction(hook);
  client.on_received([](const std::string&) noexcept {});
}
// CHECK-LABEL: handler all_followed
// CHECK-NEXT: no throw in the project can escape
