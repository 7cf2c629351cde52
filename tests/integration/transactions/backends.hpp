#pragma once

// Each database behind one interface, so that a test is written once.

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <string>

#include <twolane/postgres.hpp>
#include <twolane/sqlite.hpp>
#include <twolane/testing.hpp>

#include "support/postgres.hpp"
#include "support/probe.hpp"
#include "support/recorder.hpp"
#include "wire/ids.hpp"

namespace twolane::test {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::TestBus;
using ::testing::ThrowsMessage;

struct Take {
  static constexpr std::string_view topic = "stock.take";
  std::string order_id;
  int quantity = 1;
};
TWOLANE_JSON(Take, order_id, quantity)

struct Taken {
  static constexpr std::string_view topic = "stock.taken";
  std::string order_id;
  int left = 0;
};
TWOLANE_JSON(Taken, order_id, left)

struct Deliver {
  static constexpr std::string_view topic = "depot.deliver";
  std::string order_id;
};
TWOLANE_JSON(Deliver, order_id)

/// A connection, as a user's code has one.
class Client {
 public:
  virtual ~Client() = default;
  /// Gives the first value of the last row; empty when there is none. Throws `std::runtime_error`.
  virtual std::string run(const std::string& sql) = 0;
  virtual void send(Bus& bus, const Deliver& command, const SendOptions& options) = 0;
  virtual void publish(Bus& bus, const Taken& event, const SendOptions& options) = 0;

  int number(const std::string& sql) { return std::stoi(run(sql)); }
};

struct Settings {
  std::chrono::milliseconds keep_for = default_keep_for;
  bool create_tables = true;
};

/// An empty database.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Transactions transactions(const Settings& settings) = 0;
  virtual std::unique_ptr<Client> connect() = 0;
  /// In the message's transaction.
  virtual std::unique_ptr<Client> join(const Context& context) = 0;
  virtual std::string_view schema() const = 0;
  /// SQL for a time in the past, and for bytes.
  virtual std::string ago(std::chrono::minutes age) const = 0;
  virtual std::string bytes(const std::string& hex) const = 0;
};

/// All tests share it, and each finds it running and empty.
Postgres& shared_postgres();
std::unique_ptr<Client> connect_to_postgres(const std::string& url);
std::unique_ptr<Backend> make_backend(std::string_view name);

/// A stock of ten, and a handler that takes from it.
class Stock : public ::testing::Test {
 protected:
  explicit Stock(std::string_view backend_name);

  Transactions transactions(const Settings& settings = {}) { return backend->transactions(settings); }
  /// It writes before it applies its rule, so a rejection has work to undo.
  void take(const Take& command, Context& context);
  auto handler() {
    return [this](const Take& command, Context& context) { take(command, context); };
  }
  void serve(Bus& bus, const Settings& settings = {});
  int left() { return client->number("SELECT quantity FROM stock"); }
  int rows_in(const std::string& table) { return client->number("SELECT count(*) FROM " + table); }
  BusOptions threaded(int concurrency = 1) const {
    return {.url = url, .service = "stock", .concurrency = concurrency, .observer = log, .stop_timeout = patience};
  }

  const std::unique_ptr<Backend> backend;
  std::unique_ptr<Client> client = backend->connect();
  /// Called in the handler, after its write.
  std::function<void(Client&, Context&)> meanwhile;
  std::atomic<int> runs = 0;
  const std::string url = "memory://" + detail::random_id();
  const std::shared_ptr<Recorder> log = std::make_shared<Recorder>();
};

class EachDatabase : public Stock, public ::testing::WithParamInterface<const char*> {
 protected:
  EachDatabase() : Stock(GetParam()) {}
};

}  // namespace twolane::test
