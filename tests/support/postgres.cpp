#include "support/postgres.hpp"

#include <libpq-fe.h>

#include <csignal>
#include <fstream>

#include "support/mailbox.hpp"

namespace twolane::test {

Postgres::Postgres(StandbyOf original) {
  // This gives each folder the permissions of its original, which PostgreSQL checks.
  std::filesystem::copy(original.primary.folder_.path("data"), folder_.path("data"),
                        std::filesystem::copy_options::recursive);
  std::ofstream(folder_.path("data/standby.signal")).close();
  start();
}

void Postgres::start() {
  if (server_ && server_->running()) return;
  server_.emplace(std::vector<std::string>{TWOLANE_POSTGRES_SCRIPT, host(), "--fsync=off", "--deadlock_timeout=50ms"},
                  folder_.path("log"));
  const bool settled =
      eventually([this] { return !server_->running() || PQping(connection_string().c_str()) == PQPING_OK; });
  if (!settled || !server_->running()) throw std::runtime_error("PostgreSQL did not start:\n" + folder_.read("log"));
}

void Postgres::stop() {
  if (server_) server_->end(SIGINT);
}

void Postgres::crash() {
  if (server_) server_->end(SIGQUIT);
}

}  // namespace twolane::test
