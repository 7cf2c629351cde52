#include "support/probe.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "support/mailbox.hpp"
#include "transport/amqp/dial.hpp"
#include "transport/amqp/topology.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::test {

std::string broker_url() {
  const char* folder = std::getenv("TWOLANE_TEST_BROKER");
  std::string url;
  if (folder == nullptr || !(std::ifstream(std::string(folder) + "/url") >> url)) {
    throw std::runtime_error("no broker: run the test through CTest, or set TWOLANE_TEST_BROKER to a broker's folder");
  }
  return url;
}

void delete_queues(const std::string& url, const std::vector<std::string>& names) {
  namespace amqp = detail::amqp;
  const amqp::Settings settings = amqp::settings_from({.url = url, .service = "probe"});
  amqp::Interrupter interrupter;
  amqp::Connection connection(amqp::dial(settings.endpoints.front(), settings, "cleaner", interrupter));
  amqp::Topology topology(connection);
  for (const std::string& name : names) {
    topology.delete_queue(name);
  }
  connection.close();
}

Probe::Probe(const std::string& url)
    : factory_(detail::transport_factory({.url = url, .service = "probe"})),
      transport_(factory_([](Level, const std::string&) {})) {
  transport_->connect({});
}

// A queue that was left bound would take a later test's messages.
Probe::~Probe() { transport_->close(detail::Clock::now() + patience); }

void Probe::put(std::string_view topic, Envelope message) {
  message.exchange = detail::exchange_of(topic);
  message.routing_key = topic;
  publish({.message = std::move(message)});
}

void Probe::put_in_queue(const std::string& queue, Envelope message) {
  message.exchange.clear();
  message.routing_key = queue;
  publish({.message = std::move(message),
           .queue = std::make_shared<detail::QueueSpec>(detail::QueueSpec{.name = queue, .declare = false})});
}

std::string Probe::watch(const std::vector<std::string_view>& topics) {
  const detail::QueueSpec queue{
      .name = "probe/" + detail::random_id(), .topics = {topics.begin(), topics.end()}, .temporary = true};
  sources_[queue.name] = transport_->open({.queue = queue});
  return queue.name;
}

Envelope Probe::take(const std::string& queue) {
  std::optional<Envelope> message;
  if (!eventually([&] { return (message = try_take(queue)).has_value(); })) {
    throw std::runtime_error("nothing came to " + queue);
  }
  return *message;
}

std::optional<Envelope> Probe::try_take(const std::string& queue) {
  if (!sources_.contains(queue)) {
    const detail::SourceId source = transport_->open({.queue = {.name = queue, .declare = false}});
    sources_[queue] = source;
  }
  std::optional<detail::Delivery> delivery = transport_->fetch(sources_[queue]);
  if (!delivery) return std::nullopt;
  transport_->settle(delivery->receipt, detail::Disposition::ack);
  return std::move(*delivery->message);
}

void Probe::publish(detail::Publication publication) {
  publication.deadline = detail::Clock::now() + patience;
  const detail::PublishResult result = transport_->publish_and_wait(std::move(publication));
  if (result.status != detail::PublishResult::Status::confirmed) throw std::runtime_error("probe: " + result.reason);
}

std::string text_in(const Envelope& message, std::string_view header) {
  return std::string(header_text(message.headers, header).value_or("(absent)"));
}

}  // namespace twolane::test
