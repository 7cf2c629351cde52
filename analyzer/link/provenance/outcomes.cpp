#include "link/provenance/outcomes.hpp"

#include <llvm/ADT/STLExtras.h>

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using Shape = Symbol::Shape;

constexpr int deepest_call = 4;
constexpr std::size_t most_functions = 24;

const Term& term_at(FrameTerm at) { return at.frame->context->terms()[at.term]; }
FrameTerm operand(FrameTerm at, std::size_t position) {
  return {at.frame, at.frame->context->terms().of(at.term)[position]};
}
Data value_at(FrameTerm at) { return at.frame->context->value(at.term); }
bool is_call(FrameTerm at) { return at.term != 0 && term_at(at).kind == Term::Kind::call; }

}  // namespace

llvm::SmallVector<FrameTerm> Outcomes::paths_for(FrameTerm condition, bool holds) {
  const std::optional<Test> test = test_of(condition, holds);
  if (!test || !add_returns(*test, test->call, 0)) return {};
  return wanted_.empty() ? undecided_ : wanted_;
}

// Goes back through parameters, and through methods that were only asked about the value.
FrameTerm Outcomes::source_of(FrameTerm value) const {
  while (value.term != 0) {
    const Term& term = term_at(value);
    if (term.kind == Term::Kind::parameter && value.frame->caller) {
      const auto given = provenance_.operand_for(*value.frame->caller->context, *value.frame->call,
                                                 value.frame->context->function(), term.position);
      value = {value.frame->caller, given.value_or(0)};
    } else if (term.kind == Term::Kind::output && term.position == 0 && term_at(operand(value, 0)).count == 1) {
      value = operand(value, 1);
    } else {
      break;
    }
  }
  return value;
}

std::optional<Outcomes::Test> Outcomes::test_of(FrameTerm condition, bool holds) const {
  const auto result_of = [&](FrameTerm call) { return *provenance_.meaning(term_at(call).id).symbol; };
  const Term& term = term_at(condition);
  if (term.is(Operator::equal) || term.is(Operator::unequal)) {
    const bool is_left = value_at(operand(condition, 1)).known == Data::Known::number;
    const Data code = value_at(operand(condition, is_left ? 1 : 0));
    const FrameTerm call = source_of(operand(condition, is_left ? 0 : 1));
    if (code.known != Data::Known::number || !is_call(call) || result_of(call).shape != Shape::enumeration) return {};
    return Test{call, code.number, term.is(Operator::equal) == holds};
  }
  // As in `result.error.empty()`, `result.ok()` and `!result`.
  for (int step = 0; step < 2 && condition.term != 0 && term_at(condition).count == 1; ++step) {
    const Term& asking = term_at(condition);
    const bool has_name =
        asking.kind == Term::Kind::field || asking.kind == Term::Kind::call || asking.kind == Term::Kind::library;
    if (!has_name && !asking.is(Operator::has_value) && !asking.is(Operator::non_null)) break;
    const Meaning meaning = provenance_.meaning(has_name ? asking.id : 0);
    const bool is_about_outcome = !has_name || meaning.names_status ||
                                  is_one_of(meaning.symbol->last_name(), "operator bool|operator!|has_value|hasValue");
    condition = source_of(operand(condition, 0));
    if (is_about_outcome && is_call(condition) && names_a_result(result_of(condition).type)) return Test{condition};
  }
  return {};
}

bool Outcomes::add_returns(const Test& test, FrameTerm call, int depth) {
  const auto callees = call.frame->context->callees_of(call.term);
  return !callees.empty() && depth < deepest_call &&
         llvm::all_of(
             callees,
             [&](const CallContext::Callee& callee) {
               if (callee.is_excluded) return true;
               if (!callee.context || callee.context->is_shared || provenance_.is_faked(*callee.call) ||
                   frames_.size() >= most_functions) {
                 return false;
               }
               const FrameTerm result{&frames_.emplace_back(Frame{callee.context, call.frame, callee.call}),
                                      callee.context->terms().result};
               if (result.term == 0 || term_at(result).kind != Term::Kind::join)
                 return add_return(test, result, 0, depth);
               return llvm::all_of(callee.context->terms().of(result.term), [&](TermId one) {
                 return one < result.term && add_return(test, {result.frame, one}, 0, depth);
               });
             });
}

bool Outcomes::add_return(const Test& test, FrameTerm value, TermId path, int depth) {
  const CallContext& context = *value.frame->context;
  if (value.term != 0 && term_at(value).kind == Term::Kind::chosen) {
    const TermId step = operand(value, 1).term;
    return context.value(step).is_false() || add_return(test, operand(value, 0), step, depth);
  }
  const auto add = [&](llvm::SmallVector<FrameTerm>& paths) {
    if (path != 0) paths.push_back({value.frame, path});
    return path != 0;
  };
  if (test.code && value_at(value).known == Data::Known::number)
    return (value_at(value).number == *test.code) != test.is_equal || add(wanted_);
  if (test.code) return is_call(value) && add_returns(test, value, depth + 1);
  if (value.term == 0 || term_at(value).kind == Term::Kind::stored) return add(undecided_);
  if (!is_call(value) && term_at(value).kind != Term::Kind::library) return false;
  if (names_error(value)) return add(wanted_);
  const Meaning maker = provenance_.meaning(term_at(value).id);
  if (maker.symbol->is_constructor || maker.code == Meaning::Code::success) return add(undecided_);
  return is_call(value) && add_returns(test, value, depth + 1);
}

// Whether the value is made as `Result::failure(...)`, `unexpected(...)` or `Error{...}` is.
bool Outcomes::names_error(FrameTerm value, int depth) const {
  if (value.term == 0 || (!is_call(value) && term_at(value).kind != Term::Kind::library)) return false;
  const Meaning meaning = provenance_.meaning(term_at(value).id);
  if (meaning.names_error || meaning.symbol->last_name().ends_with("unexpected")) return true;
  return depth == 0 && meaning.symbol->is_constructor && term_at(value).count > 1 &&
         names_error(operand(value, 1), depth + 1);
}

}  // namespace twolane::analyzer
