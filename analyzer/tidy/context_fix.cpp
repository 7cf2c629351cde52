#include "tidy/context_fix.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ParentMapContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "extract/body.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Looks through the nodes that are not written in the source.
DynTypedNode parent_of(DynTypedNode node, ASTContext& context) {
  while (true) {
    const DynTypedNodeList parents = context.getParents(node);
    node = parents.empty() ? DynTypedNode() : parents[0];
    if (!isa_and_nonnull<ExprWithCleanups, CXXBindTemporaryExpr, MaterializeTemporaryExpr, ImplicitCastExpr>(
            node.get<Stmt>())) {
      return node;
    }
  }
}

bool is_result_unused(const CallExpr* call, ASTContext& context) {
  const auto* parent = parent_of(DynTypedNode::create(*call), context).get<Stmt>();
  return parent && !isa<Expr, ReturnStmt, CoreturnStmt>(parent);
}

const ParmVarDecl* context_parameter(const FunctionDecl* function) {
  for (const ParmVarDecl* parameter : function->parameters()) {
    const QualType type = parameter->getType().getNonReferenceType();
    const CXXRecordDecl* record = class_of(type);
    if (simple_name(record) == "Context" && !type.isConstQualified() &&
        simple_name(dyn_cast<NamespaceDecl>(record->getDeclContext())) == "twolane") {
      return parameter;
    }
  }
  return nullptr;
}

// How to name the Context at some place, and the edit that declares it if it has no name yet.
struct ContextName {
  std::string text;
  std::optional<FixItHint> declaration;
};

// `after` is the last token of the parameter that the declaration follows or completes.
std::optional<ContextName> declare(const FunctionDecl* function, SourceLocation after, const std::string& type,
                                   ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  if (after.isMacroID()) return std::nullopt;
  bool is_taken = llvm::any_of(function->parameters(), [](const auto* one) { return simple_name(one) == "context"; });
  is_taken |= Lexer::getSourceText(CharSourceRange::getTokenRange(function->getBody()->getSourceRange()), sources,
                                   context.getLangOpts())
                  .contains("context");
  const std::string name = is_taken ? "handler_context" : "context";
  const SourceLocation end = Lexer::getLocForEndOfToken(after, 0, sources, context.getLangOpts());
  return ContextName{name, FixItHint::CreateInsertion(end, type + " " + name)};
}

std::optional<ContextName> context_at(const CallExpr* call, ASTContext& context) {
  DynTypedNode node = DynTypedNode::create(*call);
  while (!(node = parent_of(node, context)).getNodeKind().isNone()) {
    const auto* lambda = node.get<LambdaExpr>();
    const FunctionDecl* function = lambda ? lambda->getCallOperator() : node.get<FunctionDecl>();
    // A lambda's call operator comes before the lambda itself.
    if (!function || (!lambda && isLambdaCallOperator(function))) continue;
    if (const ParmVarDecl* parameter = context_parameter(function)) {
      if (parameter->getIdentifier()) return ContextName{parameter->getName().str(), std::nullopt};
      return declare(function, parameter->getTypeSourceInfo()->getTypeLoc().getEndLoc(), "", context);
    }
    if (!lambda) break;
    const Invocation taker = invocation_of(parent_of(node, context).get<Stmt>());
    if (is_one_of(simple_name(taker.callee), "subscribe_command|subscribe_event") && function->getNumParams() == 1) {
      const ParmVarDecl* message = function->getParamDecl(0);
      const SourceLocation end =
          message->getIdentifier() ? message->getLocation() : message->getTypeSourceInfo()->getTypeLoc().getEndLoc();
      return declare(function, end, ", twolane::Context&", context);
    }
    if (lambda->getCaptureDefault() != LCD_ByRef) break;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Fix> fixes_for_send(const CallExpr* call, ASTContext& context) {
  const auto* member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParens());
  if (!member || member->isImplicitAccess() || member->hasQualifier() || member->getBeginLoc().isMacroID() ||
      member->getOperatorLoc().isMacroID() || !is_one_of(simple_name(member->getMemberDecl()), "send|publish") ||
      !is_result_unused(call, context)) {
    return {};
  }
  const std::optional<ContextName> name = context_at(call, context);
  if (!name) return {};
  Fix fix{
      "to send it only if the handler succeeds, use the Context",
      {FixItHint::CreateReplacement(SourceRange(member->getBeginLoc(), member->getOperatorLoc()), name->text + ".")}};
  if (name->declaration) fix.edits.push_back(*name->declaration);
  return {fix};
}

}  // namespace twolane::analyzer
