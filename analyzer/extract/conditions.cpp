#include "extract/conditions.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

struct Comparison {
  BinaryOperatorKind relation = BO_EQ;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

Comparison comparison_of(const Expr* expr) {
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr)) {
    const auto form = rewritten->getDecomposedForm();
    if (form.Opcode != BO_Cmp) return {form.Opcode, form.LHS, form.RHS};
  } else if (const auto* binary = dyn_cast<BinaryOperator>(expr)) {
    if (binary->isRelationalOp() || binary->isEqualityOp()) {
      return {binary->getOpcode(), binary->getLHS(), binary->getRHS()};
    }
  } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(expr)) {
    if (call->isComparisonOp() && call->getOperator() != OO_Spaceship && call->getNumArgs() == 2) {
      return {BinaryOperator::getOverloadedOpcode(call->getOperator()), call->getArg(0), call->getArg(1)};
    }
  }
  return {};
}

const Expr* negated_operand(const Expr* expr) {
  if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_LNot) {
    return unary->getSubExpr();
  }
  const auto* call = dyn_cast<CXXOperatorCallExpr>(expr);
  return call && call->getOperator() == OO_Exclaim ? call->getArg(0) : nullptr;
}

// Sees through `operator bool`, implicit constructions, and a smart pointer that is given a deleter.
const Expr* bare(const Expr* expr) {
  while (true) {
    expr = strip(expr);
    const Invocation call = invocation_of(expr);
    if (isa_and_nonnull<CXXConversionDecl>(call.callee) && call.object) {
      expr = call.object;
    } else if (isa<CXXConstructExpr>(expr) &&
               (call.arguments.size() == 1 ||
                (call.arguments.size() == 2 && simple_name(class_of(expr->getType())).ends_with("_ptr")))) {
      expr = call.arguments.front();
    } else {
      return expr;
    }
  }
}

bool is_null(const Expr* expr) { return !expr || isa<CXXNullPtrLiteralExpr, GNUNullExpr>(bare(expr)); }

bool is_constant(const Expr* expr) {
  expr = bare(expr);
  if (isa<IntegerLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr, UserDefinedLiteral>(expr)) return true;
  if (const auto* unary = dyn_cast<UnaryOperator>(expr)) return is_constant(unary->getSubExpr());
  if (const auto* construction = dyn_cast<CXXConstructExpr>(expr)) return construction->getNumArgs() == 0;
  const auto* reference = dyn_cast<DeclRefExpr>(expr);
  if (!reference) return is_null(expr) || isa<CXXScalarValueInitExpr, InitListExpr>(expr);
  const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
  return !variable || variable->isConstexpr() ||
         (variable->hasGlobalStorage() && variable->getType().isConstQualified());
}

// The parameter of a result's type, if the condition names no other variable.
const ParmVarDecl* tested_result(const Expr* condition) {
  const ValueDecl* only = nullptr;
  bool has_others = false;
  scan(condition, [&](const Stmt* stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(stmt);
    const ValueDecl* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    has_others = isa<CXXThisExpr>(stmt) || (variable && only && variable != only);
    if (variable) only = variable;
    return !has_others;
  });
  return only && !has_others && is_result(class_of(only->getType())) ? dyn_cast<ParmVarDecl>(only) : nullptr;
}

}  // namespace

bool is_result(const CXXRecordDecl* record) { return names_a_result(simple_name(record)); }

const Expr* matched_subject(const Expr* condition) {
  if (!condition) return nullptr;
  if (const auto* either = dyn_cast<BinaryOperator>(strip(condition)); either && either->getOpcode() == BO_LOr) {
    condition = either->getRHS();
  }
  const Comparison comparison = comparison_of(strip(condition));
  if (!comparison.left || comparison.relation != BO_EQ) return nullptr;
  if (is_constant(comparison.right)) return comparison.left;
  return is_constant(comparison.left) ? comparison.right : nullptr;
}

const ParmVarDecl* sole_parameter(const Expr* condition) {
  if (const ParmVarDecl* result = tested_result(condition)) return result;
  condition = bare(condition);
  while (const Expr* operand = negated_operand(condition))
    condition = bare(operand);
  if (const Comparison comparison = comparison_of(condition); comparison.left) {
    if (!is_null(comparison.right) && !isa<CXXBoolLiteralExpr>(bare(comparison.right))) return nullptr;
    condition = bare(comparison.left);
  }
  if (const Invocation call = invocation_of(condition); call.object && simple_name(call.callee) == "has_value") {
    condition = call.object;
  }
  return dyn_cast_or_null<ParmVarDecl>(named_variable(condition));
}

}  // namespace twolane::analyzer
