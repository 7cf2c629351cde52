#pragma once

#include <string>

#include "invocation.hpp"
#include "wire/envelope.hpp"

namespace twolane::tool {

/// The corrected body of `errors replay --body`.
class Mend {
 public:
  /// Reads the file, and looks at the selected messages. Throws `Failure` if the body cannot be meant for them.
  explicit Mend(const Invocation& invocation);

  void apply_to(detail::Envelope& message) const;
  /// The same for the same correction, so that a replay which is repeated can be recognised.
  const std::string& new_id() const { return new_id_; }

 private:
  std::string body_;
  bool is_json_ = false;
  std::string new_id_;
};

}  // namespace twolane::tool
