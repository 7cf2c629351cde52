#include <poll.h>

#include <array>
#include <map>

#include "transport/amqp/amqp10.hpp"
#include "transport/amqp/faults.hpp"
#include "transport/amqp/idle_consumers.hpp"
#include "transport/amqp/socket_io.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {
namespace {

class LinksWithoutCredit final : public IdleConsumers {
 public:
  LinksWithoutCredit(const Endpoint& endpoint, const std::string& name, Interrupter& interrupter)
      : state_(open_socket(endpoint, interrupter)) {
    using amqp10::null;
    const std::string identity = endpoint.external_login ? "" : '\0' + endpoint.user + '\0' + endpoint.password;
    send(amqp10::sasl_header);
    await(Type::sasl_mechanisms);
    send(amqp10::frame(0, Type::sasl_init,
                       {amqp10::symbol(endpoint.external_login ? "EXTERNAL" : "PLAIN"), amqp10::binary(identity)}));
    if (await(Type::sasl_outcome).first_number != 0) throw LinkError("the broker refused the login", true);

    const auto idle_timeout = amqp10::number(std::chrono::milliseconds(longest_silence / 2).count());
    send(amqp10::amqp_header);
    send(amqp10::frame(0, Type::open,
                       {amqp10::text(name), amqp10::text("vhost:" + endpoint.vhost), null, null, idle_timeout, null,
                        null, null, null, amqp10::property("connection_name", name)}));
    await(Type::open);
  }

  bool attach(const std::string& queue) override {
    using amqp10::null;
    if (broken_) throw LinkError("the broker ended the session");
    std::uint32_t link = 0;
    while (queues_.contains(link)) {
      ++link;
    }
    const auto session = static_cast<std::uint16_t>(link / links_per_session);
    if (session == sessions_) {
      send(amqp10::frame(sessions_++, Type::begin, {null, amqp10::number(0), amqp10::number(1), amqp10::number(1)}));
      await(Type::begin);
    }
    send(amqp10::frame(session, Type::attach,
                       {amqp10::text(queue), amqp10::number(link % links_per_session), /*receiver=*/amqp10::yes, null,
                        null, amqp10::composite(Type::source, {amqp10::text(amqp10::queue_address(queue))}),
                        amqp10::composite(Type::target, {})}));
    queues_[link] = queue;
    try {
      await(Type::attach);
    } catch (const ChannelError&) {
      // The other links have ended too, which the next call tells.
      broken_ = true;
      return false;
    }
    return true;
  }

  std::vector<std::string> serve(const Bell& bell) override {
    if (broken_) throw LinkError("the broker ended the session");
    while (next_frame()) {
    }
    if (ended_.empty()) wait(POLLIN, &bell);
    return std::exchange(ended_, {});
  }

  void close() override {
    send(amqp10::frame(0, Type::close, {}));
    closing_ = true;
    await(Type::close);
  }

 private:
  using Type = amqp10::Type;

  /// RabbitMQ allows 256 by default.
  static constexpr std::uint32_t links_per_session = 128;
  static constexpr std::chrono::seconds longest_silence{20};
  static constexpr std::chrono::seconds beat_interval{1};

  int socket() const { return amqp_get_sockfd(state_.get()); }

  void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const int count = write_some(socket(), state_.tls, bytes.data(), static_cast<int>(bytes.size()));
      if (count < 0) throw LinkError(amqp_error_string2(count));
      if (count == 0) wait(POLLOUT);
      bytes.remove_prefix(count);
    }
    sent_at_ = Clock::now();
  }

  void wait(short events, const Bell* bell = nullptr) const {
    if (Clock::now() > heard_at_ + longest_silence) throw LinkError("the link went silent");
    std::array<pollfd, 2> watched{{{socket(), events, 0}, {bell != nullptr ? bell->descriptor() : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(), std::chrono::milliseconds(beat_interval).count());
    if (bell != nullptr && watched[1].revents != 0) bell->silence();
  }

  amqp10::Frame await(Type type) {
    for (;;) {
      const std::optional<amqp10::Frame> frame = next_frame();
      if (frame && frame->type == type) return *frame;
      if (!frame) wait(POLLIN);
    }
  }

  /// Does not wait. Throws `ChannelError` when the broker ends a session, as it does for a queue that we may not read.
  std::optional<amqp10::Frame> next_frame() {
    if (sessions_ > 0 && !closing_ && Clock::now() >= sent_at_ + beat_interval) send(amqp10::heartbeat());
    std::optional<amqp10::Frame> frame;
    while (!(frame = amqp10::take_frame(received_))) {
      std::array<char, 4096> bytes{};
      const int count = read_some(socket(), state_.tls, bytes.data(), bytes.size());
      if (count < 0) throw LinkError(amqp_error_string2(count));
      if (count == 0) return std::nullopt;
      received_.append(bytes.data(), count);
      heard_at_ = Clock::now();
    }
    if (closing_) return frame;
    if (frame->type == Type::close) throw LinkError("the broker closed it");
    if (frame->type == Type::end) throw ChannelError(0, "the broker ended the session");
    // RabbitMQ numbers its ends of sessions and links as we number ours.
    if (const auto handle = frame->first_number; frame->type == Type::detach && handle) {
      send(amqp10::frame(frame->channel, Type::detach, {amqp10::number(*handle), /*closed=*/amqp10::yes}));
      if (auto link = queues_.extract(frame->channel * links_per_session + *handle)) ended_.push_back(link.mapped());
    }
    return frame;
  }

  const State state_;
  std::string received_;
  Clock::time_point heard_at_ = Clock::now();
  Clock::time_point sent_at_ = heard_at_;
  std::uint16_t sessions_ = 0;
  std::map<std::uint32_t, std::string> queues_;
  std::vector<std::string> ended_;
  bool broken_ = false;
  bool closing_ = false;
};

}  // namespace

std::unique_ptr<IdleConsumers> idle_consumers_by_amqp10(const Endpoint& endpoint, const std::string& name,
                                                        Interrupter& interrupter) {
  return std::make_unique<LinksWithoutCredit>(endpoint, name, interrupter);
}

}  // namespace twolane::detail::amqp
