#include "transport/amqp/binding_refresh.hpp"

#include <algorithm>

#include "transport/amqp/answer_bindings.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

constexpr std::size_t bindings_per_turn = 16;

}  // namespace

void BindingRefresh::run(Channel channel, const std::vector<const QueueSpec*>& queues, bool complete) {
  topology_.replace_doubtful_bindings();
  std::map<std::string, Bindings> wanted;
  std::map<std::string, Bindings> due;
  for (const QueueSpec* queue : queues) {
    for (const std::string& topic : queue->topics) {
      if (!queue->answers_for.empty()) {
        due[exchange_of(topic)].push_back(refresh_answers(connection_, channel, *queue, topic));
      } else {
        (queue->temporary ? due : wanted)[exchange_of(topic)].push_back({queue->name, topic});
      }
    }
  }
  for (auto& [name, bindings] : wanted) {
    std::ranges::sort(bindings);
    Exchange& exchange = exchanges_[name];
    std::size_t count = bindings.size();
    if (exchange.bindings != bindings) {
      // The bus may still be opening queues, and a witness for only some of them would be left behind.
      exchange = {.bindings = std::move(bindings), .witness = {}};
    } else if (complete && count > bindings_per_turn && is_unchanged(name, exchange)) {
      count = bindings_per_turn;
    }
    for (; count > 0; --count) {
      due[name].push_back(exchange.bindings[exchange.next++ % exchange.bindings.size()]);
    }
  }
  for (const auto& [name, bindings] : due) {
    for (const TopicBinding& binding : bindings) {
      bind_without_reply(connection_, channel, binding);
    }
    if (!hidden_.contains(name)) find_exchange_without_reply(connection_, channel, name);
    made_[name] = bindings;
  }
}

void BindingRefresh::on_closed(const ChannelClosed& closed) {
  for (const auto& [name, bindings] : made_) {
    // The refusal may have been of a binding, or of the look for another exchange.
    if (closed.code == AMQP_ACCESS_REFUSED && !topology_.may_look_for_exchange(name)) hidden_.insert(name);
    if (closed.text.find("no exchange '" + name + "'") == std::string::npos) continue;
    for (const TopicBinding& binding : bindings) {
      topology_.doubt(binding);
    }
  }
}

bool BindingRefresh::is_unchanged(const std::string& name, Exchange& exchange) {
  if (exchange.witness_refused) return false;
  if (!exchange.witness.empty() && topology_.exchange_exists(exchange.witness)) return true;

  std::string text;
  for (const TopicBinding& binding : exchange.bindings) {
    text.append(binding.destination).append("\n").append(binding.topic).append("\n");
  }
  exchange.witness = service_ + "/bound/" + as_guid(text);
  bool declared = false;
  try {
    topology_.declare_auto_deleted_exchange(exchange.witness, "fanout");
    declared = true;
    topology_.bind_exchange(exchange.witness, name, {});
  } catch (const ChannelError& error) {
    exchange.witness_refused = error.code() != AMQP_NOT_FOUND;
    // One that is not bound would never be deleted, and would mislead the other instances.
    if (declared) topology_.delete_exchange(exchange.witness);
    exchange.witness.clear();
  }
  return false;
}

}  // namespace twolane::detail::amqp
