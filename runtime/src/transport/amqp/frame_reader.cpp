#include "transport/amqp/frame_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "transport/amqp/socket_io.hpp"

namespace twolane::detail::amqp {
namespace {

/// Type, channel and size. One more byte follows the payload.
constexpr std::size_t frame_head = 7;
constexpr std::size_t usual_buffer = std::size_t{256} << 10U;
/// No broker takes a larger message.
constexpr std::size_t largest_frame = std::size_t{512} << 20U;

}  // namespace

FrameReader::FrameReader(int socket, ssl_st* tls) : socket_(socket), tls_(tls), buffer_(usual_buffer) {
  init_amqp_pool(&pool_, 4096);
}

FrameReader::~FrameReader() { empty_amqp_pool(&pool_); }

int FrameReader::read(amqp_frame_t& frame) {
  for (;;) {
    const std::string_view held(buffer_.data() + begin_, end_ - begin_);
    const std::size_t size = frame_head + (held.size() < frame_head ? 0 : big_endian(held.substr(3, 4))) + 1;
    if (size > largest_frame) return AMQP_STATUS_BAD_AMQP_DATA;
    if (held.size() >= size) {
      begin_ += size;
      if (held.front() != AMQP_FRAME_HEARTBEAT) return decode(held.substr(0, size), frame);
    } else if (const int status = receive(size); status != AMQP_STATUS_OK) {
      return status;
    }
  }
}

int FrameReader::receive(std::size_t frame_size) {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  // It grows as the bytes arrive, so that seven bytes of garbage cannot claim 512 MiB.
  if (end_ == buffer_.size()) buffer_.resize(std::min(frame_size, 2 * buffer_.size()));

  tried_at_ = std::chrono::steady_clock::now();
  const int room = static_cast<int>(buffer_.size() - end_);
  const int count = read_some(socket_, tls_, buffer_.data() + end_, room);
  if (count < 0) return count;
  end_ += count;
  if (count > 0) heard_at_ = tried_at_;
  return count > 0 ? AMQP_STATUS_OK : AMQP_STATUS_TIMEOUT;
}

int FrameReader::decode(std::string_view whole, amqp_frame_t& frame) {
  if (static_cast<unsigned char>(whole.back()) != AMQP_FRAME_END) return AMQP_STATUS_BAD_AMQP_DATA;
  frame.frame_type = static_cast<std::uint8_t>(whole.front());
  frame.channel = static_cast<amqp_channel_t>(big_endian(whole.substr(1, 2)));
  const std::string_view payload = whole.substr(frame_head, whole.size() - frame_head - 1);

  if (frame.frame_type == AMQP_FRAME_METHOD && payload.size() >= 4) {
    amqp_method_t& method = frame.payload.method;
    method.id = static_cast<amqp_method_number_t>(big_endian(payload.substr(0, 4)));
    recycle_amqp_pool(&pool_);
    return amqp_decode_method(method.id, &pool_, bytes_of(payload.substr(4)), &method.decoded);
  }
  if (frame.frame_type == AMQP_FRAME_HEADER && payload.size() >= 12) {
    frame.payload.properties.body_size = big_endian(payload.substr(4, 8));
    frame.payload.properties.raw = bytes_of(payload.substr(12));
    return AMQP_STATUS_OK;
  }
  frame.payload.body_fragment = bytes_of(payload);
  return frame.frame_type == AMQP_FRAME_BODY ? AMQP_STATUS_OK : AMQP_STATUS_BAD_AMQP_DATA;
}

}  // namespace twolane::detail::amqp
