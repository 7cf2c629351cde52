// One message, one transaction, one row: claim the row, run the handler, store the outcome with the commit.

#include <random>
#include <thread>

#include "codec/content_encoding.hpp"
#include "codec/text.hpp"
#include "handle/handle.hpp"
#include "transactions/store.hpp"

namespace twolane {
namespace detail {
namespace {

/// A conflict is usually over in a moment, and the policy's retries are seconds apart.
constexpr int most_conflicts = 8;
constexpr std::size_t longest_shown_key = 255;

void pause_after_conflict(int conflicts) {
  thread_local std::minstd_rand random(std::random_device{}());
  std::this_thread::sleep_for(std::chrono::microseconds(std::uniform_int_distribution(0, 500 << conflicts)(random)));
}

/// Of the content, since compressing it twice need not give the same bytes.
Digest body_digest(const Attempt& attempt) {
  const Envelope& message = attempt.input.message;
  const std::optional<std::string> content = decode_content(message, attempt.subscriber->subscription.has_codec);
  return digest_of(content ? *content : message.body);
}

/// The topic under which a repeat is recognised. It must not change while a topic is renamed.
std::string_view inbox_topic(const Attempt& attempt) {
  // A sender may send a key again under the new name. A rename keeps the queue, whose name holds the first topic.
  const std::string_view queue = attempt.queue.name;
  const std::string_view service = attempt.parts.options.service;
  const bool named_for_topic = queue.starts_with(service) && queue.substr(service.size()).starts_with('/') &&
                               queue.find('.', service.size()) != std::string_view::npos;
  if (attempt.subscriber->subscription.identity && named_for_topic &&
      attempt.parts.subscriptions.queue_named(attempt.queue.name)->subscribers.size() == 1) {
    return queue.substr(service.size() + 1);
  }
  return attempt.senders_topic();
}

/// Takes one attempt through the inbox.
class InboxPass {
 public:
  InboxPass(Store& store, Context& context, Next next)
      : store_(store), context_(context), next_(next), attempt_(attempt_of(context)) {}

  void run() {
    const auto& identity = attempt_.subscriber->subscription.identity;
    if (!identity && attempt_.input.history.given_id) {
      return park("the message has no id, so a repeat of it could not be recognised",
                  "have its sender set message_id, or subscribe with identified_by; a replay runs it under a new id");
    }
    key_ = identity ? identity(attempt_.message.get()) : context_.message_id();
    if (key_.empty()) return park("the message's identified_by key is empty");

    const std::string& service = attempt_.parts.options.service;
    const Claim claim{.id = inbox_id(service, attempt_.queue.name, inbox_topic(attempt_), identity != nullptr, key_),
                      .body_digest = body_digest(attempt_),
                      .service = printable(service),
                      .topic = printable(attempt_.topic()),
                      .key = printable(std::string_view(key_).substr(0, longest_shown_key))};
    transact_until_settled(claim);
    if (connection_) store_.give_back(std::move(connection_));
    // Middleware further out sees what the handler threw. With `is_final`, it changes nothing.
    if (thrown_) std::rethrow_exception(thrown_->pointer);
  }

 private:
  enum class Stage { connecting, claiming, handling, committing };

  void transact_until_settled(const Claim& claim) {
    const std::size_t earlier_follow_ups = attempt_.follow_ups.size();
    connection_ = store_.take_idle();
    bool may_reconnect = true;
    for (int conflicts = 0;;) {
      try {
        return transact(claim);
      } catch (const TransactionConflict& conflict) {
        end_transaction();
        if (++conflicts == most_conflicts) return give_up<TransactionConflict>(conflict);
        pause_after_conflict(conflicts);
      } catch (const DatabaseUnavailable& outage) {
        if (!reconnects_after(outage, may_reconnect)) return;
      } catch (const std::exception& error) {
        if (stage_ == Stage::connecting || stage_ == Stage::claiming) {
          // The handler has not run, so the fault is not this message's.
          if (!reconnects_after(error, may_reconnect)) return;
        } else {
          // The handler may have left the connection in any state.
          connection_.reset();
          attempt_.result = {};
          throw;
        }
      }
      thrown_.reset();
      attempt_.result = {};
      attempt_.keep_follow_ups(earlier_follow_ups);
    }
  }

  void transact(const Claim& claim) {
    stage_ = Stage::connecting;
    if (!connection_) connection_ = store_.database().connect();
    stage_ = Stage::claiming;
    const Clock::time_point began = Clock::now();
    if (const std::optional<InboxRow> row = connection_->claim(claim)) return repeat(*row, claim);

    stage_ = Stage::handling;
    connection_->lend(context_);
    try {
      next_();
    } catch (const DomainError& error) {
      thrown_ = caught(error);
    } catch (...) {
      thrown_ = inspect(std::current_exception());
    }
    connection_->take_back(thrown_.has_value());

    const bool has_mapper = attempt_.subscriber->subscription.refusal == Refusal::reject;
    // Rolling back also finds a lost connection that the handler's driver did not report as one.
    if (thrown_ && (thrown_->domain == nullptr || !has_mapper)) return connection_->roll_back();
    if (thrown_) fail(attempt_, *thrown_);
    attempt_.complete_follow_ups();
    if (attempt_.result.kind == Result::Kind::unprocessable) {
      connection_->roll_back();
    } else {
      const auto row_age = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
      const std::string outcome = write_outcome(attempt_, row_age);
      stage_ = Stage::committing;
      connection_->commit(outcome, !thrown_);
      attempt_.result.answered = true;
    }
    attempt_.is_final = true;
  }

  void repeat(const InboxRow& row, const Claim& claim) {
    if (row.body_digest != claim.body_digest.view()) {
      const bool is_own_key = attempt_.subscriber->subscription.identity != nullptr;
      return park(std::string("a message with the same ") + (is_own_key ? "key " : "id ") + quote(key_, 255) +
                  " and another body was here before");
    }
    if (row.outcome.empty()) {
      return park("an earlier run's handler committed the transaction itself, so no outcome was stored",
                  "to run it again, delete its row from twolane_inbox");
    }
    try {
      auto [result, follow_ups] = read_outcome(row.outcome, attempt_, row.age);
      attempt_.keep_follow_ups(0);
      attempt_.follow_ups = std::move(follow_ups);
      attempt_.result = std::move(result);
      attempt_.result.answered = true;
      attempt_.result.note = "a repeat: its stored outcome went out again";
      attempt_.is_final = true;
    } catch (const CodecError& error) {
      park(error.what());
    }
  }

  /// An idle connection may have died long ago, and after a commit with no answer the row says what happened. Both
  /// deserve one more try at once. Otherwise the attempt fails as an outage.
  bool reconnects_after(const std::exception& error, bool& may_reconnect) {
    connection_.reset();
    store_.close_idle();
    if ((stage_ == Stage::claiming || stage_ == Stage::committing) && std::exchange(may_reconnect, false)) {
      if (stage_ == Stage::committing) {
        attempt_.parts.reporter.notice(
            Level::warning, "topic " + quote(attempt_.topic()) +
                                ": a commit's result is unknown, so its row will decide: " + quote(error.what()));
      }
      return true;
    }
    attempt_.met_outage = true;
    give_up<DatabaseUnavailable>(error);
    return false;
  }

  void end_transaction() {
    try {
      if (connection_) connection_->roll_back();
    } catch (const std::exception&) {
      connection_.reset();
    }
  }

  /// The handler's exception is quoted and not nested, since a rule that matched a nested one would win.
  template <class Error>
  void give_up(const std::exception& cause) {
    std::string text = cause.what();
    if (thrown_) text += "; the handler threw " + thrown_->type_name() + ": " + full_message(*thrown_);
    thrown_ = inspect(std::make_exception_ptr(Error(text)));
    attempt_.result = {};
  }

  void park(std::string why, std::string note = {}) {
    attempt_.keep_follow_ups(0);
    attempt_.result = Result::unprocessable("(none)", std::move(why), std::move(note));
    attempt_.is_final = true;
  }

  Store& store_;
  Context& context_;
  const Next next_;
  Attempt& attempt_;
  std::string key_;
  std::unique_ptr<DatabaseConnection> connection_;
  Stage stage_ = Stage::connecting;
  /// What the pass ends by throwing.
  std::optional<Thrown> thrown_;
};

}  // namespace
}  // namespace detail

void Transactions::operator()(Context& context, Next next) const {
  // `Bus::use` has done this already, unless it was given other middleware that calls this one.
  const detail::BusParts& parts = detail::attempt_of(context).parts;
  parts.companions.of(*store_, parts);
  detail::InboxPass(*store_, context, next).run();
}

detail::CompanionSource& Transactions::companion_source() const { return *store_; }

}  // namespace twolane
