#include "rules/lanes.hpp"

#include <algorithm>

namespace twolane::analyzer {
namespace {

// Two services often declare the same event each for itself, so the topic counts and not the type.
Id key_of(const Message& event) { return event.topic.empty() ? event.type : id_of(event.topic); }

std::string outcome_of(Category category) {
  if (category == Category::persistent) return "parked";
  return category == Category::transient ? "retried soon, then parked" : "retried later, then parked";
}

Category category_of(const HandledProgram& program, const Handler& handler, Id type, Judge& judge) {
  const Nature nature = judge.nature(type);
  Category fallback = Category::transient;
  for (const Target& rule : handler.policy) {
    const auto category = static_cast<Category>(rule.detail);
    // A rule for std::exception does not make a refusal worth retrying.
    const bool applies = nature != Nature::domain || judge.nature(rule.id) == Nature::domain;
    if (rule.id == 0) {
      fallback = category;
    } else if (applies && program.escapes().catches(rule.id, type)) {
      return category;
    }
  }
  if (nature == Nature::domain || nature == Nature::invariant) return Category::persistent;
  return program.escapes().catches(runtime_type("InfrastructureError"), type) ? Category::transient : fallback;
}

void describe_outcome(const HandledProgram& program, const Handler& handler, Id type, Judge& judge,
                      LaneEscape& escape) {
  const bool is_domain = judge.nature(type) == Nature::domain;
  if (!handler.subscription) {
    escape.is_domain_lane = is_domain;
  } else if (is_domain && handler.mapping == Subscription::Mapping::mapper) {
    escape.is_domain_lane = true;
    escape.outcome = "rejected";
  } else if (is_domain && handler.mapping == Subscription::Mapping::park) {
    escape.is_domain_lane = true;
    escape.outcome = "parked by choice";
  } else {
    escape.outcome = outcome_of(category_of(program, handler, type, judge)) + (is_domain ? " (no mapper)" : "");
  }
}

}  // namespace

Listeners::Listeners(const std::vector<std::unique_ptr<HandledProgram>>& programs) {
  for (const auto& handled : programs) {
    const Program& program = handled->program();
    const auto add = [&](const Message& event, const Location& location) {
      std::vector<Listener>& known = listeners_[key_of(event)];
      const Listener listener{program.name(), position_of(program.workspace(), location)};
      const auto is_same = [&](const Listener& other) {
        return other.program == listener.program && other.position == listener.position;
      };
      if (std::ranges::none_of(known, is_same)) known.push_back(listener);
    };
    for (const Function* function : program.functions()) {
      if (program.is_test() || !program.judges(*function)) continue;
      for (const Subscription& subscription : function->subscriptions)
        add(subscription.message, subscription.location);
      for (const Message& event : function->awaited)
        add(event, function->location);
    }
  }
}

std::span<const Listener> Listeners::of(const Message& event) const { return entries_of(listeners_, key_of(event)); }

Lanes lanes_of(const HandledProgram& program, const Handler& handler, Judge& judge, const Listeners& listeners) {
  const Workspace& workspace = program.program().workspace();
  Lanes row{program.program().name(), "handler", handler.owner->name, position_of(workspace, handler.location), {}, {}};
  if (const Subscription* subscription = handler.subscription) {
    row.kind = subscription->is_command ? "command" : "event";
    row.name = subscription->message.topic.empty() ? subscription->message.name : subscription->message.topic;
    if (handler.wrapper_call && handler.owner->subscriptions.size() == 1) {
      row.position = position_of(workspace, handler.wrapper_call);
    }
    for (const Message& event : subscription->rejections) {
      const auto heard_by = listeners.of(event);
      if (!handler.has_null_mapper)
        row.rejections.push_back({event.name, event.topic, {heard_by.begin(), heard_by.end()}});
    }
  }
  if (handler.is_unseen) row.escapes.push_back({"the handler", row.position, false, true, false, ""});
  for (const Location& location : handler.unseen_middleware)
    row.escapes.push_back({"the middleware", position_of(workspace, location), false, true, false, ""});

  Search search(program.escapes(), program.provenance());
  for (const Escapes::Instance* entry : handler.outermost()) {
    if (entry->function->is_noexcept) continue;
    for (const Id type : program.escapes().node(entry->body).types) {
      if (type == unseen_domain_error) continue;
      for (const Search::Hit& hit : search.run(entry->body, type, &program.provenance().entry(*entry))) {
        if (hit.raise->site && hit.raise->site->is_library && !judge.verdict(site_of(hit)).confidence) continue;
        LaneEscape& escape = row.escapes.emplace_back();
        if (const Call* call = hit.raise->unseen) {
          escape = {call->callee_name, position_of(workspace, call->location), false, true, false, ""};
          continue;
        }
        const Site site = site_of(hit);
        escape.type = judge.name(type);
        escape.position = position_of(workspace, site.location);
        escape.looks_like_business = !policy_names(handler, program.program().type(type)) &&
                                     judge.verdict(site).confidence == Confidence::likely;
        describe_outcome(program, handler, type, judge, escape);
      }
    }
  }
  const auto key = [](const LaneEscape& escape) { return std::tie(escape.position, escape.type); };
  // A throw stays marked if it looks like a business rule on any call chain.
  std::ranges::sort(row.escapes, {},
                    [&](const LaneEscape& escape) { return std::pair(key(escape), !escape.looks_like_business); });
  row.escapes.erase(std::ranges::unique(row.escapes, {}, key).begin(), row.escapes.end());
  return row;
}

}  // namespace twolane::analyzer
