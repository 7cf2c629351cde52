#pragma once

#include <string>
#include <string_view>

namespace twolane::analyzer {

// Prose or identifiers, cut into lower-case words, so that `isConnected`, `IS_CONNECTED` and "is connected" read alike.
class Words {
 public:
  explicit Words(std::string_view text);

  // `phrases` is separated by '|'. Each matches whole words; a final '*' lets its last word go on.
  bool has_any(std::string_view phrases) const;

  // At most `limit` words, joined by underscores.
  std::string snake_case(std::size_t limit) const;

 private:
  std::string spaced_;  // a space before and after each word
};

// Whether `name` is one of the '|'-separated `names`, letter for letter.
bool is_one_of(std::string_view name, std::string_view names);

// Whether a class is named as one that holds a value or an error, like `Result` or `grpc::Status`.
bool names_a_result(std::string_view type);

}  // namespace twolane::analyzer
