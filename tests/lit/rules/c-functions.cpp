// C functions that only compute, and what `errno` means after them.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <byteswap.h>
#include <libintl.h>
#include <math.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vendor.hpp>

#include "order.hpp"

std::string setting;

HANDLER void error_numbers(const Order& order) {
  std::strtol(order.text.c_str(), nullptr, 10);
  if (errno == ERANGE) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::strtol(setting.c_str(), nullptr, 10);
  if (errno == EINVAL) throw Error("x");
  std::strtol(order.id.c_str(), nullptr, 10);
  ::unlink(order.id.c_str());
  if (errno == EIO) throw Error("x");
}

HANDLER void mathematics(double x, double y) {
  if (::hypot(x, y) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void allocated_memory(const Order& order) {
  char* copy = static_cast<char*>(std::malloc(order.text.size() + 1));
  if (!copy) throw Error("x");
  std::strcpy(copy, order.text.c_str());
  if (copy[0] == '#') throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

std::map<std::string, db_handle*> keys;
HANDLER void an_answer_through_a_pointer(const Order& order) {
  char* value = nullptr;
  if (db_get(keys[order.id], "modulus", &value) == 0) throw Error("x");
}

HANDLER void a_library_that_works_in_memory(const Order& order) {
  if (pcre_exec("[a-z]+", order.text.c_str()) < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void such_a_library_reads_a_file(const Order& order) {
  if (luaL_loadfilex(nullptr, order.text.c_str(), nullptr) != 0) throw Error("x");
}

HANDLER void a_signature(const Order& order) {
  db_handle* key = db_open("key");
  if (db_verify(key, order.text.c_str()) != 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (db_verify(key, "own") != 1) throw Error("x");
}

std::string extension_of(const std::string& name);
HANDLER void a_translated_text_is_no_status(const Order& order) {
  if (extension_of(order.id) != "xml") throw Error(dgettext("shop", "invalid extension"));
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

extern "C" unsigned long crc32(unsigned long start, const char* bytes, unsigned length);
HANDLER void overloads_inline_functions_and_checksums(const Order& order) {
  if (!strchr(order.id.c_str(), '@')) throw Error("failed to connect");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (bswap_32(order.quantity) > 99) throw Error("failed to connect");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (crc32(0, order.text.data(), order.text.size()) != order.lines.size()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
