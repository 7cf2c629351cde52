#include "transport/amqp/frame_writer.hpp"

#include <algorithm>

#include "transport/amqp/faults.hpp"
#include "transport/amqp/socket_io.hpp"

namespace twolane::detail::amqp {
namespace {

/// Type, channel, size, and the byte after the payload.
constexpr std::size_t frame_wrapping = 8;
constexpr std::size_t largest_write = std::size_t{1} << 20U;

}  // namespace

FrameWriter::FrameWriter(int socket, ssl_st* tls, std::size_t frame_size)
    : socket_(socket), tls_(tls), scratch_(frame_size - frame_wrapping) {}

void FrameWriter::add_method(amqp_channel_t channel, amqp_method_number_t method, void* fields) {
  std::string head;
  append_number(head, method, 4);
  const amqp_bytes_t room{scratch_.size() - head.size(), scratch_.data()};
  add_frame(AMQP_FRAME_METHOD, channel, head, encoded(amqp_encode_method(method, fields, room)));
}

void FrameWriter::add_content(amqp_channel_t channel, amqp_basic_properties_t properties, std::string_view body) {
  std::string head;
  append_number(head, AMQP_BASIC_CLASS, 2);
  append_number(head, 0, 2);  // The weight, which AMQP does not use.
  append_number(head, body.size(), 8);
  const amqp_bytes_t room{scratch_.size() - head.size(), scratch_.data()};
  add_frame(AMQP_FRAME_HEADER, channel, head, encoded(amqp_encode_properties(AMQP_BASIC_CLASS, &properties, room)));
  // Growing by doubling would hold a large body up to three times over.
  if (body.size() > largest_write) {
    gathered_.reserve(gathered_.size() + body.size() + (body.size() / scratch_.size() + 1) * frame_wrapping);
  }
  for (std::size_t at = 0; at < body.size(); at += scratch_.size()) {
    add_frame(AMQP_FRAME_BODY, channel, {}, body.substr(at, scratch_.size()));
  }
}

void FrameWriter::add_heartbeat() { add_frame(AMQP_FRAME_HEARTBEAT, 0, {}, {}); }

bool FrameWriter::write() {
  while (written_ < gathered_.size()) {
    const char* bytes = gathered_.data() + written_;
    const int size = static_cast<int>(std::min(gathered_.size() - written_, largest_write));
    const int count = write_some(socket_, tls_, bytes, size);
    if (count < 0) throw LinkError(amqp_error_string2(count));
    if (count == 0) return false;
    written_ += count;
  }
  gathered_.clear();
  if (gathered_.capacity() > largest_write) gathered_.shrink_to_fit();
  written_ = 0;
  return true;
}

void FrameWriter::add_frame(int type, amqp_channel_t channel, std::string_view head, std::string_view rest) {
  append_number(gathered_, type, 1);
  append_number(gathered_, channel, 2);
  append_number(gathered_, head.size() + rest.size(), 4);
  gathered_.append(head).append(rest) += static_cast<char>(AMQP_FRAME_END);
}

std::string_view FrameWriter::encoded(int result) const {
  if (result < 0) throw LinkError(amqp_error_string2(result));
  return {scratch_.data(), static_cast<std::size_t>(result)};
}

}  // namespace twolane::detail::amqp
