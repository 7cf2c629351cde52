#include "extract/data_flow/symbols.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

bool is_stream(const CXXRecordDecl* record) {
  return record && ((record->isInStdNamespace() && simple_name(record) == "ios_base") ||
                    llvm::any_of(record->bases(),
                                 [](const CXXBaseSpecifier& base) { return is_stream(class_of(base.getType())); }));
}

bool declares(const CXXRecordDecl* record, OverloadedOperatorKind symbol) {
  if (!record) return false;
  return !record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(symbol)).empty() ||
         llvm::any_of(record->bases(),
                      [&](const CXXBaseSpecifier& base) { return declares(class_of(base.getType()), symbol); });
}

// Whether it is a template such as `Ref<T>`, which has `->` and keeps a `T*`. An iterator also has `++`.
bool wraps_pointer(const CXXRecordDecl* record, QualType pointee) {
  if (!declares(record, OO_Arrow) || declares(record, OO_PlusPlus)) return false;
  const auto is_it = [&](const FieldDecl* field) {
    return field->getType()->isPointerType() && field->getType()->getPointeeType().getCanonicalType() == pointee;
  };
  const auto keeps_it = [&](const CXXRecordDecl* owner) { return owner && llvm::any_of(owner->fields(), is_it); };
  return keeps_it(record) || llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) {
           return keeps_it(class_of(base.getType()));
         });
}

// Null unless `type` is a pointer, plain or smart.
QualType pointee_of(QualType type) {
  if (type->isPointerType()) return type->getPointeeType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto arguments = type_arguments(record);
  if (arguments.empty()) return {};
  const bool is_smart =
      simple_name(record).ends_with("_ptr") || wraps_pointer(class_of(type), arguments.front().getCanonicalType());
  return is_smart ? arguments.front() : QualType();
}

}  // namespace

Symbol::Shape Symbols::shape_of(QualType type) {
  using enum Symbol::Shape;
  type = type.getNonReferenceType();
  if (type->isVoidType()) return nothing;
  if (type->isBooleanType()) return boolean;
  if (type->isEnumeralType()) return enumeration;
  if (type->isArithmeticType()) return number;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool is_function = record && record->isInStdNamespace() && simple_name(record).ends_with("function");
  if (is_function || type->isMemberPointerType() || !pointee_of(type).isNull()) return pointer;
  return is_stream(class_of(type)) ? stream : object;
}

Id Symbols::of(const ValueDecl* decl) {
  if (const auto known = ids_.find(decl); known != ids_.end()) return known->second;
  Symbol symbol;
  symbol.home = catalog_.home(decl);
  symbol.name = simple_name(decl);
  QualType type = decl->getType();
  if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    symbol.name = isa<CXXConversionDecl>(function) ? catalog_.display_name(method->getParent()) + "::operator T"
                                                   : catalog_.display_name(function);
    symbol.is_c = function->isExternC();
    symbol.is_const = method && method->isConst();
    symbol.is_constructor = isa<CXXConstructorDecl>(function);
    type = symbol.is_constructor ? method->getFunctionObjectParameterType() : function->getReturnType();
  }
  symbol.shape = shape_of(type);
  const QualType pointee = pointee_of(type.getNonReferenceType());
  const QualType target = pointee.isNull() ? type.getNonReferenceType() : pointee;
  if (isa<ParmVarDecl>(decl)) {
    symbol.is_const = target.isConstQualified() || (pointee.isNull() && !type->isLValueReferenceType());
  }
  if (isa<FieldDecl>(decl)) symbol.is_const = target.isConstQualified() || !type->isLValueReferenceType();
  if (const TagDecl* tag = target->getAsTagDecl()) {
    const NamedDecl* alias = tag->getTypedefNameForAnonDecl();
    symbol.type = alias || tag->getIdentifier() ? catalog_.display_name(alias ? alias : tag) : "";
    symbol.type_home = catalog_.home(tag);
  }
  // Fields and globals each need their own id. Other declarations with equal properties share one symbol.
  const auto* variable = dyn_cast<VarDecl>(decl);
  if (isa<FieldDecl>(decl) || (variable && variable->hasGlobalStorage())) symbol.id = catalog_.id(decl);
  return ids_[decl] = enter(std::move(symbol));
}

Id Symbols::named(llvm::StringRef name) {
  Symbol symbol;
  symbol.name = name;
  return enter(std::move(symbol));
}

Id Symbols::enter(Symbol symbol) {
  if (symbol.id == 0) {
    const Id flags = (static_cast<Id>(symbol.shape) << 8U) | (static_cast<Id>(symbol.home) << 4U) |
                     (Id{symbol.is_c} << 1U) | Id{symbol.is_const};
    symbol.id = combine(combine(id_of(symbol.name), id_of(symbol.type)), flags);
  }
  const auto [entry, is_new] = symbols_.try_emplace(symbol.id);
  if (is_new) entry->second = std::make_shared<const Symbol>(std::move(symbol));
  return entry->first;
}

void Symbols::keep(Id symbol) {
  const auto found = symbols_.find(symbol);
  if (found != symbols_.end() && found->second) unit_.symbols.push_back(std::exchange(found->second, nullptr));
}

}  // namespace twolane::analyzer
