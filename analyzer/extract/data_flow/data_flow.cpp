#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Whether a caller can see what is written to the parameter. A closure may write to what it captured.
bool is_seen_by_caller(const ParmVarDecl* parameter) {
  const QualType type = parameter->getType();
  const CXXRecordDecl* record = class_of(type);
  const bool is_closure = record && (record->isLambda() || simple_name(record).contains("function"));
  if (Symbols::shape_of(type) == Symbol::Shape::pointer || is_closure) return true;
  return is_inserter(type) || (type->isReferenceType() && !type.getNonReferenceType().isConstQualified());
}

bool names_symbol(const Term& term) {
  using enum Term::Kind;
  return !term.is_step() && term.kind != number && term.kind != literal && term.kind != operation;
}

}  // namespace

DataFlow::DataFlow(const Decl* decl, const Body& body, Catalog& catalog, Symbols& symbols)
    : decl_(decl),
      body_(body),
      catalog_(catalog),
      symbols_(symbols),
      file_(catalog.location(decl->getLocation()).file) {
  if (const auto* function = dyn_cast<FunctionDecl>(decl)) read_function(function);
  node_points_.reserve(body.nodes().size());
  for (const Body::Node& node : body.nodes()) {
    const TermId outer = node.parent == Body::no_parent ? 0 : point(node.parent).path;
    const auto found = points_.find(node.stmt);
    node_points_.push_back(found == points_.end() ? Point{0, outer} : found->second);
  }
}

void DataFlow::read_function(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  is_lambda_ = method && method->getParent()->isLambda();
  parameters_.emplace_back(nullptr, table_.add(located({.kind = Term::Kind::parameter}, function->getLocation())));
  for (const ParmVarDecl* parameter : function->parameters()) {
    const Term term{.kind = Term::Kind::parameter,
                    .position = static_cast<std::uint16_t>(parameters_.size()),
                    .id = symbols_.of(parameter)};
    parameters_.emplace_back(parameter, table_.add(located(term, parameter->getLocation())));
  }
  for (const auto& [variable, term] : parameters_)
    states_[variable].value = term;
  outputs_.resize(parameters_.size());
  if (!isa_and_nonnull<CXXTryStmt>(function->getBody())) read_initializers();
  run(function->getBody());
  if (!has_ended_) leave(0);
}

void DataFlow::read_initializers() {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(decl_);
  if (!constructor) return;
  for (const CXXCtorInitializer* initializer : constructor->inits()) {
    const TermId made = value(initializer->getInit());
    const TermId object = read(nullptr);
    if (made == 0) continue;
    if (const FieldDecl* target = initializer->getAnyMember()) {
      set(nullptr, table_.add({.kind = Term::Kind::stored, .id = symbols_.of(target)}, {object, made}));
    } else {
      set(nullptr, object == parameters_.front().second ? made : table_.join({object, made}));
    }
  }
}

void DataFlow::leave(TermId result) {
  const auto* function = cast<FunctionDecl>(decl_);
  if (isa<CXXConstructorDecl>(function)) {
    returned_.push_back(read(nullptr));
  } else if (!function->getReturnType()->isVoidType()) {
    const TermId step = table_.deciding_step(path_);
    returned_.push_back(step == 0 ? result : table_.add({.kind = Term::Kind::chosen}, {result, step}));
  }
  for (std::size_t position = 0; position < parameters_.size(); ++position)
    outputs_[position].push_back(read(parameters_[position].first));
  exit_ = exit_ ? table_.common_path(*exit_, path_) : path_;
  exits_.push_back({Exit::Kind::returns, path_});
  has_ended_ = true;
}

Term DataFlow::located(Term term, SourceLocation at) {
  if (const Location location = catalog_.location(at); location.file == file_) {
    term.line = location.line;
    term.column = static_cast<std::uint16_t>(location.column);
  }
  return term;
}

// Whatever is in the subtree is taken to depend on every variable that the subtree names.
TermId DataFlow::flattened(const Stmt* root) {
  llvm::SmallVector<TermId> named;
  scan(root, [&](const Stmt* stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(stmt);
    if (name && isa<VarDecl>(name->getDecl())) named.push_back(read(name->getDecl()));
    if (isa<CXXThisExpr>(stmt)) named.push_back(read_this());
    return true;
  });
  const TermId all = table_.operation(Operator::arithmetic, {table_.join(named)});
  const TermId path = table_.step(Term::Kind::branch, {path_, all}, 1);
  scan(root, [&](const Stmt* stmt) {
    const Invocation call = invocation_of(stmt);
    const llvm::SmallVector<TermId> operands(call.arguments.size() + 1, all);
    if (call) points_[stmt] = {table_.add({.kind = Term::Kind::call}, operands), path};
    if (isa<CXXThrowExpr>(stmt)) points_[stmt] = {0, path};
    return true;
  });
  return all;
}

void DataFlow::move_to(Function& summary) {
  Terms& kept = summary.terms;
  kept.result = table_.join(returned_);
  kept.exit = exit_.value_or(0);
  for (std::size_t position = 0; position < parameters_.size(); ++position) {
    const auto& [variable, before] = parameters_[position];
    const TermId after = table_.join(outputs_[position]);
    if (after == before || after == 0 || (variable && !is_seen_by_caller(cast<ParmVarDecl>(variable)))) continue;
    kept.outputs.resize(position + 1);
    kept.outputs.back() = after;
  }
  llvm::SmallVector<TermId*> roots{&kept.result, &kept.exit};
  const auto add = [&](auto& entries) {
    for (auto& entry : entries)
      roots.append({&entry.point.term, &entry.point.path});
  };
  add(summary.calls);
  add(summary.throws);
  add(summary.library_calls);
  for (TermId& output : kept.outputs)
    roots.push_back(&output);
  // Which of a handler's parameters is the message depends on the others too.
  for (auto& parameter : llvm::drop_begin(parameters_, parameters_.empty() ? 0 : 1))
    roots.push_back(&parameter.second);
  // A call to a third party may be I/O, whatever becomes of its result.
  for (TermId& call : third_party_calls_)
    roots.push_back(&call);
  table_.move_to(kept, roots);
  for (const Term& term : kept.terms) {
    if (names_symbol(term) && term.id != 0) symbols_.keep(term.id);
  }
}

}  // namespace twolane::analyzer
