// clangd compiles a file's opening includes once, as its preamble. A self-registering plugin makes the preamble keep
// what the checks need.
#pragma once

namespace clang {
class ASTContext;
}

namespace twolane::analyzer {

// Clang does not report preamble errors to the main parse, which would treat a half-typed header as complete.
bool preamble_has_errors(clang::ASTContext& context);

}  // namespace twolane::analyzer
