#include "model/sql.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {

bool gives_one_row(std::string_view statement) {
  // Parentheses must count, since a column may be called `count` or `max_seats`.
  std::string text;
  for (const char letter : statement)
    text += letter == '(' ? std::string(" of ") : std::string(1, letter == '_' ? 'x' : letter);
  const Words words(text);
  if (words.snake_case(1) == "insert") return words.has_any("returning") && !words.has_any("nothing|select|where");
  if (words.snake_case(1) != "select" || words.has_any("group by|having|over")) return false;
  const std::string start = words.snake_case(5);
  const std::string_view first = std::string_view(start).substr(start.starts_with("select_coalesce_of_") ? 19 : 6);
  return is_one_of(Words(first).snake_case(2), "count_of|sum_of|min_of|max_of|avg_of|exists_of|nextval_of");
}

}  // namespace twolane::analyzer
