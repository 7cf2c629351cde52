#include "extract/guards.hpp"

#include <clang/Basic/SourceManager.h>

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

struct Branch {
  const Expr* condition = nullptr;
  bool holds = true;
};

Branch branch_taken(const Stmt* parent, const Stmt* child) {
  if (const auto* choice = dyn_cast<IfStmt>(parent); choice && !choice->isConstexpr() && !choice->isConsteval()) {
    if (child == choice->getThen() || child == choice->getElse())
      return {choice->getCond(), child == choice->getThen()};
  } else if (const auto* loop = dyn_cast<WhileStmt>(parent)) {
    if (child == loop->getBody() && !isa<CXXBoolLiteralExpr>(loop->getCond())) return {loop->getCond(), true};
  } else if (const auto* ternary = dyn_cast<ConditionalOperator>(parent)) {
    if (child != ternary->getCond()) return {ternary->getCond(), child == ternary->getTrueExpr()};
  } else if (const auto* binary = dyn_cast<BinaryOperator>(parent); binary && binary->isLogicalOp()) {
    if (child == binary->getRHS()) return {binary->getLHS(), binary->getOpcode() == BO_LAnd};
  }
  return {};
}

template <class... Kinds>
bool contains(const Stmt* root) {
  bool found = false;
  scan(root, [&](const Stmt* stmt) {
    found = isa<Kinds...>(stmt);
    return !found;
  });
  return found;
}

bool leaves(const Stmt* stmt) {
  return contains<ReturnStmt, CoreturnStmt, ContinueStmt, GotoStmt>(stmt) ||
         (contains<BreakStmt>(stmt) && !contains<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt>(stmt));
}

std::string names_in(const Stmt* root) {
  std::string names;
  scan(root, [&](const Stmt* stmt) {
    const NamedDecl* decl = nullptr;
    if (const auto* reference = dyn_cast<DeclRefExpr>(stmt)) decl = reference->getDecl();
    if (const auto* member = dyn_cast<MemberExpr>(stmt)) decl = member->getMemberDecl();
    if (const llvm::StringRef name = simple_name(decl); !name.empty()) names.append(name).append(" ");
    return names.size() < 200;
  });
  return names;
}

const EnumDecl* enumeration_of(const Expr* subject) {
  return dyn_cast_or_null<EnumDecl>(subject->IgnoreParenImpCasts()->getType()->getAsTagDecl());
}

bool covers_every_enumerator(llvm::ArrayRef<llvm::APSInt> covered, const EnumDecl* enumeration) {
  return llvm::all_of(enumeration->enumerators(), [&](const EnumConstantDecl* enumerator) {
    const auto is_it = [&](const llvm::APSInt& value) {
      return llvm::APSInt::isSameValue(value, enumerator->getInitVal());
    };
    return llvm::any_of(covered, is_it) ||
           Words(enumerator->getName()).has_any("count|max|last|end|size|unknown|undefined|invalid|sentinel");
  });
}

bool covers_every_enumerator(const SwitchStmt* choice, const EnumDecl* enumeration) {
  llvm::SmallVector<llvm::APSInt> covered;
  for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto* single = dyn_cast<CaseStmt>(label);
    if (single) covered.push_back(single->getLHS()->EvaluateKnownConstInt(enumeration->getASTContext()));
  }
  return covers_every_enumerator(covered, enumeration);
}

// Valid values can get past a chain of `if` that omits enumerators, just as they can reach a `default`.
Guard unless_states_remain(Guard guard, const Expr* subject, const Body& body) {
  const EnumDecl* enumeration = enumeration_of(subject);
  if (!enumeration) return guard;
  llvm::SmallVector<llvm::APSInt> covered;
  for (const Body::Node& node : body.nodes()) {
    const auto* link = dyn_cast<IfStmt>(node.stmt);
    if (!link || !link->getCond()) continue;
    scan(link->getCond(), [&](const Stmt* stmt) {
      const auto* reference = dyn_cast<DeclRefExpr>(stmt);
      const auto* enumerator = reference ? dyn_cast<EnumConstantDecl>(reference->getDecl()) : nullptr;
      if (enumerator && enumerator->getDeclContext() == enumeration) covered.push_back(enumerator->getInitVal());
      return true;
    });
  }
  guard.shape = covers_every_enumerator(covered, enumeration) ? Guard::Shape::exhausted : Guard::Shape::condition;
  return guard;
}

// As in `case closed: default: throw ...`.
bool shares_statement(const SwitchStmt* choice, const SwitchCase* fallback) {
  for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    if (label->getSubStmt() == fallback || fallback->getSubStmt() == label) return true;
  }
  return false;
}

const SwitchCase* label_of(const Stmt* stmt) {
  const auto* label = dyn_cast<SwitchCase>(stmt);
  while (label && !isa<DefaultStmt>(label) && isa<SwitchCase>(label->getSubStmt())) {
    label = cast<SwitchCase>(label->getSubStmt());
  }
  return label;
}

}  // namespace

Guard Guards::describe(const Expr* condition) const {
  Guard guard;
  guard.shape = Guard::Shape::condition;
  guard.location = catalog_.location(condition->getBeginLoc());
  guard.text = catalog_.source_text(condition->getSourceRange());
  guard.names = names_in(condition);
  const SourceManager& sources = catalog_.context().getSourceManager();
  scan(condition, [&](const Stmt* stmt) {
    const SourceLocation at = isa<Expr>(stmt) ? cast<Expr>(stmt)->getExprLoc() : SourceLocation();
    guard.is_of_macro = at.isInvalid() || (at.isMacroID() && !sources.isMacroArgExpansion(at));
    return guard.is_of_macro;
  });
  return guard;
}

Guard Guards::when(const Expr* condition) const {
  Guard guard = describe(condition);
  if (const ParmVarDecl* parameter = sole_parameter(condition)) guard.sole_parameter = catalog_.slot(parameter);
  return guard;
}

Guard Guards::otherwise(const Expr* subject, SourceLocation location, bool is_exhausted) const {
  Guard guard = describe(subject);
  guard.shape = is_exhausted ? Guard::Shape::exhausted : Guard::Shape::fallback;
  guard.location = catalog_.location(location);
  return guard;
}

Guard Guards::in_case(const SwitchStmt* choice, const SwitchCase* label) const {
  const Expr* subject = choice->getCond();
  if (const auto* single = dyn_cast<CaseStmt>(label)) {
    Guard guard = describe(subject);
    guard.location = catalog_.location(label->getBeginLoc());
    guard.names += names_in(single->getLHS());
    return guard;
  }
  const EnumDecl* enumeration = enumeration_of(subject);
  const bool is_exhausted =
      enumeration && covers_every_enumerator(choice, enumeration) && !shares_statement(choice, label);
  Guard guard = otherwise(subject, label->getBeginLoc(), is_exhausted);
  // Valid values can reach the `default` of a switch that omits enumerators.
  if (enumeration && guard.shape == Guard::Shape::fallback) guard.shape = Guard::Shape::condition;
  return guard;
}

std::optional<Guard> Guards::after(const Stmt* sibling) const {
  if (const auto* choice = dyn_cast<IfStmt>(sibling)) {
    if (choice->isConstexpr() || choice->isConsteval()) return std::nullopt;
    if (leaves(choice->getThen()) || leaves(choice->getElse())) return when(choice->getCond());
    return std::nullopt;
  }
  if (!contains<ReturnStmt, CoreturnStmt>(sibling)) return std::nullopt;
  if (const auto* choice = dyn_cast<SwitchStmt>(sibling)) {
    const EnumDecl* enumeration = enumeration_of(choice->getCond());
    const bool is_exhausted = enumeration && covers_every_enumerator(choice, enumeration);
    Guard guard = otherwise(choice->getCond(), choice->getBeginLoc(), is_exhausted);
    if (enumeration && !is_exhausted) guard.shape = Guard::Shape::condition;
    return guard;
  }
  if (!isa<CXXForRangeStmt, ForStmt, WhileStmt, DoStmt, CXXTryStmt>(sibling)) return std::nullopt;

  // A loop that did not return has found nothing, or has run out of attempts.
  const Expr* range = nullptr;
  if (const auto* each = dyn_cast<CXXForRangeStmt>(sibling)) range = each->getRangeInit();
  if (const auto* counted = dyn_cast<ForStmt>(sibling)) range = counted->getCond();
  if (const auto* loop = dyn_cast<WhileStmt>(sibling)) range = loop->getCond();
  if (const auto* loop = dyn_cast<DoStmt>(sibling)) range = loop->getCond();
  Guard guard = range ? describe(range) : Guard{};
  guard.shape = Guard::Shape::condition;
  guard.location = catalog_.location(sibling->getBeginLoc());
  return guard;
}

std::optional<Guard> Guards::after_siblings(int block, const Stmt* child) const {
  const auto* compound = cast<CompoundStmt>(body_.node(block).stmt);
  const int outer = body_.node(block).parent;
  const auto* choice = outer == Body::no_parent ? nullptr : dyn_cast<SwitchStmt>(body_.node(outer).stmt);
  const auto* first = compound->body_begin();
  for (const auto* at = llvm::find(compound->body(), child); at != compound->body_end(); --at) {
    if (const SwitchCase* label = choice ? label_of(*at) : nullptr) return in_case(choice, label);
    if (std::optional<Guard> guard = *at == child ? std::nullopt : after(*at)) {
      // Two or more `if (x == constant) return` in a row are treated as a switch.
      const auto subject = [&](const Stmt* stmt) {
        const auto* link = dyn_cast_or_null<IfStmt>(stmt);
        return link && leaves(link->getThen()) ? matched_subject(link->getCond()) : nullptr;
      };
      const Expr* matched = subject(*at);
      const auto* link = dyn_cast<IfStmt>(*at);
      if (matched && (subject(link->getElse()) || (at != first && subject(at[-1])))) {
        return unless_states_remain(otherwise(matched, link->getBeginLoc(), false), matched, body_);
      }
      return guard;
    }
    if (at == first) break;
  }
  return std::nullopt;
}

std::optional<Guard> Guards::nearest(int parent, const Stmt* child) const {
  const Stmt* stmt = body_.node(parent).stmt;
  if (isa<CompoundStmt>(stmt)) return after_siblings(parent, child);
  if (const auto* each = dyn_cast<CXXForRangeStmt>(stmt); each && child == each->getBody()) {
    return describe(each->getRangeInit());
  }
  const Branch branch = branch_taken(stmt, child);
  if (!branch.condition) return std::nullopt;
  if (const Expr* matched = branch.holds ? nullptr : matched_subject(branch.condition)) {
    const int outer = body_.node(parent).parent;
    const auto* previous = outer == Body::no_parent ? nullptr : dyn_cast<IfStmt>(body_.node(outer).stmt);
    if (previous && previous->getElse() == stmt && matched_subject(previous->getCond())) {
      return unless_states_remain(otherwise(matched, stmt->getBeginLoc(), false), matched, body_);
    }
  }
  return when(branch.condition);
}

Guard Guards::leading_to(int node) const {
  for (int parent = body_.node(node).parent; parent != Body::no_parent; parent = body_.node(node = parent).parent) {
    if (isa<CXXCatchStmt>(body_.node(parent).stmt)) break;
    if (std::optional<Guard> guard = nearest(parent, body_.node(node).stmt)) return *guard;
  }
  return {};
}

}  // namespace twolane::analyzer
