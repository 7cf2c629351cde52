// The analyzer's index. The input is taken for the payload, since a fuzzer would never find a checksum that fits.

#include "index/index.hpp"

#include "index/codec.hpp"
#include "target.hpp"

namespace twolane::fuzz {
namespace {

/// Gives every field a value, down to a depth at which the types that hold themselves end. The outermost lists have
/// their item twice, so that the second refers to shared objects.
struct Filler {
  int depth = 0;

  template <class T>
  void fill(T& value) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(1);
    } else {
      std::apply([&](auto&... field) { (fill(field), ...); }, T::fields(value));
    }
  }

  void fill(std::string& text) const { text = "a"; }

  template <class T>
  void fill(std::vector<T>& items) const {
    if (depth > 4) return;
    Filler{depth + 1}.fill(items.emplace_back());
    if (depth == 0) items.push_back(items.front());
  }

  template <class T>
  void fill(std::shared_ptr<const T>& shared) const {
    auto object = std::make_shared<T>();
    fill(*object);
    shared = std::move(object);
  }
};

std::optional<analyzer::Index> read_index(std::string_view payload) {
  analyzer::Index index;
  analyzer::Decoder decoder(payload);
  decoder.read(index);
  return decoder.is_done() ? std::optional(std::move(index)) : std::nullopt;
}

}  // namespace

std::vector<std::string> seeds() {
  analyzer::Index full;
  Filler().fill(full);
  require(read_index(analyzer::encoded(full)).has_value(), "the seed is not well formed");
  return {analyzer::encoded(full), analyzer::encoded(analyzer::Index()), analyzer::framed("payload")};
}

void run(std::string_view input) {
  std::string_view payload = input;
  if (analyzer::unframe(payload).empty()) {
    require(analyzer::framed(std::string(payload)) == input, "a damaged frame is accepted");
  }
  const std::optional<analyzer::Index> index = read_index(input);
  if (!index) return;
  const std::string written = analyzer::encoded(*index);
  const std::optional<analyzer::Index> again = read_index(written);
  require(again && analyzer::encoded(*again) == written, "an index changes on the round trip");
}

}  // namespace twolane::fuzz
