#pragma once

#include <optional>
#include <string>

#include "wire/envelope.hpp"

namespace twolane::detail {

/// Decodes the body as it declares: decompresses gzip, and converts another charset to UTF-8. Empty if there is nothing
/// to decode. Throws `CodecError` for bytes that are not in the declared encoding, or a result above `max_body_size`.
/// An unknown encoding is an error too, unless the message has a codec, which may know it.
std::optional<std::string> decode_content(const Envelope& message, bool has_codec = false);

}  // namespace twolane::detail
