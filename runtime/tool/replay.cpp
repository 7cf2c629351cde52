#include "api/stop_signals.hpp"
#include "commands.hpp"
#include "message_json.hpp"
#include "replayer.hpp"
#include "terminal.hpp"

namespace twolane::tool {
namespace {

Target sum_of(const Targets& targets) {
  Target sum;
  for (const auto& entry : targets) {
    sum.replayed += entry.second.replayed;
    sum.stayed += entry.second.stayed;
  }
  return sum;
}

std::string replay_json(const Targets& targets, bool dry_run, std::string_view new_id) {
  Json queues = Json::array();
  for (const auto& [queue, target] : targets) {
    queues.push_back({{"queue", text_or_null(queue)},
                      {"replayed", target.replayed},
                      {"stayed", target.stayed},
                      {"problem", text_or_null(target.problem)}});
  }
  const Target sum = sum_of(targets);
  Json result{{"dry_run", dry_run}, {"replayed", sum.replayed}, {"stayed", sum.stayed}, {"queues", queues}};
  if (!new_id.empty()) result["new_id"] = new_id;
  return json_line(result);
}

std::string replay_text(const Targets& targets, bool dry_run, std::string_view new_id) {
  if (targets.empty()) return "Nothing to replay.\n";
  std::string text;
  for (const auto& [queue, target] : targets) {
    if (target.replayed > 0) {
      text += (dry_run ? "Would replay " : "Replayed ") + messages(target.replayed) + " to " + cell(queue) +
              (new_id.empty() ? "" : " with the new id " + cell(new_id)) + ".\n";
    }
    if (target.stayed > 0) {
      text += (dry_run ? "Would leave " : "Left ") + messages(target.stayed) +
              (queue.empty() ? "" : " for " + cell(queue)) + " parked: " + printable(target.problem) + ".\n";
    }
  }
  return text;
}

}  // namespace

Exit replay_errors(const Invocation& invocation) {
  std::optional<Mend> mend;
  if (!invocation.file.empty()) mend.emplace(invocation);
  Targets targets;
  bool complete = false;
  std::exception_ptr failure;
  {
    Replayer replayer(invocation, mend ? &*mend : nullptr);
    // Ending between batches leaves no message in both queues.
    const detail::StopSignals signals;
    try {
      complete = replayer.run([&] { return signals.arrived(); });
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    targets = replayer.targets();
  }
  if (!targets.empty() || !failure) {
    print((invocation.json ? replay_json : replay_text)(targets, invocation.dry_run, mend ? mend->new_id() : ""));
  }
  if (failure) {
    if (!targets.empty() && !invocation.dry_run) say("the last messages that were replayed may still be parked too");
    std::rethrow_exception(failure);
  }
  if (!complete) throw Failure("interrupted; the other messages are still parked");
  if (targets.empty() && !invocation.selection.empty()) throw Failure("no parked message matches");
  return sum_of(targets).stayed == 0 ? Exit::done : Exit::failed;
}

}  // namespace twolane::tool
