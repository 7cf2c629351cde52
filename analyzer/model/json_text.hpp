#pragma once

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace twolane::analyzer {

// Paths and string literals may hold any bytes, and JSON only UTF-8.
inline std::string json_text(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

inline std::string pretty(const llvm::json::Value& value) { return llvm::formatv("{0:2}\n", value); }

// Some editors begin a file with one, and JSON parsers refuse it.
inline llvm::StringRef without_byte_order_mark(llvm::StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  return text;
}

}  // namespace twolane::analyzer
