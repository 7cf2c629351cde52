// RUN: %tidy %s -- %flags | %expect %s
// RUN: rm -rf %t && %database %t/build %s
// RUN: %exits 1 %twolane_check -p %t/build --config={} | %expect %s
// RUN: %compare_slices %t/build

#include <cstdio>
#include <vendor.hpp>

#include "shop.hpp"

using twolane::Context;
using twolane::DomainError;

void log(const char* text) { std::puts(text); }
void save(int /*quantity*/) {}
void send_mail() {}
void roll_back() {
  if (db_step(nullptr) != DB_OK) throw twolane::InfrastructureError("no rollback");
}
void take(int quantity) {
  if (quantity > 9) throw OutOfStock();
}
int received;

void a_refusal_arrives(const Reserve& command, Context&) {
  try {
    take(command.quantity);
  } catch (const std::exception& error) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning: this clause swallows 'OutOfStock': the message is acknowledged as handled, and its sender gets no rejection [twolane-swallowed-failure]
    // CHECK: note: 'a_refusal_arrives' is a handler
    // CHECK: note: 'OutOfStock' is thrown here
    log(error.what());
    roll_back();
    return;
  }
  save(command.quantity);
}

void all_the_work(const Reserve& command, Context& context) {
  log("received");
  ++received;
  const int quantity = command.sku.empty() ? 0 : command.quantity;
  try {
    save(quantity);
    context.publish(Canceled{});
  } catch (const DomainError&) {
    throw;
  } catch (...) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning: this clause swallows the failures of all of a handler's work: {{.*}}[twolane-swallowed-failure]
    ++received;
  }
}

void guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error&) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
    // CHECK: note: 'through_a_wrapper' calls 'guarded' here
  }
}
void through_a_wrapper(const Reserve& command, Context&) {
  guarded([&] { save(command.quantity); });
}

void describe_current() {
  try {
    throw;
  } catch (const std::exception& error) {
    log(error.what());
  } catch (...) {
  }
}
void only_looked_at(const Reserve& command, Context&) {
  try {
    take(command.quantity);
  } catch (...) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
    describe_current();
  }
}

void mail_if_possible() {
  try {
    send_mail();
  } catch (...) {
  }
}
void best_effort(const Reserve& command, Context&) {
  take(command.quantity);
  try {
    send_mail();
  } catch (const std::exception& error) {
    log(error.what());
  }
  mail_if_possible();
}
void best_effort_beside_a_change(const Reserve& command, Context&) {
  received = command.quantity;
  try {
    send_mail();
  } catch (...) {
  }
}

struct Repository {
  int insert(int /*quantity*/) const { return 1; }
};
void log_in() {}
void best_effort_beside_work_that_looks_like_none(const Reserve& command, Context&) {
  Repository().insert(command.quantity);
  try {
    send_mail();
  } catch (...) {
  }
}
void best_effort_beside_a_login(const Reserve& /*command*/, Context&) {
  log_in();
  try {
    send_mail();
  } catch (...) {
  }
}

void narrow(const Reserve& command, Context&) {
  try {
    take(command.quantity);
  } catch (const OutOfStock&) {
  } catch (const vendor::unique_violation&) {
  }
}

void rethrow() { throw; }
void refuse_through(Context& context) { context.publish(ReserveRejected{}); }
std::exception_ptr last_failure;
void keep() { last_failure = std::current_exception(); }
bool try_to_take(int quantity) {
  try {
    take(quantity);
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

void throws_or_answers(const Reserve& command, Context& context) {
  try {
    take(command.quantity);
  } catch (...) {
    describe_current();
    throw;
  }
  try {
    take(command.quantity);
  } catch (...) {
    rethrow();
  }
  try {
    take(command.quantity);
  } catch (const std::exception& error) {
    context.publish(ReserveRejected{"failed", error.what()});
  }
  try {
    take(command.quantity);
  } catch (...) {
    refuse_through(context);
  }
  try {
    take(command.quantity);
  } catch (...) {
    keep();
  }
  try {
    take(command.quantity);
  } catch (...) {
    std::terminate();
  }
  std::string reason;
  try {
    take(command.quantity);
  } catch (const std::exception& error) {
    reason = error.what();
  }
  if (!reason.empty() || !try_to_take(command.quantity)) context.publish(ReserveRejected{"failed", reason});
}

void retried(const Reserve& command, Context&) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    try {
      save(command.quantity);
      return;
    } catch (const std::exception& error) {
      log(error.what());
    }
  }
  throw twolane::InfrastructureError("not saved");
}

void retried_in_vain(const Reserve& command, Context&) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    try {
      save(command.quantity);
      return;
    } catch (const std::exception& error) {
    // CHECK: :[[@LINE-1]]:{{.*}} warning:
      log(error.what());
    }
  }
  log("giving up");
}
void retried_until_it_works(const Reserve& command, Context&) {
  while (true) {
    try {
      save(command.quantity);
      return;
    } catch (const std::exception& error) {
      log(error.what());
    }
  }
}

struct Transaction {
  ~Transaction() { log("closed"); }
  void commit() {}
  void rollback() {}
  void fail() {}
};
void only_rolled_back(const Reserve& command, Context&) {
  Transaction transaction;
  try {
    take(command.quantity);
    transaction.commit();
  } catch (const std::exception&) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
    transaction.rollback();
  }
}
void noted_for_a_guard(const Reserve& command, Context&) {
  Transaction transaction;
  try {
    take(command.quantity);
  } catch (const std::exception&) {
    transaction.fail();
  }
}
void noted_for_the_log(const Reserve& command, Context&) {
  std::string outcome = "reserved";
  try {
    take(command.quantity);
  } catch (const std::exception& error) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
    outcome = error.what();
  }
  log(outcome.c_str());
}

void not_a_handler(int quantity) {
  try {
    take(quantity);
  } catch (...) {
  }
}

#define HANDLER [[clang::annotate("twolane::handler")]]

HANDLER void replies(int quantity, vendor::Response& response) {
  try {
    take(quantity);
  } catch (...) {
    response.status_code = 500;
  }
}
void nack() {}
HANDLER void gives_the_message_back(int quantity) {
  try {
    save(quantity);
  } catch (...) {
    nack();
  }
}
HANDLER void says_nothing(int quantity, vendor::Response& /*response*/) {
  try {
    save(quantity);
  } catch (const std::exception& error) {
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
    log(error.what());
  }
}
HANDLER void on_purpose(int quantity) {
  try {
    save(quantity);
  } catch (...) {  // NOLINT(twolane-swallowed-failure)
  }
}
HANDLER void calls_back(int quantity, const std::function<void(bool)>& done) {
  try {
    save(quantity);
  } catch (...) {
    done(false);
  }
}
void say(const char* /*text*/) {}
HANDLER void says_either(int quantity) {
  try {
    save(quantity);
    say("+OK");
  } catch (const std::exception& error) {
    say(error.what());
  }
}
