#include "link/escapes.hpp"

#include <algorithm>

#include "link/dependencies.hpp"

namespace twolane::analyzer {
namespace {

// Limits on how finely callers are told apart. Past them instances are shared, which loses precision but no escape.
constexpr int deepest_helper = 4;
constexpr std::size_t spare_instances = 50'000;
constexpr std::size_t instances_per_function = 32;

Id address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

int helper_depth(const Escapes::Instance* instance) {
  int depth = 0;
  for (; instance->caller; instance = instance->caller)
    ++depth;
  return depth;
}

}  // namespace

Escapes::Escapes(const Program& program, Bindings& bindings, LibraryThrows& library_throws)
    : program_(program),
      bindings_(bindings),
      library_throws_(library_throws),
      kept_(program),
      budget_(spare_instances + instances_per_function * program.functions().size()) {
  find_rethrowers();
}

// The functions that throw their caller's current exception again.
void Escapes::find_rethrowers() {
  std::vector<Id> pending;
  for (const Function* function : program_.functions()) {
    if (rethrows_for_caller(*function)) pending.push_back(function->id);
  }
  if (pending.empty()) return;
  std::unordered_map<Id, std::vector<Id>> callers;
  for (const Function* function : program_.functions()) {
    for (const Call& call : function->calls) {
      if (call.callee != 0 && call.place.clause == 0) callers[call.callee].push_back(function->id);
    }
  }
  while (!pending.empty()) {
    const Id next = pending.back();
    pending.pop_back();
    if (!rethrowers_.insert(next).second) continue;
    for (const Id caller : entries_of(callers, next))
      pending.push_back(caller);
  }
}

const Escapes::Instance& Escapes::instantiate(const Function& function, Environment environment) {
  return instantiate({&function, environment});
}

const Escapes::Instance& Escapes::instantiate(Instance wanted) {
  const Id context = combine(address_of(wanted.caller), address_of(wanted.call));
  const Id key = combine(combine(address_of(wanted.function), context),
                         (Id{wanted.environment} << 32U) | wanted.current_exception);
  const Instance*& known = interned_[key];
  if (known) return *known;
  wanted.body = static_cast<NodeId>(nodes_.size());
  known = &instances_.emplace_back(wanted);
  const std::size_t blocks = wanted.function->blocks.size();
  for (std::size_t i = 0; i <= blocks + wanted.function->clauses.size(); ++i) {
    Node& added = nodes_.emplace_back();
    added.instance = known;
    added.block = i <= blocks ? static_cast<std::uint32_t>(i) : 0;
  }
  return *known;
}

void Escapes::solve() {
  while (expanded_ < instances_.size())
    expand(instances_[expanded_++]);
  while (!unpropagated_.empty()) {
    const auto [at, type] = unpropagated_.back();
    unpropagated_.pop_back();
    if (nodes_[at].block != 0) add_type(route(at, type), type);
    for (const NodeId next : nodes_[at].out)
      add_type(next, type);
  }
}

void Escapes::expand(const Instance& instance) {
  const Function& function = *instance.function;
  for (std::uint32_t block = 1; block <= function.blocks.size(); ++block) {
    nodes_[instance.block(function.blocks[block - 1].parent)].in.push_back({instance.block(block)});
  }
  for (std::uint32_t clause = 1; clause <= function.clauses.size(); ++clause) {
    nodes_[instance.caught(clause)].in.push_back({instance.block(function.clauses[clause - 1].block)});
    if (function.clauses[clause - 1].kind == CatchClause::Kind::coroutine) expand_coroutine_clause(instance, clause);
  }
  const auto add = [&](const Throw& site) {
    raise(instance.block(site.place.block), {&instance, &site, nullptr, site.type});
  };
  std::ranges::for_each(function.throws, add);
  if (const auto* calls = library_throws_.of(function)) std::ranges::for_each(*calls, add);
  for (const Call& call : function.calls)
    expand_call(instance, call);
}

// A promise that keeps the exception, or whose code cannot be read, throws it again when the result is asked for. That
// is taken to happen at the call, since the promise's field would mix the exceptions of all coroutines of its type.
void Escapes::expand_coroutine_clause(const Instance& instance, std::uint32_t clause) {
  const Function& function = *instance.function;
  const auto decides_itself = [&](const Call& call) {
    return call.place.clause == clause && !program_.definitions(call.callee).empty() && !kept_.keeps(call.callee);
  };
  nodes_[instance.block(function.clauses[clause - 1].block)].is_transparent =
      std::ranges::none_of(function.calls, decides_itself);
}

void Escapes::expand_call(const Instance& instance, const Call& call) {
  bool is_seen = true;
  switch (call.kind) {
    case Call::Kind::rethrow: {
      const NodeId current = call.place.clause != 0 ? instance.caught(call.place.clause) : instance.current_exception;
      if (current != no_node) connect(current, instance.block(call.place.block), &call);
      break;
    }
    case Call::Kind::indirect:
      expand_indirect_call(instance, call);
      break;
    case Call::Kind::handed_over: {
      const auto may_throw = [&](const Target& target) {
        return target.kind == Source::Kind::continuation ||
               !std::ranges::all_of(program_.definitions(target.id), &Function::is_noexcept);
      };
      if (std::ranges::any_of(bindings_.resolve(call.target, instance.environment).targets, may_throw)) {
        raise_doubt(instance, call);
      }
      break;
    }
    case Call::Kind::virtual_call: {
      const std::vector<Id> overriders = program_.overriders(call.callee, call.receiver_class);
      for (const Id overrider : overriders)
        is_seen &= follow(instance, call, overrider, 0);
      if (overriders.empty() && !program_.is_test()) is_seen = false;
      break;
    }
    case Call::Kind::direct: {
      bool is_traced = false;
      for (const Target& target : bindings_.resolve(call.target, instance.environment).targets) {
        if (target.id != call.callee) continue;
        is_traced = true;
        is_seen &= follow(instance, call, call.callee, target.captured);
      }
      if (!is_traced) is_seen = follow(instance, call, call.callee, 0);
    }
  }
  if (!is_seen) raise_unseen(instance, call);
}

void Escapes::expand_indirect_call(const Instance& instance, const Call& call) {
  const Resolution resolution = bindings_.resolve(call.target, instance.environment);
  // Where files are left out, they may well hold the assignment that is missing.
  const bool is_whole = !program_.workspace().extent().is_partial;
  bool is_seen = true;
  bool is_traced = !resolution.is_open;
  bool runs_something = false;
  for (const Target& target : resolution.targets) {
    if (target.kind == Source::Kind::function) {
      runs_something = true;
      if (target.id != 0) is_seen &= follow(instance, call, target.id, target.captured);
    } else if (target.kind == Source::Kind::continuation) {
      runs_something = continuations_[target.id].is_called = true;
      for (const Instance* inner : continuations_[target.id].inner)
        add_step(instance, call, *inner);
    } else if (target.kind == Source::Kind::caught) {
      is_traced &= rethrow_kept(instance, call, target);
    }
  }
  const bool is_unknown = !runs_something && (resolution.is_open || resolution.targets.empty());
  if (call.declared_in != 0 && (!is_seen || is_unknown)) {
    raise_unseen(instance, call, is_seen && is_whole);
  } else if (!is_seen || (!is_traced && is_whole)) {
    raise_doubt(instance, call);
  }
}

// Returns whether it is known where the exception was caught.
bool Escapes::rethrow_kept(const Instance& instance, const Call& call, const Target& exception) {
  const NodeId here = instance.block(call.place.block);
  std::vector<KeptExceptions::Catcher> catchers;
  if (exception.detail != 0) {
    for (const Function* function : program_.definitions(exception.id)) {
      if (exception.detail <= function->clauses.size()) catchers.push_back({function, exception.detail});
    }
  } else if (exception.id == instance.function->id && rethrowers_.contains(exception.id)) {
    if (instance.current_exception != no_node) connect(instance.current_exception, here, &call);
    return true;
  } else {
    catchers = kept_.catchers(exception.id);
  }
  for (const auto& [function, clause] : catchers) {
    if (function->clauses[clause - 1].kind == CatchClause::Kind::coroutine) continue;
    connect((function == instance.function ? instance : instantiate(*function, 0)).caught(clause), here, &call);
  }
  return !catchers.empty();
}

Target Escapes::add_continuation(std::vector<const Instance*> inner) {
  continuations_.push_back({std::move(inner)});
  return {Source::Kind::continuation, continuations_.size() - 1};
}

void Escapes::add_step(const Instance& caller, const Call& call, const Instance& callee) {
  nodes_[caller.body].steps.push_back({&call, &callee});
  if (!callee.function->is_noexcept) connect(callee.body, caller.block(call.place.block), &call);
}

bool Escapes::follow(const Instance& caller, const Call& call, Id callee, Environment captured) {
  const auto definitions = program_.definitions(callee);
  for (const Function* function : definitions) {
    callees_[caller.function->id].push_back(callee);
    Instance wanted{function};
    if (instances_.size() < budget_) {
      wanted.environment = bindings_.enter(*function, captured, call, caller.environment);
      if (function->is_throw_helper && !call.circumstances.empty() && helper_depth(&caller) < deepest_helper) {
        wanted.caller = &caller;
        wanted.call = &call;
      }
    }
    if (rethrowers_.contains(callee)) {
      // A rethrower that calls itself from a catch clause would make instances without end.
      const bool may_recur = caller.current_exception != no_node && instances_.size() >= budget_;
      wanted.current_exception =
          call.place.clause != 0 && !may_recur ? caller.caught(call.place.clause) : caller.current_exception;
    }
    add_step(caller, call, instantiate(wanted));
  }
  return !definitions.empty();
}

void Escapes::connect(NodeId from, NodeId to, const Call* call) {
  // A recursive call adds no type, but may give the function other arguments.
  if (from == to && (!call || from != nodes_[from].instance->body)) return;
  nodes_[from].out.push_back(to);
  nodes_[to].in.push_back({from, call});
  for (const Id type : nodes_[from].types)
    add_type(to, type);
}

void Escapes::raise(NodeId at, const Raise& raise) {
  nodes_[at].raises.push_back(raise);
  add_type(at, raise.type);
}

void Escapes::raise_unseen(const Instance& instance, const Call& call, bool is_lost) {
  if (call.declared_in == 0 || program_.workspace().is_excluded(call.declared_in)) return;
  for (const Id type : {unseen_domain_error, unseen_exception}) {
    raise(instance.block(call.place.block), {&instance, nullptr, &call, type, is_lost});
  }
}

// Records a call that may have untraced targets. The lane map shows it, but it is too weak to cause a finding.
void Escapes::raise_doubt(const Instance& instance, const Call& call) {
  if (program_.workspace().is_excluded(call.location.file)) return;
  raise(instance.block(call.place.block), {&instance, nullptr, &call, unseen_exception, true});
}

void Escapes::add_type(NodeId at, Id type) {
  auto& types = nodes_[at].types;
  auto* const position = std::ranges::lower_bound(types, type);
  if (position != types.end() && *position == type) return;
  types.insert(position, type);
  unpropagated_.emplace_back(at, type);
}

const Escapes::Node& Escapes::node(NodeId id) const {
  program_.slice().ask({Dependency::Kind::below, nodes_[id].instance->function->id});
  return nodes_[id];
}

bool Escapes::carries(NodeId id, Id type) const { return std::ranges::binary_search(nodes_[id].types, type); }

bool Escapes::catches(Id clause_type, Id thrown) const {
  if (clause_type == 0 || clause_type == thrown) return true;
  if (thrown == unseen_exception || thrown == unseen_domain_error) {
    return clause_type == standard_type("exception") ||
           (thrown == unseen_domain_error &&
            (clause_type == runtime_type("DomainError") || clause_type == standard_type("runtime_error")));
  }
  if (thrown == null_pointer_type()) return program_.type(clause_type) && program_.type(clause_type)->is_pointer;
  const Type* type = program_.type(thrown);
  return type && std::ranges::count(type->public_bases, clause_type) != 0;
}

Escapes::NodeId Escapes::route(NodeId block, Id type) const {
  const Node& from = nodes_[block];
  const Function& function = *from.instance->function;
  for (std::uint32_t clause = 1; clause <= function.clauses.size() && !from.is_transparent; ++clause) {
    const CatchClause& candidate = function.clauses[clause - 1];
    if (candidate.block == from.block && catches(candidate.type, type)) return from.instance->caught(clause);
  }
  return from.instance->block(function.blocks[from.block - 1].parent);
}

}  // namespace twolane::analyzer
