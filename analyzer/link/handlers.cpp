#include "link/handlers.hpp"

#include <algorithm>

namespace twolane::analyzer {
namespace {

constexpr int deepest_wrapper = 3;

bool is_named(const Function& function, const NameList& names) {
  if (function.role == Function::Role::initializer || function.role == Function::Role::lambda) return false;
  return names.matches(function.name) ||
         std::ranges::any_of(function.overridden_names, [&](const std::string& name) { return names.matches(name); });
}

// Definitions of one function in different files get different identities.
Id identity(const Function& function) { return combine(function.id, function.location.file); }

}  // namespace

HandledProgram::HandledProgram(std::unique_ptr<Program> program, const Options& options)
    : program_(std::move(program)),
      bindings_(*program_),
      library_throws_(*program_, options),
      escapes_(*program_, bindings_, library_throws_) {
  std::vector<const Function*> functions;
  std::ranges::copy_if(program_->functions(), std::back_inserter(functions), [&](const Function* function) {
    return !function->subscriptions.empty() || function->has_handler_signature || function->is_annotated_handler ||
           !function->middleware.empty() || !options.handlers.empty();
  });
  const auto position = [&](const Function* function) {
    return std::tie(program_->workspace().path(function->location.file), function->location.line, function->id);
  };
  std::ranges::sort(functions, {}, position);

  for (const Function* function : functions) {
    if (function->subscriptions.empty() || !(program_->judges(*function) || function->takes_callables)) continue;
    for (const Setup& setup : setups(*function, 0)) {
      for (const Subscription& subscription : function->subscriptions)
        add_subscription(*function, subscription, setup);
    }
  }
  std::vector<const Middleware*> middleware;
  for (const Function* function : functions) {
    for (const Middleware& one : function->middleware)
      middleware.push_back(&one);
  }
  for (Handler& handler : handlers_)
    add_middleware(handler, middleware);
  for (const Function* function : functions) {
    if (!program_->judges(*function)) continue;
    for (const Registration& registration : function->registrations) {
      if (!options.handlers.matches(registration.callee_name)) continue;
      Handler& handler = handlers_.emplace_back();
      handler.owner = function;
      handler.location = registration.location;
      add_entries(handler, bindings_.resolve(registration.callables, 0));
    }
    if (function->is_annotated_handler || is_named(*function, options.handlers)) {
      add_plain_handler(*function);
    } else if (function->has_handler_signature) {
      candidates_.push_back(function);
      escapes_.instantiate(*function, 0);
    }
  }
  escapes_.solve();
  for (Handler& handler : handlers_)
    add_lost_continuations(handler);
}

// A wrapper around `subscribe_*` makes a different subscription for each of its callers.
std::vector<HandledProgram::Setup> HandledProgram::setups(const Function& function, int depth) {
  std::vector<Setup> result;
  for (const Bindings::Caller& caller : bindings_.callers(function.id)) {
    if (depth >= deepest_wrapper || !(program_->judges(*caller.function) || caller.function->takes_callables)) continue;
    for (const Setup& outer : setups(*caller.function, depth + 1)) {
      result.push_back({bindings_.enter(function, 0, *caller.call, outer.environment),
                        outer.call ? outer.call : caller.call->location});
    }
  }
  if (result.empty() && (depth > 0 || program_->judges(function))) result.push_back({0, {}});
  return result;
}

void HandledProgram::add_subscription(const Function& owner, const Subscription& subscription, const Setup& setup) {
  Handler handler;
  handler.subscription = &subscription;
  handler.owner = &owner;
  handler.location = subscription.location;
  handler.wrapper_call = setup.call;
  handler.mapping = subscription.mapping;
  add_entries(handler, bindings_.resolve(subscription.handler, setup.environment));

  const Resolution mapper = bindings_.resolve(subscription.mapper, setup.environment);
  instantiate(handler, mapper, handler.mappers);
  const auto is_null = [](const Target& target) { return target.kind == Source::Kind::null; };
  if (!mapper.is_open && !mapper.targets.empty() && std::ranges::all_of(mapper.targets, is_null)) {
    handler.mapping = Subscription::Mapping::missing;
    handler.has_null_mapper = true;
  }

  const Value bus_policy{{Source::Kind::shared_slot, bus_policy_slot()}};
  const Value& policy = subscription.has_policy ? subscription.policy : bus_policy;
  for (const Target& rule : bindings_.resolve(policy, setup.environment).targets) {
    if (rule.kind == Source::Kind::policy_rule) handler.policy.push_back(rule);
  }
  handlers_.push_back(std::move(handler));
}

bool HandledProgram::instantiate(const Handler& handler, const Resolution& resolution,
                                 std::vector<const Escapes::Instance*>& instances) {
  const Id message = handler.subscription ? handler.subscription->message.type : 0;
  const auto takes_message = [&](const Function* function) {
    return std::ranges::count(function->parameter_types, message) != 0;
  };
  // Of a function object's overloads, only the one for this message runs.
  const bool is_overloaded = std::ranges::any_of(resolution.targets, [&](const Target& target) {
    return std::ranges::any_of(program_->definitions(target.id), takes_message);
  });
  bool is_unseen = false;
  for (const Target& target : resolution.targets) {
    if (target.kind != Source::Kind::function) continue;
    const auto definitions = program_->definitions(target.id);
    is_unseen |= definitions.empty() && !is_overloaded;
    for (const Function* function : definitions) {
      if (is_overloaded && !takes_message(function)) continue;
      instances.push_back(&escapes_.instantiate(*function, target.captured));
    }
  }
  return is_unseen;
}

void HandledProgram::add_entries(Handler& handler, const Resolution& resolution) {
  handler.is_unseen |= instantiate(handler, resolution, handler.entries);
  handler.is_lost = handler.entries.empty() && !handler.is_unseen && !program_->workspace().extent().is_partial;
  handler.is_unseen |= handler.entries.empty();
}

void HandledProgram::add_plain_handler(const Function& function) {
  Handler& handler = handlers_.emplace_back();
  handler.owner = &function;
  handler.location = function.location;
  handler.entries.push_back(&escapes_.instantiate(function, 0));
}

const Provenance& HandledProgram::provenance() const {
  if (provenance_) return *provenance_;
  Provenance& provenance = provenance_.emplace(*program_, escapes_);
  for (const Handler& handler : handlers_) {
    for (const auto* entries : {&handler.entries, &handler.middleware}) {
      for (const Escapes::Instance* entry : *entries)
        provenance.add_entry(*entry, handler.subscription ? handler.subscription->message.type : 0);
    }
  }
  provenance.solve();
  return provenance;
}

void HandledProgram::collect_reached(std::vector<Id> starts, std::unordered_set<Id>& reached) const {
  while (!starts.empty()) {
    const Id next = starts.back();
    starts.pop_back();
    if (!reached.insert(next).second) continue;
    for (const Id callee : escapes_.callees(next))
      starts.push_back(callee);
  }
}

std::vector<std::unique_ptr<HandledProgram>> HandledProgram::all_of(const Workspace& workspace, const Slice& slice,
                                                                    const Options& options) {
  std::vector<std::unique_ptr<HandledProgram>> programs;
  for (auto& program : Program::link(workspace, slice)) {
    programs.push_back(std::make_unique<HandledProgram>(std::move(program), options));
  }

  // A signature alone does not make a handler if any program subscribes the function, or calls it from a handler.
  const bool has_candidates = std::ranges::any_of(programs, [](const auto& one) { return !one->candidates_.empty(); });
  std::unordered_set<Id> accounted_for;
  for (const auto& handled : programs) {
    if (!has_candidates) break;
    std::vector<Id> entries;
    for (const Handler& handler : handled->handlers_) {
      for (const Escapes::Instance* entry : handler.entries)
        entries.push_back(entry->function->id);
    }
    std::unordered_set<Id> reached;
    handled->collect_reached(std::move(entries), reached);
    // Candidates that nothing calls go first. Of those that only call each other, the first stands for the rest.
    std::unordered_set<Id> called;
    for (const Function* candidate : handled->candidates_) {
      const auto callees = handled->escapes_.callees(candidate->id);
      handled->collect_reached({callees.begin(), callees.end()}, called);
    }
    std::ranges::sort(handled->candidates_, {}, [&](const Function* one) {
      return std::tuple(called.contains(one->id), std::string_view(workspace.path(one->location.file)), one->location,
                        one->id);
    });
    std::unordered_set<Id> roots;
    for (const Function* candidate : handled->candidates_) {
      if (reached.contains(candidate->id)) continue;
      roots.insert(candidate->id);
      handled->collect_reached({candidate->id}, reached);
    }
    for (const Id id : reached) {
      for (const Function* function : handled->program_->definitions(id)) {
        if (function->has_handler_signature && !roots.contains(id)) accounted_for.insert(identity(*function));
      }
    }
  }
  for (const auto& handled : programs) {
    for (const Function* candidate : handled->candidates_) {
      if (!accounted_for.contains(identity(*candidate))) handled->add_plain_handler(*candidate);
    }
  }
  return programs;
}

}  // namespace twolane::analyzer
