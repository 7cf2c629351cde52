#include "api/stop_signals.hpp"

#include <poll.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace twolane::detail {
namespace {

/// Global, because signal handlers belong to the whole process.
struct Catcher {
  Bell signalled;
  std::mutex mutex;
  int users = 0;
  std::atomic<pid_t> process = 0;
  struct sigaction outer_interrupt = {};
  struct sigaction outer_terminate = {};
};

Catcher& catcher() {
  static Catcher instance;
  return instance;
}

void on_signal(int number) {
  const int saved = errno;
  Catcher& shared = catcher();
  if (getpid() == shared.process) {
    shared.signalled.ring();
  } else {
    // A forked child inherits this handler and the parent's descriptor. There the signal keeps its earlier effect.
    sigaction(number, number == SIGINT ? &shared.outer_interrupt : &shared.outer_terminate, nullptr);
    static_cast<void>(raise(number));
  }
  errno = saved;
}

}  // namespace

StopSignals::StopSignals() : signalled_(catcher().signalled) {
  Catcher& shared = catcher();
  const std::lock_guard lock(shared.mutex);
  if (shared.users++ > 0) return;
  shared.process = getpid();
  shared.signalled.silence();
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, &shared.outer_interrupt);
  sigaction(SIGTERM, &action, &shared.outer_terminate);
}

StopSignals::~StopSignals() {
  Catcher& shared = catcher();
  const std::lock_guard lock(shared.mutex);
  if (--shared.users > 0) return;
  sigaction(SIGINT, &shared.outer_interrupt, nullptr);
  sigaction(SIGTERM, &shared.outer_terminate, nullptr);
}

bool StopSignals::arrived() const {
  pollfd watched{signalled_.descriptor(), POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void StopSignals::wait(const Bell& bell) const {
  std::array<pollfd, 2> watched{{{signalled_.descriptor(), POLLIN, 0}, {bell.descriptor(), POLLIN, 0}}};
  while (poll(watched.data(), watched.size(), -1) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "poll");
  }
}

}  // namespace twolane::detail
