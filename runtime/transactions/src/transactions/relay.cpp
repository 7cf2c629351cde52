#include "transactions/relay.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

constexpr int rows_in_a_batch = 256;
constexpr int bytes_in_a_batch = 4 << 20;
constexpr std::chrono::seconds topic_hold{4};

}  // namespace

Relay::Progress Relay::move_batch(DatabaseConnection& connection) {
  using Status = PublishResult::Status;
  const int batch_size = std::exchange(batch_size_, 1);
  // An instance that cannot publish leaves the work to one that can.
  if (const LinkState link = parts_.transport.state(); !link.connected || link.blocked) return Progress::blocked;
  if (!connection.take_duty(Duty::relay, service_)) return Progress::blocked;

  const std::vector<OutboxRow> rows = connection.read_outbox({service_, held_topics(), batch_size, bytes_in_a_batch});
  const std::vector<PublishResult> results = publish(rows);
  std::vector<std::int64_t> sent;
  std::map<std::string_view, std::size_t> first_refused;
  bool all_answered = true;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (results[index].status == Status::confirmed) {
      sent.push_back(rows[index].id);
    } else if (results[index].status == Status::unconfirmed) {
      all_answered = false;
    } else {
      first_refused.emplace(rows[index].topic, index);
    }
  }
  if (!sent.empty()) connection.delete_from_outbox(service_, sent);
  connection.leave_duty(Duty::relay, service_);

  for (const OutboxRow& row : rows) {
    if (!first_refused.contains(row.topic)) held_.erase(row.topic);
  }
  for (const auto& [topic, index] : first_refused) {
    hold(rows[index], results[index].reason);
  }
  if (std::ssize(sent) == batch_size) batch_size_ = std::min(4 * batch_size, rows_in_a_batch);
  if (!all_answered) return Progress::blocked;
  return rows.empty() ? Progress::idle : Progress::moved;
}

void Relay::end_by(Clock::time_point deadline) {
  const std::lock_guard lock(confirms_->mutex);
  confirms_->deadline = deadline;
  confirms_->changed.notify_all();
}

std::vector<PublishResult> Relay::publish(const std::vector<OutboxRow>& rows) {
  using Status = PublishResult::Status;
  struct Batch {
    std::vector<PublishResult> results;
    std::size_t unanswered;
  };
  const auto batch = std::make_shared<Batch>(std::vector(rows.size(), PublishResult{Status::unconfirmed}), rows.size());
  const auto answer = [batch, confirms = confirms_](std::size_t index, PublishResult result) {
    const std::lock_guard lock(confirms->mutex);
    batch->results[index] = std::move(result);
    if (--batch->unanswered == 0) confirms->changed.notify_all();
  };

  const Clock::time_point deadline = Clock::now() + parts_.options.send_timeout;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    try {
      auto [kind, message] = read_outbox_message(rows[index].message, rows[index].age);
      if (const auto fault = limit_fault(message, parts_.transport.header_room())) throw CodecError(*fault);
      Publication publication =
          publication_of(std::move(message), kind == MessageKind::command, parts_.options.service);
      publication.deadline = deadline;
      publication.done = [answer, index, is_event = kind != MessageKind::command](PublishResult result) {
        answer(index, is_event && result.status == Status::unroutable ? PublishResult{} : std::move(result));
      };
      parts_.transport.publish(std::move(publication));
    } catch (const CodecError& error) {
      answer(index, {Status::refused, error.what()});
    }
  }

  std::unique_lock lock(confirms_->mutex);
  while (batch->unanswered > 0 && Clock::now() < std::min(deadline, confirms_->deadline)) {
    confirms_->changed.wait_until(lock, Clock::time_point(std::min(deadline, confirms_->deadline)));
  }
  return batch->results;
}

std::string Relay::held_topics() const {
  std::string topics = " ";
  for (const auto& [topic, until] : held_) {
    if (until > parts_.transport.now()) topics.append(topic) += ' ';
  }
  return topics;
}

void Relay::hold(const OutboxRow& row, const std::string& reason) {
  if (!held_.insert_or_assign(row.topic, parts_.transport.now() + topic_hold).second) return;
  parts_.reporter.notice(Level::error, "row " + std::to_string(row.id) +
                                           " of twolane_outbox cannot go out, and topic " + quote(row.topic) +
                                           " waits behind it: " + quote(reason));
}

}  // namespace twolane::detail
