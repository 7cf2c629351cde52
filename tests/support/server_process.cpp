#include "support/server_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace twolane::test {

ScratchFolder::ScratchFolder() {
  // Not in TMPDIR or the build folder, which a server that runs as another user may be unable to enter.
  std::string name = "/tmp/twolane-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "mkdtemp");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name)).rdbuf();
  return text.str();
}

ServerProcess::ServerProcess(const std::vector<std::string>& command, const std::string& log) {
  std::vector<std::string> words{"setpriv", "--pdeathsig=KILL"};
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, "/");
  const int error = posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run setpriv");
}

ServerProcess::~ServerProcess() { end(SIGKILL); }

bool ServerProcess::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return !status_;
}

bool ServerProcess::wait() {
  for (int status = -1; !status_;) {
    if (waitpid(pid_, &status, 0) == pid_ || errno != EINTR) status_ = status;
  }
  return status_ == 0;
}

void ServerProcess::end(int signal) {
  if (running()) kill(pid_, signal);
  wait();
}

}  // namespace twolane::test
