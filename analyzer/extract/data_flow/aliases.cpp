// Writes that reach a variable through another one: a pointer, a table of addresses, or an object with a reference.
#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

constexpr std::size_t most_targets = 32;
constexpr int deepest_table = 6;

using Targets = llvm::SmallVector<const Expr*, 2>;

bool is_changeable(const Expr* expr) {
  return expr && expr->isLValue() && !expr->getType().isConstQualified() && named_variable(expr);
}

// Adds the variables whose addresses are in a value, as they are in `{{"width", &width}, {"height", &height}}`.
void add_addresses(const Expr* value, Targets& targets, int depth = 0) {
  if (!value || depth > deepest_table || targets.size() >= most_targets) return;
  if (value->getType()->isPointerType() && value->getType()->getPointeeType().isConstQualified()) return;
  value = strip(value);
  if (const auto* address = dyn_cast<UnaryOperator>(value); address && address->getOpcode() == UO_AddrOf) {
    if (is_changeable(address->getSubExpr())) targets.push_back(address->getSubExpr());
  } else if (isa<ConditionalOperator, InitListExpr, CXXStdInitializerListExpr, CXXConstructExpr>(value)) {
    for (const Stmt* part : value->children())
      add_addresses(dyn_cast_or_null<Expr>(part), targets, depth + 1);
  }
}

// Adds the variables that a new object keeps references to, as in `Summer summer(total)`.
void add_references(const Expr* value, Targets& targets) {
  const CXXRecordDecl* record = class_of(value->getType());
  if (!record || !record->hasDefinition() || !isa<InitListExpr, CXXConstructExpr>(value)) return;
  for (const Stmt* part : value->children()) {
    const auto* given = dyn_cast_or_null<Expr>(part);
    if (is_changeable(given) && llvm::any_of(record->fields(), [&](const FieldDecl* field) {
          return field->getType()->isLValueReferenceType() &&
                 field->getType()->getPointeeType().getCanonicalType() == given->getType().getCanonicalType();
        })) {
      targets.push_back(given);
    }
  }
}

// The pointer or array that a pointer is copied from, as in `char* out = buffer + 4`; or null.
const Expr* copied_pointer(const Expr* value) {
  if (const auto* copy = dyn_cast<CXXConstructExpr>(value); copy && copy->getNumArgs() == 1)
    value = strip(copy->getArg(0));
  if (const auto* offset = dyn_cast<BinaryOperator>(value); offset && offset->isAdditiveOp())
    value = strip(offset->getLHS());
  const QualType type = value->getType();
  return isa<DeclRefExpr>(value) && (type->isArrayType() || type->isPointerType() || is_smart_pointer(type)) ? value
                                                                                                             : nullptr;
}

// A number or a text, whose whole value a write replaces.
bool is_plain(const Expr* target) {
  return target->getType()->isScalarType() || simple_name(class_of(target->getType())) == "basic_string";
}

}  // namespace

void DataFlow::note_aliases(const Expr* holder, const Expr* value) {
  const auto* name = dyn_cast<DeclRefExpr>(strip(holder));
  note_aliases(name ? name->getDecl() : nullptr, value);
}

// `holder` is null if the value is put where no later write can be traced to it.
void DataFlow::note_aliases(Variable holder, const Expr* value) {
  if (!value) return;
  Targets targets;
  add_addresses(value, targets);
  add_references(strip(value), targets);
  if (!holder) {
    for (const Expr* target : llvm::make_filter_range(targets, is_plain))
      assign(target, table_.join({current(target), 0}), Write::updates);
    return;
  }
  if (Symbols::shape_of(holder->getType()) == Symbol::Shape::pointer) {
    if (const Expr* source = copied_pointer(strip(value))) targets.push_back(source);
  }
  for (const Expr* target : targets)
    add_alias(holder, target);
}

void DataFlow::add_alias(Variable holder, const Expr* target) {
  if (auto& known = aliases_[holder]; known.size() < most_targets) known.push_back(target);
}

// A call that is given a table of addresses is taken to fill the variables from its other operands.
void DataFlow::fill_addresses(const Expr* argument, llvm::ArrayRef<TermId> operands) {
  Targets targets;
  add_addresses(argument, targets);
  for (const Expr* target : llvm::make_filter_range(targets, is_plain))
    assign(target, table_.join({0, table_.operation(Operator::arithmetic, operands)}), Write::updates);
}

// It is not known which of its targets the holder has at this time, so each may also keep its value.
void DataFlow::write_through(Variable holder, TermId value) {
  const bool is_first = written_through_.empty();
  if (!aliases_.contains(holder) || !written_through_.insert(holder).second) return;
  for (const Expr* target : aliases_.lookup(holder))
    assign(target, table_.join({current(target), value}), Write::updates);
  if (is_first) written_through_.clear();
}

}  // namespace twolane::analyzer
