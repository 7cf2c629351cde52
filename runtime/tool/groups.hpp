#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "message_json.hpp"

namespace twolane::tool {

/// Counts parked messages by topic, exception and the place of the throw. Of each group it keeps the id and the text of
/// the newest.
class Groups {
 public:
  void add(const Parked& parked);

  std::uint64_t total() const { return total_; }
  /// The largest group first.
  std::string text() const;
  Json json() const;

 private:
  struct Group {
    std::string topic;
    std::string exception_type;
    std::string thrown_at;
    std::uint64_t count = 0;
    std::uint64_t likely_business_rules = 0;
    std::string oldest = {};
    std::string newest = {};
    std::string newest_id = {};
    std::string newest_message = {};
  };

  std::vector<const Group*> by_size() const;

  std::map<std::array<std::string, 3>, Group> groups_;
  std::uint64_t total_ = 0;
};

}  // namespace twolane::tool
