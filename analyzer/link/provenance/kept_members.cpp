#include "link/provenance/kept_members.hpp"

#include <llvm/ADT/STLExtras.h>

namespace twolane::analyzer {
namespace {

// Past this many calls, each further one is taken to write every member.
constexpr std::size_t most_calls = 200;

}  // namespace

std::optional<TermId> KeptMembers::before(const CallContext& context, TermId change, Id field) {
  const Term& term = context.terms()[change];
  const auto operands = context.terms().of(change);
  if (term.kind == Term::Kind::output && call_keeps(context, change, field)) return operands[1];
  if (term.is(Operator::update) && changes_keep(context, operands[1], field, std::nullopt)) return operands[0];
  return std::nullopt;
}

bool KeptMembers::call_keeps(const CallContext& context, TermId output, Id field) {
  const TermId call = context.terms().of(output).front();
  const auto callees = context.callees_of(call);
  if (context.terms()[call].kind != Term::Kind::call || callees.empty()) return false;
  // A recursive call writes nothing that the calls around it do not.
  if (const auto [entry, is_new] = known_.try_emplace({&context, output, field}, true); !is_new) return entry->second;
  const auto keeps = [&](const CallContext::Callee& callee) {
    if (callee.is_excluded) return true;
    if (!callee.context) provenance_.ask_for(*callee.call);
    if (!callee.context || provenance_.is_faked(*callee.call)) return false;
    const std::uint16_t position = context.terms()[output].position;
    const TermId after = callee.context->terms().output(position);
    return after == 0 || changes_keep(*callee.context, after, field, position);
  };
  const bool result = known_.size() <= most_calls && llvm::all_of(callees, keeps);
  return known_[{&context, output, field}] = result;
}

bool KeptMembers::gives_other_member(const CallContext& context, TermId getter, Id field) const {
  const CallContext* callee =
      context.terms()[getter].kind == Term::Kind::call ? provenance_.only_callee(context, getter) : nullptr;
  return callee && llvm::none_of(callee->terms().terms, [&](const Term& term) {
           return term.kind == Term::Kind::call || (term.kind == Term::Kind::field && term.id == field);
         });
}

// Walks back through the changes that made `object`. They must all start from the parameter at `position`, or without
// one, from a getter of another member.
bool KeptMembers::changes_keep(const CallContext& context, TermId object, Id field,
                               std::optional<std::uint16_t> position) {
  const Terms& terms = context.terms();
  llvm::SmallDenseSet<TermId, 16> seen;
  for (llvm::SmallVector<TermId> pending{object}; !pending.empty();) {
    const TermId id = pending.pop_back_val();
    if (id == 0) return false;
    if (!seen.insert(id).second) continue;
    const Term& term = terms[id];
    if (term.kind == Term::Kind::join) {
      llvm::append_range(pending, terms.of(id));
    } else if (term.kind == Term::Kind::output || term.is(Operator::update)) {
      pending.push_back(before(context, id, field).value_or(0));
    } else if (term.kind == Term::Kind::stored || term.kind == Term::Kind::chosen || term.is(Operator::content)) {
      pending.push_back(term.kind == Term::Kind::stored && term.id == field ? 0 : terms.of(id).front());
    } else if (position ? term.kind != Term::Kind::parameter || term.position != *position
                        : !gives_other_member(context, id, field)) {
      return false;
    }
  }
  return true;
}

}  // namespace twolane::analyzer
