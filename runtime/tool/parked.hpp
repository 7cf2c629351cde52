#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "invocation.hpp"
#include "wire/envelope.hpp"

namespace twolane::tool {

/// What a parked message says of itself. Anyone can put a message in an error queue, so any part may be empty.
/// The views are into the message.
struct Parked {
  explicit Parked(const detail::Envelope& message);

  std::string_view id;
  std::string_view correlation_id;
  std::string_view topic;
  std::string_view queue;
  std::string_view category;
  std::string_view exception_type;
  std::string_view exception_message;
  std::string_view failed_at;
  std::string_view note;
  std::string_view thrown_at;
  std::string_view stack;
  bool likely_business_rule;
  std::int64_t attempts;
  std::int64_t replays;
};

/// Ids need not be unique, so a message is recognised by a hash of its ids, its body and its failure.
std::size_t fingerprint(const detail::Envelope& message);
using Fingerprints = std::unordered_multiset<std::size_t>;

bool selects(const Selection& selection, const Parked& parked);

/// Such as "45s" or "3d", for a time in the form of `twolane-failed-at`; "-" for anything else.
std::string age_of(std::string_view failed_at);

/// Printable and of a size for a table; "-" when empty.
std::string cell(std::string_view text, std::size_t limit = 300);

}  // namespace twolane::tool
