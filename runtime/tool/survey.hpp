#pragma once

// The twolane services and queues in a vhost, derived from the management API's lists.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "message_json.hpp"

namespace twolane::tool {

struct SurveyedQueue {
  /// `held` is the held queue of an ordered queue.
  enum class Role { work, delay, held, error, suspect };

  std::string name;
  Role role = Role::work;
  /// Not the keeper's, which take nothing.
  std::int64_t consumers = 0;
  std::int64_t ready = 0;
  std::int64_t unacknowledged = 0;
  std::set<std::string> topics = {};

  Json arguments = {};
  std::string policy = {};
  std::string operator_policy = {};
  /// What those two say together.
  Json definition = {};
  /// False while the broker has no statistics for it, as just after its declaration.
  bool measured = false;
};

struct Survey {
  /// By service. A queue of twolane's that has a name of its own and no consumer stands under "".
  std::map<std::string, std::vector<SurveyedQueue>> services;
  /// The wire does not say which topics are commands. These are the ones that running services declare as commands.
  std::set<std::string> commands;
};

Survey survey_of(const Json& queues, const Json& consumers, const Json& bindings);

/// A member of an object from the management API, which leaves out, or gives as null or `[]`, what it does not know.
std::string text_at(const Json& object, const char* key);
std::int64_t number_at(const Json& object, const char* key, std::int64_t otherwise = 0);
Json object_at(const Json& object, const char* key);

}  // namespace twolane::tool
