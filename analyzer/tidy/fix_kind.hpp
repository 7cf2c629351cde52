#pragma once

namespace twolane::analyzer {

// The names by which --fix asks for a fix. It applies none of the `other` kind.
enum class FixKind { domain, infrastructure, invariant, mapper, other };

}  // namespace twolane::analyzer
