#pragma once

// What the operator asked for, and how the tool answers a script.

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <twolane/options.hpp>

namespace twolane::tool {

enum class Exit { done = 0, failed = 1, usage = 2, rejected = 3, faulted = 4, timed_out = 5 };

/// Ends the tool with `Exit::failed`. A `ConfigurationError` ends it with `Exit::usage`.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Which parked messages are meant: those that match a value in each list that has any.
struct Selection {
  std::vector<std::string> ids;
  std::vector<std::string> correlation_ids;
  std::vector<std::string> topics;
  std::vector<std::string> exceptions;

  bool empty() const { return ids.empty() && correlation_ids.empty() && topics.empty() && exceptions.empty(); }
};

struct Invocation {
  Exit (*command)(const Invocation&) = nullptr;

  std::string url;
  TlsOptions tls;
  std::string service;
  bool json = false;
  std::chrono::milliseconds timeout = {};

  Selection selection;
  bool each = false;
  bool dry_run = false;
  bool yes = false;
  /// The file to import, or the one with a corrected body.
  std::string file;

  std::string management_url;

  std::string topic;
  std::string body;
  std::string correlation_id;
  std::vector<std::string> expected;
  bool no_wait = false;

  std::vector<std::string> watched;
  bool include_commands = false;
  /// Zero for no end.
  std::uint64_t count = 0;
};

}  // namespace twolane::tool
