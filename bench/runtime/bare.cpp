// The baseline: one thread on bare rabbitmq-c. It decodes in place, pipelines confirms, corks its writes, and sends
// one ack for a quarter of its prefetch. It has no exceptions, log, retries or heartbeat, and its rejections have no
// headers.
//
// usage: bench_bare URL success|domain|large COUNT PREFETCH

#include "confirms.hpp"
#include "order.hpp"

namespace {

// With nlohmann's own conversions, so that none of twolane's code runs here.
struct BareReserve : bench::Reserve {};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareReserve, order_id, product_id, quantity, number, note)

struct BareRefused : bench::Refused {};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareRefused, order_id, code, reason)

}  // namespace

int main(int argc, char** argv) {
  using namespace bench;
  if (argc != 5) return 2;
  const bool rejects = std::string_view(argv[2]) == "domain";
  const bool large = std::string_view(argv[2]) == "large";
  const std::uint64_t count = std::stoul(argv[3]);
  const int prefetch = std::stoi(argv[4]);
  const std::uint64_t ack_batch = prefetch / 4;

  Client client(argv[1]);
  client.consume(work_queue, prefetch);
  std::cout << "ready\n" << std::flush;

  Stopwatch stopwatch;
  Confirms confirms;
  std::string correlation_id;
  std::uint64_t body_size = 0;
  std::string pieces;
  // Each delivery gives one publish, so the channel's two counters keep step.
  std::uint64_t handled = 0;
  for (std::uint64_t acked = 0; acked < count;) {
    if (!client.has_buffered()) client.cork(false);
    const amqp_frame_t frame = client.read();
    if (is_confirm(frame)) {
      confirms.note(frame);
    } else if (frame.frame_type == AMQP_FRAME_HEADER) {
      correlation_id = view_of(static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded)->correlation_id);
      body_size = frame.payload.properties.body_size;
    } else if (frame.frame_type == AMQP_FRAME_BODY && large) {
      std::string_view body = view_of(frame.payload.body_fragment);
      if (body.size() < body_size) body = pieces.append(body);
      if (body.size() < body_size) continue;
      if (handled++ == 0) stopwatch.start();
      nlohmann::json::parse(body).get<BareOrder>();
      pieces.clear();
    } else if (frame.frame_type == AMQP_FRAME_BODY) {
      if (handled++ == 0) stopwatch.start();
      const auto command = nlohmann::json::parse(view_of(frame.payload.body_fragment)).get<BareReserve>();
      if (rejects) {
        const BareRefused refused{{command.order_id, "insufficient_stock", "Not enough in stock"}};
        if (client.has_buffered()) client.cork(true);
        client.publish(Refused::topic, nlohmann::json(refused).dump(), correlation_id);
      }
    }
    const std::uint64_t done = rejects ? confirms.through() : handled;
    if (done - acked >= ack_batch || done == count) client.ack_through(acked = done);
  }
  client.close();
  stopwatch.print(static_cast<int>(count));
}
