#include "extract/body.hpp"

#include <clang/AST/ExprConcepts.h>

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

const Expr* passed_through(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (!callee || call->getNumArgs() == 0) return nullptr;
  const llvm::StringRef name = simple_name(callee);
  const bool is_cast =
      call->getNumArgs() == 1 && is_one_of(name, "move|forward|as_const") && callee->isInStdNamespace();
  return is_cast || name == "__builtin_expect" ? call->getArg(0) : nullptr;
}

bool is_unevaluated(const Stmt* stmt) {
  if (const auto* type_id = dyn_cast<CXXTypeidExpr>(stmt)) return !type_id->isPotentiallyEvaluated();
  return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr, ConceptSpecializationExpr, ConstantExpr>(stmt);
}

// The branch of an `if` that can never run, or null.
const Stmt* discarded_branch(const IfStmt* branch, const ASTContext& context) {
  if (branch->isConsteval()) return branch->isNegatedConsteval() ? branch->getElse() : branch->getThen();
  if (!branch->getCond() || branch->getCond()->isValueDependent()) return nullptr;
  if (branch->isConstexpr()) {
    const auto kept = branch->getNondiscardedCase(context);
    if (!kept) return nullptr;
    return *kept == branch->getThen() ? branch->getElse() : branch->getThen();
  }
  const auto* literal = dyn_cast<CXXBoolLiteralExpr>(branch->getCond()->IgnoreParenImpCasts());
  if (!literal) return nullptr;
  return literal->getValue() ? branch->getElse() : branch->getThen();
}

}  // namespace

const Expr* strip(const Expr* expr) {
  while (expr) {
    const Expr* inner = expr->IgnoreImplicit()->IgnoreParens();
    if (const auto* cast = dyn_cast<CastExpr>(inner); cast && cast->getCastKind() != CK_Dynamic) {
      inner = cast->getSubExpr();
    } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(inner)) {
      inner = argument->getExpr();
    } else if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(inner)) {
      inner = initializer->getExpr();
    } else if (const auto* substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(inner)) {
      inner = substituted->getReplacement();
    } else if (const auto* opaque = dyn_cast<OpaqueValueExpr>(inner); opaque && opaque->getSourceExpr()) {
      inner = opaque->getSourceExpr();
    } else if (const auto* call = dyn_cast<CallExpr>(inner); call && passed_through(call)) {
      inner = passed_through(call);
    }
    if (inner == expr) break;
    expr = inner;
  }
  return expr;
}

const ValueDecl* named_variable(const Expr* expr) {
  expr = strip(expr);
  const ValueDecl* decl = nullptr;
  if (const auto* reference = dyn_cast_or_null<DeclRefExpr>(expr)) decl = reference->getDecl();
  if (const auto* member = dyn_cast_or_null<MemberExpr>(expr)) decl = member->getMemberDecl();
  return isa_and_nonnull<VarDecl, FieldDecl, BindingDecl>(decl) ? decl : nullptr;
}

void scan(const Stmt* root, llvm::function_ref<bool(const Stmt*)> visit) {
  llvm::SmallVector<const Stmt*, 32> pending{root};
  while (!pending.empty()) {
    const Stmt* stmt = pending.pop_back_val();
    if (!stmt) continue;
    if (!visit(stmt)) return;
    if (isa<LambdaExpr>(stmt)) continue;
    const std::size_t first = pending.size();
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(stmt)) pending.push_back(argument->getExpr());
    pending.append(stmt->child_begin(), stmt->child_end());
    std::reverse(pending.begin() + first, pending.end());
  }
}

Invocation invocation_of(const Stmt* stmt) {
  if (const auto* construction = dyn_cast_or_null<CXXConstructExpr>(stmt)) {
    return {
        construction, construction->getConstructor(), nullptr, {construction->getArgs(), construction->getNumArgs()}};
  }
  if (const auto* inherited = dyn_cast_or_null<CXXInheritedCtorInitExpr>(stmt)) {
    return {inherited, inherited->getConstructor(), nullptr, {}};
  }
  const auto* call = dyn_cast_or_null<CallExpr>(stmt);
  if (!call) return {};
  Invocation result{call, call->getDirectCallee(), nullptr, {call->getArgs(), call->getNumArgs()}};
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(call)) {
    result.object = member->getImplicitObjectArgument();
  } else if (const auto* method = dyn_cast_or_null<CXXMethodDecl>(result.callee);
             method && isa<CXXOperatorCallExpr>(call) && !method->isExplicitObjectMemberFunction()) {
    result.object = result.arguments.front();
    result.arguments = result.arguments.drop_front();
  }
  return result;
}

Body::Body(const Decl* decl) : decl_(decl) {
  std::vector<Node> children;
  if (const auto* variable = dyn_cast<VarDecl>(decl)) {
    children.push_back({variable->getInit(), no_parent, {}});
  } else {
    if (!isa_and_nonnull<CXXTryStmt>(decl->getBody())) add_initializers(no_parent, {}, children);
    children.push_back({decl->getBody(), no_parent, {}});
  }
  std::vector<Node> pending(children.rbegin(), children.rend());
  while (!pending.empty()) {
    const Node next = pending.back();
    pending.pop_back();
    if (!next.stmt || is_unevaluated(next.stmt)) continue;
    nodes_.push_back(next);
    children.clear();
    expand(size() - 1, children);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
}

void Body::add_initializers(int parent, Place place, std::vector<Node>& children) const {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(decl_);
  if (!constructor) return;
  for (const CXXCtorInitializer* initializer : constructor->inits()) {
    children.push_back({initializer->getInit(), parent, place});
  }
}

void Body::expand(int index, std::vector<Node>& children) {
  const Stmt* stmt = node(index).stmt;
  const auto add = [&](const Stmt* child) { children.push_back({child, index, node(index).place}); };
  if (const auto* attempt = dyn_cast<CXXTryStmt>(stmt)) {
    expand_try(attempt, index, children);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(stmt)) {
    llvm::for_each(lambda->capture_inits(), add);
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(stmt)) {
    add(argument->getExpr());
  } else if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(stmt)) {
    add(initializer->getExpr());
  } else if (const auto* coroutine = dyn_cast<CoroutineBodyStmt>(stmt)) {
    expand_coroutine(coroutine, index, children);
  } else {
    const auto* branch = dyn_cast<IfStmt>(stmt);
    const Stmt* discarded = branch ? discarded_branch(branch, decl_->getASTContext()) : nullptr;
    for (const Stmt* child : stmt->children()) {
      if (child != discarded) add(child);
    }
    if (const auto* list = dyn_cast<InitListExpr>(stmt)) add(list->getArrayFiller());
  }
}

// Writes the coroutine out as [dcl.fct.def.coroutine] defines it.
void Body::expand_coroutine(const CoroutineBodyStmt* coroutine, int index, std::vector<Node>& children) {
  ASTContext& context = decl_->getASTContext();
  const SourceLocation at = decl_->getLocation();
  const auto block_of = [&](llvm::SmallVector<Stmt*, 2> statements) {
    llvm::erase(statements, nullptr);
    return CompoundStmt::Create(context, statements, FPOptionsOverride(), at, at);
  };
  Stmt* const clause = new (context) CXXCatchStmt(at, nullptr, block_of({coroutine->getExceptionHandler()}));
  coroutine_try_ = CXXTryStmt::Create(context, at, block_of({coroutine->getBody(), coroutine->getFallthroughHandler()}),
                                      llvm::ArrayRef(clause));
  for (const Stmt* part : std::array<const Stmt*, 4>{coroutine->getPromiseDeclStmt(), coroutine->getReturnValueInit(),
                                                     coroutine->getInitSuspendStmt(), coroutine_try_}) {
    children.push_back({part, index, node(index).place});
  }
}

void Body::expand_try(const CXXTryStmt* attempt, int index, std::vector<Node>& children) {
  const Place outside = node(index).place;
  blocks_.push_back({outside.block, index});
  const Place inside{static_cast<std::uint32_t>(blocks_.size()), outside.clause};
  if (attempt == decl_->getBody() && isa<CXXConstructorDecl, CXXDestructorDecl>(decl_)) {
    rethrowing_block_ = inside.block;
    add_initializers(index, inside, children);
  }
  children.push_back({attempt->getTryBlock(), index, inside});
  for (unsigned i = 0; i < attempt->getNumHandlers(); ++i) {
    clauses_.push_back({inside.block, attempt->getHandler(i), attempt == coroutine_try_});
    children.push_back({attempt->getHandler(i), index, {outside.block, static_cast<std::uint32_t>(clauses_.size())}});
  }
}

bool Body::is_never_changed(const VarDecl* variable) const {
  bool is_declared_here = false;
  for (const Node& at : nodes_) {
    if (const auto* declarations = dyn_cast<DeclStmt>(at.stmt)) {
      is_declared_here |= llvm::is_contained(declarations->decls(), variable);
    }
    const auto* use = dyn_cast<DeclRefExpr>(at.stmt);
    if (!use || use->getDecl() != variable) continue;
    const auto* read = at.parent == no_parent ? nullptr : dyn_cast<ImplicitCastExpr>(node(at.parent).stmt);
    if (!read || (read->getCastKind() != CK_LValueToRValue && !read->getType().isConstQualified())) return false;
  }
  return is_declared_here;
}

}  // namespace twolane::analyzer
