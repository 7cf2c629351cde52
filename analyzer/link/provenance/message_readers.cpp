#include "link/provenance/message_readers.hpp"

namespace twolane::analyzer {
namespace {

using namespace origin;

// Of the variable, field or function that a value comes from.
Meaning meaning_of(const Provenance& provenance, const Terms& terms, TermId id) {
  while (id != 0 && (terms[id].kind == Term::Kind::join || terms[id].is(Operator::content)) &&
         terms.of(id).front() < id)
    id = terms.of(id).front();
  const bool has_name = id != 0 && !terms[id].is_constant() && terms[id].kind != Term::Kind::operation;
  return provenance.meaning(has_name ? terms[id].id : 0);
}

}  // namespace

bool inspects_message(const Provenance& provenance, const CallContext& context, TermId call) {
  const Terms& terms = context.terms();
  const TermId subject = terms.subject(call);
  if (only(context.value(subject).origins, message | selected | loaded | status) != message ||
      !provenance.meaning(terms[call].id).may_inspect)
    return false;
  const Symbol& handle = *meaning_of(provenance, terms, subject).symbol;
  return handle.type_home == Home::library && !handle.type.empty() && handle.shape != Symbol::Shape::enumeration;
}

bool reads_stream(const Provenance& provenance, const CallContext& context, TermId call) {
  const Terms& terms = context.terms();
  const TermId subject = terms.subject(call);
  return only(context.value(subject).origins, message | selected | own | status) == message &&
         provenance.meaning(terms[call].id).names_reading && meaning_of(provenance, terms, subject).is_readable;
}

}  // namespace twolane::analyzer
