#pragma once

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {

// Works out the value of one term, from those of its operands and callees.
class Evaluator {
 public:
  Evaluator(const Provenance& provenance, CallContext& context)
      : provenance_(provenance), members_(provenance.members()), context_(context), terms_(context.terms()) {}

  Data value_of(TermId id);

 private:
  using Role = Meaning::Role;

  Data at(TermId id) const { return context_.value(id); }

  // evaluate.cpp
  Data joined(std::span<const TermId> operands) const;
  OriginSet whole(const Data& data) const;
  OriginSet inside(const Data& object) const;
  OriginSet asked_about(std::span<const TermId> arguments) const;
  OriginSet derived_from(std::span<const TermId> operands) const;
  Data field(const Data& object, Id symbol) const;
  Data operation(const Term& term, std::span<const TermId> operands) const;
  OriginSet tested_for_null(TermId pointer) const;
  Data connective(bool is_all, std::span<const TermId> operands) const;
  bool counts_rows(TermId id) const;
  bool tests_http_failure(Operator relation, TermId subject, const Data& code) const;
  bool is_code_of_caught(TermId id) const;
  Data comparison(Operator relation, TermId left_term, TermId right_term) const;
  Data look_up(Data container, const Data& key) const;
  Data on_path(TermId value_term, TermId path) const;
  bool is_made_of_constants(TermId id) const;
  Data step(const Term& term, std::span<const TermId> operands) const;

  // evaluate_calls.cpp
  bool is_unseen_c_function(TermId call) const;
  Data given_back(const CallContext& callee, TermId term, std::span<const TermId> operands) const;
  Data constructed(Data object, Id callee) const;
  Data call(TermId id);
  Data unseen(const CallContext::Callee& callee, std::span<const TermId> operands, const Meaning& meaning) const;
  bool parses_message(const Meaning& meaning, std::span<const TermId> operands) const;
  Data output(const Term& term, TermId call_term, const Data& before);

  // evaluate_library.cpp
  Data error_number(TermId id);
  Data next_token(TermId id) const;
  Data reached(TermId id, bool constructors);
  Role role_here(const Meaning& meaning, TermId call) const;
  bool is_compared_with_code(TermId number) const;
  Data library(TermId id);
  Data library_output(const Term& term, TermId call_term, const Meaning& meaning);

  const Provenance& provenance_;
  MemberSets& members_;
  CallContext& context_;
  const Terms& terms_;
};

}  // namespace twolane::analyzer
