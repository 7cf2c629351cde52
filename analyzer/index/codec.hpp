// Turns anything with a `fields` function into bytes and back. Shared objects with equal contents are stored once.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace twolane::analyzer {

class Encoder {
 public:
  std::string take() && { return std::move(bytes_); }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7U)
        bytes_ += static_cast<char>((number & 0x7fU) | 0x80U);
      bytes_ += static_cast<char>(number);
    } else {
      std::apply([&](const auto&... field) { (write(field), ...); }, T::fields(value));
    }
  }

  void write(const std::string& text) {
    write(text.size());
    bytes_ += text;
  }

  template <class T>
  void write(const std::vector<T>& items) {
    write(items.size());
    for (const T& item : items)
      write(item);
  }

  // Writes the number of an equal object that was written earlier, or else 0 followed by the object.
  template <class T>
  void write(const std::shared_ptr<const T>& shared) {
    if (const auto known = by_address_.find(shared.get()); known != by_address_.end()) return write(known->second);
    Encoder alone;
    alone.write(*shared);
    const auto [entry, is_new] = by_content_.try_emplace(std::move(alone.bytes_), by_content_.size() + 1);
    by_address_[shared.get()] = entry->second;
    write(is_new ? 0 : entry->second);
    if (is_new) bytes_ += entry->first;
  }

 private:
  std::string bytes_;
  std::unordered_map<std::string, std::size_t> by_content_;
  std::unordered_map<const void*, std::size_t> by_address_;
};

// Changes values as they are read.
struct Translation {
  std::unordered_map<std::uint64_t, std::uint64_t> hashes;
  std::function<void(std::string& text)> text;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes, const Translation* translation = nullptr)
      : bytes_(bytes), translation_(translation) {}

  // Whether all the input was valid and has been consumed.
  bool is_done() const { return !failed_ && bytes_.empty(); }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(translated(number()));
    } else {
      std::apply([&](auto&... field) { (read(field), ...); }, T::fields(value));
    }
  }

  void read(std::string& text) {
    const std::size_t size = count();
    text = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    if (translation_) translation_->text(text);
  }

  template <class T>
  void read(std::vector<T>& items) {
    items.resize(count());
    for (T& item : items)
      read(item);
  }

  template <class T>
  void read(std::shared_ptr<const T>& shared) {
    static constexpr char tag = 0;
    const std::uint64_t reference = number();
    if (reference == 0) {
      auto object = std::make_shared<T>();
      read(*object);
      shared_.push_back({object, &tag});
      shared = std::move(object);
    } else if (reference <= shared_.size() && shared_[reference - 1].tag == &tag) {
      shared = std::static_pointer_cast<const T>(shared_[reference - 1].object);
    } else {
      fail();
    }
  }

 private:
  struct Shared {
    std::shared_ptr<const void> object;
    const char* tag;  // stands for its type
  };

  std::uint64_t number() {
    std::uint64_t result = 0;
    for (unsigned shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes_.front());
      bytes_.remove_prefix(1);
      result |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return result;
    }
    return fail();
  }

  std::uint64_t translated(std::uint64_t value) const {
    if (!translation_) return value;
    const auto found = translation_->hashes.find(value);
    return found == translation_->hashes.end() ? value : found->second;
  }

  // Each item takes a byte at least, so a false count cannot ask for much memory.
  std::size_t count() {
    const std::uint64_t size = number();
    return size <= bytes_.size() ? size : fail();
  }

  std::size_t fail() {
    failed_ = true;
    bytes_ = {};
    return 0;
  }

  std::string_view bytes_;
  const Translation* translation_;
  bool failed_ = false;
  std::vector<Shared> shared_;
};

template <class T>
std::string encoded(const T& value) {
  Encoder encoder;
  encoder.write(value);
  return std::move(encoder).take();
}

}  // namespace twolane::analyzer
