#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace twolane::analyzer {

// Absolute, with links and dots resolved as far as the file exists, so that a file has one name in every unit.
std::string canonical_path(const std::string& path);

std::string parent_directory(std::string_view path);

// Innermost first, and without the root of the file system.
std::vector<std::string> folders_above(std::string_view path);

// Whether `path` is `directory`, or lies below it. Nothing lies in an empty one.
bool lies_in(std::string_view path, std::string_view directory);

// `path` relative to `directory` if it lies below it, and unchanged otherwise.
std::string shortened(std::string_view path, std::string_view directory);

// Whether `path` lies in a package manager's download folder that does not also hold `own_path`.
bool is_fetched_dependency(std::string_view path, std::string_view own_path);

std::optional<std::string> read_file(const std::string& path);

// Readers see the old file or the new one, never a part. Returns why it failed, or an empty string.
std::string write_file_atomically(const std::string& path, std::string_view bytes);

}  // namespace twolane::analyzer
