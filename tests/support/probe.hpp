#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "transport/factory.hpp"

namespace twolane::test {

using detail::Envelope;

/// The URL of the broker that CTest started. Throws when there is none.
std::string broker_url();

/// Deletes queues from a RabbitMQ. Those that do not exist are passed over.
void delete_queues(const std::string& url, const std::vector<std::string>& names);

/// A client below the lanes: it sends and sees messages as they are on the wire, on either transport.
class Probe {
 public:
  explicit Probe(const std::string& url);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  /// Sends `message` on the topic, and waits for the confirm.
  void put(std::string_view topic, Envelope message);
  void put_in_queue(const std::string& queue, Envelope message);
  /// Binds a queue of the probe's own to the topics, and returns its name. It is deleted with the probe.
  std::string watch(const std::vector<std::string_view>& topics);

  /// Waits for the queue's next message, and removes it.
  Envelope take(const std::string& queue);
  std::optional<Envelope> try_take(const std::string& queue);

 private:
  void publish(detail::Publication publication);

  detail::TransportFactory factory_;
  std::shared_ptr<detail::Transport> transport_;
  std::map<std::string, detail::SourceId> sources_;
};

/// The header's text, or "(absent)".
std::string text_in(const Envelope& message, std::string_view header);

}  // namespace twolane::test
