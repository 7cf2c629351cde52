#pragma once

#include <memory>
#include <string_view>
#include <thread>

namespace twolane::detail {

/// Writes lines to standard error from a thread of its own, so that a reader that stalls or goes away harms nothing
/// but the log. Past 4 MiB of unwritten lines it drops new ones, and later says how many. Any thread may use it.
class StderrWriter {
 public:
  StderrWriter();
  StderrWriter(const StderrWriter&) = delete;
  StderrWriter& operator=(const StderrWriter&) = delete;
  ~StderrWriter();

  /// Adds the line `twolane <level>: <text>`.
  void add(std::string_view level, std::string_view text);
  /// Waits until the lines are written, but for a second at most, and not again until the reader has caught up.
  void flush();

 private:
  /// The thread shares it, and outlives this object when it is stuck in a write.
  struct Lines;

  static void serve(const std::shared_ptr<Lines>& lines);

  const std::shared_ptr<Lines> lines_;
  std::thread thread_;
};

/// Makes the calling thread's writes to a closed pipe fail, instead of ending the process with SIGPIPE.
void block_sigpipe();

}  // namespace twolane::detail
