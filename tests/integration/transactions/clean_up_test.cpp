#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

/// SQL that stores `count` rows, whose ids differ from those of a call with another `tag`.
std::string old_rows(const Backend& backend, char tag, const std::string& service, int days, int count) {
  std::string sql = "INSERT INTO twolane_inbox (id, body_digest, stored_at, service, topic, message_key) VALUES ";
  for (int row = 0; row < count; ++row) {
    const std::string id = "'" + std::string(27, tag) + std::to_string(10'000 + row) + "'";
    sql.append(row > 0 ? ", (" : "(").append(id).append(", ").append(id).append(", ").append(backend.ago(24h * days));
    sql.append(", '").append(service).append("', 't', 'k')");
  }
  return sql;
}

TEST_P(EachDatabase, AServicesRowsAreRemovedAfterSevenDays) {
  client->run(std::string(backend->schema()));
  client->run(old_rows(*backend, 'a', "stock", 8, 1700));
  client->run(old_rows(*backend, 'b', "stock", 6, 5));
  client->run(old_rows(*backend, 'c', "other", 8, 5));
  Bus first(threaded());
  Bus second(threaded());
  for (Bus* bus : {&first, &second}) {
    serve(*bus);
    bus->start();
  }
  EXPECT_TRUE(eventually([&] { return rows_in("twolane_inbox") <= 10; }));
  first.stop();
  second.stop();
  EXPECT_EQ(rows_in("twolane_inbox"), 10);
}

TEST_P(EachDatabase, AfterItsTimeARepeatRunsAsANewMessage) {
  Bus bus(threaded());
  // Through other middleware, which `Bus::use` cannot see into.
  bus.use([inner = transactions({.keep_for = 50ms})](Context& context, Next next) { inner(context, next); });
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
  bus.start();
  for (int time = 0; time < 2; ++time) {
    bus.send(Take{"o1"}, {.message_id = "m1"});
    log->await(Outcome::handled);
    EXPECT_TRUE(eventually([&] { return rows_in("twolane_inbox") == 0; }));
  }
  EXPECT_EQ(left(), 8);
}

TEST_P(EachDatabase, ATimeThatIsNotPositiveIsRefused) {
  EXPECT_THAT([&] { transactions({.keep_for = 0s}); }, ThrowsMessage<ConfigurationError>(HasSubstr("keep_for")));
}

}  // namespace
}  // namespace twolane::test
