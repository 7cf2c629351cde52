#include "link/provenance/conditions.hpp"

#include <llvm/ADT/STLExtras.h>

#include <array>

#include "link/provenance/outcomes.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;
using Code = Meaning::Code;

constexpr int deepest_condition = 12;
constexpr int deepest_outcome = 6;
constexpr int most_steps = 64;

struct Reading {
  enum class Outcome { unknown, success, failure, miss, no_row };
  OriginSet origins = 0;
  Outcome outcome = Outcome::unknown;  // if it reads a status
  FrameTerm condition{};

  bool is_only_status() const { return has(origins, status) && !has(origins, sender); }
};
using Outcome = Reading::Outcome;

// `all` says that both hold. Otherwise either does.
Reading merged(const Reading& left, const Reading& right, bool all) {
  if (left.origins == 0 || left.outcome == Outcome::success) return right.origins == 0 ? left : right;
  if (right.origins == 0 || right.outcome == Outcome::success) return left;
  if (left.is_only_status() != right.is_only_status()) {
    const Reading& reported = left.is_only_status() ? left : right;
    const Reading& other = left.is_only_status() ? right : left;
    // The sender alone cannot make both conditions true, but can make one of them true.
    if (all ? other.outcome != Outcome::miss : !has(other.origins, message)) {
      return all ? reported : Reading{with(left.origins, right.origins), Outcome::unknown, other.condition};
    }
    return other;
  }
  const bool is_failure = all ? left.outcome == Outcome::failure || right.outcome == Outcome::failure
                              : left.outcome == Outcome::failure && right.outcome == Outcome::failure;
  const bool is_miss = left.outcome == Outcome::miss || right.outcome == Outcome::miss;
  return {with(left.origins, right.origins),
          is_miss      ? Outcome::miss
          : is_failure ? Outcome::failure
                       : Outcome::unknown,
          has(left.origins, sender) || !has(right.origins, sender) ? left.condition : right.condition};
}

bool test_the_same(FrameTerm first, FrameTerm second) {
  if (first.frame != second.frame) return false;
  const Terms& terms = first.frame->context->terms();
  return terms[first.term].count != 0 && terms.of(first.term).front() == terms.of(second.term).front();
}

// Whether a condition finds that an SQLSTATE is that of a violated constraint, by `==` or by a call such as `strcmp`.
bool finds_violation(const Terms& terms, TermId condition, bool holds) {
  static const std::array states{id_of("23000"), id_of("23502"), id_of("23503"),
                                 id_of("23505"), id_of("23514"), id_of("23P01")};
  const auto is_state = [&](TermId id) {
    return id != 0 && terms[id].kind == Term::Kind::literal && llvm::is_contained(states, terms[id].id);
  };
  const auto compares = [&](TermId id) {
    return id != 0 && terms[id].kind == Term::Kind::library && llvm::any_of(terms.of(id), is_state);
  };
  const Term& term = terms[condition];
  if (!term.is(Operator::equal) && !term.is(Operator::unequal)) return !holds && compares(condition);
  return term.is(Operator::equal) == holds &&
         llvm::any_of(terms.of(condition), [&](TermId side) { return is_state(side) || compares(side); });
}

class Reader {
 public:
  explicit Reader(const Provenance& provenance) : provenance_(provenance) {}

  // If `holds` is false, reads the condition under which the step was not taken.
  Reading read_step(const Frame& frame, TermId step, bool holds, int depth) const {
    const Terms& terms = frame.context->terms();
    const Term& term = terms[step];
    const auto operands = terms.of(step).subspan(1);
    switch (term.kind) {
      case Term::Kind::branch:
      case Term::Kind::exited:
      case Term::Kind::refused:
        return read({&frame, operands[0]}, (term.position != 0) == holds, depth);
      case Term::Kind::loop: {
        // A loop over what a query gave runs if it found something.
        const OriginSet origins = frame.context->value(operands[0]).origins;
        const bool is_over_rows = term.position == 0 && has(origins, status) && has(origins, asked);
        return {is_over_rows ? answer_about_data(origins) : origins, Outcome::unknown, {&frame, operands[0]}};
      }
      case Term::Kind::handler:
        return {attempted(provenance_, *frame.context, step), Outcome::unknown, {&frame, step}};
      default:
        break;
    }
    // After early returns, none of their paths was taken. At a label, one of the paths was.
    const bool is_taken = (term.kind == Term::Kind::label) == holds;
    Reading all;
    for (TermId exit : operands) {
      for (int count = 0; exit > terms.of(step).front() && depth < deepest_condition && count < 2;
           exit = terms.of(exit).front()) {
        if (terms[exit].kind == Term::Kind::refused || terms[exit].kind == Term::Kind::called) continue;
        const bool is_search = terms[exit].kind == Term::Kind::loop;
        const Reading one = read_step(frame, exit, is_taken, depth + 4);
        if (!is_search || !all.is_only_status()) all = merged(all, one, !is_taken && one.outcome == Outcome::failure);
        ++count;
      }
    }
    return all;
  }

 private:
  Reading read(FrameTerm at, bool holds, int depth) const {
    const CallContext& context = *at.frame->context;
    const Data data = context.value(at.term);
    Reading plain{data.is_true() || data.is_false() ? only(data.origins, outside) : data.origins, Outcome::unknown, at};
    if (at.term == 0 || depth > deepest_condition || plain.origins == 0) return plain;
    const Term& term = context.terms()[at.term];
    const auto operands = context.terms().of(at.term);
    if (term.is(Operator::negation)) return read({at.frame, operands[0]}, !holds, depth + 1);
    if (term.is(Operator::all) || term.is(Operator::any)) {
      Reading all;
      for (const TermId operand : operands)
        all = merged(all, read({at.frame, operand}, holds, depth + 1), term.is(Operator::all) == holds);
      return all;
    }
    if (term.kind == Term::Kind::parameter && at.frame->caller) {
      const auto given =
          provenance_.operand_for(*at.frame->caller->context, *at.frame->call, context.function(), term.position);
      if (given) return read({at.frame->caller, *given}, holds, depth + 1);
    }
    if (finds_violation(context.terms(), at.term, holds) && !has(plain.origins, message))
      return {answer_about_data(plain.origins), Outcome::miss, at};
    if (const OriginSet origins = read_returns(at, holds, depth); origins != 0) {
      plain.origins = with(origins, only(plain.origins, outside));
      if (term.kind != Term::Kind::operation || !is_comparison(term.op())) return plain;
      const auto is_success = [&](TermId side) { return code_of(provenance_, context.terms(), side) == Code::success; };
      if (plain.is_only_status() && llvm::any_of(operands, is_success) && term.is(Operator::equal) == holds)
        plain.outcome = Outcome::success;
      return plain;
    }
    if (term.kind == Term::Kind::operation && is_comparison(term.op())) {
      return read_comparison(context, term.op(), operands, holds, plain);
    }
    const bool has_name = term.kind == Term::Kind::library || term.kind == Term::Kind::call ||
                          term.kind == Term::Kind::field || term.kind == Term::Kind::output;
    const Meaning meaning = provenance_.meaning(has_name ? term.id : 0);
    if (meaning.names_miss && holds) return {answer_about_data(plain.origins), Outcome::miss, at};
    if (!plain.is_only_status()) return plain;
    const bool is_number = meaning.symbol->shape == Symbol::Shape::number;
    if (meaning.names_error || is_number) {
      plain.outcome = holds ? Outcome::failure : is_number ? Outcome::unknown : Outcome::success;
    } else if (term.is(Operator::non_null) || term.is(Operator::has_value) || term.kind == Term::Kind::library) {
      plain.outcome = holds ? Outcome::success : Outcome::failure;
    }
    return plain;
  }

  // What decides that a function gives the outcome that is tested; 0 if that is not known.
  OriginSet read_returns(FrameTerm condition, bool holds, int depth) const {
    // While values still grow, a callee's conditions may change without its callers being solved again.
    if (!provenance_.is_solved() || depth > deepest_outcome) return 0;
    Outcomes outcomes(provenance_);
    Reading any;
    for (const FrameTerm path : outcomes.paths_for(condition, holds)) {
      Decision decision{.depth = depth + 4};
      decide(provenance_, *path.frame, path.term, decision);
      provenance_.rely_on(with(decision.nearest, decision.further));
      any = merged(any, {decision.is_inside_failure ? status : decision.nearest}, false);
    }
    return any.origins;
  }

  Reading read_comparison(const CallContext& context, Operator op, std::span<const TermId> operands, bool holds,
                          Reading plain) const {
    const bool is_left = has(context.value(operands[0]).origins, status);
    const OriginSet reported = context.value(operands[is_left ? 0 : 1]).origins;
    if (!has(reported, status)) {
      const bool is_miss =
          op == Operator::equal && holds && code_of(provenance_, context.terms(), operands[1]) == Code::miss;
      return {plain.origins, is_miss && has(plain.origins, asked) ? Outcome::miss : Outcome::unknown, plain.condition};
    }
    auto outcomes = static_cast<unsigned>(op);
    if (!is_left) outcomes = (outcomes & 2U) | ((outcomes & 1U) << 2U) | (outcomes >> 2U);
    const auto relation = static_cast<Operator>(holds ? outcomes : ~outcomes & 7U);
    const bool is_equal = relation == Operator::equal;
    const TermId constant = operands[is_left ? 1 : 0];
    const Data number = context.value(constant);
    switch (code_of(provenance_, context.terms(), constant, reported)) {
      case Code::miss:
        if (!is_equal) return {reported, Outcome::unknown, plain.condition};
        plain.outcome = Outcome::miss;
        break;
      case Code::row:
        // The database step may also have failed.
        if (!is_equal) return {with(only(reported, outside), unknown | asked), Outcome::no_row, plain.condition};
        plain.outcome = Outcome::miss;
        break;
      case Code::success:
        plain.outcome = is_equal ? Outcome::success : Outcome::failure;
        break;
      case Code::failure:
      case Code::outage:
        plain.outcome = is_equal ? Outcome::failure : Outcome::unknown;
        break;
      default:
        if (number.known != Data::Known::number || number.number > 0) break;
        if (relation == Operator::less || relation == Operator::less_equal || (is_equal && number.number < 0) ||
            (relation == Operator::unequal && number.number == 0)) {
          plain.outcome = Outcome::failure;
        } else if (!is_equal) {
          plain.outcome = Outcome::success;
        }
    }
    // A function of the project's may mix its own codes with those of its operations.
    if (has(plain.origins, sender) && plain.outcome != Outcome::miss) plain.outcome = Outcome::unknown;
    return plain;
  }

  const Provenance& provenance_;
};

}  // namespace

void decide(const Provenance& provenance, const Frame& frame, TermId path, Decision& decision) {
  const Terms& terms = frame.context->terms();
  const Reader reader(provenance);
  bool is_past_exits = false;
  bool is_no_row = false;
  std::optional<Reading> success;
  for (int count = 0; path != 0 && count < most_steps; path = terms.of(path).front(), ++count) {
    const Term::Kind kind = terms[path].kind;
    // Once the end of the rows has been ruled out, having no row is a failure.
    if (is_no_row && kind <= Term::Kind::refused) {
      const Reading passed = reader.read_step(frame, path, false, decision.depth);
      decision.is_inside_failure |=
          passed.outcome == Outcome::miss && test_the_same(passed.condition, decision.condition);
    }
    if (kind == Term::Kind::refused || kind == Term::Kind::called) continue;
    const bool is_exit = kind == Term::Kind::exited || kind == Term::Kind::skipped;
    // Early returns before the deciding statement only skip work, so they are ignored.
    if (decision.is_found && is_exit && !is_past_exits) continue;
    if (decision.is_found && kind == Term::Kind::handler) break;
    const Reading reading = reader.read_step(frame, path, true, decision.depth);
    if (reading.outcome == Outcome::success) {
      if (!success) success = reading;
    } else if (decision.is_found) {
      decision.is_inside_failure |=
          kind == Term::Kind::branch && reading.outcome == Outcome::failure && !decision.is_miss;
      is_past_exits &= is_exit;
      if (kind == Term::Kind::loop) continue;
      if (!has(with(decision.nearest, decision.further), sender) && has(reading.origins, sender))
        decision.condition = reading.condition;
      decision.further = with(decision.further, reading.origins);
    } else if (reading.origins != 0 || kind == Term::Kind::handler) {
      decision.is_found = true;
      decision.nearest = reading.origins;
      decision.is_miss = reading.outcome == Outcome::miss;
      decision.condition = reading.condition;
      is_past_exits = is_exit;
      is_no_row = reading.outcome == Outcome::no_row;
      if (kind != Term::Kind::handler) continue;
      decision.handler = {&frame, path};
      break;
    }
  }
  if (success && !decision.is_found)
    decision = {.is_found = true, .nearest = success->origins, .condition = success->condition};
}

OriginSet attempted(const Provenance& provenance, const CallContext& context, TermId handler) {
  OriginSet origins = 0;
  for (const TermId call : context.terms().of(handler).subspan(1)) {
    for (const TermId operand : context.terms().of(call))
      origins = with(origins, only(provenance.members().all_origins(context.value(operand)), sender | asked | outside));
    const Meaning meaning = provenance.meaning(context.terms()[call].id);
    const bool is_library = context.terms()[call].kind == Term::Kind::library || meaning.symbol->is_c;
    const Meaning::Role role = meaning.role;
    bool does_io = is_library &&
                   (role == Meaning::Role::queries || role == Meaning::Role::operates || role == Meaning::Role::acts) &&
                   !has(context.value(call).origins, message);
    for (const CallContext::Callee& callee : context.callees_of(call)) {
      does_io |= callee.context && callee.context->does_io;
      if (callee.context ? callee.context->runs_unseen : callee.call->declared_in != 0 && !is_library)
        origins = with(origins, unknown);
      if (!callee.instance && provenance.is_outside(*callee.call)) origins = with(origins, outside);
    }
    if (does_io) origins = with(origins, status);
  }
  return origins == 0 ? own : origins;
}

Meaning::Code code_of(const Provenance& provenance, const Terms& terms, TermId constant, OriginSet reported) {
  if (constant == 0) return Code::other;
  if (terms[constant].kind == Term::Kind::named) {
    const Code code = provenance.meaning(terms[constant].id).code;
    return code != Code::file_miss ? code : has(reported, asked) ? Code::miss : Code::other;
  }
  if (terms[constant].kind != Term::Kind::number) return Code::other;
  // HTTP's refusals, and MySQL's numbers for a duplicate and for a foreign key.
  constexpr std::array<Id, 7> misses{402, 404, 409, 422, 1062, 1451, 1452};
  if (llvm::is_contained(misses, terms[constant].id)) return Code::miss;
  return terms[constant].id == 200 ? Code::success : Code::other;
}

// Handles are not always followed, so an operation that was not seen to be given the message may have been.
OriginSet answer_about_data(OriginSet origins) {
  return with(only(origins, outside), has(origins, asked | sender) ? selected | chosen : unknown | asked);
}

}  // namespace twolane::analyzer
