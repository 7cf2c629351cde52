// Stands for third-party libraries, which arrive through -isystem.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

extern "C" {
struct db_handle;
enum db_result { DB_OK, DB_ROW, DB_BUSY, DB_NOTFOUND, DB_CONSTRAINT };
db_handle* db_open(const char* name);
db_result db_bind(db_handle* handle, const char* value);
db_result db_step(db_handle* handle);
char* db_read(db_handle* handle, const char* key, db_result* result);
int db_get(db_handle* handle, const char* key, char** value);
int pcre_exec(const char* pattern, const char* text);
int luaL_loadfilex(void* state, const char* path, const char* mode);
int db_verify(db_handle* key, const char* signature);
int db_column_int(db_handle* handle, int column);
db_result db_each_row(db_handle* handle, int (*callback)(void* user));
}

namespace vendor {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct unique_violation : Error {
  using Error::Error;
};

struct NoSuchKey : Error {
  using Error::Error;
};

struct Status {
  bool ok() const;
  bool IsNotFound() const;
  bool IsCorruption() const;
  bool IsInvalidArgument() const;
};
struct Response {
  int status_code;
};

struct Row {
  std::string value(int column) const;
  bool is_null(int column) const;
};

struct Consumer {
  virtual ~Consumer() = default;
  virtual void consume(const std::string& body) = 0;
  void consume_all();
};

struct Properties {
  template <class T>
  T& get(const std::string& name);
};

struct Client {
  std::optional<Row> find_row(const std::string& key);
  std::vector<Row> select(const std::string& key);
  Status Get(const std::string& key, std::string* value);
  Status put(const std::string& key);
  Response post(const std::string& body);
  bool flush();
  int executeUpdate(const std::string& sql);
  std::optional<int> find_one(const std::string& key);
  void transaction(const std::function<void()>& work);
  void read_into(Consumer& consumer);
  void on_received(const std::function<void(const std::string&)>& callback);
};

struct Binding {};
Binding into(int& result);
Binding use(const std::string& parameter);
struct Statement {
  Statement& operator,(Binding binding);
};
struct Session {
  Statement operator<<(const char* text);
};

template <class Signature>
struct Signal {
  void connect(std::function<Signature> slot);
  template <class... Arguments>
  void operator()(Arguments... arguments) {
    emit(&arguments...);
  }
  void emit(...);
};

template <class T>
void insist(T value) {
  if (value < 0) throw std::invalid_argument("negative");
}

}  // namespace vendor

namespace pqxx {

struct work {
  vendor::Row exec_params1(const char* statement, const std::string& parameter);
};

}  // namespace pqxx

namespace Json {

struct Value {
  explicit Value(const std::string& text);
  const Value& operator[](const char* key) const;
  bool isNull() const;
  bool isInt() const;
  int asInt() const;
};

}  // namespace Json

namespace web::json {

struct value {
  const value& at(const std::string& key) const;
  bool has_field(const std::string& key) const;
  int as_integer() const;
};

}  // namespace web::json

namespace boost {

template <class Target, class Source>
Target lexical_cast(const Source& source);

namespace property_tree {
struct ptree {
  template <class T>
  T get(const std::string& path) const;
  template <class T>
  T get(const std::string& path, const T& fallback) const;
};
}  // namespace property_tree

namespace asio::ip {
struct address {};
address make_address(const std::string& text);
address make_address(const std::string& text, std::error_code& failure);
}  // namespace asio::ip

}  // namespace boost

namespace Poco {

struct Exception : std::exception {};
struct NumberParser {
  static int parse(const std::string& text);
};

}  // namespace Poco

struct QString {
  bool isEmpty() const;
};
struct QDir {
  bool mkpath(const QString& path) const;
};
struct QMap {
  bool contains(const QString& key) const;
  int value(const QString& key) const;
};
