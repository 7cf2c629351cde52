// twolane-swallowed-failure: a wide catch clause that prevents both the rejection and the retry.
#include <llvm/ADT/STLExtras.h>

#include "link/reach.hpp"
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

using Instance = Escapes::Instance;

// Whether what a clause caught is thrown again, and not just to be looked at by a `try { throw; } catch` of its own.
bool lets_pass(const Escapes& escapes, Escapes::NodeId caught, Id type) {
  llvm::SmallDenseSet<Escapes::NodeId> seen{caught};
  for (llvm::SmallVector<Escapes::NodeId> pending{caught}; !pending.empty();) {
    for (Escapes::NodeId next : escapes.node(pending.pop_back_val()).out) {
      while (escapes.node(next).block != 0)
        next = escapes.route(next, type);
      if (next == escapes.node(next).instance->body) return true;
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return false;
}

// Whether a try block is there to look at an exception that another clause has caught, and is responsible for.
bool only_inspects(const Escapes& escapes, const Instance& instance, std::uint32_t block) {
  const auto is_from_clause = [&](const Escapes::Edge& edge) {
    const Escapes::Node& from = escapes.node(edge.from);
    return edge.call && from.block == 0 && edge.from != from.instance->body;
  };
  return llvm::any_of(escapes.node(instance.block(block)).in, is_from_clause);
}

bool answers(const CheckScope& scope, const Handler& handler, const Instance& instance, std::uint32_t clause) {
  const Escapes& escapes = scope.program.escapes();
  const Function& function = *instance.function;
  const Handling& handling = function.clauses[clause - 1].handling;
  const auto is_in_clause = [&](const auto& site) { return site.place.clause == clause; };
  const auto may_answer = [&](const Call& call) {
    const bool is_unseen = call.kind == Call::Kind::direct && scope.program.program().definitions(call.callee).empty();
    return is_in_clause(call) &&
           ((is_unseen && handling.gives_context) || escapes.kept_exceptions().keeps(call.callee));
  };
  if (handling.passes_on || (handling.may_reply && !handler.uses_runtime()) ||
      llvm::any_of(function.sends, is_in_clause) || llvm::any_of(function.calls, may_answer)) {
    return true;
  }
  std::vector<const Instance*> callees;
  for (const Escapes::Step& step : escapes.steps(instance)) {
    if (is_in_clause(*step.call)) callees.push_back(step.callee);
  }
  Reach reach(escapes);
  return llvm::any_of(reach.run(callees), [](const auto* visit) { return !visit->instance->function->sends.empty(); });
}

// Null unless the clause swallows what it catches, and has no finding yet.
Finding* open(const CheckScope& scope, const Handler& handler, const Reach::Visit& visit, std::uint32_t clause) {
  if (!scope.findings.decides(*visit.instance->function) ||
      !excuse_of_clause(scope, handler, *visit.instance, clause).empty())
    return nullptr;
  const Function& function = *visit.instance->function;
  const CatchClause& written = function.clauses[clause - 1];
  Finding* finding = scope.findings.open(Check::swallowed_failure, written.location, function, 0);
  if (!finding) return nullptr;
  finding->subject = written.type == 0 ? "..." : scope.judge.name(written.type);
  scope.findings.add_way(*finding, handler, *visit.start, visit.way());
  return finding;
}

void check_refusals(const CheckScope& scope, const Handler& handler, const Reach::Visit& visit) {
  if (!scope.findings.decides(*visit.instance->function)) return;
  const Escapes& escapes = scope.program.escapes();
  for (std::uint32_t clause = 1; clause <= visit.instance->function->clauses.size(); ++clause) {
    const Escapes::NodeId caught = visit.instance->caught(clause);
    const auto& types = escapes.node(caught).types;
    const auto* refusal = llvm::find_if(types, [&](Id type) { return scope.judge.nature(type) == Nature::domain; });
    Finding* finding = refusal != types.end() ? open(scope, handler, visit, clause) : nullptr;
    if (!finding) continue;
    const std::string name = quoted(scope.judge.name(*refusal));
    finding->message =
        "this clause swallows " + name + ": the message is acknowledged as handled, and its sender gets no rejection";
    Search search(escapes);
    if (const std::vector<Search::Hit> hits = search.run(caught, *refusal); !hits.empty()) {
      scope.findings.note(*finding, site_of(*hits.front().raise).location, name + " is thrown here");
    }
  }
}

// `block` has all of the handler's work in it.
void check_block(const CheckScope& scope, const Handler& handler, const Reach::Visit& visit, std::uint32_t block) {
  const std::vector<CatchClause>& clauses = visit.instance->function->clauses;
  for (std::uint32_t clause = 1; clause <= clauses.size(); ++clause) {
    if (Finding* finding = clauses[clause - 1].block == block ? open(scope, handler, visit, clause) : nullptr) {
      finding->message =
          "this clause swallows the failures of all of a handler's work: the message is acknowledged as handled, and "
          "is neither retried nor rejected";
    }
  }
}

// The try blocks of middleware, and of what it gives `next` to, that the handler runs in.
void check_middleware(const CheckScope& scope, const Handler& handler) {
  const Escapes& escapes = scope.program.escapes();
  llvm::DenseSet<const Instance*> runs_handler(handler.entries.begin(), handler.entries.end());
  Reach reach(escapes);
  const auto visits = reach.run(handler.middleware, [&](const Instance& /*caller*/, const Escapes::Step& step) {
    return !runs_handler.contains(step.callee) && scope.program.bindings().binds_values(step.callee->environment);
  });
  for (std::size_t known = 0; std::exchange(known, runs_handler.size()) != runs_handler.size();) {
    for (const Reach::Visit* visit : visits) {
      for (const Escapes::Step& step : escapes.steps(*visit->instance)) {
        if (!runs_handler.contains(step.callee)) continue;
        runs_handler.insert(visit->instance);
        const std::vector<TryBlock>& blocks = visit->instance->function->blocks;
        for (std::uint32_t block = step.call->place.block; block != 0; block = blocks[block - 1].parent)
          check_block(scope, handler, *visit, block);
      }
    }
  }
}

void check_handlers(const CheckScope& scope, const std::vector<const Handler*>& handlers) {
  Reach everything(scope.program.escapes());
  for (const Handler* handler : handlers) {
    for (const auto* starts : {&handler->entries, &handler->middleware}) {
      for (const Reach::Visit* visit : everything.run(*starts))
        check_refusals(scope, *handler, *visit);
    }
  }
  Reach work(scope.program.escapes());
  const auto is_all_the_work = [](const Instance& /*caller*/, const Escapes::Step& step) {
    return step.call->is_all_the_work;
  };
  for (const Handler* handler : handlers) {
    check_middleware(scope, *handler);
    for (const Reach::Visit* visit : work.run(handler->entries, is_all_the_work)) {
      const std::vector<TryBlock>& blocks = visit->instance->function->blocks;
      for (std::uint32_t block = 1; block <= blocks.size(); ++block) {
        if (blocks[block - 1].covers_all_work) check_block(scope, *handler, *visit, block);
      }
    }
  }
}

}  // namespace

std::string_view excuse_of_clause(const CheckScope& scope, const Handler& handler, const Instance& instance,
                                  std::uint32_t clause) {
  const Escapes& escapes = scope.program.escapes();
  const CatchClause& written = instance.function->clauses[clause - 1];
  if (written.kind != CatchClause::Kind::written || !is_catch_all(written))
    return "it catches one kind of exception, not all failures";
  if (only_inspects(escapes, instance, written.block)) return "it only looks at what another clause has caught";
  if (lets_pass(escapes, instance.caught(clause), unseen_exception) ||
      lets_pass(escapes, instance.caught(clause), unseen_domain_error)) {
    return "it throws again what it has caught";
  }
  if (scope.judge.clause_throws(instance, clause, true) || scope.judge.clause_throws(instance, clause, false))
    return "it throws another exception";
  return answers(scope, handler, instance, clause) ? "it answers, or passes the failure on" : "";
}

void check_swallowed_failures(const CheckScope& scope) {
  if (!scope.options.is_on(Check::swallowed_failure) || !scope.decides_any(&Function::clauses)) return;
  // Handlers with and without the runtime reply differently, so a clause that both kinds reach is judged for each.
  std::array<std::vector<const Handler*>, 2> by_use_of_runtime;
  for (const Handler& handler : scope.program.handlers())
    by_use_of_runtime.at(handler.uses_runtime() ? 0 : 1).push_back(&handler);
  for (const std::vector<const Handler*>& handlers : by_use_of_runtime)
    check_handlers(scope, handlers);
}

}  // namespace twolane::analyzer
