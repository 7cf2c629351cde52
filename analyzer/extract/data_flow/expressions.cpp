// The values of expressions other than calls.
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <bit>
#include <cmath>

#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// The macro with no parameters that a token is, as `SQLITE_ROW` is 100; or nothing.
llvm::StringRef macro_name(SourceLocation at, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  while (at.isMacroID() && sources.isMacroArgExpansion(at))
    at = sources.getImmediateSpellingLoc(at);
  if (!at.isMacroID()) return {};
  const CharSourceRange use = sources.getImmediateExpansionRange(at);
  return use.getBegin() == use.getEnd() ? Lexer::getImmediateMacroName(at, sources, context.getLangOpts()) : "";
}

bool is_absent(const Expr* expr) {
  expr = strip(expr);
  if (const Invocation call = invocation_of(expr); isa<CXXConstructExpr>(expr) && call.arguments.size() == 1) {
    return is_absent(call.arguments.front());
  }
  const llvm::StringRef type = simple_name(class_of(expr->getType()));
  return isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expr) || type == "nullopt_t" || type == "none_t";
}

// Whether `limit` is a constant that no value of the subject's type lies above, or else below.
bool cannot_pass(const Expr* subject, const Expr* limit, bool upwards, const ASTContext& context) {
  const QualType type = subject->IgnoreParenImpCasts()->getType();
  if (!type->isBuiltinType() || !type->isIntegerType() || !limit->getType()->isIntegerType() ||
      limit->isValueDependent() || (type->isSignedIntegerType() && !subject->getType()->isSignedIntegerType())) {
    return false;
  }
  const std::optional<llvm::APSInt> bound = limit->getIntegerConstantExpr(context);
  if (!bound) return false;
  const unsigned width = context.getIntWidth(type);
  const bool is_unsigned = type->isUnsignedIntegerType();
  return upwards ? llvm::APSInt::compareValues(*bound, llvm::APSInt::getMaxValue(width, is_unsigned)) >= 0
                 : llvm::APSInt::compareValues(*bound, llvm::APSInt::getMinValue(width, is_unsigned)) <= 0;
}

bool casts_to_enumeration(const Expr* expr) {
  const auto* cast = dyn_cast<ExplicitCastExpr>(expr->IgnoreParenImpCasts());
  return cast && cast->getType()->isEnumeralType() && !cast->getSubExprAsWritten()->getType()->isEnumeralType();
}

bool drops_fraction(const Expr* expr) {
  const auto* cast = dyn_cast<CastExpr>(expr->IgnoreParens());
  return cast && (cast->getCastKind() == CK_FloatingToIntegral || drops_fraction(cast->getSubExpr()));
}

Operator operator_of(BinaryOperatorKind relation) {
  switch (relation) {
    case BO_LT:
      return Operator::less;
    case BO_LE:
      return Operator::less_equal;
    case BO_GT:
      return Operator::greater;
    case BO_GE:
      return Operator::greater_equal;
    default:
      return relation == BO_EQ ? Operator::equal : Operator::unequal;
  }
}

}  // namespace

const LambdaExpr* lambda_in(const Expr* expr) {
  for (int step = 0; expr && step < 4; ++step) {
    expr = strip(expr);
    if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) return lambda;
    const auto* name = dyn_cast<DeclRefExpr>(expr);
    const auto* variable =
        name && !name->refersToEnclosingVariableOrCapture() ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const auto* wrapper = dyn_cast<CXXConstructExpr>(expr);
    expr = variable && variable->isLocalVarDecl() ? variable->getInit() : nullptr;
    if (wrapper && wrapper->getNumArgs() == 1) expr = wrapper->getArg(0);
  }
  return nullptr;
}

TermId DataFlow::value(const Expr* expr) {
  if (!expr) return 0;
  const Expr* bare = strip(expr);
  ++depth_;
  const TermId result = depth_ > deepest_nesting ? flattened(bare) : compute(bare);
  --depth_;
  results_[bare] = result;
  if (isa<ExprWithCleanups>(expr)) destroy_temporaries();
  if (drops_fraction(expr))
    return results_[bare] = table_.operation(Operator::arithmetic, {result}, arithmetic::truncation);
  if (casts_to_enumeration(expr)) return table_.operation(Operator::enumerator, {result});
  const bool tests_pointer = !expr->getType().isNull() && expr->getType()->isBooleanType() &&
                             !bare->getType().isNull() && bare->getType()->isPointerType();
  return tests_pointer ? table_.operation(Operator::non_null, {result}) : result;
}

TermId DataFlow::compute(const Expr* expr) {
  if (const TermId known = constant(expr)) return known;
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) return reference(name);
  if (isa<CXXThisExpr>(expr)) return read_this();
  if (const auto* access = dyn_cast<MemberExpr>(expr)) return member(access, value(access->getBase()));
  if (const Invocation call = invocation_of(expr)) return invoke(call);
  if (const auto* prefixed = dyn_cast<UnaryOperator>(expr)) return unary(prefixed);
  if (const auto* infix = dyn_cast<BinaryOperator>(expr)) return binary(infix);
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(expr)) return ternary(choice);
  if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) return closure(lambda, false);
  if (const auto* list = dyn_cast<InitListExpr>(expr)) return aggregate(list->getType(), list->inits());
  if (const auto* list = dyn_cast<CXXParenListInitExpr>(expr)) return aggregate(list->getType(), list->getInitExprs());
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr)) {
    const TermId as_run = value(rewritten->getSemanticForm());
    const auto form = rewritten->getDecomposedForm();
    return form.Opcode == BO_Cmp ? as_run : compare(form.Opcode, form.LHS, form.RHS);
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) {
    return table_.add(
        located({.kind = Term::Kind::operation, .id = static_cast<Id>(Operator::index)}, expr->getExprLoc()),
        {value(element->getBase()), value(element->getIdx())});
  }
  if (const auto* thrown = dyn_cast<CXXThrowExpr>(expr)) {
    // The path is taken first, since making the exception may add steps to it.
    const TermId path = path_;
    const TermId exception = value(thrown->getSubExpr());
    points_[expr] = {exception, path};
    has_ended_ = true;
    return 0;
  }
  if (const auto* made = dyn_cast<CXXNewExpr>(expr)) {
    value(made->getArraySize().value_or(nullptr));
    const TermId object = value(made->getInitializer());
    return made->shouldNullCheckAllocation() ? object : table_.operation(Operator::address, {object});
  }
  if (const auto* cast = dyn_cast<CastExpr>(expr))
    return table_.operation(Operator::downcast, {value(cast->getSubExpr())}, variant_of(catalog_.id(cast->getType())));
  if (const auto* awaited = dyn_cast<CoroutineSuspendExpr>(expr)) return value(awaited->getOperand());
  if (const auto* block = dyn_cast<StmtExpr>(expr)) {
    run(block->getSubStmt());
    const auto* last = dyn_cast_or_null<Expr>(block->getSubStmt()->body_back());
    return last ? current(last) : 0;
  }
  if (const auto* asked = dyn_cast<CXXTypeidExpr>(expr); asked && asked->isPotentiallyEvaluated())
    return table_.operation(Operator::downcast, {value(asked->getExprOperand())});
  if (isa<UnaryExprOrTypeTraitExpr>(expr)) return calculate(expr, {}, 0);
  if (isa<CXXNoexceptExpr, CXXTypeidExpr>(expr)) return table_.add({.kind = Term::Kind::literal});
  llvm::SmallVector<TermId> parts;
  for (const Stmt* child : expr->children())
    parts.push_back(value(dyn_cast_or_null<Expr>(child)));
  return table_.join(parts);
}

// Returns 0 if the expression is not a constant.
TermId DataFlow::constant(const Expr* expr) {
  if (const auto* truth = dyn_cast<CXXBoolLiteralExpr>(expr)) return table_.number(truth->getValue() ? 1 : 0);
  if (const auto* letter = dyn_cast<CharacterLiteral>(expr)) return table_.number(letter->getValue());
  if (const auto* text = dyn_cast<StringLiteral>(expr)) {
    return table_.add({.kind = Term::Kind::literal, .id = id_of(text->getBytes())});
  }
  if (const auto* real = dyn_cast<FloatingLiteral>(expr)) {
    // APFloat's inline code refers to an LLVM variable. With it, loading into another LLVM version would fail before
    // the module could report the mismatch.
    const double value = real->getValueAsApproximateDouble();
    if (value < 0x1p31 && std::trunc(value) == value) return table_.number(static_cast<std::int64_t>(value));
    return table_.add({.kind = Term::Kind::literal, .id = std::bit_cast<std::uint64_t>(value)});
  }
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, CXXScalarValueInitExpr>(expr)) return table_.number(0);
  const auto* minus = dyn_cast<UnaryOperator>(expr);
  const bool is_negative = minus && minus->getOpcode() == UO_Minus;
  const auto* integer = dyn_cast<IntegerLiteral>(is_negative ? strip(minus->getSubExpr()) : expr);
  if (!integer) return 0;
  const std::uint64_t bits = integer->getValue().getLimitedValue();
  return named_by_macro(table_.number(static_cast<std::int64_t>(is_negative ? 0 - bits : bits)), expr->getBeginLoc());
}

TermId DataFlow::named_by_macro(TermId number, SourceLocation at) {
  const llvm::StringRef macro = macro_name(at, catalog_.context());
  return macro.empty() ? number : table_.add({.kind = Term::Kind::named, .id = symbols_.named(macro)}, {number});
}

// An operator and its assigning form, such as `+` and `+=`, give the same value.
unsigned DataFlow::position_of(const BinaryOperator* expr, TermId right) const {
  const BinaryOperatorKind kind = expr->isCompoundAssignmentOp()
                                      ? BinaryOperator::getOpForCompoundAssignment(expr->getOpcode())
                                      : expr->getOpcode();
  const Terms& terms = table_.terms();
  if (kind == BO_Add && right != 0 && terms[right].kind == Term::Kind::number &&
      static_cast<std::int64_t>(terms[right].id) > 0)
    return arithmetic::increment;
  if (kind == BO_Sub) return arithmetic::difference;
  if (kind == BO_And) return arithmetic::mask;
  return kind == BO_Rem ? arithmetic::remainder : static_cast<unsigned>(kind);
}

// Arithmetic on constants, such as `4 * 1024` or `sizeof(Header)`, is a constant too.
TermId DataFlow::calculate(const Expr* expr, llvm::ArrayRef<TermId> operands, unsigned position) {
  const auto is_constant = [&](TermId id) { return id != 0 && table_.terms()[id].is_constant(); };
  if (Expr::EvalResult known; llvm::all_of(operands, is_constant) && !expr->isValueDependent() &&
                              !expr->containsErrors() && expr->getType()->isIntegerType() &&
                              expr->EvaluateAsInt(known, catalog_.context())) {
    return named_by_macro(table_.number(known.Val.getInt().extOrTrunc(64).getSExtValue()), expr->getExprLoc());
  }
  return operands.empty() ? table_.add({.kind = Term::Kind::literal})
                          : table_.operation(Operator::arithmetic, operands, position);
}

TermId DataFlow::reference(const DeclRefExpr* expr) {
  const ValueDecl* decl = expr->getDecl();
  const auto named = [&](const llvm::APSInt& number) {
    const TermId plain = table_.number(number.extOrTrunc(64).getSExtValue());
    return table_.add({.kind = Term::Kind::named, .id = symbols_.of(decl)}, {plain});
  };
  if (const auto* enumerator = dyn_cast<EnumConstantDecl>(decl)) return named(enumerator->getInitVal());
  if (!isa<VarDecl, BindingDecl>(decl)) return 0;
  const auto* variable = dyn_cast<VarDecl>(decl);
  if (variable && !states_.contains(variable) && variable->getType().isConstQualified()) {
    if (is_absent(expr)) return table_.number(0);
    const VarDecl* definition = nullptr;
    const Expr* initializer = isa<ParmVarDecl>(variable) ? nullptr : variable->getAnyInitializer(definition);
    if (initializer && !initializer->isValueDependent() && variable->getType()->isIntegralOrEnumerationType() &&
        definition->isUsableInConstantExpressions(catalog_.context())) {
      if (const APValue* known = definition->evaluateValue(); known && known->isInt()) return named(known->getInt());
    }
  }
  // What a lambda captured by reference is read when it runs.
  const LambdaExpr* lambda = variable && states_.contains(variable) ? lambda_in(expr) : nullptr;
  return lambda ? table_.join({read(decl), closure(lambda, true)}) : read(decl);
}

TermId DataFlow::member(const MemberExpr* expr, TermId object) {
  const ValueDecl* decl = expr->getMemberDecl();
  if (isa<VarDecl>(decl)) return read(decl);
  if (!isa<FieldDecl>(decl) || simple_name(decl).empty()) return object;
  return field(object, symbols_.of(decl), expr->getMemberLoc());
}

TermId DataFlow::unary(const UnaryOperator* expr) {
  const TermId operand = value(expr->getSubExpr());
  switch (expr->getOpcode()) {
    case UO_LNot:
      return table_.operation(Operator::negation, {operand});
    case UO_AddrOf:
      return table_.operation(Operator::address, {operand});
    case UO_Deref:
      return table_.operation(Operator::content, {operand});
    default:
      break;
  }
  const TermId result = calculate(
      expr, {operand}, expr->isIncrementOp() ? arithmetic::increment : static_cast<unsigned>(expr->getOpcode()));
  if (!expr->isIncrementDecrementOp()) return result;
  assign(expr->getSubExpr(), conditional(result, expr->getSubExpr()), Write::replaces);
  return expr->isPostfix() ? operand : result;
}

TermId DataFlow::binary(const BinaryOperator* expr) {
  const Expr* left = expr->getLHS();
  if (expr->isAssignmentOp()) {
    TermId result = value(expr->getRHS());
    const TermId before = value(left);
    if (expr->isCompoundAssignmentOp())
      result = table_.operation(Operator::arithmetic, {before, result}, position_of(expr, result));
    assign(left, conditional(result, left), Write::replaces);
    if (left->getType()->isPointerType()) note_aliases(left, expr->getRHS());
    return result;
  }
  const TermId first = value(left);
  TermId second = 0;
  if (expr->isLogicalOp()) {
    const auto right = [&] { second = value(expr->getRHS()); };
    if (expr->getOpcode() == BO_LAnd) {
      fork(first, right, [] {});
      return table_.operation(Operator::all, {first, second});
    }
    fork(first, [] {}, right);
    return table_.operation(Operator::any, {first, second});
  }
  second = value(expr->getRHS());
  if (expr->isCommaOp()) return second;
  // It is some part of the object, and so equal to nothing else.
  if (expr->isPtrMemOp()) return expr->getRHS()->getType()->isMemberDataPointerType() ? table_.join({first, 0}) : first;
  if (expr->isRelationalOp() || expr->isEqualityOp()) return compare(expr->getOpcode(), left, expr->getRHS());
  return calculate(expr, {first, second}, position_of(expr, second));
}

// Both operands must already have been evaluated.
TermId DataFlow::compare(BinaryOperatorKind relation, const Expr* left, const Expr* right) {
  const auto result = [&](const Expr* side) { return results_.lookup(strip(side)); };
  const auto is_null = [](const Expr* side) {
    return is_absent(side) || (side->getType()->isPointerType() && isa<IntegerLiteral>(strip(side)));
  };
  if (BinaryOperator::isEqualityOp(relation) && (is_null(left) || is_null(right))) {
    const Expr* subject = is_null(right) ? left : right;
    const TermId is_there = presence(result(subject), strip(subject)->getType());
    return relation == BO_NE ? is_there : table_.operation(Operator::negation, {is_there});
  }
  // Portable code tests for limits that only other platforms can reach.
  if ((relation == BO_GT || relation == BO_LT) && (cannot_pass(left, right, relation == BO_GT, catalog_.context()) ||
                                                   cannot_pass(right, left, relation == BO_LT, catalog_.context()))) {
    return table_.number(0);
  }
  const bool is_whole = left->getType()->isIntegralOrEnumerationType();
  return table_.operation(operator_of(relation), {result(left), result(right)}, is_whole ? 0 : 1);
}

TermId DataFlow::presence(TermId subject, QualType type) {
  return table_.operation(Symbols::shape_of(type) == Symbol::Shape::pointer ? Operator::non_null : Operator::has_value,
                          {subject});
}

TermId DataFlow::ternary(const AbstractConditionalOperator* expr) {
  llvm::SmallVector<TermId, 2> results;
  const auto take = [&](const Expr* side) {
    const TermId step = path_;
    const TermId result = value(side);
    if (!has_ended_) results.push_back(table_.add({.kind = Term::Kind::chosen}, {result, step}));
  };
  fork(value(expr->getCond()), [&] { take(expr->getTrueExpr()); }, [&] { take(expr->getFalseExpr()); });
  return table_.join(results);
}

TermId DataFlow::aggregate(QualType type, llvm::ArrayRef<Expr*> initializers) {
  llvm::SmallVector<TermId> parts;
  for (const Expr* initializer : initializers)
    parts.push_back(value(initializer));
  const CXXRecordDecl* record = class_of(type);
  const bool is_copy =
      initializers.size() == 1 && initializers.front() && class_of(initializers.front()->getType()) == record;
  if (!record || is_copy || record->isUnion() || !catalog_.is_project(record)) {
    // A table of constants is no constant, and need not be kept.
    if (type->isScalarType()) return table_.join(parts);
    for (TermId& part : parts)
      part = part != 0 && table_.terms()[part].is_constant() ? 0 : part;
    return table_.join(parts);
  }
  std::size_t index = std::min<std::size_t>(record->getNumBases(), parts.size());
  TermId object = table_.join(llvm::ArrayRef(parts).take_front(index));
  for (const FieldDecl* target : record->fields()) {
    if ((target->isBitField() && !target->getIdentifier()) || index == parts.size()) continue;
    const TermId part = parts[index++];
    if (part == 0 || table_.terms()[part].is_constant()) continue;
    object = table_.add({.kind = Term::Kind::stored, .id = symbols_.of(target)}, {object, part});
  }
  return object;
}

TermId DataFlow::closure(const LambdaExpr* lambda, bool only_references) {
  TermId object = 0;
  for (const auto& [capture, initializer] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
    if (!initializer || capture.capturesVLAType()) continue;
    const Variable variable = capture.capturesThis() ? nullptr : capture.getCapturedVar();
    const bool is_reference = capture.getCaptureKind() == LCK_ByRef || capture.getCaptureKind() == LCK_This;
    const bool is_plain = isa<DeclRefExpr, CXXThisExpr>(strip(initializer));
    if (only_references && !(is_reference && is_plain && !lambda->isInitCapture(&capture))) continue;
    const TermId captured = only_references ? (variable ? read(variable) : read_this()) : value(initializer);
    object = table_.add({.kind = Term::Kind::stored, .id = capture_symbol(variable)}, {object, captured});
    // The lambda may change it at any time, so it is a constant no longer.
    if (!only_references && is_reference && variable && states_.contains(variable) &&
        variable->getType()->isScalarType() && !variable->getType().isConstQualified()) {
      set(variable, table_.join({captured, 0}));
    }
  }
  return object;
}

}  // namespace twolane::analyzer
