#include "transport/amqp/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "codec/text.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/amqp/properties.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;

/// Declaring a quorum queue on a busy cluster takes seconds. The heartbeat detects a dead connection sooner.
constexpr auto reply_timeout = 60s;
constexpr std::chrono::nanoseconds heartbeat_tick = 250ms;

template <class Method>
const Method& as(const amqp_method_t& method) {
  return *static_cast<const Method*>(method.decoded);
}

template <class Method>
std::unique_ptr<Envelope> addressed(const Method& method) {
  return std::make_unique<Envelope>(text_of(method.exchange), text_of(method.routing_key));
}

template <class Method>
Delivered delivered(Channel channel, const Method& method) {
  return {channel, method.delivery_tag, method.redelivered != 0, addressed(method)};
}

Envelope& message_in(Event& event) {
  auto* delivery = std::get_if<Delivered>(&event);
  return delivery != nullptr ? *delivery->message : *std::get<Returned>(event).message;
}

}  // namespace

Connection::Connection(State state, std::function<void(std::optional<std::string>)> on_blocked)
    : state_(std::move(state)),
      on_blocked_(std::move(on_blocked)),
      frame_size_(amqp_get_frame_max(state_.get())),
      reader_(amqp_get_sockfd(state_.get()), state_.tls),
      writer_(amqp_get_sockfd(state_.get()), state_.tls, frame_size_),
      heartbeat_(std::chrono::seconds(amqp_get_heartbeat(state_.get()))) {}

Channel Connection::open_channel() {
  amqp_channel_t number = 1;
  while (channels_.contains(number)) {
    ++number;
  }
  if (number > amqp_get_channel_max(state_.get())) throw LinkError("the broker's channel_max is used up");
  const Channel channel = ++serial_ << 16U | number;
  channels_[number].id = channel;
  call(channel, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{});
  return channel;
}

void Connection::close_channel(Channel channel) {
  if (!is_open(channel)) return;
  channels_[number_of(channel)].closing = true;
  call(channel, AMQP_CHANNEL_CLOSE_METHOD, amqp_channel_close_t{AMQP_REPLY_SUCCESS, {}, 0, 0});
  channels_.erase(number_of(channel));
}

bool Connection::is_open(Channel channel) const {
  const auto found = channels_.find(number_of(channel));
  return found != channels_.end() && found->second.id == channel;
}

void Connection::divert(Channel channel, std::function<void(Delivered&&)> take, const std::function<void()>& calls) {
  if (is_open(channel)) {
    for (Event& event : std::exchange(events_, {})) {
      auto* delivery = std::get_if<Delivered>(&event);
      if (delivery != nullptr && delivery->channel == channel) {
        take(std::move(*delivery));
      } else {
        events_.push_back(std::move(event));
      }
    }
    channels_[number_of(channel)].take = std::move(take);
  }
  // If this throws, the channel's state is gone.
  calls();
  if (is_open(channel)) channels_[number_of(channel)].take = nullptr;
}

void Connection::publish(Channel channel, const Envelope& message) {
  if (!is_open(channel)) return;
  amqp_basic_publish_t mandatory{0, bytes_of(message.exchange), bytes_of(message.routing_key), 1, 0};
  writer_.add_method(number_of(channel), AMQP_BASIC_PUBLISH_METHOD, &mandatory);
  writer_.add_content(number_of(channel), FieldWriter().properties(message), message.body);
  flush();
}

std::optional<Delivered> Connection::get(Channel channel, const std::string& queue) {
  call(channel, AMQP_BASIC_GET_METHOD, amqp_basic_get_t{0, bytes_of(queue), 0});
  return std::exchange(fetched_, std::nullopt);
}

std::optional<Event> Connection::poll() {
  while (events_.empty()) {
    if (!read_frame()) return std::nullopt;
  }
  std::optional<Event> event = std::move(events_.front());
  events_.pop_front();
  return event;
}

void Connection::batch(const std::function<void()>& write) {
  batching_ = true;
  try {
    write();
  } catch (...) {
    batching_ = false;
    throw;
  }
  batching_ = false;
  flush();
}

void Connection::close() {
  amqp_connection_close_t goodbye{AMQP_REPLY_SUCCESS, {}, 0, 0};
  writer_.add_method(0, AMQP_CONNECTION_CLOSE_METHOD, &goodbye);
  channels_.clear();
  await_reply(0);
}

void Connection::call_erased(Channel channel, amqp_method_number_t method, void* request) {
  if (is_open(channel)) {
    writer_.add_method(number_of(channel), method, request);
    await_reply(channel);
  }
  if (is_open(channel)) return;
  for (const Event& event : events_ | std::views::reverse) {
    const auto* closed = std::get_if<ChannelClosed>(&event);
    if (closed != nullptr && closed->channel == channel) throw ChannelError(closed->code, closed->text);
  }
  throw ChannelError(0, "the channel is closed");
}

void Connection::await_reply(Channel channel) {
  replied_ = false;
  flush();
  auto deadline = std::chrono::steady_clock::now() + reply_timeout;
  while (!replied_ && (channel == 0 || is_open(channel))) {
    if (read_frame()) continue;
    const auto now = std::chrono::steady_clock::now();
    // Under an alarm the broker has not read the request yet.
    if (blocked_) deadline = now + reply_timeout;
    if (now > deadline) throw LinkError("the broker did not answer a request");
    wait(heartbeat_tick);
    if (while_awaiting_) while_awaiting_();
  }
}

void Connection::flush() {
  if (!batching_ && !writer_.empty()) writer_.write();
}

void Connection::wait(std::chrono::nanoseconds limit, const Bell* bell) {
  const auto wanted = static_cast<short>(writer_.empty() ? POLLIN : POLLIN | POLLOUT);
  std::array<pollfd, 2> watched{
      {{amqp_get_sockfd(state_.get()), wanted, 0}, {bell != nullptr ? bell->descriptor() : -1, POLLIN, 0}}};
  const timespec timeout{0, std::clamp<std::chrono::nanoseconds>(limit, 0ns, heartbeat_tick).count()};
  if (ppoll(watched.data(), watched.size(), &timeout, nullptr) > 0 && bell != nullptr && watched[1].revents != 0) {
    bell->silence();
  }
}

bool Connection::read_frame() {
  amqp_frame_t frame;
  const int status = reader_.read(frame);
  if (status != AMQP_STATUS_OK && status != AMQP_STATUS_TIMEOUT) throw LinkError(amqp_error_string2(status));
  if (status == AMQP_STATUS_OK) on_frame(frame);
  keep_heartbeat();
  flush();
  return status == AMQP_STATUS_OK;
}

void Connection::on_frame(const amqp_frame_t& frame) {
  if (frame.channel == 0) {
    if (frame.frame_type == AMQP_FRAME_METHOD) on_connection_method(frame.payload.method);
  } else if (const auto channel = channels_.find(frame.channel); channel != channels_.end()) {
    if (frame.frame_type == AMQP_FRAME_METHOD) {
      on_channel_method(channel->second, frame.payload.method);
    } else {
      on_content(channel->second, frame);
    }
  }
}

void Connection::keep_heartbeat() {
  if (heartbeat_ == 0ms) return;
  const auto now = reader_.tried_at();
  if (now - reader_.heard_at() > 2 * heartbeat_) throw LinkError("the link went silent for two heartbeats");
  if (now - beat_at_ > heartbeat_ / 2 && writer_.empty()) {
    beat_at_ = now;
    writer_.add_heartbeat();
  }
}

void Connection::on_connection_method(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    amqp_connection_close_ok_t ok{};
    writer_.add_method(0, AMQP_CONNECTION_CLOSE_OK_METHOD, &ok);
    try {
      writer_.write();
    } catch (const LinkError&) {  // NOLINT(bugprone-empty-catch): the broker's reason says more.
    }
    throw LinkError("the broker closed it: " + quote(view_of(as<amqp_connection_close_t>(method).reply_text)));
  }
  if (method.id == AMQP_CONNECTION_CLOSE_OK_METHOD) {
    replied_ = true;
  } else if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    blocked_ = true;
    if (on_blocked_) on_blocked_(quote(view_of(as<amqp_connection_blocked_t>(method).reason)));
  } else if (method.id == AMQP_CONNECTION_UNBLOCKED_METHOD) {
    blocked_ = false;
    if (on_blocked_) on_blocked_(std::nullopt);
  }
}

void Connection::on_channel_method(ChannelState& channel, const amqp_method_t& method) {
  channel.partial_is_reply = method.id == AMQP_BASIC_GET_OK_METHOD;
  switch (method.id) {
    case AMQP_BASIC_DELIVER_METHOD:
      channel.partial = delivered(channel.id, as<amqp_basic_deliver_t>(method));
      return;
    case AMQP_BASIC_GET_OK_METHOD:
      message_count_ = as<amqp_basic_get_ok_t>(method).message_count;
      channel.partial = delivered(channel.id, as<amqp_basic_get_ok_t>(method));
      return;
    case AMQP_BASIC_RETURN_METHOD:
      channel.partial = Returned{channel.id, addressed(as<amqp_basic_return_t>(method))};
      return;
    case AMQP_BASIC_ACK_METHOD: {
      const auto& ack = as<amqp_basic_ack_t>(method);
      events_.emplace_back(Confirmed{channel.id, ack.delivery_tag, ack.multiple != 0, true});
      return;
    }
    case AMQP_BASIC_NACK_METHOD: {
      const auto& nack = as<amqp_basic_nack_t>(method);
      events_.emplace_back(Confirmed{channel.id, nack.delivery_tag, nack.multiple != 0, false});
      return;
    }
    case AMQP_TX_SELECT_OK_METHOD:
    case AMQP_TX_COMMIT_OK_METHOD:
      // Nobody awaits these, and they must not be mistaken for the reply to a later request.
      return;
    case AMQP_BASIC_CANCEL_METHOD:
      events_.emplace_back(Cancelled{channel.id});
      return;
    case AMQP_CHANNEL_CLOSE_METHOD: {
      const auto& close = as<amqp_channel_close_t>(method);
      events_.emplace_back(ChannelClosed{channel.id, close.reply_code, quote(view_of(close.reply_text))});
      send(channel.id, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
      // When both sides close at once, the number is taken until the broker has answered our close too.
      if (!channel.closing) channels_.erase(number_of(channel.id));
      return;
    }
    case AMQP_QUEUE_DECLARE_OK_METHOD:
      message_count_ = as<amqp_queue_declare_ok_t>(method).message_count;
      consumer_count_ = as<amqp_queue_declare_ok_t>(method).consumer_count;
      [[fallthrough]];
    default:
      replied_ = true;
  }
}

void Connection::on_content(ChannelState& channel, const amqp_frame_t& frame) {
  if (!channel.partial) throw LinkError("the broker sent content that belongs to no message");
  Envelope& message = message_in(*channel.partial);
  if (frame.frame_type == AMQP_FRAME_HEADER) {
    read_properties(view_of(frame.payload.properties.raw), message);
    channel.body_size = frame.payload.properties.body_size;
    constexpr std::uint64_t largest_in_any_broker = 512U << 20U;
    message.body.reserve(std::min(channel.body_size, largest_in_any_broker));
  } else {
    message.body.append(view_of(frame.payload.body_fragment));
  }
  if (message.body.size() < channel.body_size) return;

  if (channel.partial_is_reply) {
    fetched_ = std::get<Delivered>(std::move(*channel.partial));
    replied_ = true;
  } else if (channel.take) {
    channel.take(std::get<Delivered>(std::move(*channel.partial)));
  } else {
    events_.push_back(std::move(*channel.partial));
  }
  channel.partial.reset();
}

}  // namespace twolane::detail::amqp
