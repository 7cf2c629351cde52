// Far from a handler, a rule needs evidence that it is about the message itself.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Stream {
  virtual ~Stream() = default;
  virtual void seek() {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
};
struct File : Stream {
  void seek() override {}
};
struct Account {
  int rank = 0;
  std::unique_ptr<Stream> log;
};
std::map<std::string, Account> accounts;
std::unique_ptr<Stream> streams[] = {std::make_unique<Stream>(), std::make_unique<File>()};
bool is_on;

// The code of these three cannot be seen.
std::string trimmed(const std::string& text);
struct Directory {
  int rank_of(const std::string& id);
  int size_of(const std::string& id);
} directory;

void check_size(int size) {
  if (size > 999) throw Error("too large");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void check_account(const Account& account) {
  if (account.rank == 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

void fourth(const std::string& id, const std::string& text, int quantity) {
  if (trimmed(text).empty()) throw Error("invalid text");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (directory.rank_of(id) > 9) throw Error("invalid rank");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (directory.size_of(id) > 9) throw Error("sold out");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  check_size(quantity);
  check_account(accounts[id]);
  accounts[id].log->seek();
}
void third(const std::string& id, const std::string& text, int quantity) {
  if (is_on) fourth(id, text, quantity);
}
void second(const std::string& id, const std::string& text, int quantity) {
  if (is_on) third(id, text, quantity);
}
void first(const std::string& id, const std::string& text, int quantity) {
  if (directory.rank_of(text) > 9) throw Error("invalid rank");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (is_on) second(id, text, quantity);
}
HANDLER void handle(const Order& order) {
  if (is_on) first(order.id, order.text, order.quantity);
}
