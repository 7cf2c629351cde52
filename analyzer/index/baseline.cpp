#include "index/baseline.hpp"

#include <algorithm>
#include <filesystem>

#include "model/json_text.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral format_name = "twolane-baseline";
constexpr std::int64_t format_version = 1;

using Key = Baseline::Key;
constexpr std::array<llvm::StringLiteral, std::tuple_size_v<Key>> key_names{"file", "function", "check", "subject"};

// Files are named relative to the baseline, so that it holds in any checkout.
Key key_of(const Finding& finding, const std::string& directory) {
  const std::string& path = finding.function_file.empty() ? finding.position.file : finding.function_file;
  const std::string file = std::filesystem::path(path).lexically_relative(directory).generic_string();
  return {json_text(file), json_text(finding.function_name), std::string(name_of(finding.check)),
          json_text(finding.subject)};
}

std::string directory_of(const std::string& path) { return canonical_path(parent_directory(canonical_path(path))); }

std::string read_counts(const std::string& path, std::map<Key, std::int64_t>& counts) {
  const std::optional<std::string> text = read_file(path);
  if (!text) return "cannot be read; make one with --write-baseline";
  llvm::Expected<json::Value> parsed = json::parse(without_byte_order_mark(*text));
  if (!parsed) return "is not valid JSON: " + llvm::toString(parsed.takeError());
  const json::Object* top = parsed->getAsObject();
  if (!top || top->getString("format") != llvm::StringRef(format_name)) return "is not a twolane baseline";
  if (top->getInteger("version") != format_version) return "has a version that this twolane-check does not know";
  const json::Array* entries = top->getArray("findings");
  if (!entries) return "has no list of findings";
  for (const json::Value& value : *entries) {
    const json::Object* entry = value.getAsObject();
    Key key;
    for (std::size_t i = 0; i < key.size(); ++i) {
      const auto part = entry ? entry->getString(key_names.at(i)) : std::nullopt;
      if (!part) return "has a finding with no \"" + key_names.at(i).str() + "\"";
      key.at(i) = *part;
    }
    const std::int64_t count = entry->getInteger("count").value_or(0);
    if (count < 1 || count > std::numeric_limits<int>::max())
      return "has a finding whose \"count\" is not a positive number";
    counts[key] += count;
  }
  return {};
}

}  // namespace

std::string write_baseline(const std::string& path, const std::vector<Finding>& findings) {
  // The new file takes the old one's place, which must not be that of a link, a device or a pipe.
  const std::string target = canonical_path(path);
  std::error_code unknown;
  if (const auto status = std::filesystem::status(target, unknown); exists(status) && !is_regular_file(status)) {
    return "it is not a regular file";
  }
  const std::string directory = directory_of(path);
  std::map<Key, std::int64_t> counts;
  for (const Finding& finding : findings)
    ++counts[key_of(finding, directory)];
  json::Array entries;
  for (const auto& [key, count] : counts) {
    json::Object entry{{"count", count}};
    for (std::size_t i = 0; i < key.size(); ++i)
      entry[key_names.at(i)] = key.at(i);
    entries.emplace_back(std::move(entry));
  }
  return write_file_atomically(
      target,
      pretty(json::Object{{"format", format_name}, {"version", format_version}, {"findings", std::move(entries)}}));
}

Baseline::Baseline(const std::string& path) : directory_(directory_of(path)) {
  if (const std::string problem = read_counts(path, counts_); !problem.empty()) {
    error_ = "the baseline " + path + " " + problem;
    counts_.clear();
  }
}

std::size_t Baseline::remove_known(std::vector<Finding>& findings) {
  const auto use_up = [&](const Key& key) {
    const auto entry = counts_.find(key);
    if (entry == counts_.end()) return false;
    if (--entry->second == 0) counts_.erase(entry);
    return true;
  };
  const std::size_t exact =
      std::erase_if(findings, [&](const Finding& one) { return use_up(key_of(one, directory_)); });

  // An entry whose file is gone holds for the same finding in any file, since the file may have been renamed.
  const auto has_moved = [&](const Finding& finding) {
    const Key key = key_of(finding, directory_);
    const auto entry = std::ranges::find_if(counts_, [&](const auto& known) {
      std::error_code unknown;
      return std::equal(key.begin() + 1, key.end(), known.first.begin() + 1) &&
             !std::filesystem::exists(directory_ + "/" + known.first.front(), unknown);
    });
    return entry != counts_.end() && use_up(Key(entry->first));
  };
  return exact + std::erase_if(findings, has_moved);
}

std::size_t Baseline::unused_entries() const {
  std::size_t total = 0;
  for (const auto& [key, count] : counts_)
    total += static_cast<std::size_t>(count);
  return total;
}

}  // namespace twolane::analyzer
