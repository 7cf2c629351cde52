// What a handler is given beside its message: a reply to fill in, a session, and the server.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Reply {
  bool is_sent = false;
};
struct Session {
  bool is_guest = false;
};
struct Call {
  Order& request;
  Reply& reply;
  Session& session;
};

HANDLER void references_in_the_message(const Call& call) {
  if (call.request.quantity > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (call.reply.is_sent) throw Error("x");
  if (call.session.is_guest) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Server {
  bool is_halted = false;
  std::map<std::string, int> jobs;
};
struct Cancel {
  std::string id;
  HANDLER void run(Server* server) const {
    if (server->is_halted) throw Error("x");
    if (server->jobs.count(id) == 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    std::stoi(id);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
