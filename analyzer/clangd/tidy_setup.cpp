// Puts the checks into clangd's clang-tidy, and turns them on without changing what any setting does to other checks.
#include "clangd/editor.hpp"
#include "tidy/compat.hpp"

namespace twolane::analyzer {

using clang::tidy::ClangTidyOptions;
using OptionsProvider = llvm::function_ref<void(ClangTidyOptions&, llvm::StringRef file)>;

std::optional<bool> clangd_is_fast(llvm::StringRef check) TWOLANE_ORIGINAL(TWOLANE_SYMBOL_IS_FAST_TIDY_CHECK);
std::optional<bool> is_fast(llvm::StringRef check) TWOLANE_STAND_IN(TWOLANE_SYMBOL_IS_FAST_TIDY_CHECK);
ClangTidyOptions clangd_options(OptionsProvider provider, llvm::StringRef file)
    TWOLANE_ORIGINAL(TWOLANE_SYMBOL_TIDY_OPTIONS);
ClangTidyOptions options_for(OptionsProvider provider, llvm::StringRef file)
    TWOLANE_STAND_IN(TWOLANE_SYMBOL_TIDY_OPTIONS);

// By default clangd runs only the checks on its own list of fast ones.
std::optional<bool> is_fast(llvm::StringRef check) {
  return check.starts_with("twolane-") ? true : clangd_is_fast(check);
}

// `provider` has merged .clang-tidy, .clangd and clangd's defaults, so what is appended here takes precedence.
ClangTidyOptions options_for(OptionsProvider provider, llvm::StringRef file) {
  ClangTidyOptions options = clangd_options(provider, file);
  if (!provider) {
    Editor::of_process().notify(
        {Notice::Kind::bad_setting, "the checks are off, because clangd was started with --clang-tidy=false"});
    return options;
  }
  const std::string given = options.Checks.value_or("");
  // clangd ignores a file that has a key of a newer clang-tidy, and our settings in it would be lost.
  Configuration files;
  const TidySettings& settings = files.settings_for(file.str());
  for (const auto& [key, value] : settings.check_options) {
    if (is_option(key)) options.CheckOptions.try_emplace(key, value.c_str());
  }
  for (const std::string& error : files.errors())
    Editor::of_process().notify({Notice::Kind::bad_setting, error});
  std::string checks = given;
  for (const Check check : all_checks) {
    checks += (is_left_on(check, settings.checks + "," + given) ? "," : ",-") + std::string(name_of(check));
  }
  options.Checks = std::move(checks);
  return options;
}

namespace {

class Module : public clang::tidy::ClangTidyModule {
 public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    register_checks(factories, Editor::of_process());
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("twolane-module",
                                                                     "Exception discipline for message handlers.");

}  // namespace
}  // namespace twolane::analyzer
