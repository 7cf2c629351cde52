#include "extract/library.hpp"

#include <llvm/ADT/SmallPtrSet.h>

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Library functions that keep a callable for later, or run it on another thread.
bool defers(const FunctionDecl* function) {
  return isa<CXXConstructorDecl>(function) || function->getOverloadedOperator() == OO_Equal ||
         Words(simple_name(function))
             .has_any(
                 "async*|post|defer*|spawn|submit|schedule*|enqueue|push|add|set|on|register|subscribe|connect|"
                 "consume|listen|then|bind|make|detach|insert|emplace|assign|callback|handler");
}

// Whether it is a method of `std::function` or of a library's class like it, whose body does not show what it runs.
bool erases_callable(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!method) return false;
  const CXXRecordDecl* record = method->getParent();
  // Boost's are `function1`, `function2` and so on, or `function_n`.
  if (is_one_of(simple_name(record).rtrim("0123456789"),
                "function|function_n|move_only_function|copyable_function|function_ref|unique_function")) {
    return true;
  }
  return !record->isInStdNamespace() &&
         llvm::any_of(type_arguments(record), [](QualType type) { return type->isFunctionType(); }) &&
         !Values::call_operators(record).empty();
}

// `noexcept(noexcept(...))` only repeats what the code below says of itself. That code must still be found: a
// constructor that cannot throw may yet make an object whose virtual functions do.
bool is_barrier(const FunctionDecl* function) {
  const auto* prototype = function->getType()->getAs<FunctionProtoType>();
  return is_nothrow(function) && prototype->getExceptionSpecType() != EST_NoexceptTrue &&
         !(isa<CXXConstructorDecl>(function) && function->isDefaulted());
}

bool is_swallowed(const Body& body, Place place) {
  for (std::uint32_t block = place.block; block != 0; block = body.blocks()[block - 1].parent) {
    for (const Body::Clause& clause : body.clauses()) {
      if (clause.block != block || clause.stmt->getExceptionDecl()) continue;
      bool rethrows = false;
      scan(clause.stmt, [&](const Stmt* stmt) { return !(rethrows = isa<CXXThrowExpr>(stmt)); });
      if (!rethrows) return true;
    }
  }
  return false;
}

}  // namespace

bool forwards_to_constructor(const FunctionDecl* function) {
  return is_one_of(simple_name(function),
                   "make_unique|make_shared|allocate_shared|make_optional|make_any|construct_at|emplace|emplace_back|"
                   "emplace_front|emplace_hint|try_emplace");
}

bool Library::involves_project(QualType type) {
  while (type->isReferenceType() || type->isPointerType() || type->isArrayType()) {
    type = type->isArrayType() ? QualType(type->getArrayElementTypeNoTypeQual(), 0) : type->getPointeeType();
  }
  if (type->isFunctionType() || type->isMemberFunctionPointerType()) return true;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && involves_project(record);
}

bool Library::involves_project(const Decl* decl) {
  if (!isa<CXXRecordDecl, FunctionDecl>(decl)) return false;
  if (const auto [known, is_new] = involved_.try_emplace(decl, false); !is_new) return known->second;
  const auto* function = dyn_cast<FunctionDecl>(decl);
  const auto arguments =
      function ? type_arguments(function->getTemplateSpecializationArgs()) : type_arguments(cast<CXXRecordDecl>(decl));
  const bool result = catalog_.is_project(decl) || involves_project(cast<Decl>(decl->getDeclContext())) ||
                      llvm::any_of(arguments, [&](QualType type) { return involves_project(type); });
  return involved_[decl] = result;
}

// Only a template that was instantiated for something of the project's can name project code.
bool Library::can_enter(const FunctionDecl* function) {
  return catalog_.home(function) != Type::Home::runtime && !is_barrier(function) && !erases_callable(function) &&
         involves_project(function) && function->hasBody();
}

// For a function whose body is not there to read: it is compiled elsewhere, or an editor skipped it.
bool Library::probably_runs_callables(const FunctionDecl* function) {
  if (is_nothrow(function)) return false;
  if (erases_callable(function)) return function->getOverloadedOperator() == OO_Call;
  const auto is_callable = [&](const ParmVarDecl* parameter) { return values_.is_callable(parameter->getType()); };
  if (defers(function) || llvm::none_of(function->parameters(), is_callable)) return false;
  const llvm::StringRef name = simple_name(function);
  switch (catalog_.home(function)) {
    case Type::Home::library:
      return !function->isExternC();
    case Type::Home::standard:
      if (!function->getTemplateSpecializationArgs()) return false;
      if (!isa<CXXMethodDecl>(function))
        return !name.empty() && !is_one_of(name, "swap|exchange|ref|cref|not_fn|mem_fn");
      return function->getOverloadedOperator() == OO_Call ||
             is_one_of(name, "transform|and_then|or_else|remove_if|sort");
    default:
      return false;
  }
}

void Library::add_callee(const FunctionDecl* callee, Step& step) {
  if (catalog_.is_project(callee)) {
    if (!callee->isTrivial()) step.direct.callees.push_back(callee);
  } else if (can_enter(callee)) {
    step.next.push_back(callee);
  } else if (probably_runs_callables(callee)) {
    step.direct.runs_callables = true;
  }
}

// `fmt::format` and `std::format` call a type's formatter through a function pointer, which no walk of calls follows.
void Library::add_formatters(const FunctionDecl* function, Step& step) {
  if (!is_one_of(simple_name(function), "format|format_to|format_to_n|formatted_size|print|println")) return;
  std::vector<QualType> pending;
  llvm::append_range(pending, type_arguments(function->getTemplateSpecializationArgs()));
  llvm::SmallPtrSet<const clang::Type*, 8> formatted;
  while (!pending.empty()) {
    const QualType type = pending.back().getNonReferenceType().getCanonicalType();
    pending.pop_back();
    if (formatted.insert(type.getTypePtr()).second) llvm::append_range(pending, type_arguments(class_of(type)));
  }
  const auto is_formatted = [&](QualType type) {
    return formatted.contains(type.getNonReferenceType().getCanonicalType().getTypePtr());
  };
  const DeclContext* space = function->getEnclosingNamespaceContext();
  for (const NamedDecl* found : space->lookup(&function->getASTContext().Idents.get("formatter"))) {
    const auto* formatters = dyn_cast<ClassTemplateDecl>(found);
    if (!formatters) continue;
    for (const CXXRecordDecl* formatter : formatters->specializations()) {
      const auto types = type_arguments(formatter);
      if (types.empty() || !is_formatted(types.front()) || !formatter->hasDefinition()) continue;
      for (const FunctionDecl* method : methods_named(formatter, &function->getASTContext().Idents.get("format"))) {
        if (method->getNumParams() != 0 && is_formatted(method->getParamDecl(0)->getType())) add_callee(method, step);
      }
    }
  }
}

const Library::Step& Library::step(const FunctionDecl* function) {
  if (const auto known = steps_.find(function); known != steps_.end()) return known->second;
  Step result;
  add_formatters(function, result);
  const Body body(function->getDefinition());
  for (const Body::Node& node : body.nodes()) {
    const Invocation call = invocation_of(node.stmt);
    const auto* made = dyn_cast<CXXNewExpr>(node.stmt);
    if ((!call && !made) || is_swallowed(body, node.place)) continue;
    if (made) {
      if (made->getOperatorNew()) add_callee(made->getOperatorNew(), result);
    } else if (call.callee) {
      add_callee(call.callee, result);
    } else if (!isa<CXXPseudoDestructorExpr>(cast<CallExpr>(call.expr)->getCallee()->IgnoreParens())) {
      result.direct.runs_callables = true;
    }
  }
  return steps_[function] = std::move(result);
}

// With no body to read, the constructor is told by its number of parameters.
void Library::guess_construction(const Invocation& call, Reach& reach) {
  const auto types = call.object ? type_arguments(class_of(strip(call.object)->getType()))
                                 : type_arguments(call.callee->getTemplateSpecializationArgs());
  // A map's key comes first, among its types and among the arguments.
  const std::size_t keys = simple_name(call.callee) == "try_emplace" && !call.arguments.empty() ? 1 : 0;
  const CXXRecordDecl* record = types.size() <= keys ? nullptr : class_of(types[keys]);
  if (!record || !catalog_.is_project(record)) return;
  reach.constructed = record;
  const std::size_t count = call.arguments.size() - keys;
  const bool copies = count == 1 && class_of(call.arguments.back()->getType()) == record;
  for (const CXXConstructorDecl* constructor : record->ctors()) {
    if (constructor->isCopyOrMoveConstructor() == copies && constructor->getMinRequiredArguments() <= count &&
        count <= constructor->getNumParams()) {
      reach.callees.push_back(constructor);
    }
  }
}

Library::Reach Library::reach(const Invocation& call) {
  const FunctionDecl* function = call.callee;
  if (const auto known = reaches_.find(function); known != reaches_.end()) return known->second;
  Reach result;
  if (!can_enter(function)) {
    result.runs_callables = result.walks_views = probably_runs_callables(function);
    if (forwards_to_constructor(function) && !function->hasBody()) guess_construction(call, result);
    return reaches_[function] = result;
  }
  llvm::SmallVector<const FunctionDecl*> pending{function};
  llvm::SmallPtrSet<const FunctionDecl*, 32> seen{function};
  while (!pending.empty()) {
    const Step& current = step(pending.pop_back_val());
    result.runs_callables |= current.direct.runs_callables;
    for (const FunctionDecl* callee : current.direct.callees) {
      if (seen.insert(callee).second) result.callees.push_back(callee);
    }
    for (const FunctionDecl* next : current.next) {
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  // std::visit may go through a table of function pointers, which no walk of calls can follow.
  result.walks_views = result.runs_callables || simple_name(function) == "visit";
  result.runs_callables = result.walks_views && !defers(function);
  return reaches_[function] = result;
}

}  // namespace twolane::analyzer
