#include "wire/frame_size.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "codec/text.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

/// An upper bound: a type tag, and at most eight bytes of number or length.
std::size_t size_of(const HeaderValue& value) {
  std::size_t size = 9;
  if (const auto text = value.text()) {
    size = 5 + text->size();
  } else if (const auto* array = std::get_if<HeaderValue::Array>(&value.value())) {
    for (const HeaderValue& element : *array) {
      size += size_of(element);
    }
  } else if (const auto* table = std::get_if<HeaderValue::Table>(&value.value())) {
    for (const auto& [name, member] : *table) {
      size += 1 + name.size() + size_of(member);
    }
  }
  return size;
}

std::size_t size_of(const Headers::value_type& header) { return 1 + header.first.size() + size_of(header.second); }

std::size_t size_of(const Envelope& message) {
  const Properties& all = message.properties;
  std::size_t size = 64;
  for (const std::string* text : {&all.content_type, &all.content_encoding, &all.message_id, &all.correlation_id,
                                  &all.reply_to, &all.expiration, &all.type, &all.user_id, &all.app_id}) {
    size += text->size();
  }
  for (const auto& header : message.headers) {
    size += size_of(header);
  }
  return size;
}

const char* fault_in(std::string_view name, const HeaderValue& value, int depth) {
  if (name.size() > max_short_string) return "has a key longer than 255 bytes";
  if (depth > max_header_depth) return "is nested deeper than 32";
  if (const auto* number = std::get_if<double>(&value.value())) {
    if (!std::isfinite(*number)) return "holds NaN or infinity, which the broker cannot read";
  } else if (const auto* array = std::get_if<HeaderValue::Array>(&value.value())) {
    for (const HeaderValue& element : *array) {
      if (const char* fault = fault_in({}, element, depth + 1)) return fault;
    }
  } else if (const auto* table = std::get_if<HeaderValue::Table>(&value.value())) {
    for (const auto& [key, member] : *table) {
      if (const char* fault = fault_in(key, member, depth + 1)) return fault;
    }
  }
  return nullptr;
}

/// Zero for another program's header. Our own headers are cut later the more important they are.
int worth_of(std::string_view name) {
  for (const char* vital :
       {header::queue, header::attempts, header::transient_retries, header::semi_transient_retries, header::starts}) {
    if (name == vital) return 2;
  }
  return name.starts_with(header::own_prefix) || name == header::message_context || name == header::traceparent ? 1 : 0;
}

void name_cut_headers(Envelope& message, std::size_t room) {
  std::string names(header_text(message.headers, header::cut_headers).value_or("").substr(0, room / 2));
  std::size_t unnamed = 0;
  for (const std::string& name : message.cut_headers) {
    const std::string entry = (names.empty() ? "" : ", ") + quote(name);
    if (names.size() + entry.size() + 64 > room) {
      ++unnamed;
    } else {
      names += entry;
    }
  }
  if (unnamed > 0) names += " and " + std::to_string(unnamed) + " more";
  message.headers[header::cut_headers] = std::move(names);
  message.cut_headers.clear();
}

}  // namespace

std::size_t header_room(std::size_t frame_size) { return frame_size - std::min<std::size_t>(4096, frame_size / 2); }

std::optional<std::string> header_fault(const Envelope& message, std::size_t room) {
  for (const auto& [name, value] : message.headers) {
    if (const char* fault = fault_in(name, value, 0)) return "header " + quote(name, 64) + ' ' + fault;
  }
  if (const std::size_t size = size_of(message); size > room) {
    return "the headers take " + std::to_string(size) + " bytes, over the limit of " + std::to_string(room);
  }
  return std::nullopt;
}

void cut_headers_to_fit(Envelope& message, std::size_t room) {
  std::erase_if(message.headers, [&](const auto& header) {
    const bool faulty = fault_in(header.first, header.second, 0) != nullptr;
    if (faulty) message.cut_headers.push_back(header.first);
    return faulty;
  });
  std::size_t size = size_of(message);
  if (size <= room && message.cut_headers.empty()) return;

  const std::size_t room_for_names = room / 32;
  const std::size_t target = room - room_for_names;
  std::vector<std::tuple<int, std::size_t, std::string>> candidates;
  for (const auto& header : message.headers) {
    // A header that fills the frame by itself is cut first, so that the small ones are not cut needlessly.
    const std::size_t own = size_of(header);
    candidates.emplace_back(own > target - target / 16 ? 1 : -worth_of(header.first), own, header.first);
  }
  std::ranges::sort(candidates, std::greater<>());
  for (auto& [rank, own, name] : candidates) {
    if (size <= target) break;
    size -= own;
    message.headers.erase(name);
    message.cut_headers.push_back(std::move(name));
  }
  name_cut_headers(message, room_for_names);
}

}  // namespace twolane::detail
