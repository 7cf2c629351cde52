// Calls and constructions: their results, and what they may change.
#include "extract/data_flow/data_flow.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Methods of a library that are not const only so that what they return can be changed.
bool is_accessor(const FunctionDecl* method) {
  const OverloadedOperatorKind symbol = method->getOverloadedOperator();
  return symbol == OO_Subscript || symbol == OO_Star || symbol == OO_Arrow || isa<CXXConversionDecl>(method) ||
         is_one_of(simple_name(method),
                   "begin|end|rbegin|rend|find|at|front|back|top|data|value|lower_bound|upper_bound|equal_range|lock|"
                   "unlock|reserve|items");
}

bool is_copy_assignment(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

// Whether an assignment gives an optional a value, and not another optional or `nullopt`.
bool fills_optional(const Invocation& assignment) {
  const auto type_of = [](const Expr* operand) { return simple_name(class_of(operand->getType())); };
  const Expr* given = strip(assignment.arguments.front());
  // A number is first converted to an optional.
  if (const auto* made = dyn_cast<CXXConstructExpr>(given);
      made && made->getNumArgs() == 1 && type_of(made) == "optional")
    given = strip(made->getArg(0));
  return type_of(strip(assignment.object)) == "optional" && !is_one_of(type_of(given), "optional|nullopt_t|none_t");
}

std::size_t written_arguments(const Invocation& call) {
  return static_cast<std::size_t>(
      llvm::count_if(call.arguments, [](const Expr* one) { return !isa<CXXDefaultArgExpr>(one); }));
}

// Of `get<1>(pair)` or `Rules<Order>::allows(id)`. 0 where the operands' types decide them.
Id chosen_template_arguments(const Invocation& call, Catalog& catalog) {
  const auto* written = dyn_cast<CallExpr>(call.expr);
  const Expr* name = written ? written->getCallee()->IgnoreParenImpCasts() : nullptr;
  const auto* function = dyn_cast_or_null<DeclRefExpr>(name);
  const auto* member = dyn_cast_or_null<MemberExpr>(name);
  const TemplateArgumentList* own = call.callee->getTemplateSpecializationArgs();
  if (own && ((function && function->hasExplicitTemplateArgs()) || (member && member->hasExplicitTemplateArgs())))
    return catalog.id(own->asArray());
  const auto* owner = dyn_cast<ClassTemplateSpecializationDecl>(call.callee->getDeclContext());
  return owner && function && !call.object ? catalog.id(owner) : 0;
}

// Whether the function may be a validation: it can throw, and it returns nothing or is named like a check.
bool may_be_check(const FunctionDecl* function) {
  return !is_nothrow(function) && (function->getReturnType()->isVoidType() ||
                                   Words(simple_name(function)).has_any("check*|valid*|require*|ensure*|verify|throw"));
}

// Whether the call adds to its operand, which then records that the call's branch was taken. Validation is often
// written so: `problems.push_back("no id")`, `text << "no id"`, `errors.add("no id")`.
bool collects(const Invocation& call, unsigned position, const ValueDecl* operand, Home home) {
  const OverloadedOperatorKind symbol = call.callee->getOverloadedOperator();
  if (symbol == OO_LessLess) return operand && simple_name(class_of(operand->getType())).ends_with("stringstream");
  if (position != 0) return false;
  const Words name(simple_name(call.callee));
  if (home == Home::standard) return name.has_any("push|emplace|insert|append") || symbol == OO_PlusEqual;
  const auto* local = dyn_cast_or_null<VarDecl>(operand);
  const QualType result = call.callee->getReturnType();
  const bool gives_nothing =
      result->isVoidType() || (result->isLValueReferenceType() && class_of(result) == call.callee->getParent());
  return home == Home::project && local && local->hasLocalStorage() && gives_nothing &&
         name.has_any("add|push|append|report|reject|fail|error");
}

// What a manipulator reads into, as in `in >> std::get_time(&date, format)`; or null.
const Expr* manipulated(const Invocation& call, unsigned position) {
  if (position == 0 || !call.callee || call.callee->getOverloadedOperator() != OO_GreaterGreater) return nullptr;
  const Invocation maker = invocation_of(strip(call.arguments[position - 1]));
  const bool is_manipulator = maker.callee && is_one_of(simple_name(maker.callee), "get_time|get_money|quoted");
  return is_manipulator && !maker.arguments.empty() ? maker.arguments.front() : nullptr;
}

// One lambda, or those of a visitor such as `overloaded{[](A) {}, [](B) {}}`.
llvm::SmallVector<const LambdaExpr*, 1> lambdas_in(const Expr* operand) {
  if (const LambdaExpr* lambda = lambda_in(operand)) return {lambda};
  llvm::SmallVector<const LambdaExpr*, 1> lambdas;
  const auto* list = dyn_cast_or_null<InitListExpr>(strip(operand));
  const CXXRecordDecl* visitor = list ? class_of(list->getType()) : nullptr;
  for (unsigned base = 0; visitor && base < std::min(visitor->getNumBases(), list->getNumInits()); ++base) {
    if (const LambdaExpr* lambda = lambda_in(list->getInit(base))) lambdas.push_back(lambda);
  }
  return lambdas;
}

}  // namespace

// An argument such as `depth + 1` counts the calls, and so also tells which conditions have led to them.
TermId DataFlow::counted_call(TermId argument) {
  const Terms& terms = table_.terms();
  if (argument == 0 || !terms[argument].is(Operator::arithmetic) || terms[argument].position != arithmetic::increment)
    return argument;
  TermId counter = terms.of(argument).front();
  // In a loop, each variable is a join whose first operand is its value before the loop.
  while (counter != 0 && terms[counter].kind == Term::Kind::join)
    counter = terms.of(counter).front();
  const TermId step = table_.deciding_step(path_);
  const bool is_counted = counter != 0 && terms[counter].kind == Term::Kind::parameter && step != 0;
  return is_counted ? table_.add({.kind = Term::Kind::chosen}, {argument, step}) : argument;
}

TermId DataFlow::invoke(const Invocation& call) {
  const FunctionDecl* callee = call.callee;
  const bool is_assignment = callee && callee->getOverloadedOperator() == OO_Equal && call.object;
  llvm::SmallVector<TermId> operands{0};
  if (!is_assignment) operands.front() = value(callee ? call.object : cast<CallExpr>(call.expr)->getCallee());
  for (const Expr* argument : call.arguments)
    operands.push_back(counted_call(value(argument)));
  if (is_assignment) operands.front() = value(call.object);
  if (isa<CXXInheritedCtorInitExpr>(call.expr)) {
    for (const auto& parameter : llvm::drop_begin(parameters_))
      operands.push_back(parameter.second);
  }
  const bool is_library = callee && !catalog_.is_project(callee);
  const Term described{.kind = is_library ? Term::Kind::library : Term::Kind::call,
                       .position = callee ? variant_of(chosen_template_arguments(call, catalog_)) : std::uint16_t{0},
                       .id = callee ? symbols_.of(callee) : 0};
  const TermId term = table_.add(located(described, call.expr->getExprLoc()), operands);
  points_[call.expr] = {term, path_};
  if (const std::optional<TermId> result = callee ? as_builtin(call, operands) : std::nullopt) return *result;
  calls_.push_back(term);
  note_temporary(call.expr, term);
  if (is_library && catalog_.home(callee) != Home::standard) third_party_calls_.push_back(term);
  write_outputs(call, term, operands);
  if (is_library && callee->getOverloadedOperator() == OO_Comma) write_query_results(call);
  if (callee && callee->isNoReturn()) {
    has_ended_ = true;
  } else if (callee && !is_library && may_be_check(callee)) {
    path_ = table_.step(Term::Kind::called, {path_, term});
  }
  return term;
}

// Copies, comparisons and the operators of smart pointers mean for a class what they mean for a number or a pointer.
std::optional<TermId> DataFlow::as_builtin(const Invocation& call, llvm::ArrayRef<TermId> operands) {
  const FunctionDecl* callee = call.callee;
  const bool is_library = !catalog_.is_project(callee);
  const bool is_standard = catalog_.home(callee) == Home::standard;
  const OverloadedOperatorKind symbol = callee->getOverloadedOperator();
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(callee)) {
    if (constructor->isCopyOrMoveConstructor() && operands.size() > 1) return operands[1];
    if (constructor->isTrivial()) return 0;
    const llvm::StringRef type = simple_name(constructor->getParent());
    const bool only_holds = is_standard ? type.ends_with("_ptr") || type.ends_with("iterator") ||
                                              is_one_of(type, "basic_string|basic_string_view|optional|function|span")
                                        : is_smart_pointer(call.expr->getType());
    if (!only_holds || written_arguments(call) > 1) return std::nullopt;
    return written_arguments(call) == 0 || operands.size() < 2 ? 0 : operands[1];
  }
  const bool is_pointer = call.object && is_smart_pointer(strip(call.object)->getType());
  if (symbol == OO_Equal && call.object && operands.size() == 2 &&
      (is_library || is_pointer || is_copy_assignment(callee))) {
    const TermId given = fills_optional(call) ? table_.operation(Operator::address, {operands[1]}) : operands[1];
    assign(call.object, conditional(given, call.object), Write::replaces);
    return operands[1];
  }
  if (const auto* infix = dyn_cast<CXXOperatorCallExpr>(call.expr);
      infix && infix->isComparisonOp() && symbol != OO_Spaceship && infix->getNumArgs() == 2) {
    return compare(BinaryOperator::getOverloadedOpcode(symbol), infix->getArg(0), infix->getArg(1));
  }
  if (!(is_library || is_pointer) || !call.object || !call.arguments.empty()) return std::nullopt;
  const QualType object = strip(call.object)->getType();
  const llvm::StringRef type = simple_name(class_of(object));
  const llvm::StringRef name = simple_name(callee);
  if (is_pointer || is_one_of(type, "optional|expected|StatusOr")) {
    const bool asks = callee->getReturnType()->isBooleanType() &&
                      (isa<CXXConversionDecl>(callee) || name == "has_value" || name == "ok");
    if (asks) return presence(operands.front(), object);
    if (symbol == OO_Exclaim) return table_.operation(Operator::negation, {presence(operands.front(), object)});
    if (is_pointer && symbol != OO_Arrow && callee->getReturnType()->isPointerType()) return operands.front();
  }
  if (symbol == OO_Star || symbol == OO_Arrow) return table_.operation(Operator::content, {operands.front()});
  const bool converts = isa<CXXConversionDecl>(callee) && !callee->getReturnType()->isBooleanType();
  if (is_standard && (converts || name == "c_str")) return operands.front();
  return std::nullopt;
}

bool DataFlow::may_change(const Invocation& call, unsigned position) {
  const FunctionDecl* callee = call.callee;
  const bool is_library = callee && !catalog_.is_project(callee);
  if (position == 0) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (!call.object || !method || method->isStatic()) return false;
    return method->getOverloadedOperator() == OO_Call || !(method->isConst() || (is_library && is_accessor(method)));
  }
  const Expr* argument = call.arguments[position - 1];
  if (isa<CXXDefaultArgExpr>(argument)) return false;
  if (is_inserter(argument->getType())) return true;
  const bool is_declared = callee && position <= callee->getNumParams();
  const QualType type = is_declared ? callee->getParamDecl(position - 1)->getType() : argument->getType();
  if (type->isPointerType()) return !type->getPointeeType().isConstQualified() && !type->isFunctionPointerType();
  if (!is_library && Symbols::shape_of(type) == Symbol::Shape::pointer) return true;
  if (!is_declared) return !callee && argument->isLValue() && !type.isConstQualified();
  if (const auto* reference = type->getAs<LValueReferenceType>()) {
    // What a library takes by a forwarding reference, it passes on; a call through std::function may change it.
    const bool is_forwarded =
        is_library && !reference->isSpelledAsLValue() && callee->getOverloadedOperator() != OO_Call;
    return !reference->getPointeeType().isConstQualified() && !is_forwarded;
  }
  return is_library && position >= 3 && is_one_of(simple_name(callee), "copy|copy_n|copy_if|transform|move") &&
         !lambda_in(argument);
}

void DataFlow::write_outputs(const Invocation& call, TermId term, llvm::ArrayRef<TermId> operands) {
  for (unsigned position = 0; position <= call.arguments.size(); ++position) {
    const Expr* operand = position == 0 ? call.object : call.arguments[position - 1];
    const llvm::SmallVector<const LambdaExpr*, 1> lambdas = lambdas_in(operand);
    const Expr* target = manipulated(call, position);
    if (lambdas.empty() && !target && !may_change(call, position)) {
      if (position > 0 && !isa<CXXConstructExpr>(call.expr)) fill_addresses(operand, operands);
      continue;
    }
    const Expr* bare = strip(target ? target : operand);
    // A copy of a smart pointer points to the same object.
    if (const auto* copy = dyn_cast<CXXConstructExpr>(bare); copy && lambdas.empty() && copy->getNumArgs() == 1 &&
                                                             is_smart_pointer(copy->getType()) &&
                                                             is_smart_pointer(copy->getArg(0)->getType())) {
      bare = strip(copy->getArg(0));
    }
    if (const auto* address = dyn_cast<UnaryOperator>(bare); address && address->getOpcode() == UO_AddrOf) {
      bare = strip(address->getSubExpr());
    }
    const auto* name = dyn_cast<DeclRefExpr>(bare);
    const auto* access = dyn_cast<MemberExpr>(bare);
    const ValueDecl* variable = name ? name->getDecl() : access ? access->getMemberDecl() : nullptr;
    // Another operand may be a part of the same object, and have been written already.
    const TermId before = variable || isa<CXXThisExpr>(bare) ? current(bare) : operands[position];
    TermId after = table_.add({.kind = Term::Kind::output,
                               .position = static_cast<std::uint16_t>(position),
                               .id = variable ? symbols_.of(variable) : 0},
                              {term, before});
    for (const LambdaExpr* lambda : lambdas)
      write_captures(lambda, after);
    if (!lambdas.empty()) continue;
    if (call.callee && collects(call, position, variable, catalog_.home(call.callee))) after = conditional(after, bare);
    assign(bare, after, Write::updates);
  }
}

// SOCI and Poco write a query as `session << text, into(result), use(key)`. Its other parts select the results.
void DataFlow::write_query_results(const Invocation& call) {
  llvm::SmallVector<const Expr*> results;
  llvm::SmallVector<TermId> keys;
  for (Invocation link = call; link.callee && link.callee->isOverloadedOperator() && !link.arguments.empty();
       link = invocation_of(strip(link.object ? link.object : link.arguments.front()))) {
    const Invocation part = invocation_of(strip(link.arguments.back()));
    if (!part.callee || part.arguments.empty()) {
      keys.push_back(current(link.arguments.back()));
    } else if (simple_name(part.callee) == "into") {
      results.push_back(part.arguments.front());
    } else {
      keys.push_back(
          current(is_one_of(simple_name(part.callee), "use|useRef|bind") ? part.arguments.front() : part.expr));
    }
  }
  for (const Expr* result : results)
    assign(result, table_.operation(Operator::index, {current(result), table_.join(keys)}), Write::updates);
}

void DataFlow::write_captures(const LambdaExpr* lambda, TermId closure_after) {
  for (const LambdaCapture& capture : lambda->captures()) {
    if (capture.getCaptureKind() == LCK_This) {
      const TermId object = field(closure_after, capture_symbol(nullptr), {});
      write_this(table_.operation(Operator::update, {read_this(), object}, 1));
    } else if (capture.getCaptureKind() == LCK_ByRef && !lambda->isInitCapture(&capture)) {
      const Variable variable = capture.getCapturedVar();
      if (variable->getType().getNonReferenceType().isConstQualified()) continue;
      write(variable, table_.join({read(variable), field(closure_after, capture_symbol(variable), {})}),
            Write::updates);
    }
  }
}

}  // namespace twolane::analyzer
