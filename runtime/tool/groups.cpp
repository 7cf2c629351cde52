#include "groups.hpp"

#include <algorithm>

#include "terminal.hpp"

namespace twolane::tool {

void Groups::add(const Parked& parked) {
  Group& group =
      groups_[{std::string(parked.topic), std::string(parked.exception_type), std::string(parked.thrown_at)}];
  ++total_;
  if (group.count++ == 0) {
    group.topic = parked.topic;
    group.exception_type = parked.exception_type;
    group.thrown_at = parked.thrown_at;
  }
  if (parked.likely_business_rule) ++group.likely_business_rules;
  // Times in this form sort as text.
  if (!parked.failed_at.empty() && (group.oldest.empty() || parked.failed_at < group.oldest)) {
    group.oldest = parked.failed_at;
  }
  if (parked.failed_at >= group.newest) {
    group.newest = parked.failed_at;
    group.newest_id = parked.id;
    group.newest_message = parked.exception_message;
  }
}

std::string Groups::text() const {
  std::vector<std::vector<std::string>> rows{
      {"COUNT", "TOPIC", "EXCEPTION", "OLDEST", "NEWEST", "NEWEST ID", "THROWN AT"}};
  std::string advice;
  for (const Group* group : by_size()) {
    rows.push_back({std::to_string(group->count), cell(group->topic), cell(group->exception_type),
                    age_of(group->oldest), age_of(group->newest), cell(group->newest_id), cell(group->thrown_at)});
    if (group->likely_business_rules == 0) continue;
    advice += "\nLikely a business rule: " + cell(group->exception_type) + " at " + cell(group->thrown_at) + ".\n" +
              messages(group->likely_business_rules) +
              " failed there at every attempt while others succeeded. If it is one, throw a DomainError.\n";
  }
  if (std::ranges::all_of(groups_, [](const auto& entry) { return entry.second.thrown_at.empty(); })) {
    for (std::vector<std::string>& row : rows) {
      row.pop_back();
    }
  }
  return table(rows) + advice;
}

Json Groups::json() const {
  Json groups = Json::array();
  for (const Group* group : by_size()) {
    groups.push_back({{"count", group->count},
                      {"topic", text_or_null(group->topic)},
                      {"exception_type", text_or_null(group->exception_type)},
                      {"thrown_at", text_or_null(group->thrown_at)},
                      {"likely_business_rules", group->likely_business_rules},
                      {"oldest", text_or_null(group->oldest)},
                      {"newest", text_or_null(group->newest)},
                      {"newest_id", text_or_null(group->newest_id)},
                      {"newest_exception_message", text_or_null(group->newest_message)}});
  }
  return groups;
}

std::vector<const Groups::Group*> Groups::by_size() const {
  std::vector<const Group*> sorted;
  sorted.reserve(groups_.size());
  for (const auto& entry : groups_) {
    sorted.push_back(&entry.second);
  }
  std::ranges::stable_sort(sorted, std::greater(), &Group::count);
  return sorted;
}

}  // namespace twolane::tool
