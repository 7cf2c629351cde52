#include "tidy/fixes.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

#include "extract/body.hpp"
#include "model/words.hpp"
#include "tidy/context_fix.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

constexpr std::size_t longest_code = 6;

// Invalid if the expression is not written out in one file.
CharSourceRange written_range(const Expr* expr, const ASTContext& context) {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(expr->getSourceRange()), context.getSourceManager(),
                                  context.getLangOpts());
}

std::string written_text(const Expr* expr, const ASTContext& context) {
  return Lexer::getSourceText(written_range(expr, context), context.getSourceManager(), context.getLangOpts()).str();
}

bool is_in_macro_body(SourceLocation location, const SourceManager& sources) {
  return sources.getFileLoc(location) != sources.getSpellingLoc(location);
}

bool is_text(QualType type) {
  if (simple_name(class_of(type)) == "basic_string") return true;
  return (type->isPointerType() || type->isArrayType()) && type->getPointeeOrArrayElementType()->isCharType();
}

// An expression for the new exception's text, which says what the old one said.
std::string reason_for(const Expr* object, const std::string& code, const ASTContext& context) {
  const Expr* bare = strip(object);
  if (is_text(bare->getType())) return written_text(object, context);
  const CXXRecordDecl* record = class_of(object->getType());
  const Invocation construction = invocation_of(bare);
  if (record && record->isInStdNamespace() && isa<CXXConstructExpr>(bare) && construction.arguments.size() == 1) {
    const Expr* text = construction.arguments.front();
    if (is_text(text->getType()) && !written_text(text, context).empty()) return written_text(text, context);
  }
  if (is_standard_exception(record)) {
    const bool needs_parentheses =
        isa<AbstractConditionalOperator, UnaryOperator>(object->IgnoreUnlessSpelledInSource());
    const std::string text = written_text(object, context);
    return (needs_parentheses ? "(" + text + ")" : text) + ".what()";
  }
  std::string prose = code;
  std::ranges::replace(prose, '_', ' ');
  return '"' + prose + '"';
}

std::string code_for(const Finding& finding, const Expr* object) {
  std::string code = Words(finding.wording).snake_case(longest_code);
  const CXXRecordDecl* record = class_of(object->getType());
  if (code.empty() && record && !record->isInStdNamespace()) code = Words(simple_name(record)).snake_case(longest_code);
  return code.empty() ? "rejected" : code;
}

bool declares_errors_before(SourceLocation use, ASTContext& context) {
  for (const NamedDecl* space : context.getTranslationUnitDecl()->lookup(&context.Idents.get("twolane"))) {
    if (!isa<NamespaceDecl>(space)) continue;
    for (const NamedDecl* found : cast<NamespaceDecl>(space)->lookup(&context.Idents.get("InvariantError"))) {
      if (context.getSourceManager().isBeforeInTranslationUnit(found->getLocation(), use)) return true;
    }
  }
  return false;
}

std::optional<FixItHint> include_errors(SourceLocation use, ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(use);
  const llvm::StringRef before = sources.getBufferData(file).take_front(offset);
  const bool is_main_file = file == sources.getMainFileID();
  // A header cannot count on what its includer happened to include first.
  if (is_main_file ? declares_errors_before(use, context)
                   : before.contains("twolane/errors.hpp") || before.contains("twolane/twolane.hpp")) {
    return std::nullopt;
  }
  // After the last of the opening includes that no #if but a header guard encloses.
  std::size_t insertion = 0;
  int depth = 0;
  int guards = 0;
  for (const llvm::StringRef line : llvm::split(before, '\n')) {
    llvm::StringRef directive = line.trim();
    if (!directive.consume_front("#")) {
      if (directive.empty() || directive.starts_with("/") || directive.starts_with("*")) continue;
      break;
    }
    directive = directive.ltrim();
    if (directive.starts_with("if")) ++depth;
    if (directive.starts_with("endif")) --depth;
    const bool opens_guard = !is_main_file && insertion == 0 && depth == 1 && directive.starts_with("define");
    if (opens_guard) guards = 1;
    if (opens_guard ||
        (depth == guards && (directive.starts_with("include") || directive.starts_with("pragma once")))) {
      insertion = static_cast<std::size_t>(line.end() - before.begin()) + 1;
    }
  }
  return FixItHint::CreateInsertion(sources.getComposedLoc(file, insertion), "#include <twolane/errors.hpp>\n");
}

bool can_include_errors(const Preprocessor& preprocessor) {
  return llvm::any_of(preprocessor.getHeaderSearchInfo().search_dir_range(), [&](const DirectoryLookup& directory) {
    return preprocessor.getFileManager()
        .getOptionalFileRef(directory.getName().str() + "/twolane/errors.hpp")
        .has_value();
  });
}

std::vector<Fix> fixes_for_throw(const Finding& finding, const CXXThrowExpr* thrown, ASTContext& context,
                                 const Preprocessor& preprocessor) {
  const Expr* object = thrown->getSubExpr();
  const CharSourceRange range = written_range(object, context);
  if (range.isInvalid() || is_in_macro_body(thrown->getThrowLoc(), context.getSourceManager())) return {};
  const std::string code = code_for(finding, object);
  const std::string reason = reason_for(object, code, context);
  const std::optional<FixItHint> include = include_errors(range.getBegin(), context);
  if (include && !can_include_errors(preprocessor)) return {};
  const auto fix = [&](FixKind kind, std::string title, const std::string& replacement) {
    Fix result{std::move(title), {FixItHint::CreateReplacement(range, replacement)}, kind};
    if (include) result.edits.push_back(*include);
    return result;
  };
  return {
      fix(FixKind::domain, "if it is a business rule, throw a DomainError",
          "twolane::DomainError(\"" + code + "\", " + reason + ")"),
      fix(FixKind::infrastructure, "if a retry could succeed, throw an InfrastructureError",
          "twolane::InfrastructureError(" + reason + ")"),
      fix(FixKind::invariant, "if it is a bug, throw an InvariantError", "twolane::InvariantError(" + reason + ")")};
}

// generic_rejection repeats the message's JSON, which a message with a codec of its own need not have.
bool has_own_codec(const CallExpr* subscribe, ASTContext& context) {
  const auto types = type_arguments(subscribe->getDirectCallee()->getTemplateSpecializationArgs());
  const DeclContext* runtime = subscribe->getDirectCallee()->getEnclosingNamespaceContext();
  const auto* traits = runtime->lookup(&context.Idents.get("MessageTraits")).find_first<ClassTemplateDecl>();
  return traits && llvm::any_of(traits->specializations(), [&](const ClassTemplateSpecializationDecl* one) {
           return class_of(type_arguments(one).front()) == class_of(types.front()) && one->hasDefinition() &&
                  !one->getDefinition()->lookup(&context.Idents.get("decode")).empty();
         });
}

std::vector<Fix> fixes_for_subscription(const Finding& finding, const CallExpr* call, ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  if (is_in_macro_body(call->getRParenLoc(), sources)) return {};
  // In a wrapper that forwards a pack of options, other callers may be passing a mapper already.
  const SourceLocation end = sources.getFileLoc(call->getRParenLoc());
  const auto [file, offset] = sources.getDecomposedLoc(end);
  if (sources.getBufferData(file).take_front(offset).rtrim().ends_with("...")) return {};

  const Expr* replaced = nullptr;
  for (const Expr* option : llvm::drop_begin(call->arguments())) {
    if (is_one_of(simple_name(class_of(option->getType())), "OnError|NeverRejects")) replaced = option;
  }
  if (replaced && written_range(replaced, context).isInvalid()) return {};
  const auto fix = [&](std::string title, const std::string& option) {
    return Fix{std::move(title),
               {replaced ? FixItHint::CreateReplacement(written_range(replaced, context), option)
                         : FixItHint::CreateInsertion(end, ", " + option)}};
  };
  std::vector<Fix> fixes;
  if (!has_own_codec(call, context)) {
    fixes.push_back(fix("to publish a rejection, add on_error(twolane::generic_rejection)",
                        "twolane::on_error(twolane::generic_rejection)"));
    fixes.back().kind = FixKind::mapper;
  }
  if (!finding.domain_error_escapes) {
    fixes.push_back(fix("if no business rule can refuse it, mark it never_rejects", "twolane::never_rejects"));
  }
  return fixes;
}

}  // namespace

std::vector<Fix> fixes_for(const Finding& finding, const Expr* expression, ASTContext& context,
                           const Preprocessor& preprocessor) {
  const auto* thrown = dyn_cast_or_null<CXXThrowExpr>(expression);
  const auto* call = dyn_cast_or_null<CallExpr>(expression);
  if (finding.check == Check::non_domain_throw && thrown)
    return fixes_for_throw(finding, thrown, context, preprocessor);
  if (finding.check == Check::missing_on_error && call) return fixes_for_subscription(finding, call, context);
  if (finding.check == Check::send_outside_context && call) return fixes_for_send(call, context);
  return {};
}

}  // namespace twolane::analyzer
