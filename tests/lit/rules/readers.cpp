// What is read from a message through a stream, a cursor or a decoder is the message. Its I/O can still fail.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <unistd.h>

#include <vector>
#include <wire.hpp>

#include "order.hpp"

HANDLER void a_librarys_stream(wire::CallContext* context, wire::ServerReader<wire::Record>* reader) {
  wire::Record record;
  if (!reader->Read(&record)) throw Error("x");
  if (record.quantity() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Source {
  void read(char* into, int size) {
    if (::read(descriptor, into, size) < 0) throw Error("x");
  }
  int descriptor;
};
HANDLER void the_projects_stream(int operation, Source& from) {
  char count = 0;
  from.read(&count, 1);
  if (count > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_c_handle(bus_message* message) {
  int count = 0;
  bus_message_read(message, "i", &count);
  if (count > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (bus_message_send(message) < 0) throw Error("x");
}

class Cursor {
 public:
  explicit Cursor(bus_message* message) : cursors_(1) {
    if (!bus_cursor_init(message, top())) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  int take() {
    int value = 0;
    bus_cursor_take(top(), &value);
    return value;
  }

 private:
  bus_cursor* top() { return &cursors_.back(); }
  std::vector<bus_cursor> cursors_;
};
HANDLER void a_wrapped_cursor(bus_message* message) {
  Cursor cursor(message);
  if (cursor.take() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void conversions(const wire::Record& request, const std::string& body) {
  wire::Record copied;
  copied.CopyFrom(request);
  if (copied.quantity() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  wire::Record loaded;
  loaded.load_string(body.c_str());
  if (loaded.quantity() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  wire::Record converted;
  wire::JsonToMessage(body, &converted);
  if (converted.quantity() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  unsigned char plain[9];
  wire_decompress(plain, body.c_str());
  if (plain[0] > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_file_that_the_message_names(const std::string& path) {
  wire::FileReader file(path);
  wire::Record record;
  file.Read(&record);
  if (record.quantity() > 9) throw Error("x");
}

struct Job {
  sql_connection* connection;
};
std::vector<Job> pool;
HANDLER void a_connection_is_no_message(const Job& request, int slot) {
  if (sql_real_query(request.connection, "SELECT 1") != 0) throw Error("x");
  if (sql_refresh(slot > 0 ? pool[slot].connection : request.connection) != 0) throw Error("x");
}

int yylval;
int yylex();
HANDLER void yyparse(const Order&) {
  yylex();
  if (yylval < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

int fillval;
HANDLER void no_parser(const Order&) {
  if (fillval < 0) throw Error("x");
}

struct Unpacker {
  void operator&(int& value);
};
HANDLER void an_archive(Unpacker& unpacker) {
  int number = 0;
  unpacker & number;
  std::vector<int>(3).at(number);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
