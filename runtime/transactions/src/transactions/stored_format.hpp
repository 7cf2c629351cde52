#pragma once

// The bytes in the inbox and the outbox. They are stored in databases, so a change needs a new format number, and the
// old formats must still be read. docs/runtime/transactions.md describes them.

#include <array>
#include <chrono>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "handle/attempt.hpp"

namespace twolane::detail {

/// The first half of a SHA-256.
struct Digest {
  std::array<char, 16> bytes = {};
  std::string_view view() const { return {bytes.data(), bytes.size()}; }
};

Digest digest_of(std::string_view bytes);

/// The primary key of a message's row. `is_own_key` is false when `key` is the message id.
Digest inbox_id(std::string_view service, std::string_view queue, std::string_view topic, bool is_own_key,
                std::string_view key);

/// Text that every database encoding can hold, and that is safe between SQL's quotes: other bytes become `%XX`.
std::string printable(std::string_view text);

struct StoredOutcome {
  /// Handled or rejected, with a rejection's texts.
  Result result;
  std::list<Outgoing> follow_ups;
};

/// Leaves out what the follow-ups inherit from the attempt's input. `row_age` is at least the age of its row.
std::string write_outcome(const Attempt& attempt, std::chrono::milliseconds row_age);
/// The follow-ups keep their message ids, and inherit from `repeat`'s input, so that its sender knows them for answers.
/// Their delays are what is left at `row_age`. Throws `CodecError`.
StoredOutcome read_outcome(std::string_view bytes, const Attempt& repeat, std::chrono::milliseconds row_age);

std::string write_outbox_message(const Outgoing& message);
/// Throws `CodecError`.
Outgoing read_outbox_message(std::string_view bytes, std::chrono::milliseconds row_age);

}  // namespace twolane::detail
