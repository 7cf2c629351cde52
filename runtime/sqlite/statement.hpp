#pragma once

// RAII wrappers for SQLite's statements, which report errors as exceptions.

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

namespace twolane::detail::lite {

/// True for a result code that says that the file cannot be used just now.
bool is_outage(int code);
/// Throws the exception for the connection's last error.
[[noreturn]] void raise(sqlite3* connection);
/// Runs SQL that has no parameters.
void execute(sqlite3* connection, const char* sql);

struct Blob {
  std::string_view bytes;
};
using Value = std::variant<std::int64_t, std::string_view, Blob>;

class Statement {
 public:
  Statement(sqlite3* connection, const char* sql);

  /// Runs it, and calls `on_row` for each row until that returns false.
  void run(std::initializer_list<Value> values = {}, const std::function<bool(const Statement&)>& on_row = {});

  // For `on_row`.
  std::int64_t number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  /// Empty for NULL.
  std::string bytes(int column) const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

/// The wall clock, as the tables hold it.
std::int64_t now_rounded_up();
std::int64_t now_rounded_down();

}  // namespace twolane::detail::lite
