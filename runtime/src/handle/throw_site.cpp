#include "handle/throw_site.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>

#include "codec/text.hpp"
#include "handle/throw_recorder.hpp"

namespace twolane::detail {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// A mangled name from its outermost namespace on.
std::string_view outermost_scope(std::string_view function) {
  if (!function.starts_with("_Z")) return {};
  return function.substr(std::min(function.find_first_not_of("ZNKRO", 2), function.size()));
}

bool is_twolanes_file(std::string_view file) {
  constexpr std::string_view here = __FILE__;
  constexpr std::string_view sources = here.substr(0, here.rfind("handle/"));
  // Debug information puts the build's folder before a relative path.
  const bool in_sources =
      sources.starts_with("../") ? file.find(sources) != std::string_view::npos : file.starts_with(sources);
  return (!sources.empty() && in_sources) || file.find("/include/twolane/") != std::string_view::npos;
}

bool is_twolanes(const StackFrame& frame) {
  return is_twolanes_file(frame.file) ||
         starts_with_any(outermost_scope(frame.function),
                         {"7twolane6detail", "7twolane4Next", "7twolane3Bus", "7twolane7Context"});
}

bool is_programs_own(const StackFrame& frame) {
  const bool in_system_library =
      starts_with_any(frame.binary, {"/lib", "/usr/lib"}) && frame.binary.find(".so") != std::string::npos;
  return !in_system_library && !is_twolanes(frame) &&
         !starts_with_any(frame.file, {"/usr/include/", "/usr/local/include/", "/usr/lib/"}) &&
         frame.file.find("/include/c++/") == std::string::npos &&
         !starts_with_any(outermost_scope(frame.function), {"St", "9__gnu_cxx", "8nlohmann"});
}

std::string frame_text(const StackFrame& frame) {
  // A template's name can run to kilobytes.
  const std::string name =
      clipped(frame.function.starts_with("_Z") ? demangled(frame.function.c_str()) : frame.function, 160);
  if (!frame.file.empty()) return name + " at " + frame.file + ':' + std::to_string(frame.line);
  std::array<char, 16> digits{};
  return name + (name.empty() ? "" : " in ") + frame.binary.substr(frame.binary.rfind('/') + 1) + "+0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), frame.offset, 16).ptr);
}

/// In an outage one stack comes thousands of times, and naming its frames costs more than a whole attempt.
ThrowSite remembered_site(std::span<const std::uintptr_t> stack) {
  constexpr std::size_t most_remembered = 256;
  static std::mutex mutex;
  static std::map<std::vector<std::uintptr_t>, ThrowSite> sites;
  const std::lock_guard lock(mutex);
  if (sites.size() >= most_remembered) sites.clear();
  const auto [site, is_new] = sites.try_emplace({stack.begin(), stack.end()});
  if (is_new) {
    std::vector<StackFrame> frames;
    for (const std::uintptr_t address : stack) {
      std::ranges::move(frames_at(address), std::back_inserter(frames));
    }
    site->second = site_of(std::move(frames));
  }
  return site->second;
}

std::string place_text(const std::source_location& where) {
  const std::string_view file = where.file_name();
  std::string text;
  text.reserve(file.size() + 8);
  text.append(file).append(1, ':').append(std::to_string(where.line()));
  return text;
}

const std::source_location* construction_of(const std::exception* exception) {
  if (const auto* error = dynamic_cast<const InfrastructureError*>(exception)) return &error->where();
  if (const auto* error = dynamic_cast<const InvariantError*>(exception)) return &error->where();
  return nullptr;
}

}  // namespace

ThrowSite site_of(const Thrown& thrown) {
  if (thrown.domain != nullptr) return {.place = place_text(thrown.domain->where()), .has_line = true};
  const auto stack = ThrowRecorder::stack_of(dynamic_cast<const void*>(thrown.standard), *thrown.type);
  const std::source_location* where = construction_of(thrown.standard);
  if (where == nullptr || is_twolanes_file(where->file_name())) return remembered_site(stack);
  if (*thrown.type == typeid(InfrastructureError) || *thrown.type == typeid(InvariantError)) {
    return {.place = place_text(*where), .has_line = true, .unnamed_stack = {stack.begin(), stack.end()}};
  }
  // A subclass may give the line of its own constructor, which is the same for all its throws.
  ThrowSite site = remembered_site(stack);
  if (!site.has_line) return {place_text(*where), std::move(site.stack), true};
  return site;
}

std::string stack_text(std::span<const std::uintptr_t> unnamed_stack) { return remembered_site(unnamed_stack).stack; }

ThrowSite site_of(std::vector<StackFrame> frames) {
  constexpr std::size_t most_frames = 32;
  std::erase_if(frames, is_twolanes);
  const auto own = std::ranges::find_if(frames, is_programs_own);
  if (own == frames.end()) return {};

  ThrowSite site{.has_line = !own->file.empty()};
  site.place = site.has_line ? own->file + ':' + std::to_string(own->line) : frame_text(*own);
  // What calls the handler is the same in every stack.
  frames.erase(std::find_if(frames.rbegin(), frames.rend(), is_programs_own).base(), frames.end());
  frames.resize(std::min(frames.size(), most_frames));
  for (const StackFrame& frame : frames) {
    site.stack.append(site.stack.empty() ? "" : "\n").append(frame_text(frame));
  }
  return site;
}

}  // namespace twolane::detail
