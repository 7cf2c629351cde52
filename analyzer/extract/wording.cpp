#include "extract/wording.hpp"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Bounds the work per question, which keeps long generated expressions linear.
constexpr std::size_t most_expressions = 100;
constexpr std::size_t longest_wording = 400;

bool is_source_path(llvm::StringRef text) {
  return !text.contains(": ") && is_one_of(text.rsplit('.').second, "cpp|cc|cxx|hpp|hh|hxx|h|ipp|inl");
}

// `__FILE__` and `__LINE__` say where the code lives. "src/server/order.cpp" must not read as a server's failure, and
// a baseline must outlast a move.
std::string without_position(const StringLiteral* literal, const SourceManager& sources) {
  const llvm::StringRef text = literal->getString();
  if (is_source_path(text)) return {};
  const auto is_made_by_macro = [&](SourceLocation token) {
    return sources.isWrittenInScratchSpace(sources.getSpellingLoc(token));
  };
  if (std::none_of(literal->tokloc_begin(), literal->tokloc_end(), is_made_by_macro)) return text.str();
  const PresumedLoc first = sources.getPresumedLoc(literal->getBeginLoc());
  const PresumedLoc last = sources.getPresumedLoc(sources.getExpansionRange(literal->getEndLoc()).getEnd());
  if (first.isInvalid() || last.isInvalid()) return text.str();
  const llvm::StringRef path = first.getFilename();
  const llvm::StringRef name = llvm::sys::path::filename(path);
  std::string result;
  for (llvm::StringRef rest = text; !rest.empty();) {
    if (!name.empty() && (rest.consume_front(path) || rest.consume_front(name))) continue;
    const llvm::StringRef part = llvm::isDigit(rest.front()) ? rest.take_while(llvm::isDigit) : rest.take_front();
    unsigned line = 0;
    if (part.getAsInteger(10, line) || line < first.getLine() || line > last.getLine()) result += part;
    rest = rest.drop_front(part.size());
  }
  return result;
}

// The words that are looked for are all ASCII, so any other character only separates them.
std::string ascii_of(const StringLiteral* literal) {
  std::string text;
  for (std::size_t i = 0; i < std::min<std::size_t>(literal->getLength(), longest_wording); ++i)
    text += literal->getCodeUnit(i) < 0x80 ? static_cast<char>(literal->getCodeUnit(i)) : ' ';
  return is_source_path(text) ? "" : text;
}

}  // namespace

void Wording::advance(const Stmt* stmt) {
  const auto assign = [&](const Expr* target, const Expr* value) {
    if (const ValueDecl* variable = named_variable(target)) writes_[variable].push_back(value);
    if (const auto* member = dyn_cast<MemberExpr>(strip(target))) {
      if (const ValueDecl* whole = named_variable(member->getBase())) member_writes_[whole].push_back(value);
    }
  };
  if (const auto* binary = dyn_cast<BinaryOperator>(stmt); binary && binary->isAssignmentOp()) {
    assign(binary->getLHS(), binary->getRHS());
    return;
  }
  const Invocation call = invocation_of(stmt);
  if (isa<CXXThrowExpr>(stmt) ||
      (call.callee && (call.callee->isNoReturn() || Words(simple_name(call.callee)).has_any("throw|raise")))) {
    llvm::SmallVector<const Expr*> read;
    text_of(cast<Expr>(stmt), true, [&](const Expr* write) { read.push_back(write); });
    thrown_.insert(read.begin(), read.end());
  }
  if (!call.callee) return;
  const OverloadedOperatorKind symbol = call.callee->getOverloadedOperator();
  if ((symbol == OO_Equal || symbol == OO_PlusEqual) && call.object && call.arguments.size() == 1) {
    assign(call.object, call.arguments.front());
  } else if (symbol == OO_LessLess && !call.object && call.arguments.size() == 2) {
    // `text << "a" << b`: the stream is at the far left.
    const Expr* stream = strip(call.arguments.front());
    while (const auto* inner = dyn_cast<CXXOperatorCallExpr>(stream))
      stream = strip(inner->getArg(0));
    if (const ValueDecl* whole = named_variable(stream)) member_writes_[whole].push_back(call.arguments.back());
  }
}

bool Wording::names_parameter(const Expr* expr) const {
  llvm::SmallVector<const Expr*> pending{expr};
  llvm::SmallPtrSet<const ValueDecl*, 8> seen;
  bool is_found = false;
  for (std::size_t next = 0; next < pending.size() && next < most_expressions && !is_found; ++next) {
    scan(pending[next], [&](const Stmt* stmt) {
      const auto* reference = dyn_cast<DeclRefExpr>(stmt);
      const auto* variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
      is_found = isa<CXXThisExpr>(stmt) || isa_and_nonnull<ParmVarDecl>(variable);
      if (variable && variable->isLocalVarDecl() && seen.insert(variable).second) {
        pending.push_back(variable->getInit());
        llvm::append_range(pending, writes_.lookup(variable));
        llvm::append_range(pending, member_writes_.lookup(variable));
      }
      return !is_found;
    });
  }
  return is_found;
}

ThrowText Wording::of(const Expr* expr) const {
  const auto ignore = [](const Expr* /*write*/) {};
  ThrowText result{text_of(expr, false, ignore), text_of(expr, true, ignore)};
  if (result.exact == result.narrow) result.exact = {};
  return result;
}

std::string Wording::text_of(const Expr* expr, bool is_exact, llvm::function_ref<void(const Expr*)> visit) const {
  std::string text;
  const auto add = [&](llvm::StringRef part) {
    if (part.empty() || text.size() >= longest_wording) return;
    if (!text.empty()) text += ' ';
    text += part.take_front(longest_wording);
  };
  // The literals behind a variable that only adds detail, such as a fetched row's query, are not part of the text.
  llvm::SmallVector<const Expr*> pending{expr};
  llvm::SmallPtrSet<const ValueDecl*, 8> seen;
  const StringLiteral* function_name = nullptr;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    scan(pending[next], [&](const Stmt* stmt) {
      if (const auto* predefined = dyn_cast<PredefinedExpr>(stmt)) function_name = predefined->getFunctionName();
      if (const auto* literal = dyn_cast<StringLiteral>(stmt); literal && literal != function_name) {
        if (literal->getCharByteWidth() == 1) {
          add(without_position(literal, catalog_.context().getSourceManager()));
        } else if (is_exact) {
          add(ascii_of(literal));
        }
      }
      const auto* reference = dyn_cast<DeclRefExpr>(stmt);
      if (!reference || !seen.insert(reference->getDecl()).second) return true;
      const ValueDecl* decl = reference->getDecl();
      if (isa<EnumConstantDecl>(decl) || simple_name(decl).ends_with("strerror")) add(simple_name(decl));
      const auto* variable = dyn_cast<VarDecl>(decl);
      if (!variable || isa<ParmVarDecl>(variable)) return true;
      const Invocation source = invocation_of(strip(variable->getInit()));
      const bool is_fetched = source.callee && !isa<CXXConstructorDecl>(source.callee) &&
                              !source.callee->isOverloadedOperator() && !simple_name(source.callee).contains("format");
      if (variable->getInit() && !is_fetched) pending.push_back(variable->getInit());
      for (const auto& writes : {writes_.lookup(decl), member_writes_.lookup(decl)}) {
        // One stream is often used for several throws, and each writes its own text to it.
        const auto is_thrown = [&](const Expr* write) { return thrown_.contains(write); };
        const bool is_reused = is_exact && !llvm::all_of(writes, is_thrown);
        for (const Expr* write : writes) {
          if (is_reused && is_thrown(write)) continue;
          pending.push_back(write);
          visit(write);
        }
      }
      return true;
    });
  }
  return text;
}

}  // namespace twolane::analyzer
