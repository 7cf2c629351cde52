// The service that the fault tests disturb. Its argument is its settings, as JSON. It logs to stderr as any service
// does, and writes a journal to stdout, one JSON object a line.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>

#include "messages.hpp"

namespace subject {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;
using std::chrono::milliseconds;

/// One unbuffered write, so that a line survives `kill -9` and several processes can share the file.
void journal(const Json& entry) {
  const std::string line = entry.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) std::abort();
}

void await_gate(const Job& job, const twolane::Context& context) {
  if (!job.gate) return;
  // Each run of such a job has a gate of its own.
  static std::atomic<int> runs = 0;
  const std::string gate = job.act == "outlast" ? *job.gate + std::to_string(++runs) : *job.gate;
  while (access(gate.c_str(), F_OK) != 0) {
    if (job.act == "yield" && context.stop_token().stop_requested()) throw twolane::InfrastructureError("stopping");
    std::this_thread::sleep_for(10ms);
  }
}

std::string text_of(const Job& job) {
  std::string text;
  for (int count = 0; count < job.repeat.value_or(1); ++count) {
    text += job.text.value_or("");
  }
  return text;
}

/// Forks a child that waits, ends it with SIGTERM, and journals how it ended.
void end_a_child() {
  const pid_t child = fork();
  if (child == 0) {
    sleep(100);
    _exit(0);
  }
  int status = 0;
  kill(child, SIGTERM);
  waitpid(child, &status, 0);
  journal({{"event", "child"}, {"signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0}});
}

twolane::Credentials read_credentials(const std::string& path) {
  twolane::Credentials credentials;
  if (!(std::ifstream(path) >> credentials.user >> credentials.password))
    throw std::runtime_error("the vault is sealed");
  return credentials;
}

void act(const Job& job, twolane::Context& context) {
  await_gate(job, context);
  std::this_thread::sleep_for(milliseconds(job.ms.value_or(0)));
  const std::string text = text_of(job);
  if (job.act == "crash") kill(getpid(), SIGKILL);
  if (job.act == "fork") end_a_child();
  if (job.act == "reject") throw twolane::DomainError("refused", text);
  if (job.act == "bug") throw twolane::InvariantError(text);
  if (job.act == "fail" || (job.act == "flaky" && context.attempt() == 1)) throw std::runtime_error(text);
  if (job.act == "garble") throw std::runtime_error("before \xff\xfe\xc3 after");
  if (job.act == "depend" && access(text.c_str(), F_OK) != 0) throw twolane::InfrastructureError("it is down");
  if (job.act == "audit") {
    context.publish(Audited{job.id});
  } else if (job.act == "later") {
    context.publish(Done{job.id, text}, {.delay = milliseconds(std::stoi(text))});
  } else {
    context.publish(Done{job.id, text});
  }
}

void handle(const Job& job, twolane::Context& context) {
  journal({{"event", "start"},
           {"id", job.id},
           {"attempt", context.attempt()},
           {"again", context.maybe_duplicate()},
           {"time", std::chrono::steady_clock::now().time_since_epoch().count()}});
  act(job, context);
  journal({{"event", "end"}, {"id", job.id}});
}

/// Publishes through the bus, and journals how that ends.
void announce(twolane::Bus& bus, const Job& job, const twolane::Context& context) {
  journal({{"event", "start"}, {"id", job.id}});
  await_gate(job, context);
  bus.publish_async(Done{job.id, text_of(job)}, [id = job.id](const std::exception_ptr& error) {
    journal({{"event", error ? "unsent" : "sent"}, {"id", id}});
  });
}

Refused refuse(const Job& job, const twolane::DomainError& error) { return {job.id, error.code(), error.reason()}; }

struct ReportJournal : twolane::Observer {
  void on_report(const twolane::Report& /*report*/) override { journal({{"event", "report"}}); }
};

twolane::BusOptions options_from(const Json& settings) {
  twolane::BusOptions options{.url = settings.at("url"), .service = settings.at("service")};
  options.concurrency = settings.value("concurrency", 8);
  options.prefetch = settings.value("prefetch", options.prefetch);
  options.fallback_urls = settings.value("fallback_urls", options.fallback_urls);
  options.tls = {settings.value("ca_file", ""), settings.value("certificate_file", ""), settings.value("key_file", "")};
  options.heartbeat = std::chrono::seconds(settings.value("heartbeat", options.heartbeat.count()));
  for (const auto& [name, timer] : {std::pair{"connect_timeout", &options.connect_timeout},
                                    {"stop_timeout", &options.stop_timeout},
                                    {"send_timeout", &options.send_timeout},
                                    {"max_delivery_wait", &options.max_delivery_wait},
                                    {"topology_refresh", &options.topology_refresh}}) {
    *timer = milliseconds(settings.value(name, timer->count()));
  }
  options.fail_policy.transient_retries({2, milliseconds(settings.value("retry_wait", 50))});
  if (settings.value("jitter", false)) {
    options.fail_policy.decide([](const twolane::Failure& failure) {
      return twolane::Decision::retry(milliseconds(1 + std::hash<std::string>()(failure.message<Job>()->id) % 1500));
    });
  }
  if (settings.value("breaker", false)) options.fail_policy.circuit_breaker({3, 200ms});
  if (settings.value("journal_reports", false)) {
    options.observer = twolane::all_of({twolane::log_to_stderr(), std::make_shared<ReportJournal>()});
  }
  if (const std::string path = settings.value("credentials_file", ""); !path.empty()) {
    options.credentials = [path] { return read_credentials(path); };
  }
  return options;
}

void subscribe(twolane::Bus& bus, const Json& settings) {
  const twolane::Queue queue{
      .name = settings.value("queue", ""),
      .type = settings.value("classic", false) ? twolane::QueueType::classic : twolane::QueueType::quorum,
      .declare = settings.value("declare", true)};
  const std::string role = settings.value("role", "worker");
  if (settings.value("ordered", false)) {
    bus.subscribe_command<Job>(handle, twolane::on_error(refuse), queue, twolane::ordered_by(&Job::key));
  } else if (role == "worker") {
    bus.subscribe_command<Job>(handle, twolane::on_error(refuse), queue);
  } else if (role == "event_worker") {
    bus.subscribe_event<Job>(handle, twolane::on_error(refuse), queue);
  } else if (role == "announcer") {
    bus.subscribe_event<Job>([&bus](const Job& job, twolane::Context& context) { announce(bus, job, context); },
                             twolane::never_rejects, queue);
  } else if (role == "listener") {
    bus.subscribe_event<Done>([](const Done& done) { journal({{"event", "heard"}, {"id", done.id}}); },
                              twolane::never_rejects, queue);
  } else if (role == "dshop") {
    bus.subscribe_command<Reserve>(
        [](const Reserve& command, twolane::Context& context) {
          context.publish(Reserved{command.order_id, command.unit_count});
        },
        twolane::never_rejects, queue);
  } else {
    throw std::invalid_argument("unknown role " + role);
  }
}

void journal_health(const std::stop_token& stop, const twolane::Bus& bus) {
  for (Json last; !stop.stop_requested(); std::this_thread::sleep_for(40ms)) {
    const twolane::Health health = bus.health();
    const Json now{
        {"event", "health"},           {"pid", getpid()},
        {"ready", health.ready},       {"connected", health.connected},
        {"blocked", health.blocked},   {"in_flight", health.in_flight},
        {"refusing", health.refusing}, {"breaker_open", !health.breakers.empty() && health.breakers.front().open}};
    if (std::exchange(last, now) != now) journal(now);
  }
}

}  // namespace
}  // namespace subject

int main(int argc, char** argv) {
  using namespace subject;
  try {
    const Json settings = Json::parse(argc == 2 ? argv[1] : "");
    set_scope<Job, Done, Refused, Audited, Reserve, Reserved>(settings.at("scope").get<std::string>());
    twolane::Bus bus(options_from(settings));
    subscribe(bus, settings);
    const std::jthread watcher(journal_health, std::cref(bus));
    bus.run();
  } catch (const std::exception& error) {
    std::cerr << "fatal: " << error.what() << '\n';
    return 3;
  }
}
