#include "extract/catalog.hpp"

#include <clang/AST/CXXInheritance.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include "extract/catch_matching.hpp"
#include "extract/extract.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

void flatten(llvm::ArrayRef<TemplateArgument> arguments, llvm::SmallVector<QualType>& types) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) flatten(argument.pack_elements(), types);
  }
}

const Decl* enclosing(const Decl* decl) {
  const DeclContext* scope = decl->getDeclContext();
  while (scope && !isa<NamedDecl>(scope))
    scope = scope->getParent();
  return cast_or_null<Decl>(scope);
}

void collect_bases(const CXXRecordDecl* record, bool only_public, llvm::SmallVector<const CXXRecordDecl*>& bases) {
  for (const CXXBaseSpecifier& specifier : record->bases()) {
    const CXXRecordDecl* base = class_of(specifier.getType());
    if (!base || llvm::is_contained(bases, base)) continue;
    if (only_public && specifier.getAccessSpecifier() != AS_public) continue;
    bases.push_back(base);
    collect_bases(base, only_public, bases);
  }
}

// Libraries that are often copied in as one header, to any folder. What a project specialises in them is its own.
bool is_in_well_known_library(const Decl* decl, llvm::StringRef outermost) {
  if (!is_one_of(outermost,
                 "nlohmann|fmt|spdlog|httplib|rapidjson|simdjson|picojson|cereal|toml|pugi|tinyxml2|CLI|"
                 "cxxopts|magic_enum|moodycamel|gsl|tl|absl|boost|asio|Catch|doctest")) {
    return false;
  }
  const SourceManager& sources = decl->getASTContext().getSourceManager();
  for (; decl; decl = enclosing(decl)) {
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(decl);
    if (!instance) continue;
    const CXXRecordDecl* pattern = instance->getTemplateInstantiationPattern();
    const auto file_of = [&](const Decl* one) {
      return sources.getFileID(sources.getExpansionLoc(one->getLocation()));
    };
    if (file_of(pattern ? pattern : instance) != file_of(instance->getSpecializedTemplate())) return false;
  }
  return true;
}

// With `only_public`, those that the class converts to.
llvm::SmallVector<const CXXRecordDecl*> bases_of(const CXXRecordDecl* record, bool only_public) {
  llvm::SmallVector<const CXXRecordDecl*> bases;
  if (record) collect_bases(record, only_public, bases);
  if (only_public) llvm::erase_if(bases, [&](const CXXRecordDecl* base) { return is_ambiguous_base(record, base); });
  return bases;
}

}  // namespace

llvm::StringRef simple_name(const NamedDecl* decl) { return decl && decl->getIdentifier() ? decl->getName() : ""; }

const CXXRecordDecl* class_of(QualType type) {
  if (type.isNull()) return nullptr;
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

llvm::SmallVector<QualType> type_arguments(const TemplateArgumentList* arguments) {
  llvm::SmallVector<QualType> types;
  if (arguments) flatten(arguments->asArray(), types);
  return types;
}

llvm::SmallVector<QualType> type_arguments(const CXXRecordDecl* record) {
  const auto* specialization = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  return type_arguments(specialization ? &specialization->getTemplateArgs() : nullptr);
}

bool is_nothrow(const FunctionDecl* function) {
  const auto* prototype = function->getType()->getAs<FunctionProtoType>();
  if (!prototype) return false;
  const ExceptionSpecificationType kind = prototype->getExceptionSpecType();
  if (isUnresolvedExceptionSpec(kind) || kind == EST_Unparsed) return isa<CXXDestructorDecl>(function);
  return prototype->isNothrow();
}

bool is_standard_exception(const CXXRecordDecl* record) {
  if (!record) return false;
  return (record->isInStdNamespace() && simple_name(record) == "exception") ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) {
           return base.getAccessSpecifier() == AS_public && is_standard_exception(class_of(base.getType()));
         });
}

Catalog::Catalog(ASTContext& context, const SourceTree& tree, Unit& unit)
    : context_(context),
      sources_(context.getSourceManager()),
      printing_(context.getPrintingPolicy()),
      tree_(tree),
      unit_(unit) {
  printing_.SuppressUnwrittenScope = true;
  printing_.AnonymousTagLocations = false;
  printing_.SuppressTagKeyword = true;
  unit_.file = path(sources_.getMainFileID());
}

std::string Catalog::path(FileID file) const { return path_of(file, sources_); }

Catalog::File Catalog::file(SourceLocation location) {
  const FileID key = sources_.getFileID(location);
  if (const auto known = files_.find(key); known != files_.end()) return known->second;
  File result;
  if (const std::string name = path(key); !name.empty()) {
    const bool is_project = name == unit_.file || tree_.is_own(name, sources_.isInSystemHeader(location));
    result = {id_of(name), id_of(tree_.portable(name)), is_project};
    // The files of libraries are listed only when a summary names a place in one.
    if (is_project && listed_files_.try_emplace(result.id, key).second) unit_.files.push_back(name);
  }
  return files_[key] = result;
}

Id Catalog::portable_file(SourceLocation location) {
  return location.isInvalid() ? 0 : file(sources_.getFileLoc(location)).portable_id;
}

bool Catalog::is_project_file(SourceLocation location) {
  if (location.isInvalid()) return false;
  return file(sources_.getExpansionLoc(location)).is_project;
}

Location Catalog::location(SourceLocation location) {
  if (location.isInvalid()) return {};
  location = sources_.getFileLoc(location);
  const Id file_id = file(location).id;
  if (file_id == 0) return {};
  const FileID key = sources_.getFileID(location);
  if (listed_files_.try_emplace(file_id, key).second) unit_.files.push_back(path(key));
  return {file_id, sources_.getSpellingLineNumber(location), sources_.getSpellingColumnNumber(location)};
}

std::vector<Location> Catalog::macro_bodies(SourceLocation at) {
  std::vector<Location> bodies;
  for (; at.isMacroID(); at = sources_.getImmediateExpansionRange(at).getBegin()) {
    const SourceLocation spelled = sources_.getSpellingLoc(at);
    if (is_project_file(spelled)) bodies.push_back(location(spelled));
  }
  return bodies;
}

bool Catalog::is_in_assertion(SourceLocation at) const {
  for (; at.isMacroID(); at = sources_.getImmediateExpansionRange(at).getBegin()) {
    const Words name(Lexer::getImmediateMacroName(at, sources_, context_.getLangOpts()));
    if (name.has_any("assert*|dcheck|invariant|unreachable|bug")) return true;
  }
  return false;
}

std::string Catalog::source_text(SourceRange range) const {
  constexpr std::size_t longest = 100;
  const LangOptions& language = context_.getLangOpts();
  llvm::StringRef text = Lexer::getSourceText(CharSourceRange::getTokenRange(range), sources_, language);
  if (text.empty() && range.isValid()) {
    text = Lexer::getSourceText(sources_.getExpansionRange(range), sources_, language);
  }
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text.take_front(4 * longest), words);
  std::string result;
  for (const llvm::StringRef word : words) {
    if (!result.empty()) result += ' ';
    if (result.size() + word.size() > longest) return result + "...";
    result += word;
  }
  return result;
}

Type::Home Catalog::home(const Decl* decl) {
  if (const auto known = homes_.find(decl); known != homes_.end()) return known->second;
  llvm::StringRef outermost;
  for (const DeclContext* scope = decl->getDeclContext(); scope; scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = simple_name(space);
  }
  const Decl* written = decl;
  if (const auto* function = dyn_cast<FunctionDecl>(decl); function && function->getDefinition()) {
    written = function->getDefinition();
  } else if (const auto* tag = dyn_cast<TagDecl>(decl); tag && tag->getDefinition()) {
    written = tag->getDefinition();
  }
  // Clang declares builtins and the global allocation functions at their first use, in the project's own file.
  const bool is_builtin = isa<FunctionDecl>(written) && written->isImplicit() && !isa<CXXMethodDecl>(written);
  Type::Home result = Type::Home::library;
  if (outermost == "twolane") {
    result = Type::Home::runtime;
  } else if (!is_builtin && is_project_file(written->getLocation()) &&
             (sources_.isInMainFile(written->getLocation()) || !is_in_well_known_library(written, outermost))) {
    result = Type::Home::project;
  } else if (is_one_of(outermost, "std|__gnu_cxx|__cxxabiv1|__pstl")) {
    result = Type::Home::standard;
  }
  return homes_[decl] = result;
}

bool Catalog::is(const NamedDecl* decl, Type::Home where, std::string_view names) {
  return decl && is_one_of(simple_name(decl), names) && home(decl) == where;
}

Id Catalog::position(SourceLocation at) {
  if (at.isInvalid()) return 0;
  const Location written = location(at);
  Id result = combine(portable_file(at), (Id{written.line} << 32U) | written.column);
  // One macro call can expand to many lambdas.
  for (; at.isMacroID(); at = sources_.getImmediateExpansionRange(at).getBegin()) {
    const SourceLocation spelled = sources_.getSpellingLoc(at);
    if (!sources_.isWrittenInScratchSpace(spelled)) result = combine(result, sources_.getFileOffset(spelled));
  }
  return result;
}

Id Catalog::id(const Decl* decl) {
  if (!decl) return 0;
  decl = decl->getCanonicalDecl();
  // The placeholder ends the cycle of a function whose signature names one of its own local types.
  if (const auto [known, is_new] = ids_.try_emplace(decl, 1); !is_new) return known->second;
  const Id result = compute_id(decl);
  return ids_[decl] = result;
}

Id Catalog::compute_id(const Decl* decl) {
  const auto* named = dyn_cast<NamedDecl>(decl);
  if (!named) return position(decl->getLocation());
  const Id scope = id(enclosing(decl));
  if (const auto* function = dyn_cast<FunctionDecl>(decl)) return function_id(function, scope);

  Id result = combine(scope, id_of(simple_name(named)));
  if (const auto* space = dyn_cast<NamespaceDecl>(decl)) {
    // The standard library's inline namespaces are left out, so that its types can be named without a declaration.
    return space->isInline() && space->isStdNamespace() ? scope : result;
  }
  if (simple_name(named).empty() || decl->getParentFunctionOrMethod()) {
    result = combine(result, position(decl->getLocation()));
  } else if (!named->isExternallyVisible() && decl->getDeclContext()->isFileContext()) {
    result = combine(result, portable_file(decl->getLocation()));
  }
  if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(decl)) {
    result = combine(result, id(specialization->getTemplateArgs().asArray()));
  } else if (const auto* variable = dyn_cast<VarTemplateSpecializationDecl>(decl)) {
    result = combine(result, id(variable->getTemplateArgs().asArray()));
  }
  return result;
}

Id Catalog::function_id(const FunctionDecl* function, Id scope) {
  if (function->isExternC() || function->isMain()) return id_of(simple_name(function));
  Id result = scope;
  if (const auto* conversion = dyn_cast<CXXConversionDecl>(function)) {
    result = combine(result, id(conversion->getConversionType()));
  } else if (function->getIdentifier()) {
    result = combine(result, id_of(function->getName()));
  } else {
    result = combine(combine(result, isa<CXXDestructorDecl>(function)), function->getOverloadedOperator());
  }
  for (const ParmVarDecl* parameter : function->parameters())
    result = combine(result, id(parameter->getType()));
  if (const auto* method = dyn_cast<CXXMethodDecl>(function)) {
    result = combine(combine(result, method->isConst()), method->getRefQualifier());
  } else if (!function->isExternallyVisible()) {
    const FunctionDecl* definition = function->getDefinition();
    result = combine(result, portable_file((definition ? definition : function)->getLocation()));
  }
  if (const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs()) {
    result = combine(result, id(arguments->asArray()));
  }
  return result;
}

Id Catalog::id(llvm::ArrayRef<TemplateArgument> arguments) {
  Id result = arguments.size();
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) {
      const QualType type = argument.getAsType();
      result = combine(combine(result, id(type)), type.isConstQualified());
    } else if (argument.getKind() == TemplateArgument::Pack) {
      result = combine(result, id(argument.pack_elements()));
    } else if (argument.getKind() == TemplateArgument::Integral) {
      result = combine(result, argument.getAsIntegral().getLimitedValue());
    } else if (argument.getKind() == TemplateArgument::Declaration &&
               !isa<TemplateParamObjectDecl>(argument.getAsDecl())) {
      result = combine(result, id(argument.getAsDecl()));
    } else {
      std::string text;
      llvm::raw_string_ostream stream(text);
      argument.print(printing_, stream, true);
      result = combine(result, id_of(text));
    }
  }
  return result;
}

// The type's own qualifiers do not count.
Id Catalog::id(QualType qualified) {
  if (qualified.isNull()) return 0;
  const clang::Type* type = qualified.getCanonicalType().getTypePtr();
  if (const TagDecl* tag = type->getAsTagDecl()) return id(tag);
  if (const auto known = ids_.find(type); known != ids_.end()) return known->second;
  Id result = 0;
  if (const QualType pointee = type->getPointeeType(); !pointee.isNull()) {
    const Id shape = type->isLValueReferenceType() ? 1 : type->isRValueReferenceType() ? 2 : 3;
    result = combine(combine(shape, pointee.isConstQualified()), id(pointee));
  } else if (const auto* prototype = dyn_cast<FunctionProtoType>(type)) {
    result = combine(4, id(prototype->getReturnType()));
    for (const QualType parameter : prototype->getParamTypes())
      result = combine(result, id(parameter));
  } else {
    result = id_of(QualType(type, 0).getAsString(printing_));
  }
  return ids_[type] = result;
}

Id Catalog::slot(const ValueDecl* variable) {
  if (const auto* parameter = dyn_cast<ParmVarDecl>(variable)) {
    return parameter_slot(id(dyn_cast<FunctionDecl>(parameter->getDeclContext())), parameter->getFunctionScopeIndex());
  }
  if (isa<FieldDecl>(variable) && is(variable, Type::Home::runtime, "fail_policy")) return bus_policy_slot();
  return id(variable);
}

std::string Catalog::display_name(const NamedDecl* decl) const {
  const auto* method = dyn_cast<CXXMethodDecl>(decl);
  if (method && method->getParent()->isLambda()) {
    const Decl* owner = method->getParent();
    while ((owner = enclosing(owner)) && !isa<FunctionDecl>(owner)) {
    }
    const std::string outer = owner ? display_name(cast<FunctionDecl>(owner)) : "";
    return outer.empty() ? "(lambda)" : outer + "::(lambda)";
  }
  std::string name = decl->getNameAsString();
  for (const Decl* scope = enclosing(decl); scope; scope = enclosing(scope)) {
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    const llvm::StringRef part = simple_name(cast<NamedDecl>(scope));
    if (!part.empty() && !(space && space->isInline())) name.insert(0, part.str() + "::");
  }
  return name;
}

std::string Catalog::display_name(QualType type) const {
  return type.getNonReferenceType().getCanonicalType().getUnqualifiedType().getAsString(printing_);
}

Id Catalog::describe(QualType type) {
  type = type.getNonReferenceType();
  if (const CXXRecordDecl* record = class_of(type)) return describe(record);
  const bool is_pointer = type->isPointerType() || type->isMemberPointerType();
  Id result = is_pointer ? pointer_id(*this, type) : id(type);
  if (type->isNullPtrType()) result = null_pointer_type();
  if (!described_.insert(result).second) return result;
  Type entry;
  entry.id = result;
  entry.name = display_name(type);
  if (const TagDecl* tag = type->getAsTagDecl()) entry.home = home(tag);
  entry.is_pointer = is_pointer;
  if (is_pointer) {
    const CXXRecordDecl* pointee = type->isPointerType() ? class_of(type->getPointeeType()) : nullptr;
    entry.public_bases = pointer_conversions(*this, type, bases_of(pointee, true));
  }
  unit_.types.push_back(std::make_shared<const Type>(std::move(entry)));
  return result;
}

Id Catalog::describe(const CXXRecordDecl* record) {
  const Id result = id(record);
  record = record->getDefinition();
  if (!record || !described_.insert(result).second) return result;
  Type entry;
  entry.id = result;
  entry.name = display_name(record);
  if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(record)) {
    llvm::raw_string_ostream stream(entry.name);
    printTemplateArgumentList(stream, specialization->getTemplateArgs().asArray(), printing_);
  }
  entry.home = home(record);
  entry.is_abstract = record->isAbstract();
  for (const bool only_public : {false, true}) {
    for (const CXXRecordDecl* base : bases_of(record, only_public))
      (only_public ? entry.public_bases : entry.bases).push_back(describe(base));
  }
  if (entry.home == Type::Home::project && record->isPolymorphic()) add_overrides(record, entry);
  unit_.types.push_back(std::make_shared<const Type>(std::move(entry)));
  return result;
}

void Catalog::add_overrides(const CXXRecordDecl* record, Type& type) {
  CXXFinalOverriderMap overriders;
  record->getFinalOverriders(overriders);
  for (const auto& [method, subobjects] : overriders) {
    for (const auto& subobject : subobjects) {
      for (const UniqueVirtualMethod& overrider : subobject.second) {
        if (overrider.Method->isPureVirtual() || !is_project(overrider.Method)) continue;
        type.overrides.push_back({id(method), id(overrider.Method)});
        want(overrider.Method);
      }
    }
  }
}

void Catalog::want(const Decl* decl) {
  if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
    const FunctionDecl* definition = nullptr;
    if (!function->hasBody(definition) || definition->isDependentContext()) return;
    decl = definition;
  } else if (const auto* variable = dyn_cast<VarDecl>(decl)) {
    const VarDecl* definition = nullptr;
    if (!variable->getAnyInitializer(definition) || definition->isTemplated()) return;
    decl = definition;
  }
  if (is_project(decl) && seen_.insert(decl).second) wanted_.push_back(decl);
}

const Decl* Catalog::next_wanted() { return next_ < wanted_.size() ? wanted_[next_++] : nullptr; }

}  // namespace twolane::analyzer
