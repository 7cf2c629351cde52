#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace twolane::test {

/// A new folder, removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(const std::string& name = {}) const { return (path_ / name).string(); }
  /// Empty when there is no such file.
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

/// A child process that dies with the test, however that ends.
class ServerProcess {
 public:
  /// Its output is added to the file `log`.
  ServerProcess(const std::vector<std::string>& command, const std::string& log);
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess();

  bool running();
  /// True when it exits with 0.
  bool wait();
  void end(int signal);

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace twolane::test
