#include "extract/extract.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

#include "extract/summariser/summariser.hpp"
#include "link/test_names.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

void add_members(const Decl* decl, std::vector<const Decl*>& members) {
  if (const auto* functions = dyn_cast<FunctionTemplateDecl>(decl)) {
    llvm::append_range(members, functions->specializations());
  } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(decl)) {
    llvm::append_range(members, classes->specializations());
  } else if (const auto* befriended = dyn_cast<FriendDecl>(decl)) {
    if (isa_and_nonnull<FunctionDecl>(befriended->getFriendDecl())) members.push_back(befriended->getFriendDecl());
  } else if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(decl)) {
    const auto* scope = cast<DeclContext>(decl);
    if (!scope->isDependentContext()) llvm::append_range(members, scope->decls());
  }
}

void want_definitions(ASTContext& context, Catalog& catalog) {
  std::vector<const Decl*> pending;
  llvm::append_range(pending, context.getTraversalScope());
  llvm::DenseSet<const Decl*> seen;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const Decl* decl = pending[next];
    if (!isa<TranslationUnitDecl>(decl) && !catalog.is_project_file(decl->getLocation())) continue;
    if (decl->isInvalidDecl() || !seen.insert(decl).second) continue;
    if (simple_name(dyn_cast<NamespaceDecl>(decl)) == "twolane" && decl->getDeclContext()->isTranslationUnit())
      continue;
    if (isa<FunctionDecl, VarDecl>(decl) && !decl->isImplicit()) catalog.want(decl);
    const auto* record = dyn_cast<CXXRecordDecl>(decl);
    if (record && record->isThisDeclarationADefinition() && !record->isDependentContext() && record->isPolymorphic()) {
      catalog.describe(record);
    }
    add_members(decl, pending);
  }
}

bool has_any_macro(const ASTContext& context, std::initializer_list<const char*> macros) {
  return llvm::any_of(macros, [&](const char* macro) {
    const auto found = context.Idents.find(macro);
    return found != context.Idents.end() && found->getValue()->hadMacroDefinition();
  });
}

// Products include a framework too, as for FRIEND_TEST. The summaries have shown whether the unit calls one.
bool is_test(const Unit& unit, const ASTContext& context) {
  const bool has_doctest = has_any_macro(context, {"DOCTEST_TEST_CASE"});
  if (is_named_as_test(unit.file) || is_in_test_folder(unit.file)) {
    return unit.is_test || has_doctest ||
           has_any_macro(context, {"GTEST_TEST", "INTERNAL_CATCH_TESTCASE", "BOOST_AUTO_TEST_CASE"});
  }
  // With doctest, a product's `main` may run the tests before it does its own work.
  const auto is_working_main = [](const auto& function) {
    return function->role == Function::Role::main &&
           (!function->subscriptions.empty() ||
            llvm::any_of(function->calls, [](const Call& call) { return call.declared_in != 0; }));
  };
  return unit.is_test && !(has_doctest && llvm::any_of(unit.functions, is_working_main));
}

bool loads_plugins(ASTContext& context) {
  for (const char* name : {"dlopen", "dlmopen", "lt_dlopen", "lt_dlopenext", "g_module_open", "uv_dlopen"}) {
    for (const NamedDecl* function : context.getTranslationUnitDecl()->lookup(&context.Idents.get(name))) {
      if (function->isReferenced()) return true;
    }
  }
  return has_any_macro(context, {"BOOST_DLL_SHARED_LIBRARY_HPP", "QPLUGINLOADER_H", "Foundation_ClassLoader_INCLUDED"});
}

bool says_nothing(const Function& initializer) {
  return initializer.calls.empty() && initializer.flows.empty() && initializer.references.empty() &&
         initializer.constructs.empty();
}

}  // namespace

std::string path_of(FileID file, const SourceManager& sources) {
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry) return {};
  llvm::SmallString<256> name(entry->getName());
  sources.getFileManager().makeAbsolutePath(name);
  return canonical_path(name.str().str());
}

bool OwnFiles::hold(SourceLocation location, const SourceManager& sources) {
  if (location.isInvalid()) return false;
  location = sources.getExpansionLoc(location);
  const auto [entry, is_new] = known_.try_emplace(sources.getFileID(location));
  if (is_new) entry->second = tree_.is_own(path_of(entry->first, sources), sources.isInSystemHeader(location));
  return entry->second;
}

Extraction extract(ASTContext& context, const SourceTree& tree) {
  Extraction result;
  UnitScope scope(context, tree, result);
  result.has_errors = context.getDiagnostics().hasUncompilableErrorOccurred();
  result.unit.loads_plugins = loads_plugins(context);
  if (!result.has_errors) want_definitions(context, scope.catalog);
  while (const Decl* decl = result.has_errors ? nullptr : scope.catalog.next_wanted()) {
    Function summary = Summariser(decl, scope).run();
    if (summary.role == Function::Role::initializer && says_nothing(summary)) continue;
    result.unit.functions.push_back(std::make_shared<const Function>(std::move(summary)));
  }
  result.unit.is_test = is_test(result.unit, context);
  if (result.has_errors) {
    result.unit.functions.clear();
    result.expressions.clear();
  }
  result.files = scope.catalog.listed_files();
  result.files[id_of(result.unit.file)] = context.getSourceManager().getMainFileID();
  return result;
}

}  // namespace twolane::analyzer
