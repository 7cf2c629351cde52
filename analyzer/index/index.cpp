#include "index/index.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "index/codec.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::string_view magic = "twolane-index ";

std::string first_line() { return std::string(magic) + std::to_string(index_format) + " " TWOLANE_VERSION "\n"; }

std::string checksum_line(std::string_view payload) { return std::to_string(id_of(payload)) + "\n"; }

}  // namespace

std::string index_path(const std::string& directory) { return directory + "/twolane.index"; }
std::string database_path(const std::string& directory) { return directory + "/compile_commands.json"; }

std::string framed(const std::string& payload) { return first_line() + checksum_line(payload) + payload; }

std::string unframe(std::string_view& bytes) {
  if (!bytes.starts_with(magic)) return "is damaged, or is not an index";
  if (!bytes.starts_with(first_line())) return "was written by another version of twolane";
  const std::string_view rest = bytes.substr(first_line().size());
  bytes = rest.substr(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return rest.starts_with(checksum_line(bytes)) ? "" : "is damaged";
}

LoadedIndex load_index(const std::string& directory) {
  const std::string path = index_path(directory);
  const std::optional<std::string> bytes = read_file(path);
  if (!bytes) return {nullptr, stamp_of(path) == 0 ? "" : "cannot be read"};
  std::string_view payload = *bytes;
  if (std::string problem = unframe(payload); !problem.empty()) return {nullptr, std::move(problem)};

  auto index = std::make_shared<Index>();
  Decoder decoder(payload);
  decoder.read(*index);
  if (!decoder.is_done()) return {nullptr, "is damaged"};
  return {std::move(index), ""};
}

std::string save_index(const Index& index) {
  return write_file_atomically(index_path(index.directory), framed(encoded(index)));
}

// A summary holds a path as text or as its hash. The ids that are made from a path use its portable form.
Index relocated(const Index& index, const std::vector<std::string>& roots) {
  Translation translation;
  translation.text = [&](std::string& text) {
    for (std::size_t i = 0; i < roots.size(); ++i) {
      if (!lies_in(text, index.roots[i])) continue;
      text.replace(0, index.roots[i].size(), roots[i]);
      return;
    }
  };
  for (const IndexEntry& entry : index.entries) {
    for (std::string file : entry.unit.files) {
      const Id before = id_of(file);
      translation.text(file);
      translation.hashes[before] = id_of(file);
    }
  }
  const std::string bytes = encoded(index);
  Index moved;
  Decoder(bytes, &translation).read(moved);
  moved.roots = roots;
  return moved;
}

// Without the lock, as on a file system that has none, two writers only repeat each other's work.
IndexLock::IndexLock(const std::string& directory) : descriptor_(open(directory.c_str(), O_RDONLY | O_CLOEXEC)) {
  while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

IndexLock::~IndexLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

Id stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return 0;
  const Id changed = combine(static_cast<Id>(status.st_ctim.tv_sec), static_cast<Id>(status.st_ctim.tv_nsec));
  return combine(combine(status.st_ino, static_cast<Id>(status.st_size)), changed);
}

std::optional<Id> Freshness::content(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (!is_new) return entry->second;
  if (const std::optional<std::string> bytes = read_file(path)) entry->second = id_of(*bytes);
  return entry->second;
}

const Input* Freshness::changed_input(const IndexEntry& entry) {
  for (const auto& input : entry.inputs) {
    if (content(input->path) != input->content) return input.get();
  }
  return nullptr;
}

std::function<bool(const std::string&)> exclusion_test(const std::vector<std::string>& globs,
                                                       const std::string& build_directory) {
  return [globs, root = parent_directory(build_directory)](const std::string& path) {
    return std::ranges::any_of(globs, [&](const std::string& glob) {
      if (glob.starts_with('/') || glob.starts_with('*'))
        return fnmatch(glob.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
      return fnmatch(("*/" + glob).c_str(), ("/" + shortened(path, root)).c_str(), FNM_LEADING_DIR) == 0;
    });
  };
}

}  // namespace twolane::analyzer
