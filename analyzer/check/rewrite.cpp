#include "check/rewrite.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>

#include "indexer/parser.hpp"
#include "model/paths.hpp"
#include "tidy/fixes.hpp"

namespace twolane::analyzer {
namespace {

std::string replace_file(const std::string& path, const std::string& text) {
  const auto permissions = llvm::sys::fs::getPermissions(path);
  std::string error = permissions ? write_file_atomically(path, text) : permissions.getError().message();
  if (error.empty()) {
    if (const std::error_code code = llvm::sys::fs::setPermissions(path, *permissions)) error = code.message();
  }
  return error.empty() ? error : "cannot write " + path + ": " + error;
}

}  // namespace

Rewrite::Rewrite(const std::vector<Finding>& findings, FixKind kind, const IndexUpdate& update,
                 const SourceTree& tree) {
  const Check check = kind == FixKind::mapper ? Check::missing_on_error : Check::non_domain_throw;
  std::vector<const Finding*> left;
  for (const Finding& finding : findings) {
    if (finding.check == check) left.push_back(&finding);
  }
  const std::size_t wanted = left.size();

  for (const IndexEntry* entry : update.selected) {
    const auto is_elsewhere = [&](const Finding* finding) {
      return std::ranges::count(entry->unit.files, finding->position.file) == 0 ||
             std::ranges::none_of(entry->unit.functions, [&](const auto& one) { return one->id == finding->function; });
    };
    const auto here = std::ranges::partition(left, is_elsewhere);
    if (here.empty()) continue;
    const auto inspect = [&](clang::ASTContext& context, const clang::Preprocessor& preprocessor,
                             const Extraction& unit) {
      const clang::SourceManager& sources = context.getSourceManager();
      const auto edit_of = [&](const clang::FixItHint& hint) {
        const auto range = clang::Lexer::makeFileCharRange(hint.RemoveRange, sources, context.getLangOpts());
        const auto [file, offset] = sources.getDecomposedLoc(range.getBegin());
        Edit edit{path_of(file, sources), offset, sources.getFileOffset(range.getEnd()) - offset, hint.CodeToInsert};
        const std::string& text = originals_.try_emplace(edit.file, sources.getBufferData(file)).first->second;
        if (edit.text.ends_with('\n') && text.find("\r\n") != std::string::npos)
          edit.text.insert(edit.text.size() - 1, "\r");
        return edit;
      };
      for (const Finding* finding : here) {
        const Position& at = finding->position;
        const auto found = unit.expressions.find({id_of(at.file), at.line, at.column});
        if (found == unit.expressions.end()) continue;
        for (const Fix& fix : fixes_for(*finding, found->second, context, preprocessor)) {
          if (fix.kind != kind) continue;
          std::vector<Edit> edits;
          std::ranges::transform(fix.edits, std::back_inserter(edits), edit_of);
          if (add(edits)) ++fixed_;
        }
      }
    };
    parse(update.jobs.at(entry->command), tree, inspect);
    left.erase(here.begin(), here.end());
  }
  unfixable_ = wanted - fixed_;
}

// A throw inside another throw's operand is left for the next run.
bool Rewrite::add(const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    const auto clashes = [&](const Edit& other) {
      return other != edit && other.file == edit.file && other.offset < edit.offset + edit.length &&
             edit.offset < other.offset + other.length;
    };
    if (std::ranges::any_of(edits_, clashes)) return false;
  }
  edits_.insert(edits.begin(), edits.end());
  return true;
}

std::string Rewrite::apply() const {
  std::map<std::string, std::string> texts = originals_;
  for (const Edit& edit : llvm::reverse(edits_))
    texts.at(edit.file).replace(edit.offset, edit.length, edit.text);
  for (const auto& [file, text] : texts) {
    if (std::string error = replace_file(file, text); !error.empty()) return error;
  }
  return {};
}

std::string Rewrite::undo() const {
  std::string first_error;
  for (const auto& [file, text] : originals_) {
    const std::string error = read_file(file) == text ? "" : replace_file(file, text);
    if (first_error.empty()) first_error = error;
  }
  return first_error;
}

}  // namespace twolane::analyzer
