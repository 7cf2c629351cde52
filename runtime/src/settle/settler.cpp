#include "settle/settler.hpp"

#include <algorithm>
#include <mutex>

#include "settle/report.hpp"
#include "wire/copies.hpp"
#include "wire/fault.hpp"
#include "wire/frame_size.hpp"
#include "wire/names.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

using Status = PublishResult::Status;
using Step = Plan::Step;

}  // namespace

struct Settler::Settlement {
  std::unique_ptr<Attempt> attempt;
  Plan plan;
  Then then;

  /// The follow-ups before `unsent` are handed over, and `unanswered` of them await their confirms.
  std::mutex mutex = {};
  std::list<Outgoing>::iterator unsent = attempt->follow_ups.begin();
  std::size_t unanswered = 0;
  /// The worst answer so far, and which follow-up it was about.
  PublishResult worst = {};
  std::string worst_topic = {};
  /// A queue has taken an event.
  bool answered = false;
  /// No queue was bound for the rejection.
  bool unheard = false;
};

Settler::Settler(const BusParts& parts)
    : parts_(parts),
      error_queue_(std::make_shared<QueueSpec>(QueueSpec{error_queue_name(parts.options.service)})),
      suspect_queue_(std::make_shared<QueueSpec>(QueueSpec{suspect_queue_name(parts.options.service)})) {}

void Settler::settle(std::unique_ptr<Attempt> attempt, Plan&& plan, Then then) {
  attempt->release_user_objects();
  if (plan.step == Step::complete && attempt->follow_ups.empty()) {
    conclude(*attempt, plan);
    if (then) then(plan);
    return;
  }
  in_flight_.begin();
  parts_.transport.awaits_confirms(attempt->receipt);
  carry_out(std::make_shared<Settlement>(std::move(attempt), std::move(plan), std::move(then)));
}

void Settler::carry_out(const Shared& settlement) {
  switch (settlement->plan.step) {
    case Step::complete:
      return publish_follow_ups(settlement);
    case Step::park:
      return publish_parked_copy(settlement);
    case Step::return_in_place:
      return finish(*settlement);
    default:
      return publish_waiting_copy(settlement);
  }
}

void Settler::publish_follow_ups(const Shared& settlement) {
  Attempt& attempt = *settlement->attempt;
  const auto is_command = [](const Outgoing& follow_up) { return follow_up.kind == MessageKind::command; };
  // Events wait for the commands before them. If one of those is unroutable, the sender then gets only the fault.
  const auto first = settlement->unsent;
  const auto all = attempt.follow_ups.end();
  const auto end = settlement->unsent = is_command(*first) ? std::find_if_not(first, all, is_command) : all;
  settlement->unanswered = std::distance(first, end);

  const auto deadline = attempt.patience ? Clock::now() + *attempt.patience : Clock::time_point::max();
  for (auto each = first; each != end; ++each) {
    Publication publication = publication_of(std::move(each->message), is_command(*each), parts_.options.service);
    publication.deadline = deadline;
    // Only the name is needed afterwards, for a failure's text.
    each->message.routing_key = publication.message.routing_key;
    publication.done = [this, settlement, each](const PublishResult& result) {
      on_follow_up(settlement, *each, result);
    };
    parts_.transport.publish(std::move(publication));
  }
}

void Settler::on_follow_up(const Shared& settlement, const Outgoing& follow_up, const PublishResult& result) {
  const MessageKind kind = follow_up.kind;
  {
    const std::lock_guard lock(settlement->mutex);
    if (kind != MessageKind::command && result.status == Status::confirmed) {
      settlement->answered = true;
    } else if (kind != MessageKind::command && result.status == Status::unroutable) {
      settlement->unheard = kind == MessageKind::rejection;
    } else if (result.status > settlement->worst.status) {
      settlement->worst = result;
      settlement->worst_topic = follow_up.message.routing_key;
    }
    if (--settlement->unanswered > 0) return;
  }
  if (settlement->worst.status != Status::confirmed) {
    plan_again(settlement, settlement->worst_topic, settlement->worst);
  } else if (settlement->unsent != settlement->attempt->follow_ups.end()) {
    publish_follow_ups(settlement);
  } else {
    finish(*settlement);
  }
}

Publication Settler::waiting_publication(const Attempt& attempt, const Plan& plan) const {
  const auto copy_for = [&](const std::string& destination) {
    return waiting_copy(attempt.input.message, plan.history, attempt.queue.name, destination,
                        parts_.transport.header_room());
  };
  if (attempt.place) {
    Envelope copy = copy_for(attempt.held_queue->name);
    // A message whose attempt has finished is no longer a suspect.
    write_place(copy, plan.outcome ? Place{attempt.place->sequence, plan.wait} : *attempt.place);
    // Once the original is requeued, the queue may have a new owner, and a late copy could overtake earlier messages.
    return {.message = std::move(copy),
            .queue = attempt.held_queue,
            .insist = true,
            .still_needed = [&transport = parts_.transport, receipt = attempt.receipt] {
              return transport.holds(receipt);
            }};
  }
  if (plan.step == Step::quarantine) {
    return {.message = copy_for(suspect_queue_->name), .queue = suspect_queue_, .insist = true};
  }
  if (plan.wait.count() > 0) return retry_publication(copy_for(attempt.queue.name), plan.wait, parts_.options.service);
  return {.message = copy_for(attempt.queue.name), .queue = std::make_shared<QueueSpec>(attempt.queue)};
}

void Settler::publish_waiting_copy(const Shared& settlement) {
  Publication publication = waiting_publication(*settlement->attempt, settlement->plan);
  const Envelope& copy = publication.message;
  publication.done = [this, settlement, destination = copy.exchange.empty() ? copy.routing_key : copy.exchange](
                         const PublishResult& result) {
    if (result.status == Status::confirmed) {
      finish(*settlement);
    } else {
      plan_again(settlement, destination, result);
    }
  };
  parts_.transport.publish(std::move(publication));
}

void Settler::publish_parked_copy(const Shared& settlement) {
  const Attempt& attempt = *settlement->attempt;
  const Plan& plan = settlement->plan;
  parts_.transport.publish({
      .message = parked_copy(attempt.input.message, attempt.queue.name, report_of(attempt, plan),
                             parts_.transport.header_room()),
      .queue = error_queue_,
      .insist = true,
      .done =
          [this, settlement](const PublishResult& result) {
            if (result.status != Status::confirmed) {
              plan_again(settlement, error_queue_->name, {Status::unconfirmed});
            } else if (settlement->plan.fault) {
              publish_fault(settlement);
            } else {
              finish(*settlement);
            }
          },
  });
}

void Settler::publish_fault(const Shared& settlement) {
  const Attempt& attempt = *settlement->attempt;
  Envelope fault = fault_message(attempt.senders_topic(), parts_.options, attempt.input.message, attempt.queue.name);
  fault.headers.insert(attempt.outgoing_headers.begin(), attempt.outgoing_headers.end());
  cut_headers_to_fit(fault, parts_.transport.header_room());
  auto done = [this, settlement](const PublishResult& result) {
    if (result.status == Status::unconfirmed) return plan_again(settlement, {}, result);
    if (result.status == Status::refused) {
      std::string& note = settlement->attempt->result.note;
      note += (note.empty() ? "" : "; ") + ("its sender cannot be told: " + result.reason);
    }
    finish(*settlement);
  };
  parts_.transport.publish({.message = std::move(fault), .done = std::move(done)});
}

void Settler::plan_again(const Shared& settlement, const std::string& destination, const PublishResult& failure) {
  Attempt& attempt = *settlement->attempt;
  Result& result = attempt.result;
  const Step failed_step = settlement->plan.step;
  // If a copy to a work queue or the suspect queue fails, the message is not at fault, and can still be requeued.
  const bool was_going_back =
      failed_step == Step::quarantine || (failed_step == Step::return_by_copy && attempt.subscriber != nullptr);
  if (failure.status != Status::unconfirmed && !was_going_back) {
    const bool answered = result.answered || settlement->answered;
    result = result.unpublishable(destination, failure.reason);
    result.answered = answered;
  } else {
    result.kind = settlement->plan.outcome ? Result::Kind::unconfirmed : Result::Kind::not_started;
  }
  // The transport can still publish a copy only if the failure was the attempt's own time limit for confirms.
  const bool can_copy = attempt.patience && failed_step == Step::complete && !attempt.may_return_in_place;
  settlement->plan = decide(result, attempt.rules(), attempt.input.history,
                            {.held = parts_.transport.holds(attempt.receipt), .may_return_in_place = !can_copy});
  carry_out(settlement);
}

void Settler::conclude(Attempt& attempt, const Plan& plan, bool unheard) {
  const bool goes_back = plan.step == Step::return_in_place;
  // The deliveries of an ordered queue are only ever requeued all together.
  if (!goes_back || !attempt.place)
    parts_.transport.settle(attempt.receipt, goes_back ? Disposition::requeue : Disposition::ack);
  if (!plan.outcome || (plan.outcome == Outcome::handled && !parts_.reporter.wants_successes())) return;
  Report report = last_report_of(attempt, plan);
  report.unheard = unheard;
  parts_.reporter.report(std::move(report));
}

void Settler::finish(Settlement& settlement) {
  conclude(*settlement.attempt, settlement.plan, settlement.unheard);
  if (settlement.then) settlement.then(settlement.plan);
  in_flight_.end();
}

}  // namespace twolane::detail
