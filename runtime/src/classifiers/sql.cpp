#include <algorithm>
#include <array>

#include <twolane/classifiers.hpp>

namespace twolane::classifiers {
namespace {

struct SqlstateRow {
  std::string_view prefix;
  std::optional<Category> category;
};

/// The first match wins, so a state stands before its class.
constexpr auto sqlstate_rows = std::to_array<SqlstateRow>({
    {"00", std::nullopt},                 // success
    {"01", std::nullopt},                 // warning
    {"02", std::nullopt},                 // no data
    {"08002", Category::persistent},      // the connection is already in use
    {"08004", Category::semi_transient},  // the server rejected the connection
    {"08P01", std::nullopt},              // protocol violation: a garbled link, or a wrong number of parameters
    {"08", Category::transient},          // connection exception
    {"25006", Category::semi_transient},  // read-only transaction, as on a standby during a failover
    {"25P03", Category::transient},       // idle in transaction for too long
    {"25P04", Category::transient},       // the transaction took too long
    {"40002", Category::persistent},      // a constraint failed at the commit
    {"40", Category::transient},          // transaction rollback: deadlock, serialization failure
    {"53300", Category::transient},       // too many connections
    {"53", Category::semi_transient},     // insufficient resources
    {"55006", Category::transient},       // object in use
    {"55P03", Category::transient},       // lock not available
    {"57014", Category::transient},       // query canceled, as by a statement timeout
    {"57P01", Category::transient},       // shutdown
    {"57P02", Category::transient},       // crash
    {"57P03", Category::transient},       // cannot connect now
    {"57P05", Category::transient},       // idle for too long
    {"58000", Category::semi_transient},  // system error
    {"58030", Category::semi_transient},  // I/O error
    {"72000", Category::transient},       // snapshot too old
    {"HY000", std::nullopt},              // general error: only the driver's own number tells
    {"HY001", Category::semi_transient},  // out of memory
    {"HYT00", Category::transient},       // timeout
    {"HYT01", Category::transient},       // connection timeout
});

bool is_sqlstate(std::string_view text) {
  return text.size() == 5 && std::ranges::all_of(text, [](char letter) {
           return (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z');
         });
}

}  // namespace

std::optional<Category> of_sqlstate(std::string_view state) noexcept {
  if (!is_sqlstate(state)) return std::nullopt;
  for (const SqlstateRow& row : sqlstate_rows) {
    if (state.starts_with(row.prefix)) return row.category;
  }
  return Category::persistent;
}

std::optional<Category> of_sqlstate(const char* state) noexcept {
  return state != nullptr ? of_sqlstate(std::string_view(state)) : std::nullopt;
}

std::optional<Category> of_sqlstate(const unsigned char* state) noexcept {
  return of_sqlstate(reinterpret_cast<const char*>(state));
}

std::optional<Category> of_sql_server_number(long number) noexcept {
  switch (number) {
    case -2:  // timeout
    case -1:  // these three: cannot connect
    case 2:
    case 53:
    case 64:  // these seven: the connection failed, or was lost
    case 121:
    case 233:
    case 997:
    case 10053:
    case 10054:
    case 10060:
    case 1204:   // no lock can be had
    case 1205:   // deadlock victim
    case 1222:   // lock timeout
    case 3960:   // update conflict under snapshot isolation
    case 41301:  // these four: conflicts in memory-optimized tables
    case 41302:
    case 41305:
    case 41325:
    case 4060:   // cannot open the database, as during a failover
    case 4221:   // a read-only secondary is not ready
    case 40020:  // these five: the service is being upgraded, or fails over
    case 40143:
    case 40166:
    case 40197:
    case 40540:
    case 40613:  // the database is not available now
    case 10928:  // these two: a limit on workers or sessions is reached
    case 10929:
    case 40501:  // the service is busy
    case 49918:  // these three: too many operations, or too few resources
    case 49919:
    case 49920:
    case 42108:  // these two: the pool is paused, or is starting
    case 42109:
      return Category::transient;
    default:
      return Category::persistent;
  }
}

std::optional<Category> of_sqlite_code(int code) noexcept {
  if (code < 0) return std::nullopt;
  // An extended code has its primary code in the low byte.
  const int primary = code % 256;
  switch (primary) {
    case 5:   // SQLITE_BUSY
    case 6:   // SQLITE_LOCKED
    case 15:  // SQLITE_PROTOCOL
    case 17:  // SQLITE_SCHEMA
      return Category::transient;
    case 7:   // SQLITE_NOMEM
    case 10:  // SQLITE_IOERR
    case 13:  // SQLITE_FULL
      return Category::semi_transient;
    case 9:  // SQLITE_INTERRUPT: only the program knows why it did that
      return std::nullopt;
    default:
      constexpr int last_error = 26;  // SQLITE_NOTADB
      return primary >= 1 && primary <= last_error ? std::optional(Category::persistent) : std::nullopt;
  }
}

}  // namespace twolane::classifiers
