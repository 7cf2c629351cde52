// Whether a file that the message names exists is data. How an operation on it went is not.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "order.hpp"

class Path {
 public:
  Path() : text_(std::getenv("HOME")) {}
  void descend(const std::string& name) { text_ += name; }
  bool exists() const { return ::access(text_.c_str(), F_OK) == 0; }
  bool writable() const { return ::access(text_.c_str(), W_OK) == 0; }

 private:
  std::string text_;
};

HANDLER void a_path_object(const Order& order) {
  Path path;
  if (!path.exists()) throw Error("x");
  path.descend(order.id);
  if (!path.exists()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void an_operation_on_a_file_that_exists(const Order& order) {
  Path path;
  path.descend(order.id);
  if (path.exists()) {
    if (!path.writable()) throw Error("x");
  }
}

HANDLER void text_that_starts_with_a_result(const Order& order) {
  const std::string home = std::getenv("HOME");
  const std::string whole = home + order.id;
  if (whole.size() > 99) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

bool is_existing_folder(const std::string& name) { return ::access(name.c_str(), F_OK) == 0; }
HANDLER void a_function(const Order& order) {
  if (!is_existing_folder(order.id)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void error_numbers(const Order& order) {
  if (::mkdir(order.id.c_str(), 0700) != 0) {
    if (errno == EEXIST) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    throw Error("x");
  }
  if (::unlink("/run/lock") != 0) {
    if (errno == ENOENT) throw Error("x");
  }
}

HANDLER void the_kind_of_a_file(const Order& order) {
  struct stat named;
  if (::stat(order.id.c_str(), &named) != 0) throw Error("x");
  if (!S_ISDIR(named.st_mode)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  struct stat own;
  ::stat("/var/spool", &own);
  if (!S_ISDIR(own.st_mode)) throw Error("x");
}

std::ofstream journal;
HANDLER void a_shared_stream(const Order& order) {
  journal << order.text;
  if (!journal) throw Error("x");
}

HANDLER void free_space(const Order& order) {
  struct statvfs disk;
  statvfs("/", &disk);
  if (disk.f_bavail * disk.f_bsize < order.text.size()) throw Error("x");
}
