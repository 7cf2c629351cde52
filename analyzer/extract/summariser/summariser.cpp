#include "extract/summariser/summariser.hpp"

#include <clang/AST/Attr.h>

namespace twolane::analyzer {

using namespace clang;

Summariser::Summariser(const Decl* decl, UnitScope& scope)
    : decl_(decl),
      function_(dyn_cast<FunctionDecl>(decl)),
      scope_(scope),
      catalog_(scope.catalog),
      values_(scope.values),
      body_(decl),
      flow_(decl, body_, catalog_, scope.symbols),
      wording_(catalog_),
      guards_(catalog_, body_) {}

Function Summariser::run() {
  describe_declaration();
  describe_try_blocks();
  describe_exception_pointers();
  for (node_ = 0; node_ < body_.size(); ++node_) {
    visit(body_.node(node_).stmt);
    wording_.advance(body_.node(node_).stmt);
  }
  node_ = Body::no_parent;
  describe_initializers();
  describe_member_destruction();
  describe_work();
  llvm::append_range(summary_.references, values_.take_named());
  llvm::sort(summary_.references);
  summary_.references.erase(std::unique(summary_.references.begin(), summary_.references.end()),
                            summary_.references.end());
  flow_.move_to(summary_);
  summary_.is_throw_helper = function_ && is_throw_helper();
  return std::move(summary_);
}

void Summariser::describe_declaration() {
  summary_.id = catalog_.id(decl_);
  summary_.name = catalog_.display_name(cast<NamedDecl>(decl_));
  summary_.location = catalog_.location(decl_->getLocation());
  if (!function_) {
    summary_.role = Function::Role::initializer;
    summary_.is_inline = true;
    return;
  }
  const auto* method = dyn_cast<CXXMethodDecl>(function_);
  const bool is_lambda = method && method->getParent()->isLambda();
  if (function_->isMain()) summary_.role = Function::Role::main;
  if (is_lambda) summary_.role = Function::Role::lambda;
  summary_.is_inline = function_->isInlined() || function_->isTemplateInstantiation() || function_->isWeak() ||
                       !function_->isExternallyVisible();
  summary_.is_constructor = isa<CXXConstructorDecl>(function_);
  summary_.never_returns = never_returns();
  // What the body of a coroutine throws goes to its promise, whatever its declaration says.
  summary_.is_noexcept = is_nothrow(function_) && !isa_and_nonnull<CoroutineBodyStmt>(function_->getBody());
  summary_.has_handler_signature = scope_.api.has_handler_signature(function_) &&
                                   (!is_lambda || scope_.exported_lambdas.contains(method->getParent()));
  for (const ParmVarDecl* parameter : function_->parameters()) {
    summary_.parameter_types.push_back(catalog_.id(parameter->getType().getNonReferenceType()));
    summary_.takes_callables |= values_.can_hold(parameter->getType());
  }
  describe_inherited(function_);
}

void Summariser::describe_inherited(const FunctionDecl* function) {
  for (const auto* annotation : function->getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    summary_.is_annotated_handler |= annotation->getAnnotation() == "twolane::handler";
  }
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!method || isa<CXXDestructorDecl>(method)) return;
  for (const CXXMethodDecl* overridden : method->getCanonicalDecl()->overridden_methods()) {
    summary_.overridden_names.push_back(catalog_.display_name(overridden));
    describe_inherited(overridden);
  }
}

void Summariser::describe_try_blocks() {
  for (const Body::Block& block : body_.blocks())
    summary_.blocks.push_back({block.parent});
  for (const Body::Clause& clause : body_.clauses()) {
    const Location location = catalog_.location(clause.stmt->getCatchLoc());
    const Id type = clause.stmt->getExceptionDecl() ? catalog_.describe(clause.stmt->getCaughtType()) : 0;
    const auto kind = clause.is_of_coroutine ? CatchClause::Kind::coroutine : CatchClause::Kind::written;
    summary_.clauses.push_back({clause.block, type, location, kind, handling_in(clause)});
    const auto* last = cast<CompoundStmt>(clause.stmt->getHandlerBlock())->body_back();
    const bool ends_in_throw = isa_and_nonnull<Expr>(last) && isa<CXXThrowExpr>(strip(cast<Expr>(last)));
    if (clause.block == body_.rethrowing_block() && !ends_in_throw) {
      add_rethrow(location, {0, static_cast<std::uint32_t>(summary_.clauses.size())});
    }
  }
}

// Comes before the statements, since an expression's value is asked for before its parts are visited.
void Summariser::describe_exception_pointers() {
  for (int index = 0; index < body_.size(); ++index) {
    const Invocation call = invocation_of(body_.node(index).stmt);
    if (simple_name(call.callee) == "current_exception" && !catalog_.is_project(call.callee)) {
      values_.set_exception(call.expr, summary_.id, body_.node(index).place.clause);
    } else if (catalog_.is(call.callee, Type::Home::standard, "make_exception_ptr") && call.arguments.size() == 1) {
      // It is what the standard says it is: a throw in a try block that catches everything.
      summary_.blocks.emplace_back();
      const auto block = static_cast<std::uint32_t>(summary_.blocks.size());
      summary_.clauses.push_back({block, 0, catalog_.location(call.expr->getBeginLoc()), CatchClause::Kind::pointer});
      values_.set_exception(call.expr, summary_.id, static_cast<std::uint32_t>(summary_.clauses.size()));
      captured_throws_[call.expr] = block;
    }
  }
}

void Summariser::describe_initializers() {
  if (const auto* variable = dyn_cast<VarDecl>(decl_)) add_flow(catalog_.slot(variable), variable->getInit());
  const auto* constructor = dyn_cast<CXXConstructorDecl>(decl_);
  if (!constructor) return;
  for (const CXXCtorInitializer* initializer : constructor->inits()) {
    if (const FieldDecl* field = initializer->getAnyMember()) add_flow(catalog_.slot(field), initializer->getInit());
  }
}

void Summariser::describe_member_destruction() {
  const auto* destructor = dyn_cast<CXXDestructorDecl>(decl_);
  if (!destructor || summary_.is_noexcept) return;
  for (const FieldDecl* field : destructor->getParent()->fields())
    destroy(field->getType(), field->getLocation());
  for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
    destroy(base.getType(), base.getBeginLoc());
}

}  // namespace twolane::analyzer
