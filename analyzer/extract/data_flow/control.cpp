// Statements, and the paths through them.
#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

constexpr std::size_t most_exits = 16;
constexpr std::size_t most_repeated_steps = 16;
constexpr std::size_t most_attempted_calls = 48;

// Whether a write to the loop's variable, or through it, changes an element.
bool may_change_range(const CXXForRangeStmt* loop) {
  const QualType type = loop->getLoopVariable()->getType();
  return (type->isPointerType() || type->isReferenceType()) && !type->getPointeeType().isConstQualified();
}

// The local variable that a loop's body moves on in its last statement, as `++at` and `at = at->next` do; or null.
const ValueDecl* advanced_by(const Stmt* body) {
  if (const auto* block = dyn_cast<CompoundStmt>(body)) body = block->body_back();
  const Expr* last = strip(dyn_cast_or_null<Expr>(body));
  const Expr* target = nullptr;
  if (const auto* step = dyn_cast_or_null<UnaryOperator>(last); step && step->isIncrementDecrementOp())
    target = step->getSubExpr();
  if (const auto* step = dyn_cast_or_null<CXXOperatorCallExpr>(last); step && step->getOperator() == OO_PlusPlus)
    target = step->getArg(0);
  if (const auto* step = dyn_cast_or_null<BinaryOperator>(last);
      step && step->isAssignmentOp() && step->getType()->isPointerType())
    target = step->getLHS();
  const auto* name = dyn_cast_or_null<DeclRefExpr>(strip(target));
  return name && !name->refersToEnclosingVariableOrCapture() ? name->getDecl() : nullptr;
}

}  // namespace

void DataFlow::run(const Stmt* stmt) {
  if (!stmt) return;
  if (const auto* expr = dyn_cast<Expr>(stmt)) {
    value(expr);
  } else if (depth_ > deepest_nesting) {
    flattened(stmt);
  } else {
    points_[stmt] = {0, path_};
    ++depth_;
    run_statement(stmt);
    --depth_;
  }
}

void DataFlow::run_statement(const Stmt* stmt) {
  if (const auto* declarations = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl* decl : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(decl);
      if (!variable) continue;
      declare(variable, value(variable->getInit()));
      note_aliases(variable, variable->getInit());
    }
  } else if (const auto* block = dyn_cast<CompoundStmt>(stmt)) {
    run_block(block);
  } else if (const auto* choice = dyn_cast<IfStmt>(stmt)) {
    run_if(choice);
  } else if (const auto* exit = dyn_cast<ReturnStmt>(stmt)) {
    leave(value(exit->getRetValue()));
  } else if (const auto* coroutine_exit = dyn_cast<CoreturnStmt>(stmt)) {
    leave(value(coroutine_exit->getOperand()));
  } else if (const auto* cases = dyn_cast<SwitchStmt>(stmt)) {
    run_switch(cases);
  } else if (const auto* one_case = dyn_cast<SwitchCase>(stmt)) {
    run_case(one_case);
  } else if (const auto* counted = dyn_cast<ForStmt>(stmt)) {
    run(counted->getInit());
    run_loop(stmt, counted->getCond(), counted->getBody(), counted->getInc());
  } else if (const auto* each = dyn_cast<CXXForRangeStmt>(stmt)) {
    run(each->getInit());
    run_loop(stmt, nullptr, each->getBody(), nullptr);
  } else if (const auto* loop = dyn_cast<WhileStmt>(stmt)) {
    run_loop(stmt, loop->getCond(), loop->getBody(), nullptr);
  } else if (const auto* repeated = dyn_cast<DoStmt>(stmt)) {
    run_loop(stmt, nullptr, repeated->getBody(), repeated->getCond());
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(stmt)) {
    run_try(attempt);
  } else if (isa<BreakStmt, ContinueStmt>(stmt)) {
    exits_.push_back({isa<BreakStmt>(stmt) ? Exit::Kind::breaks : Exit::Kind::continues, path_});
    has_ended_ = true;
  } else if (const auto* jump = dyn_cast<GotoStmt>(stmt)) {
    gotos_[jump->getLabel()].push_back(path_);
    exits_.push_back({Exit::Kind::returns, path_});
    has_ended_ = true;
  } else if (const auto* label = dyn_cast<LabelStmt>(stmt)) {
    run_label(label);
  } else if (const auto* coroutine = dyn_cast<CoroutineBodyStmt>(stmt)) {
    run(coroutine->getBody());
  } else {
    for (const Stmt* child : stmt->children())
      run(child);
  }
}

void DataFlow::declare(const VarDecl* variable, TermId initial) {
  if (!variable->hasLocalStorage()) return;
  states_[variable] = {initial, table_.enclosing_step(path_)};
  const auto* whole = dyn_cast<DecompositionDecl>(variable);
  if (!whole) return;
  unsigned position = 0;
  for (const BindingDecl* binding : whole->bindings()) {
    const auto* access = dyn_cast_or_null<MemberExpr>(strip(binding->getBinding()));
    const TermId part = access ? member(access, initial) : table_.operation(Operator::content, {initial}, ++position);
    states_[binding] = {part, table_.enclosing_step(path_)};
  }
}

void DataFlow::run_if(const IfStmt* choice) {
  run(choice->getInit());
  run(choice->getConditionVariableDeclStmt());
  if (choice->isConsteval()) return run(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse());
  if (choice->isConstexpr()) return run(choice->getNondiscardedCase(catalog_.context()).value_or(nullptr));
  const TermId condition = value(choice->getCond());
  const Term at = located({}, choice->getCond()->getBeginLoc());
  const auto read = [&](const Stmt* side) {
    run(side);
    table_.locate_steps(at);
  };
  table_.locate_steps(at);
  fork(condition, [&] { read(choice->getThen()); }, [&] { read(choice->getElse()); });
}

DataFlow::Arm DataFlow::arm(TermId condition, bool holds, llvm::function_ref<void()> read) {
  const Mark before = mark();
  const TermId start = path_ = table_.step(Term::Kind::branch, {path_, condition}, holds ? 1 : 0);
  has_ended_ = false;
  read();
  return {undo(before), start, std::exchange(path_, before.path), has_ended_, exits_.size() > before.exits};
}

void DataFlow::fork(TermId condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise) {
  const Mark before = mark();
  const Arm yes = arm(condition, true, then);
  const Arm no = arm(condition, false, otherwise);
  has_ended_ = yes.has_ended && no.has_ended;
  if (yes.has_ended != no.has_ended) {
    const Arm& rest = yes.has_ended ? no : yes;
    const Term::Kind kind = (yes.has_ended ? yes : no).has_exits ? Term::Kind::exited : Term::Kind::refused;
    path_ = table_.step(kind, {path_, condition}, no.has_ended ? 1 : 0);
    repeat_steps(rest.start, rest.end);
    for (const auto& [variable, value] : rest.values)
      set(variable, value);
    return;
  }
  for (const auto& [variable, value] : yes.values)
    set(variable, table_.join({value, no.values.count(variable) != 0 ? no.values.lookup(variable)
                                                                     : unchanged(variable, condition, no)}));
  for (const auto& [variable, value] : no.values) {
    if (yes.values.count(variable) == 0) set(variable, table_.join({value, unchanged(variable, condition, yes)}));
  }
  pass_exits(before);
}

// The value of a variable that an arm leaves alone. After `if (n > 100) n = 100;` that is an `n` of at most 100.
TermId DataFlow::unchanged(Variable variable, TermId condition, const Arm& arm) {
  const Terms& terms = table_.terms();
  const TermId value = state(variable).value;
  const bool is_limit = value != 0 && condition != 0 && terms[condition].kind == Term::Kind::operation &&
                        is_comparison(terms[condition].op()) && llvm::all_of(terms.of(condition), [&](TermId side) {
                          return side == value || (side != 0 && terms[side].is_constant());
                        });
  return is_limit ? table_.add({.kind = Term::Kind::chosen}, {value, arm.start}) : value;
}

// Adds to the path the steps after `start`, up to `end`.
void DataFlow::repeat_steps(TermId start, TermId end) {
  llvm::SmallVector<TermId> steps;
  for (; end > start && steps.size() < most_repeated_steps; end = table_.terms().of(end).front())
    steps.push_back(end);
  for (const TermId step : llvm::reverse(steps)) {
    const Term term = table_.terms()[step];
    llvm::SmallVector<TermId> operands(table_.terms().of(step).begin(), table_.terms().of(step).end());
    operands.front() = path_;
    table_.locate_steps(term);
    path_ = table_.step(term.kind, operands, term.position);
  }
}

void DataFlow::pass_exits(const Mark& since) {
  llvm::SmallVector<TermId> operands{path_};
  for (const Exit& exit : llvm::ArrayRef(exits_).drop_front(since.exits).take_back(most_exits))
    operands.push_back(exit.path);
  if (operands.size() > 1) path_ = table_.step(Term::Kind::skipped, operands);
}

bool DataFlow::take_exits(const Mark& since, Exit::Kind kind) {
  const auto first = exits_.begin() + static_cast<std::ptrdiff_t>(since.exits);
  const auto rest = std::remove_if(first, exits_.end(), [&](const Exit& exit) { return exit.kind == kind; });
  const bool had_any = rest != exits_.end();
  exits_.erase(rest, exits_.end());
  return had_any;
}

void DataFlow::run_switch(const SwitchStmt* choice) {
  run(choice->getInit());
  run(choice->getConditionVariableDeclStmt());
  const TermId subject = value(choice->getCond());
  const Mark before = mark();
  switches_.push_back({choice, subject, before});
  has_ended_ = true;
  run(choice->getBody());
  switches_.pop_back();
  forget_order(before);
  bool has_default = false;
  for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
    has_default |= isa<DefaultStmt>(label);
  has_ended_ = !take_exits(before, Exit::Kind::breaks) && has_ended_ && has_default;
  path_ = before.path;
  pass_exits(before);
}

TermId DataFlow::matches(const SwitchCase* label) {
  const TermId subject = switches_.back().subject;
  if (const auto* single = dyn_cast<CaseStmt>(label)) {
    return table_.operation(single->getRHS() ? Operator::greater_equal : Operator::equal,
                            {subject, value(single->getLHS())});
  }
  llvm::SmallVector<TermId> others;
  for (label = switches_.back().stmt->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto* single = dyn_cast<CaseStmt>(label);
    if (single) others.push_back(table_.operation(Operator::unequal, {subject, value(single->getLHS())}));
  }
  return table_.operation(Operator::all, others);
}

void DataFlow::run_case(const SwitchCase* label) {
  llvm::SmallVector<TermId> ways;
  if (has_ended_) {
    undo(switches_.back().mark);
  } else {
    ways.push_back(switches_.back().last_case);
    forget_order(switches_.back().mark);
  }
  const Stmt* first = label;
  for (; (label = dyn_cast<SwitchCase>(first)); first = label->getSubStmt())
    ways.push_back(matches(label));
  Switch& choice = switches_.back();
  table_.locate_steps(located({}, first->getBeginLoc()));
  choice.last_case = ways.size() == 1 ? ways.front() : table_.operation(Operator::any, ways);
  path_ = table_.step(Term::Kind::branch, {choice.mark.path, choice.last_case}, 1);
  has_ended_ = false;
  run(first);
}

// The calls that walk a range are not written, and are all given the range.
TermId DataFlow::range_of(const CXXForRangeStmt* loop) {
  const TermId range = value(loop->getRangeInit());
  const auto add_calls = [&](std::initializer_list<const Stmt*> parts) {
    const TermId call = table_.add({.kind = Term::Kind::call}, {range});
    for (const Stmt* part : parts) {
      scan(part, [&](const Stmt* stmt) {
        if (invocation_of(stmt)) points_[stmt] = {call, path_};
        return true;
      });
    }
    return call;
  };
  const TermId first = add_calls({loop->getBeginStmt()});
  add_calls({loop->getEndStmt(), loop->getCond(), loop->getInc(), loop->getLoopVarStmt()});
  const CXXRecordDecl* record = class_of(loop->getRangeInit()->getType());
  return record && catalog_.is_project(record) ? table_.join({range, first}) : range;
}

// How many of the loops around the current statement may walk this range.
unsigned DataFlow::loops_over(TermId range) const {
  const Terms& terms = table_.terms();
  const auto may_be_same = [&](TermId other) {
    return other == range ||
           (other != 0 && range != 0 && terms[other].kind == terms[range].kind && terms[other].id == terms[range].id);
  };
  unsigned count = 0;
  for (TermId step = table_.enclosing_step(path_); step != 0; step = table_.enclosing_step(terms.of(step).front())) {
    if (terms[step].kind == Term::Kind::loop && terms[step].position == 0 && may_be_same(terms.of(step)[1])) ++count;
  }
  return count;
}

void DataFlow::run_loop(const Stmt* loop, const Expr* condition, const Stmt* body, const Expr* increment) {
  const auto* each = dyn_cast<CXXForRangeStmt>(loop);
  const auto* last_test = isa<DoStmt>(loop) ? strip(increment) : nullptr;
  // `do { ... } while (false)` is a block, as macros write it.
  if (bool repeats = true; isa_and_nonnull<IntegerLiteral, CXXBoolLiteralExpr>(last_test) &&
                           last_test->EvaluateAsBooleanCondition(repeats, catalog_.context()) && !repeats) {
    const Mark before = mark();
    run(body);
    if (!take_exits(before, Exit::Kind::breaks)) return;
    forget_order(before);
    path_ = before.path;
    has_ended_ = false;
    return;
  }
  const TermId range = each ? range_of(each) : 0;
  Changes heads;
  scan(loop, [&](const Stmt* stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(stmt);
    if (!name && !isa<CXXThisExpr>(stmt)) return true;
    const Variable variable = name && !is_captured(name->getDecl()) ? name->getDecl() : nullptr;
    if (states_.contains(variable) && heads.count(variable) == 0) {
      set(variable, heads[variable] = table_.open_loop(state(variable).value));
    }
    return true;
  });
  const Mark before = mark();
  if (const auto* tested = dyn_cast<WhileStmt>(loop)) run(tested->getConditionVariableDeclStmt());
  if (const auto* counted = dyn_cast<ForStmt>(loop)) run(counted->getConditionVariableDeclStmt());
  const TermId test = condition ? value(condition) : range;
  if (condition || each) path_ = table_.step(Term::Kind::loop, {path_, test}, condition ? 1 : 0);
  const TermId start = path_;
  if (each) {
    declare(each->getLoopVariable(), table_.operation(Operator::each, {range}, loops_over(range) - 1));
    if (named_variable(each->getRangeInit()) && may_change_range(each))
      add_alias(each->getLoopVariable(), each->getRangeInit());
  }
  run(body);
  const TermId end = std::exchange(path_, start);
  is_loop_increment_ = true;
  const std::size_t first_write = history_.size();
  value(increment);
  is_loop_increment_ = false;
  auto cursors = llvm::to_vector(llvm::make_first_range(llvm::drop_begin(history_, first_write)));
  if (isa<WhileStmt>(loop)) cursors.push_back(advanced_by(body));
  forget_order(before);
  for (const auto& [variable, head] : heads)
    table_.close_loop(head, state(variable).value);
  if (condition) note_where_loop_ended(cursors, before, test);
  path_ = before.path;
  has_ended_ = false;
  // A condition that the loop checks for each element holds for all of them after the loop.
  if (each && exits_.size() == before.exits) repeat_steps(start, end);
  take_exits(before, Exit::Kind::breaks);
  take_exits(before, Exit::Kind::continues);
  pass_exits(before);
}

// After a search, its counter or iterator tells which condition has ended the loop.
void DataFlow::note_where_loop_ended(llvm::ArrayRef<Variable> cursors, const Mark& before, TermId test) {
  llvm::SmallVector<TermId, 4> ends{table_.step(Term::Kind::branch, {before.path, test}, 0)};
  for (const Exit& exit : llvm::ArrayRef(exits_).drop_front(before.exits).take_back(most_exits)) {
    if (exit.kind == Exit::Kind::breaks) ends.push_back(table_.deciding_step(exit.path));
  }
  for (const Variable cursor : cursors) {
    if (!cursor) continue;
    llvm::SmallVector<TermId, 4> values;
    for (const TermId end : ends)
      values.push_back(table_.add({.kind = Term::Kind::chosen}, {state(cursor).value, end}));
    // The loop may not have run at all.
    values.push_back(state(cursor).value);
    set(cursor, table_.join(values));
  }
}

void DataFlow::run_try(const CXXTryStmt* attempt) {
  const Mark before = mark();
  const std::size_t first_call = calls_.size();
  if (attempt == decl_->getBody()) read_initializers();
  run(attempt->getTryBlock());
  llvm::SmallVector<TermId> operands{before.path};
  llvm::append_range(operands, llvm::ArrayRef(calls_).drop_front(first_call).take_back(most_attempted_calls));
  llvm::SmallVector<TermId, 2> ends;
  if (!has_ended_) ends.push_back(path_);
  for (unsigned i = 0; i < attempt->getNumHandlers(); ++i) {
    const CXXCatchStmt* clause = attempt->getHandler(i);
    const auto is_it = [&](const Body::Clause& known) { return known.stmt == clause; };
    const auto number = static_cast<unsigned>(llvm::find_if(body_.clauses(), is_it) - body_.clauses().begin()) + 1;
    if (number > body_.clauses().size()) continue;
    forget_order(before);
    path_ = table_.step(Term::Kind::handler, operands, number);
    has_ended_ = false;
    if (clause->getExceptionDecl()) states_[clause->getExceptionDecl()] = {};
    run(clause->getHandlerBlock());
    if (!has_ended_) ends.push_back(path_);
  }
  forget_order(before);
  has_ended_ = ends.empty();
  path_ = ends.size() == 1 ? ends.front() : before.path;
  if (ends.size() > 1) pass_exits(before);
}

void DataFlow::run_label(const LabelStmt* label) {
  llvm::SmallVector<TermId> operands{0};
  llvm::append_range(operands, gotos_.lookup(label->getDecl()));
  // A jump may come from anywhere, so no condition and no constant survives it.
  path_ = has_ended_ && operands.size() > 1 ? table_.step(Term::Kind::label, operands) : 0;
  llvm::SmallMapVector<Variable, llvm::SmallVector<TermId, 4>, 4> given;
  for (const auto& [variable, value] : history_)
    given[variable].push_back(value);
  for (auto& [variable, values] : given) {
    values.append({0, state(variable).value});
    set(variable, table_.join(values));
  }
  has_ended_ = false;
  run(label->getSubStmt());
}

}  // namespace twolane::analyzer
