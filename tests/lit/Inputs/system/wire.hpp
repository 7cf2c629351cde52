// Stands for third-party libraries that hold and decode messages.
#pragma once

#include <string>

extern "C" {
struct bus_message;
struct bus_cursor {
  void* place;
};
int bus_cursor_init(bus_message* message, bus_cursor* cursor);
void bus_cursor_take(bus_cursor* cursor, void* value);
int bus_message_read(bus_message* message, const char* format, ...);
int bus_message_send(bus_message* message);
struct sql_connection;
int sql_real_query(sql_connection* connection, const char* text);
int sql_refresh(sql_connection* connection);
int wire_decompress(unsigned char* to, const char* from);
}

namespace wire {

struct Record {
  int quantity() const;
  void CopyFrom(const Record& other);
  void load_string(const char* text);
};
bool JsonToMessage(const std::string& text, Record* record);

struct CallContext {};
template <class Message>
struct ServerReader {
  bool Read(Message* message);
};
struct FileReader {
  explicit FileReader(const std::string& path);
  bool Read(Record* record);
};

}  // namespace wire
