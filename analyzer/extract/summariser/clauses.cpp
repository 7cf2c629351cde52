// How much of a function's work a try block covers, and what its clauses do about a failure.
#include <clang/Basic/SourceManager.h>

#include "extract/summariser/summariser.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// The local variable or parameter that `target` is a part of, or null.
const VarDecl* local_behind(const Expr* target) {
  while (target) {
    target = strip(target);
    if (const auto* reference = dyn_cast<DeclRefExpr>(target)) {
      const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
      const bool is_local = variable && variable->hasLocalStorage() && !reference->refersToEnclosingVariableOrCapture();
      return is_local ? variable : nullptr;
    }
    if (const auto* member = dyn_cast<MemberExpr>(target)) {
      target = member->getBase();
    } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(target)) {
      target = element->getBase();
    } else if (const auto* unary = dyn_cast<UnaryOperator>(target)) {
      target = unary->getSubExpr();
    } else {
      target = invocation_of(target).object;
    }
  }
  return nullptr;
}

// Writes a log line, a metric or a trace.
bool only_reports(const Invocation& call) {
  if (!call.callee) return false;
  const llvm::StringRef name = simple_name(call.callee);
  const llvm::StringRef scope = simple_name(dyn_cast<NamedDecl>(call.callee->getDeclContext()));
  const Words words(name);
  return call.callee->getOverloadedOperator() == OO_LessLess || scope.equals_insensitive("log") ||
         is_one_of(name.lower(),
                   "trace|debug|info|warn|warning|error|print|println|printf|fprintf|puts|fputs|perror|syslog") ||
         (words.has_any("log|metric|metrics") && !words.has_any("log in|log out|log on|log off")) ||
         Words(scope).has_any("logger|logging|spdlog|fmt|metric|metrics|histogram|gauge|span|tracer");
}

bool is_result_used(const Body& body, int node) {
  int parent = body.node(node).parent;
  while (parent != Body::no_parent && isa<ExprWithCleanups, CXXBindTemporaryExpr>(body.node(parent).stmt))
    parent = body.node(parent).parent;
  return !cast<Expr>(body.node(node).stmt)->getType()->isVoidType() &&
         (parent == Body::no_parent || !isa<CompoundStmt>(body.node(parent).stmt));
}

// What a statement changes: the left of an assignment, or the object of a method that is not const. Else null.
const Expr* changed_by(const Stmt* stmt) {
  if (const auto* binary = dyn_cast<BinaryOperator>(stmt)) return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const Invocation call = invocation_of(stmt);
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (!method || method->isConst() || only_reports(call)) return nullptr;
  const bool only_looks = method->getNumParams() == 0 && !method->getReturnType()->isVoidType();
  return only_looks || is_one_of(simple_name(method), "find|at|lock|unlock") ? nullptr : call.object;
}

// Whether the code after the try statement can tell that the block failed, as a retry loop or a fallback does.
bool marks_success(const CXXTryStmt* attempt) {
  const Stmt* last = attempt->getTryBlock()->body_back();
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(last);
  return isa_and_nonnull<ReturnStmt, BreakStmt>(last) ||
         (assignment && assignment->isAssignmentOp() && isa<CXXBoolLiteralExpr>(strip(assignment->getRHS())) &&
          local_behind(assignment->getLHS()));
}

bool is_within(const Body& body, int node, llvm::function_ref<bool(int)> is_wanted) {
  while (node != Body::no_parent && !is_wanted(node))
    node = body.node(node).parent;
  return node != Body::no_parent;
}

// Whether a node is outside the try statement `attempt`, and is no part of a log line.
bool acts_outside(const Body& body, int node, int attempt) {
  return !is_within(body, node,
                    [&](int at) { return at == attempt || only_reports(invocation_of(body.node(at).stmt)); });
}

// Whether a failure of the try statement `attempt` leads to another try for ever, or to anything but a log line.
bool is_followed_up(const Body& body, int attempt) {
  const auto never_gives_up = [&](int at) {
    const auto* counted = dyn_cast<ForStmt>(body.node(at).stmt);
    return counted ? !counted->getCond() || !counted->getInc() : isa<WhileStmt, DoStmt>(body.node(at).stmt);
  };
  if (is_within(body, attempt, never_gives_up)) return true;
  for (int node = attempt + 1; node < body.size(); ++node) {
    const Stmt* stmt = body.node(node).stmt;
    const auto* exit = dyn_cast<ReturnStmt>(stmt);
    const Invocation call = invocation_of(stmt);
    const bool acts = isa<CXXThrowExpr, CoreturnStmt>(stmt) || (exit && exit->getRetValue()) || changed_by(stmt) ||
                      (isa<CallExpr>(stmt) && !Words(simple_name(call.callee)).has_any("sleep|usleep"));
    if (acts && acts_outside(body, node, attempt)) return true;
  }
  return false;
}

// Whether anything can act on what a clause of the try statement `attempt` writes to a local variable.
bool is_heeded(const Body& body, const VarDecl* variable, int attempt) {
  const QualType type = variable->getType();
  if (!type->getPointeeType().isNull() || simple_name(class_of(type)).ends_with("_ptr")) return true;
  const auto runs_later = [&](int at) {
    const auto is_same = [&](int other) { return other == at; };
    return isa<LambdaExpr>(body.node(at).stmt) ||
           (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(body.node(at).stmt) && is_within(body, attempt, is_same));
  };
  for (int node = 0; node < body.size(); ++node) {
    const auto* use = dyn_cast<DeclRefExpr>(body.node(node).stmt);
    if (use && use->getDecl() == variable && acts_outside(body, node, attempt) &&
        (node > attempt || is_within(body, node, runs_later))) {
      return true;
    }
  }
  // A guard acts in its destructor.
  const CXXRecordDecl* record = class_of(type);
  return record && !record->isInStdNamespace() && record->hasUserDeclaredDestructor();
}

bool only_cleans_up(const Invocation& call) {
  return Words(simple_name(call.callee)).has_any("rollback|roll back|abort|close|clear|unlock");
}

bool is_writable_parameter(const Expr* expr) {
  const VarDecl* variable = local_behind(expr);
  const QualType object = isa_and_nonnull<ParmVarDecl>(variable) ? variable->getType()->getPointeeType() : QualType();
  return !object.isNull() && !object.isConstQualified();
}

bool may_reply(const Invocation& call) {
  const bool is_operator = call.callee && call.callee->getOverloadedOperator() == OO_Call;
  const Expr* callback = call.callee ? (is_operator ? call.object : nullptr) : cast<CallExpr>(call.expr)->getCallee();
  return isa_and_nonnull<ParmVarDecl>(local_behind(callback)) || is_writable_parameter(call.object) ||
         llvm::any_of(call.arguments, is_writable_parameter) ||
         Words(simple_name(call.callee))
             .has_any("reply|respond|response|answer|reject|nack|requeue|send|publish|produce|finish");
}

// Whether a clause tells of the failure through the function that tells of success, as `say("-ERR")` and `say("+OK")`
// do.
bool repeats_last_call(const CXXTryStmt* attempt, const Invocation& call) {
  const CompoundStmt* block = attempt->getTryBlock();
  const Invocation last = invocation_of(strip(dyn_cast_or_null<Expr>(block->body_back())));
  return block->size() > 1 && call.callee && last.callee == call.callee && !call.arguments.empty() &&
         !only_reports(call);
}

}  // namespace

// Work has an effect outside the function. Reading, logging and counting have none that matters.
bool Summariser::is_work(int node) {
  const Stmt* stmt = body_.node(node).stmt;
  if (const Expr* changed = changed_by(stmt)) {
    const VarDecl* local = local_behind(changed);
    if (!local || !local->getType()->getPointeeType().isNull()) return true;
  }
  const Invocation call = invocation_of(stmt);
  if (!call || !isa<CallExpr>(call.expr)) return false;
  if (!call.callee || call.callee->getOverloadedOperator() == OO_Call) return true;
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (method && method->isConst() && is_result_used(body_, node)) return false;
  if (catalog_.home(call.callee) != Type::Home::standard) return call.callee->getIdentifier() != nullptr;
  return llvm::any_of(call.arguments, [&](const Expr* given) { return values_.is_callable(given->getType()); });
}

// The nodes that do work, without those that only compute an argument of other work or of a log line.
std::vector<int> Summariser::work_nodes(std::size_t limit) {
  std::vector<int> work;
  std::vector<bool> is_accounted_for;
  for (int index = 0; index < body_.size() && work.size() < limit; ++index) {
    const Body::Node& node = body_.node(index);
    const bool is_inner = node.parent != Body::no_parent && is_accounted_for[static_cast<std::size_t>(node.parent)];
    const bool is_passed_over = is_inner || node.place.clause != 0 || only_reports(invocation_of(node.stmt));
    const bool works = !is_passed_over && is_work(index);
    if (works) work.push_back(index);
    is_accounted_for.push_back(is_passed_over || works);
  }
  return work;
}

void Summariser::describe_work() {
  if (summary_.calls.empty() && body_.blocks().empty()) return;
  const std::vector<int> work = work_nodes(body_.blocks().empty() ? 2 : body_.nodes().size());
  std::vector<std::size_t> covered(body_.blocks().size());
  for (const int node : work) {
    for (std::uint32_t block = body_.node(node).place.block; block != 0; block = body_.blocks()[block - 1].parent)
      summary_.blocks[block - 1].covers_all_work = ++covered[block - 1] == work.size();
  }
  if (work.size() != 1) return;
  const auto* only = cast<Expr>(body_.node(work.front()).stmt);
  const Location name = catalog_.location(only->getExprLoc());
  const Location start = catalog_.location(only->getBeginLoc());
  for (Call& call : summary_.calls)
    call.is_all_the_work = call.location == (call.kind == Call::Kind::indirect ? start : name);
}

Handling Summariser::handling_in(const Body::Clause& clause) {
  const int node = body_.blocks()[clause.block - 1].node;
  const auto* attempt = cast<CXXTryStmt>(body_.node(node).stmt);
  const SourceManager& sources = catalog_.context().getSourceManager();
  Handling handling;
  handling.passes_on = marks_success(attempt) && is_followed_up(body_, node);
  llvm::DenseSet<const Stmt*> logged;
  scan(clause.stmt->getHandlerBlock(), [&](const Stmt* stmt) {
    const Invocation call = invocation_of(stmt);
    if (only_reports(call)) {
      for (const Expr* given : call.arguments)
        scan(given, [&](const Stmt* part) { return logged.insert(part), true; });
    }
    if (logged.contains(stmt)) return true;
    const auto* exit = dyn_cast<ReturnStmt>(stmt);
    const auto* coroutine_exit = dyn_cast<CoreturnStmt>(stmt);
    const Expr* result = exit ? exit->getRetValue() : nullptr;
    if (coroutine_exit) result = coroutine_exit->getOperand();
    const VarDecl* changed = local_behind(changed_by(stmt));
    const bool is_noted = changed && (!isa<ParmVarDecl>(changed) || !isa<CXXMemberCallExpr>(stmt)) &&
                          sources.isBeforeInTranslationUnit(changed->getLocation(), attempt->getTryLoc()) &&
                          !only_cleans_up(call) && is_heeded(body_, changed, node);
    handling.passes_on |= (result && !result->getType()->isVoidType()) || is_noted || isa<GotoStmt>(stmt) ||
                          (call.callee && call.callee->isNoReturn()) || simple_name(call.callee) == "current_exception";
    if (!call || (call.callee && catalog_.home(call.callee) == Type::Home::standard && !call.object)) return true;
    handling.may_reply |= may_reply(call) || repeats_last_call(attempt, call);
    handling.gives_context |= !only_reports(call) && llvm::any_of(call.arguments, [&](const Expr* given) {
      return catalog_.is(class_of(given->getType()), Type::Home::runtime, "Context|Bus");
    });
    return true;
  });
  return handling;
}

}  // namespace twolane::analyzer
