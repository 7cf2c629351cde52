#include "transactions/stored_format.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <new>

#include "transport/amqp/faults.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/amqp/properties.hpp"
#include "wire/names.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

using std::chrono::milliseconds;

constexpr unsigned stored_format = 1;
/// In the order of their stored numbers.
constexpr std::array stored_kinds{MessageKind::command, MessageKind::event, MessageKind::rejection};

void put_number(std::string& bytes, std::uint64_t number, unsigned size) {
  while (size-- > 0) {
    bytes += static_cast<char>(number >> 8U * size);
  }
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size(), 4);
  bytes += text;
}

void put_properties(std::string& bytes, const Envelope& message) {
  amqp::FieldWriter writer;
  amqp_basic_properties_t properties = writer.properties(message);
  // rabbitmq-c says only that the room is too small. A message within its limits ends the loop.
  for (std::string room(512, '\0'); room.size() <= max_body_size; room.resize(4 * room.size())) {
    const int size = amqp_encode_properties(AMQP_BASIC_CLASS, &properties, {room.size(), room.data()});
    if (size >= 0) return put_text(bytes, std::string_view(room).substr(0, size));
  }
  throw CodecError("the message's headers cannot be stored");
}

/// `head` has the properties and headers to store, which may be fewer than the message has.
void put_message(std::string& bytes, const Outgoing& outgoing, const Envelope& head, milliseconds row_age) {
  const Envelope& message = outgoing.message;
  put_number(bytes, std::ranges::find(stored_kinds, outgoing.kind) - stored_kinds.begin(), 1);
  put_number(bytes, message.delay.count() > 0 ? (row_age + message.delay).count() : 0, 8);
  put_text(bytes, message.routing_key);
  put_properties(bytes, head);
  put_text(bytes, message.body);
}

class StoredReader {
 public:
  explicit StoredReader(std::string_view bytes) : rest_(bytes) {
    if (const auto format = number(1); format != stored_format) {
      throw CodecError("the stored row has format " + std::to_string(format) + ", which this library cannot read");
    }
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    for (const char byte : take(size)) {
      value = value << 8U | static_cast<unsigned char>(byte);
    }
    return value;
  }

  std::string_view text() { return take(number(4)); }

  Outgoing message(milliseconds row_age) {
    const auto kind = number(1);
    if (kind >= stored_kinds.size()) throw damaged();
    Outgoing outgoing{stored_kinds[kind], {}};
    Envelope& message = outgoing.message;
    if (const milliseconds due(static_cast<std::int64_t>(number(8))); due.count() > 0) {
      message.delay = std::clamp(due - row_age, milliseconds(0), Retries::longest_wait);
    }
    message.routing_key = text();
    message.exchange = exchange_of(message.routing_key);
    try {
      amqp::read_properties(text(), message);
    } catch (const amqp::LinkError&) {
      throw damaged();
    }
    message.body = text();
    return outgoing;
  }

 private:
  static CodecError damaged() { return CodecError("the stored row is damaged"); }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw damaged();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

/// What the follow-up would be if its handler had set nothing but its id.
Envelope inherited_by(const Outgoing& follow_up, const Attempt& attempt) {
  return follow_up_message({follow_up.kind, follow_up.message.routing_key, {}, {}},
                           {.message_id = follow_up.message.properties.message_id}, attempt.input.message,
                           attempt.queue.name, 0);
}

}  // namespace

Digest digest_of(std::string_view bytes) {
  // Looking the algorithm up takes longer than hashing a small message.
  static EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, EVP_MAX_MD_SIZE> whole{};
  if (EVP_Digest(bytes.data(), bytes.size(), whole.data(), nullptr, sha256, nullptr) != 1) {
    throw InfrastructureError("OpenSSL cannot compute a SHA-256");
  }
  Digest digest;
  std::copy_n(whole.begin(), digest.bytes.size(), digest.bytes.begin());
  return digest;
}

Digest inbox_id(std::string_view service, std::string_view queue, std::string_view topic, bool is_own_key,
                std::string_view key) {
  std::string name;
  for (const std::string_view part : {service, queue, topic, std::string_view(is_own_key ? "key" : "id"), key}) {
    put_text(name, part);
  }
  return digest_of(name);
}

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string plain;
  plain.reserve(text.size());
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > ' ' && byte < 0x7f && letter != '%' && letter != '\'' && letter != '\\') {
      plain += letter;
    } else {
      plain += {'%', digits[byte >> 4U], digits[byte & 0xfU]};
    }
  }
  return plain;
}

std::string write_outcome(const Attempt& attempt, milliseconds row_age) {
  const Result& result = attempt.result;
  const bool rejected = result.kind == Result::Kind::rejected;
  std::string bytes;
  put_number(bytes, stored_format, 1);
  put_number(bytes, rejected ? 1 : 0, 1);
  if (rejected) {
    for (const std::string* text : {&result.code, &result.exception_type, &result.exception_message}) {
      put_text(bytes, *text);
    }
  }
  put_number(bytes, attempt.follow_ups.size(), 4);
  for (const Outgoing& follow_up : attempt.follow_ups) {
    const Envelope inherited = inherited_by(follow_up, attempt);
    Envelope head{.properties = follow_up.message.properties};
    if (head.properties.correlation_id == inherited.properties.correlation_id) head.properties.correlation_id.clear();
    for (const auto& header : follow_up.message.headers) {
      const auto same = inherited.headers.find(header.first);
      if (same == inherited.headers.end() || same->second != header.second) head.headers.insert(header);
    }
    put_message(bytes, follow_up, head, row_age);
  }
  return bytes;
}

StoredOutcome read_outcome(std::string_view bytes, const Attempt& repeat, milliseconds row_age) {
  StoredReader reader(bytes);
  StoredOutcome outcome;
  if (Result& result = outcome.result; reader.number(1) != 0) {
    result.kind = Result::Kind::rejected;
    for (std::string* text : {&result.code, &result.exception_type, &result.exception_message}) {
      *text = reader.text();
    }
  }
  for (auto count = reader.number(4); count > 0; --count) {
    Outgoing& follow_up = outcome.follow_ups.emplace_back(reader.message(row_age));
    Envelope inherited = inherited_by(follow_up, repeat);
    std::string& correlation_id = follow_up.message.properties.correlation_id;
    if (correlation_id.empty()) correlation_id = std::move(inherited.properties.correlation_id);
    follow_up.message.headers.merge(inherited.headers);
  }
  return outcome;
}

std::string write_outbox_message(const Outgoing& message) {
  std::string bytes;
  put_number(bytes, stored_format, 1);
  put_message(bytes, message, message.message, {});
  return bytes;
}

Outgoing read_outbox_message(std::string_view bytes, milliseconds row_age) {
  return StoredReader(bytes).message(row_age);
}

}  // namespace twolane::detail
