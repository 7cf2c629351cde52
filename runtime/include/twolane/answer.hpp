#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <twolane/events.hpp>

namespace twolane {

struct RequestOptions {
  /// After this long the answer is `TimedOut`.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  std::string correlation_id = {};
  std::string message_id = {};
  Headers headers = {};
  std::string message_context = {};
};

/// No answer came in time, or the bus stopped first. The command may still be handled.
struct TimedOut {};

/// The command was unroutable, the broker refused it, or its answer does not decode.
struct RequestFailed {
  /// A `PublishError` or a `CodecError`.
  std::exception_ptr error;
  std::string what;
};

/// How a command ended: in one of the events that its sender named, the fault, a timeout or a failure.
template <class Command, class... Events>
using Answer = std::variant<Events..., Faulted<Command>, TimedOut, RequestFailed>;

namespace detail {

template <class Command, class... Events>
struct AnswerTo {
  using type = Answer<Command, Events...>;
};
/// If no rejection is named, `Rejected<Command>` is assumed.
template <class Command, class Success>
struct AnswerTo<Command, Success> {
  using type = Answer<Command, Success, Rejected<Command>>;
};

/// One request's answer, with its types erased.
struct Awaited {
  std::vector<std::string_view> topics;
  /// For each topic, whether its type's `MessageTraits` decode it.
  std::vector<bool> has_codec;
  /// Called once: with the index of a topic and a body, with a failure, or with neither when time is up.
  std::function<void(std::size_t topic, std::string_view body, std::optional<RequestFailed> failure)> finish;
  /// When false, `finish` runs the user's callback, which may take any time.
  bool completes_future = false;

  static constexpr std::size_t no_topic = static_cast<std::size_t>(-1);
};

RequestFailed failure_in_flight();

template <class Result, std::size_t Index = 0>
Result decode_answer(std::size_t topic, std::string_view body) {
  if constexpr (Index + 2 == std::variant_size_v<Result>) {
    return TimedOut{};
  } else if (topic != Index) {
    return decode_answer<Result, Index + 1>(topic, body);
  } else {
    try {
      return Result(std::in_place_index<Index>, decode<std::variant_alternative_t<Index, Result>>(body));
    } catch (...) {
      return failure_in_flight();
    }
  }
}

template <class Result, std::size_t... Index>
Awaited await_events(std::index_sequence<Index...> /*events*/) {
  return {{topic_of<std::variant_alternative_t<Index, Result>>()...},
          {HasCodec<std::variant_alternative_t<Index, Result>>...},
          {}};
}

template <class Result>
Awaited make_awaited(std::function<void(Result)> callback) {
  Awaited awaited = await_events<Result>(std::make_index_sequence<std::variant_size_v<Result> - 2>());
  if (!callback) return awaited;
  awaited.finish = [callback = std::move(callback)](std::size_t topic, std::string_view body,
                                                    std::optional<RequestFailed> failure) {
    callback(failure ? Result(std::move(*failure)) : decode_answer<Result>(topic, body));
  };
  return awaited;
}

}  // namespace detail
}  // namespace twolane
