#include "report/stderr_writer.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string>
#include <utility>

namespace twolane::detail {
namespace {

constexpr std::size_t most_unwritten_bytes = std::size_t{4} << 20U;
constexpr std::chrono::seconds longest_wait_for_reader{1};

void write_lines(std::string_view lines) {
  while (!lines.empty()) {
    // Whole lines, and few enough that another process's write to the same pipe cannot split them.
    std::size_t end = lines.rfind('\n', PIPE_BUF - 1);
    if (end == std::string_view::npos) end = lines.find('\n');
    const ssize_t count = write(STDERR_FILENO, lines.data(), end + 1);
    if (count >= 0) {
      lines.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd output{STDERR_FILENO, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace

struct StderrWriter::Lines {
  std::mutex mutex;
  std::condition_variable changed;
  std::string waiting;
  std::size_t dropped = 0;
  bool writing = false;
  bool behind = false;
  bool closed = false;

  bool written() const { return waiting.empty() && !writing; }
};

StderrWriter::StderrWriter() : lines_(std::make_shared<Lines>()) {}

StderrWriter::~StderrWriter() {
  flush();
  std::unique_lock lock(lines_->mutex);
  lines_->closed = true;
  lines_->changed.notify_all();
  const bool written = lines_->changed.wait_for(lock, longest_wait_for_reader, [this] { return lines_->written(); });
  lock.unlock();
  if (thread_.joinable()) written ? thread_.join() : thread_.detach();
}

void StderrWriter::add(std::string_view level, std::string_view text) {
  const std::lock_guard lock(lines_->mutex);
  if (lines_->waiting.size() > most_unwritten_bytes) {
    ++lines_->dropped;
  } else {
    lines_->waiting.append("twolane ").append(level).append(": ").append(text).append("\n");
  }
}

void StderrWriter::flush() {
  std::unique_lock lock(lines_->mutex);
  if (lines_->behind || lines_->written()) return;
  if (!thread_.joinable()) thread_ = std::thread(serve, lines_);
  lines_->changed.notify_all();
  lines_->behind = !lines_->changed.wait_for(lock, longest_wait_for_reader, [this] { return lines_->written(); });
}

void StderrWriter::serve(const std::shared_ptr<Lines>& lines) {
  block_sigpipe();
  std::unique_lock lock(lines->mutex);
  for (std::string taken;; taken.clear()) {
    lines->changed.wait(lock, [&] { return lines->closed || !lines->waiting.empty(); });
    if (lines->waiting.empty()) return;
    taken.swap(lines->waiting);
    if (const std::size_t dropped = std::exchange(lines->dropped, 0); dropped > 0) {
      taken += "twolane warning: notice: " + std::to_string(dropped) +
               " log lines were dropped, because nothing was reading standard error\n";
    }
    lines->writing = true;
    lock.unlock();
    write_lines(taken);
    lock.lock();
    lines->writing = false;
    if (lines->waiting.empty()) lines->behind = false;
    lines->changed.notify_all();
  }
}

void block_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace twolane::detail
