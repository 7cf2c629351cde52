#include "handle/handle.hpp"

#include <twolane/middleware.hpp>

#include "codec/content_encoding.hpp"
#include "codec/text.hpp"
#include "handle/throw_recorder.hpp"
#include "handle/throw_site.hpp"
#include "wire/outgoing.hpp"

namespace twolane {
namespace detail {
namespace {

/// Enough for any log or header, and a bound on what thousands of reports in flight can hold.
constexpr std::size_t longest_text = 16384;

std::string bounded(std::string text) {
  if (text.size() > longest_text) text = clipped(text, longest_text);
  return text;
}

/// Catches the usual types by name, which saves a rethrow to learn what was caught. Not inlined: the unwinder reads the
/// tables of the catching function from their start, twice.
template <class Action>
[[gnu::noinline]] std::optional<Thrown> failure_of(const Action& action) {
  try {
    action();
    return std::nullopt;
  } catch (const DomainError& error) {
    return caught(error);
  } catch (const std::exception& error) {
    return caught(error);
  } catch (...) {
    return inspect(std::current_exception());
  }
}

/// Runs the middleware from `depth` inwards, and then the handler. Inlined, since each frame slows an exception.
[[gnu::always_inline]] inline void run_from(std::size_t depth, Attempt& attempt, Context& context) {
  const std::vector<Middleware>& middleware = attempt.parts.subscriptions.middleware();
  if (depth < middleware.size()) {
    middleware[depth].call(middleware[depth].callable.get(), context, Next(context, depth + 1));
  } else {
    const Subscription& subscription = attempt.subscriber->subscription;
    subscription.handle(subscription.handler.get(), attempt.message.get(), context);
  }
}

/// Discards the follow-ups that were added in its scope, if an exception leaves that scope.
class FollowUpGuard {
 public:
  explicit FollowUpGuard(Attempt& attempt) : attempt_(attempt), count_(attempt.follow_ups.size()) {}
  FollowUpGuard(const FollowUpGuard&) = delete;
  FollowUpGuard& operator=(const FollowUpGuard&) = delete;
  ~FollowUpGuard() {
    if (!returned_ && !attempt_.is_final) attempt_.keep_follow_ups(count_);
  }

  void returned() { returned_ = true; }

 private:
  Attempt& attempt_;
  std::size_t count_;
  bool returned_ = false;
};

Erased decode_message(const Subscription& subscription, const Envelope& message) {
  if (const auto fault = body_size_fault(message.body)) throw CodecError(*fault);
  const std::optional<std::string> content = decode_content(message, subscription.has_codec);
  return subscription.decode(content ? *content : message.body);
}

/// False when the body does not decode, or has no key to be ordered by. The result then says why.
bool decode_body(Attempt& attempt) {
  const Subscription& subscription = attempt.subscriber->subscription;
  const char* note = "the body does not decode";
  const std::optional<Thrown> thrown = failure_of([&] {
    attempt.message = decode_message(subscription, attempt.input.message);
    note = "the function given to ordered_by threw";
    if (subscription.order_key) subscription.order_key(attempt.message.get());
  });
  if (thrown) {
    attempt.result = Result::unprocessable(thrown->type_name(), bounded(full_message(*thrown)), note);
  }
  return !thrown;
}

void note_site(Result& result, const Thrown& thrown) {
  ThrowSite site = site_of(thrown);
  result.thrown_at = std::move(site.place);
  result.stack = std::move(site.stack);
  result.unnamed_stack = std::move(site.unnamed_stack);
}

void reject(Attempt& attempt, const DomainError& error) {
  const Subscription& subscription = attempt.subscriber->subscription;
  const std::optional<Thrown> broken = failure_of([&] {
    Payload rejection =
        subscription.reject(subscription.mapper.get(), attempt.message.get(), error, attempt.parts.options.service);
    std::string renamed;
    if (subscription.mapper.get() == nullptr && attempt.senders_topic() != subscription.topic) {
      // With no mapper it is the generic rejection, whose topic is made from the message's.
      rejection.topic = renamed.append(attempt.senders_topic()).append(rejected_suffix);
    }
    attempt.add_follow_up(std::move(rejection), {});
  });
  Result& result = attempt.result;
  result.kind = broken ? Result::Kind::unprocessable : Result::Kind::rejected;
  if (!broken) return;
  constexpr std::size_t room_for_both = 1024;
  result.exception_message = clipped(full_message(*broken), room_for_both) + "; thrown by the mapper of " +
                             result.exception_type + " (" + clipped(result.code, 128) +
                             "): " + result.exception_message;
  result.exception_type = broken->type_name();
  result.note = "the on_error mapper threw";
  note_site(result, *broken);
}

}  // namespace

std::optional<std::size_t> key_of(const Subscriber& subscriber, const Envelope& message) {
  const Subscription& subscription = subscriber.subscription;
  std::optional<std::size_t> key;
  if (!subscription.order_key) return key;
  failure_of([&] { key = subscription.order_key(decode_message(subscription, message).get()); });
  return key;
}

void fail(Attempt& attempt, const Thrown& thrown) {
  attempt.keep_follow_ups(0);
  Result& result = attempt.result;
  result.exception_type = thrown.type_name();
  result.exception_message = bounded(full_message(thrown));
  note_site(result, thrown);
  if (thrown.domain != nullptr) result.code = bounded(thrown.domain->code());

  const Refusal refusal = attempt.subscriber->subscription.refusal;
  if (thrown.domain != nullptr && refusal == Refusal::reject) {
    reject(attempt, *thrown.domain);
  } else if (thrown.domain != nullptr && refusal == Refusal::park) {
    result.kind = Result::Kind::refused;
  } else {
    result.kind = Result::Kind::failed;
    result.thrown = thrown;
    result.classification = classify(thrown, attempt.subscriber->policy.settings());
    result.took_stop_token = attempt.took_stop_token;
    result.met_outage = attempt.met_outage;
  }
}

void handle(Attempt& attempt, Context& context, Watchdog::Slot& slot) {
  if (!decode_body(attempt)) {
    attempt.ended = Clock::now();
    return;
  }
  const ThrowRecorder recorder(__builtin_frame_address(0));
  const Clock::time_point began = Clock::now();
  slot.begin(attempt, began);
  const std::optional<Thrown> thrown = failure_of([&] { run_from(0, attempt, context); });
  const bool timed_out = slot.end();
  attempt.ended = Clock::now();
  attempt.handler_time = attempt.ended - began;

  if (thrown && !attempt.is_final) {
    fail(attempt, *thrown);
    if (timed_out && attempt.result.kind == Result::Kind::failed) attempt.result.note = "it ran past its Timeout";
  } else if (thrown && thrown->domain == nullptr) {
    attempt.parts.reporter.notice(Level::error, "topic " + quote(attempt.topic()) + ": middleware threw " +
                                                    thrown->type_name() +
                                                    " after the outcome was stored: " + quote(thrown->what()));
  }
  attempt.complete_follow_ups();
}

}  // namespace detail

void Next::operator()() const {
  detail::Attempt& attempt = detail::attempt_of(*context_);
  detail::FollowUpGuard guard(attempt);
  detail::run_from(depth_, attempt, *context_);
  guard.returned();
}

}  // namespace twolane
