// The checks are one class: each reports its own share of one analysis, which the first of them to run makes.
#include "tidy/checks.hpp"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>

#include "rules/sources.hpp"
#include "tidy/fixes.hpp"
#include "tidy/unit_analysis.hpp"

namespace twolane::analyzer {
namespace {

using clang::ast_matchers::MatchFinder;
using clang::tidy::ClangTidyContext;

// The checks of one translation unit are created one after another on one thread, and destroyed together.
std::shared_ptr<UnitAnalysis> shared_analysis(ClangTidyContext& context, Host& host) {
  thread_local std::weak_ptr<UnitAnalysis> latest;
  thread_local const ClangTidyContext* latest_context = nullptr;
  std::shared_ptr<UnitAnalysis> analysis = latest.lock();
  if (analysis && latest_context == &context && !analysis->has_run()) return analysis;

  const auto lookup = [&](const std::string& key) -> std::optional<std::string> {
    const auto& given = context.getOptions().CheckOptions;
    const auto found = given.find(key);
    return found == given.end() ? std::nullopt : std::optional(found->getValue().Value);
  };
  std::vector<std::string> errors;
  Options options = read_options(lookup, errors);
  for (const Check check : all_checks) {
    options.enabled.at(static_cast<std::size_t>(check)) = context.isCheckEnabled(name_of(check));
  }
  analysis = std::make_shared<UnitAnalysis>(host, std::move(options), std::move(errors));
  latest = analysis;
  latest_context = &context;
  return analysis;
}

// GCC and Clang mangle the name of `store<bool>` differently, so LLVM's copy of it cannot be linked.
llvm::StringRef as_text(bool value) { return value ? "true" : "false"; }

class FindingCheck : public clang::tidy::ClangTidyCheck {
 public:
  FindingCheck(Check check, ClangTidyContext* context, Host& host)
      : ClangTidyCheck(name_of(check), context), check_(check), analysis_(shared_analysis(*context, host)) {}

  bool isLanguageVersionSupported(const clang::LangOptions& language) const override { return language.CPlusPlus; }

  void registerMatchers(MatchFinder* finder) override {
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void registerPPCallbacks(const clang::SourceManager& /*sources*/, clang::Preprocessor* preprocessor,
                           clang::Preprocessor* /*module_expander*/) override {
    preprocessor_ = preprocessor;
  }

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap& stored) override {
    const analyzer::Options& options = analysis_->options();
    if (check_ == Check::non_domain_throw) {
      Options.store(stored, "StrictMode", as_text(options.strict));
      Options.store(stored, "Confidence", name_of(options.confidence));
      Options.store(stored, "RefusingCalls", options.refusing_calls.text());
      Options.store(stored, "DomainBases", options.domain_bases.text());
      Options.store(stored, "InfrastructureTypes", options.infrastructure_types.text());
      Options.store(stored, "Handlers", options.handlers.text());
    } else if (check_ == Check::unheard_rejection) {
      Options.store(stored, "Enabled", as_text(options.report_unheard));
      Options.store(stored, "HeardElsewhere", options.heard_elsewhere.text());
    }
  }

  void check(const MatchFinder::MatchResult& result) override {
    if (!analysis_->has_run()) {
      // This comes first, because from LLVM 22 on a reported error makes the code look as if it did not compile.
      analysis_->run(*result.Context);
      for (const std::string& error : analysis_->outcome().errors) {
        configurationDiag("twolane: %0", clang::DiagnosticIDs::Error) << printable(error);
      }
    }
    for (const Finding& finding : analysis_->outcome().findings) {
      if (finding.check == check_) report(finding, *result.Context);
    }
  }

 private:
  void report(const Finding& finding, clang::ASTContext& context) {
    const clang::SourceLocation location = analysis_->locate(finding.position);
    if (location.isInvalid()) return;
    diag(location, "%0") << printable(finding.headline());
    for (const Note& note : finding.notes) {
      const clang::SourceLocation place = analysis_->locate(note.position);
      if (place.isValid()) diag(place, "%0", clang::DiagnosticIDs::Note) << printable(note.text);
    }
    // Each fix changes what goes on the wire, so it stands on a note, where `--fix` leaves it alone.
    for (const Fix& fix : fixes_for(finding, analysis_->expression_at(finding.position), context, *preprocessor_)) {
      diag(location, "%0", clang::DiagnosticIDs::Note) << fix.title << fix.edits;
    }
  }

  Check check_;
  std::shared_ptr<UnitAnalysis> analysis_;
  const clang::Preprocessor* preprocessor_ = nullptr;
};

}  // namespace

void register_checks(clang::tidy::ClangTidyCheckFactories& factories, Host& host) {
  for (const Check check : all_checks) {
    factories.registerCheckFactory(name_of(check), [check, &host](llvm::StringRef, ClangTidyContext* context) {
      return std::make_unique<FindingCheck>(check, context, host);
    });
  }
}

}  // namespace twolane::analyzer
