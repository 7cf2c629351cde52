#pragma once

#include "rules/verdict.hpp"

namespace twolane::analyzer {

// Why a likely business rule is only a possible one, as a clause of a sentence. Empty if nothing speaks against it.
std::string_view doubt_about(const Verdict& verdict, const Appearance& appearance);

}  // namespace twolane::analyzer
