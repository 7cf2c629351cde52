#include "command_line.hpp"

#include <cmath>
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <twolane/errors.hpp>

#include "commands.hpp"

namespace twolane::tool {
namespace {

constexpr const char* overview = R"(Examples:
  export TWOLANE_URL=amqp://user:password@localhost
  twolane status
  twolane --service products errors list
  twolane --service products errors replay --exception std::out_of_range
  twolane send products.reserve_products '{"order_id":"7","quantity":2}'
  twolane watch products.reserve_products_rejected

Exit codes: 0 done, 1 failed or not all done, 2 bad usage; from send, 3 rejected, 4 faulted, 5 no answer.)";

constexpr const char* shared_options = "--url, --service and --json work here too: see twolane --help.";

std::string not_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "twolane " TWOLANE_VERSION);
    app_.fallthrough()->require_subcommand(0, 1)->footer(overview);
    app_.add_option("--url", asked_.url, "amqp://user:password@host:port/vhost or amqps://...; default $TWOLANE_URL")
        ->type_name("URL");
    app_.add_option("--service", asked_.service, "The service whose error queue is meant")->type_name("NAME");
    app_.add_flag("--json", asked_.json, "Print JSON for scripts, one value on each line");
    add_file("--ca-file", asked_.tls.ca_file, "Trust these authorities instead of the system's");
    add_file("--cert-file", asked_.tls.certificate_file, "The client's certificate");
    add_file("--key-file", asked_.tls.key_file, "Its key, if that is in another file");
    add_errors();
    add_status();
    add_send();
    add_watch();
  }

  std::optional<Invocation> read(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& answered) {
      app_.exit(answered);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      refuse(error.what());
    }
    if (asked_.command == nullptr) {
      refuse(errors_->parsed() ? "say what to do: list, show, replay, export, import or discard"
                               : "say what to do: status, errors, send or watch");
    }
    if (errors_->parsed() && asked_.service.empty()) refuse("say whose error queue is meant, with --service NAME");
    const bool removes = asked_.command == replay_errors || asked_.command == discard_errors;
    if (removes && all_ != asked_.selection.empty()) {
      refuse("choose the messages with either --all, or any of --id, --correlation-id, --topic and --exception");
    }
    if (asked_.command == replay_errors && !asked_.file.empty() && asked_.selection.ids.size() != 1) {
      refuse("--body mends one message; name it with one --id");
    }
    if (const char* url = std::getenv("TWOLANE_MANAGEMENT_URL"); url != nullptr && asked_.management_url.empty()) {
      asked_.management_url = url;
    }
    if (const char* url = std::getenv("TWOLANE_URL"); url != nullptr && app_.count("--url") == 0) asked_.url = url;
    if (asked_.url.empty()) refuse("say where the broker is, with --url or TWOLANE_URL");
    if (!(seconds_ >= 0.001 && seconds_ <= 86'400)) refuse("--timeout must be from 0.001 to 86400 seconds");
    asked_.timeout = std::chrono::milliseconds(std::llround(seconds_ * 1000));
    return asked_;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    std::string path = "twolane";
    for (const CLI::App* level = &app_; !level->get_subcommands().empty();) {
      level = level->get_subcommands().front();
      path += ' ' + level->get_name();
    }
    throw ConfigurationError(why + " (see " + path + " --help)");
  }

  void add_file(const char* name, std::string& path, const char* description) {
    app_.add_option(name, path, description)->type_name("PEM")->group("TLS, for amqps://");
  }

  CLI::App& add_command(CLI::App& parent, const char* name, Exit (*command)(const Invocation&), const char* summary,
                        const std::string& details) {
    return *parent.add_subcommand(name, summary)->footer(details + "\n\n" + shared_options)->callback([this, command] {
      asked_.command = command;
    });
  }

  void add_filters(CLI::App& command) {
    const auto add = [&](const char* name, std::vector<std::string>& values, const char* type, const char* text) {
      // An empty value is most likely a script's unset variable, and would match every message that lacks the field.
      command.add_option(name, values, text)
          ->type_name(type)
          ->allow_extra_args(false)
          ->check(not_empty)
          ->group("Filters (repeat one for alternatives; different ones must all match)");
    };
    Selection& selection = asked_.selection;
    add("--id", selection.ids, "ID", "The message id; several messages may share one");
    add("--correlation-id", selection.correlation_ids, "ID", "The correlation id, as in the service's log");
    add("--topic", selection.topics, "TOPIC", "The topic that it was sent on");
    add("--exception", selection.exceptions, "TYPE", "The exception's type, with or without its namespace");
  }

  void add_errors() {
    errors_ = app_.add_subcommand("errors", "Read, replay or discard the messages that a service has parked");
    errors_->footer(shared_options);

    CLI::App& list = add_command(*errors_, "list", list_errors, "Count parked messages by topic, exception and place",
                                 "Every message stays in the queue.");
    list.add_flag("--each", asked_.each, "One line for each message, not for each group");
    add_filters(list);

    add_command(*errors_, "show", show_errors, "Print a parked message whole",
                "If several messages share the id, all are printed. They stay in the queue.")
        .add_option("ID", asked_.selection.ids, "The message id, from errors list")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);

    CLI::App& replay = add_command(
        *errors_, "replay", replay_errors, "Send parked messages back to be handled again",
        "Each goes to the one queue that failed it, with a fresh retry budget, and is removed only after the broker\n"
        "has confirmed that. It stays if that queue is gone. Whatever is parked meanwhile waits for the next replay.");
    replay.add_flag("--all", all_, "Every parked message");
    replay.add_flag("--dry-run", asked_.dry_run, "Say what would go where, and change nothing");
    replay.add_option("--timeout", seconds_, "How long to wait for a confirm; default 30")->type_name("SECONDS");
    replay
        .add_option("--body", asked_.file,
                    "Replay the one --id with this body, or - for standard input, under a new id")
        ->type_name("FILE")
        ->check(not_empty);
    add_filters(replay);

    add_filters(add_command(*errors_, "export", export_errors, "Write parked messages to standard output as JSON Lines",
                            "Every byte of a body is kept: in \"body\" if it is UTF-8, else in \"body_base64\".\n"
                            "The messages stay in the queue."));

    add_command(*errors_, "import", import_errors, "Park the messages that errors export wrote",
                "Those that are parked already are skipped. If any line is bad, nothing is imported.")
        .add_option("FILE", asked_.file, "JSON Lines; standard input by default")
        ->check(not_empty);

    CLI::App& discard =
        add_command(*errors_, "discard", discard_errors, "Delete parked messages for good",
                    "It shows what it would delete, and asks. To keep a copy, run errors export first.");
    discard.add_flag("--all", all_, "Every parked message");
    discard.add_flag("-y,--yes", asked_.yes, "Do not ask");
    add_filters(discard);
  }

  void add_status() {
    CLI::App& status = add_command(
        app_, "status", show_status, "Show every service's queues, and what could lose or repeat their messages",
        "It reads RabbitMQ's management API, whose figures lag by a few seconds. It exits 1 for a policy that drops\n"
        "messages, a queue that fills with no consumer, or a command that two services take. --service shows one.");
    status
        .add_option("--management-url", asked_.management_url,
                    "Default $TWOLANE_MANAGEMENT_URL, else the broker's host on port 15672, or 15671 for amqps://")
        ->type_name("URL");
    status.add_option("--timeout", seconds_, "How long to wait for a new queue's statistics; default 30")
        ->type_name("SECONDS");
  }

  void add_send() {
    CLI::App& send = add_command(
        app_, "send", send_command, "Send a command, and print what comes of it",
        "It always waits for TOPIC_rejected and TOPIC_faulted. Unless --expect names the other answers, it takes\n"
        "any event that follows from this command on the command's own exchange for the answer.\n\n"
        "Exit codes: 0 answered, 1 not sent, 2 bad usage, 3 rejected, 4 faulted, 5 no answer in time.");
    send.add_option("TOPIC", asked_.topic, "Such as products.reserve_products")->required();
    send.add_option("JSON", asked_.body, "The body, or - to read it from standard input")->required();
    CLI::Option* expect = send.add_option("--expect", asked_.expected, "An event that ends the command; repeatable")
                              ->type_name("TOPIC")
                              ->allow_extra_args(false);
    send.add_option("--correlation-id", asked_.correlation_id, "A new UUID by default")->type_name("ID");
    send.add_option("--timeout", seconds_, "How long to wait; default 30")->type_name("SECONDS");
    send.add_flag("--no-wait", asked_.no_wait, "End once the broker has the command")->excludes(expect);
  }

  void add_watch() {
    CLI::App& watch = add_command(
        app_, "watch", watch_topics, "Show the messages on some topics as they are published",
        "It gets copies, and takes nothing from any service. But its queue is bound to those topics, so a command "
        "that\n"
        "no service subscribes to is no longer unroutable, and its sender gets no error. It binds only what you name.");
    watch.add_option("TOPIC", asked_.watched, "Such as products.reserve_products_rejected")->required();
    watch.add_flag("--include-commands", asked_.include_commands,
                   "Allow patterns such as 'products.*', which cover commands too");
    watch.add_option("--count", asked_.count, "End after this many messages")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000'000).description(""));
  }

  CLI::App app_{"The operator's tool for services that use twolane.", "twolane"};
  CLI::App* errors_ = nullptr;
  Invocation asked_;
  bool all_ = false;
  double seconds_ = 30;
};

}  // namespace

std::optional<Invocation> read_command_line(int argc, char** argv) { return CommandLine().read(argc, argv); }

}  // namespace twolane::tool
