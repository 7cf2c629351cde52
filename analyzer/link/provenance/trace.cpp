#include "link/provenance/trace.hpp"

#include <llvm/ADT/DenseSet.h>

namespace twolane::analyzer {
namespace {

constexpr int most_hops = 1000;

class Tracer {
 public:
  explicit Tracer(const Provenance& provenance) : provenance_(provenance) {}

  Trace run(FrameTerm at) && {
    for (int hop = 0; hop < most_hops && at.frame && at.term != 0 && !trace_.read; ++hop)
      at = previous(at);
    return std::move(trace_);
  }

 private:
  // A higher score means closer to the message. It is 0 if the value has none of the wanted origins.
  int rank(const CallContext& context, TermId term) const {
    const Data data = context.value(term);
    if (has(data.origins, origin::message)) return 5;
    if (!fields_.empty() && provenance_.members().origins_of(data.members, fields_.back()) != 0) return 6;
    if (has(data.origins, origin::sender | origin::related)) return 4;
    const OriginSet all = provenance_.members().all_origins(data);
    return has(all, origin::message) ? 3 : has(all, origin::sender) ? 2 : has(all, origin::asked) ? 1 : 0;
  }

  FrameTerm best(const Frame* frame, std::span<const TermId> terms, TermId before) const {
    FrameTerm result{frame, 0};
    for (const TermId term : terms) {
      if (term < before && rank(*frame->context, term) > rank(*frame->context, result.term)) result.term = term;
    }
    return result;
  }

  static Location location_of(FrameTerm at) {
    const Term& term = at.frame->context->terms()[at.term];
    return {at.frame->context->function().location.file, term.line, term.column};
  }

  FrameTerm previous(FrameTerm at) {
    const CallContext& context = *at.frame->context;
    const Term& term = context.terms()[at.term];
    const auto operands = context.terms().of(at.term);
    switch (term.kind) {
      case Term::Kind::parameter:
        return argument(at);
      case Term::Kind::field:
        if (has(context.value(operands[0]).origins, origin::message) &&
            provenance_.meaning(term.id).symbol->home != Home::standard) {
          trace_.read = location_of(at);
          trace_.name = provenance_.meaning(term.id).symbol->name;
        } else if (provenance_.members().origins_of(context.value(operands[0]).members, term.id) != 0) {
          fields_.push_back(term.id);
        }
        return {at.frame, operands[0]};
      case Term::Kind::stored:
        if (!fields_.empty() && fields_.back() == term.id && rank(context, operands[1]) > 0) {
          fields_.pop_back();
          return {at.frame, operands[1]};
        }
        return fields_.empty() ? best(at.frame, operands, at.term) : FrameTerm{at.frame, operands[0]};
      case Term::Kind::chosen: {
        if (rank(context, operands[0]) > 1) return {at.frame, operands[0]};
        Decision decision;
        decide(provenance_, *at.frame, operands[1], decision);
        return decision.condition;
      }
      case Term::Kind::output:
        if (rank(context, operands[1]) >= rank(context, at.term)) return {at.frame, operands[1]};
        return inside({at.frame, operands[0]}, term.position);
      case Term::Kind::call:
        return inside(at, std::nullopt);
      case Term::Kind::join:
        // The head of a loop also takes values from the loop's body, which is followed once.
        if (joins_.insert({at.frame, at.term}).second) return best(at.frame, operands, context.terms().size() + 1);
        break;
      default:
        break;
    }
    const bool selects = (term.kind == Term::Kind::library || term.is(Operator::index)) &&
                         has(context.value(at.term).origins, origin::selected) &&
                         rank(context, best(at.frame, operands, at.term).term) == 5;
    if (selects && !trace_.lookup) trace_.lookup = location_of(at);
    if (term.kind == Term::Kind::library && !fields_.empty()) return inside(at, std::nullopt);
    return best(at.frame, operands.subspan(term.is_step() ? 1 : 0), at.term);
  }

  // Returns the callee's term for the call's result, or for what it wrote to the operand at `position`.
  FrameTerm inside(FrameTerm call, std::optional<std::size_t> position) {
    const CallContext& context = *call.frame->context;
    for (const CallContext::Callee& callee : context.callees_of(call.term)) {
      if (!callee.context || is_open(call.frame, callee.context)) continue;
      const TermId source = position ? callee.context->terms().output(*position) : callee.context->terms().result;
      if (rank(*callee.context, source) > 1)
        return {&frames_.emplace_back(Frame{callee.context, call.frame, callee.call}), source};
    }
    return best(call.frame, context.terms().of(call.term), call.term);
  }

  static bool is_open(const Frame* frame, const CallContext* context) {
    while (frame && frame->context != context)
      frame = frame->caller;
    return frame != nullptr;
  }

  FrameTerm argument(FrameTerm parameter) {
    const CallContext& context = *parameter.frame->context;
    const Term& term = context.terms()[parameter.term];
    if (context.is_entry) {
      if (rank(context, parameter.term) == 0) return {};
      trace_.read = location_of(parameter);
      trace_.name = term.position == 0 ? "this" : provenance_.meaning(term.id).symbol->name;
      trace_.is_parameter = true;
      return {};
    }
    const Frame* caller = parameter.frame->caller;
    const Call* call = caller ? parameter.frame->call : context.callers.front().call;
    if (!caller) caller = &frames_.emplace_back(Frame{context.callers.front().context});
    const auto given = provenance_.operand_for(*caller->context, *call, context.function(), term.position);
    return given ? FrameTerm{caller, *given}
                 : best(caller, caller->context->terms().of(call->point.term), call->point.term);
  }

  const Provenance& provenance_;
  std::deque<Frame> frames_;
  std::vector<Id> fields_;  // the members that were read on the way, of objects that the program filled
  llvm::DenseSet<std::pair<const Frame*, TermId>> joins_;
  Trace trace_;
};

}  // namespace

Trace trace_to_message(const Provenance& provenance, FrameTerm value) { return Tracer(provenance).run(value); }

}  // namespace twolane::analyzer
