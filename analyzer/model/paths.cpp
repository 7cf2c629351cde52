#include "model/paths.hpp"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace twolane::analyzer {

std::string canonical_path(const std::string& path) {
  llvm::SmallString<256> result;
  if (!llvm::sys::fs::real_path(path, result)) return result.str().str();
  result = path;
  if (llvm::sys::fs::make_absolute(result)) return path;
  llvm::sys::path::remove_dots(result, true);
  return result.str().str();
}

std::string parent_directory(std::string_view path) { return llvm::sys::path::parent_path(path).str(); }

std::vector<std::string> folders_above(std::string_view path) {
  std::vector<std::string> folders;
  for (std::string above = parent_directory(path); above.size() > 1; above = parent_directory(above))
    folders.push_back(above);
  return folders;
}

bool lies_in(std::string_view path, std::string_view directory) {
  if (directory.empty() || !path.starts_with(directory)) return false;
  return path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/';
}

std::string shortened(std::string_view path, std::string_view directory) {
  if (directory.ends_with('/')) directory.remove_suffix(1);
  if (!directory.empty() && path.starts_with(directory) && path.substr(directory.size()).starts_with('/')) {
    path.remove_prefix(directory.size() + 1);
  }
  return std::string(path);
}

bool is_fetched_dependency(std::string_view path, std::string_view own_path) {
  for (const std::string_view folder : {"/_deps/", "/vcpkg_installed/", "/.conan/", "/.conan2/", "/.cache/CPM/"}) {
    const auto at = path.rfind(folder);
    if (at != std::string_view::npos && !own_path.starts_with(path.substr(0, at + folder.size()))) return true;
  }
  return false;
}

std::optional<std::string> read_file(const std::string& path) {
  // Volatile, so that it is read and not mapped: an editor may truncate it meanwhile.
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, true);
  if (!buffer) return std::nullopt;
  return (*buffer)->getBuffer().str();
}

std::string write_file_atomically(const std::string& path, std::string_view bytes) {
  int descriptor = -1;
  llvm::SmallString<256> temporary;
  if (const auto error = llvm::sys::fs::createUniqueFile(path + ".%%%%%%", descriptor, temporary)) {
    return error.message();
  }
  llvm::raw_fd_ostream stream(descriptor, true);
  stream << bytes;
  stream.close();
  std::error_code error = stream.error();
  stream.clear_error();
  if (!error) error = llvm::sys::fs::rename(temporary, path);
  if (!error) return {};
  const bool is_left_behind = static_cast<bool>(llvm::sys::fs::remove(temporary));
  return error.message() + (is_left_behind ? "; " + temporary.str().str() + " is left behind" : "");
}

}  // namespace twolane::analyzer
