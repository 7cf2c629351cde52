// A stream of AMQP frames, through a pair of sockets. The input's first byte says how large the pieces are in which the
// rest arrives, and that must not change what is read.

#include <sys/socket.h>

#include "amqp_seeds.hpp"
#include "target.hpp"
#include "transport/amqp/amqp10.hpp"
#include "transport/amqp/faults.hpp"
#include "transport/amqp/frame_reader.hpp"
#include "transport/descriptor.hpp"

namespace twolane::fuzz {
namespace {

std::string frame(char type, const std::string& payload) { return std::string{type, 0, 1} + sized(payload) + '\xce'; }

/// All that the frame points to is copied, so that a sanitizer sees any byte out of bounds.
std::string describe(const amqp_frame_t& read) {
  using detail::amqp::text_of;
  if (read.frame_type == AMQP_FRAME_BODY) return text_of(read.payload.body_fragment);
  if (read.frame_type == AMQP_FRAME_HEADER) return text_of(read.payload.properties.raw);
  if (read.payload.method.id != AMQP_BASIC_DELIVER_METHOD) return std::to_string(read.payload.method.id);
  return text_of(static_cast<const amqp_basic_deliver_t*>(read.payload.method.decoded)->routing_key);
}

/// The frames up to the first fault.
std::vector<std::string> read_in_pieces(std::string_view bytes, std::size_t piece) {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "there is no socket pair");
  const detail::Descriptor writing(ends[0]);
  const detail::Descriptor reading(ends[1]);
  detail::amqp::FrameReader reader(ends[1], nullptr);
  std::vector<std::string> frames;
  while (!bytes.empty()) {
    const std::string_view next = bytes.substr(0, piece);
    require(send(ends[0], next.data(), next.size(), 0) == std::ssize(next), "the socket is full");
    bytes.remove_prefix(next.size());
    amqp_frame_t read{};
    for (int status = reader.read(read); status != AMQP_STATUS_TIMEOUT; status = reader.read(read)) {
      if (status != AMQP_STATUS_OK) return frames;
      frames.push_back(describe(read));
    }
  }
  return frames;
}

void read_as_amqp10(std::string bytes) {
  try {
    for (std::size_t before = bytes.size(); detail::amqp10::take_frame(bytes); before = bytes.size()) {
      require(bytes.size() < before, "a frame takes no bytes");
    }
  } catch (const detail::amqp::LinkError&) {
    return;
  }
}

constexpr std::size_t largest_piece = 16384;

}  // namespace

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  const std::string delivery = frame(AMQP_FRAME_METHOD, "\0\x3c\0\x3c\3tag\0\0\0\0\0\0\0\1\0\4shop\6shop.x"s) +
                               frame(AMQP_FRAME_HEADER, "\0\x3c\0\0\0\0\0\0\0\0\0\2"s + all_properties()) +
                               frame(AMQP_FRAME_HEARTBEAT, "") + frame(AMQP_FRAME_BODY, "{}");
  require(read_in_pieces(delivery, largest_piece).size() == 3, "the seed is not well formed");
  namespace amqp10 = detail::amqp10;
  const std::string detach = std::string(amqp10::amqp_header) +
                             amqp10::frame(1, amqp10::Type::detach, {amqp10::number(7), amqp10::yes}) +
                             amqp10::heartbeat();
  return {'\x20' + delivery, '\x20' + detach, '\0' + frame(AMQP_FRAME_METHOD, "\0\x14\0\x28\1\x94\4gone\0\0\0\0"s)};
}

void run(std::string_view input) {
  if (input.empty()) return;
  const std::size_t piece = 1 + static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  read_as_amqp10(std::string(input));
  require(read_in_pieces(input, piece) == read_in_pieces(input, largest_piece), "the pieces change what is read");
}

}  // namespace twolane::fuzz
