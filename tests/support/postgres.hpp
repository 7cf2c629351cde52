#pragma once

#include <optional>
#include <string>

#include "support/server_process.hpp"

namespace twolane::test {

/// A private PostgreSQL, by way of scripts/postgres. It throws when the server does not start.
class Postgres {
 public:
  Postgres() { start(); }
  struct StandbyOf {
    Postgres& primary;
  };
  /// A read-only copy of a primary that is stopped. It waits to be promoted.
  explicit Postgres(StandbyOf original);
  ~Postgres() { stop(); }

  /// Returns once it answers. It keeps its address and its data from one start to the next.
  void start();
  /// As an administrator does: each session is told why it ends.
  void stop();
  /// As a crash does: sessions just lose their connections.
  void crash();

  std::string host() const { return folder_.path(); }
  std::string connection_string() const { return "host=" + host() + " user=twolane dbname=postgres"; }

 private:
  ScratchFolder folder_;
  std::optional<ServerProcess> server_;
};

}  // namespace twolane::test
