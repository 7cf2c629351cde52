#pragma once

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {

// Tells whether a change to an object leaves one of its members as it was, however many calls make that change.
class KeptMembers {
 public:
  explicit KeptMembers(const Provenance& provenance) : provenance_(provenance) {}

  // The object before `change`, if `change` is a call's output or an update that cannot write `field`.
  std::optional<TermId> before(const CallContext& context, TermId change, Id field);

 private:
  bool call_keeps(const CallContext& context, TermId output, Id field);
  bool gives_other_member(const CallContext& context, TermId getter, Id field) const;
  bool changes_keep(const CallContext& context, TermId object, Id field, std::optional<std::uint16_t> position);

  const Provenance& provenance_;
  llvm::DenseMap<std::tuple<const CallContext*, TermId, Id>, bool> known_;
};

}  // namespace twolane::analyzer
