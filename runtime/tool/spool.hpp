#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

namespace twolane::tool {

/// Output that is made while the error queue is held. It waits in a temporary file, because a pager that stops reading
/// would keep the messages held until the broker's heartbeat or consumer timeout. Output to a file goes straight there.
class Spool {
 public:
  Spool();

  void add(std::string_view text);
  /// Call it after the queue's messages have been returned.
  void print_all();

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::unique_ptr<std::FILE, Close> file_;
  bool direct_;
};

}  // namespace twolane::tool
