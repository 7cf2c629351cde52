#pragma once

#include <clang/Basic/Diagnostic.h>

namespace twolane::analyzer {

// While this object exists, the compiler's diagnostics do not reach the editor.
class QuietErrors {
 public:
  explicit QuietErrors(clang::DiagnosticsEngine& engine)
      : engine_(engine), trap_(engine), was_suppressing_(engine.getSuppressAllDiagnostics()) {
    engine.setSuppressAllDiagnostics(true);
  }
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors() { engine_.setSuppressAllDiagnostics(was_suppressing_); }

  bool has_any() const { return trap_.hasErrorOccurred(); }

 private:
  clang::DiagnosticsEngine& engine_;
  clang::DiagnosticErrorTrap trap_;
  bool was_suppressing_;
};

}  // namespace twolane::analyzer
