#include "indexer/stored_results.hpp"

#include "index/codec.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

Id content_of(const Index& index) {
  Id content = id_of(encoded(std::vector{index.roots, index.missing, index.left_out, index.settings.excludes}));
  // Another build of the same version may judge differently.
  content = combine(content, stamp_of("/proc/self/exe"));
  for (const std::string& file : index.left_out)
    content = combine(content, stamp_of(file));
  for (const IndexEntry& entry : index.entries) {
    std::vector<Id> inputs{entry.command, id_of(entry.object_directory)};
    for (const auto& input : entry.inputs)
      inputs.push_back(input->content);
    content = combine(content, id_of({reinterpret_cast<const char*>(inputs.data()), inputs.size() * sizeof(Id)}));
  }
  return content;
}

Id question_of(Id content, const std::vector<std::string>& configured, Configuration& configuration) {
  for (const std::string& file : configured) {
    const TidySettings& settings = configuration.settings_for(file);
    content = combine(content, id_of(settings.checks));
    for (const auto& [key, value] : settings.check_options)
      content = combine(content, combine(id_of(key), id_of(value)));
  }
  return content;
}

std::optional<StoredResults> load(const std::string& path, Id content, Configuration& configuration) {
  const std::string bytes = read_file(path).value_or("");
  std::string_view payload = bytes;
  if (!unframe(payload).empty()) return std::nullopt;
  StoredResults results;
  Decoder decoder(payload);
  decoder.read(results);
  if (!decoder.is_done() || results.question != question_of(content, results.configured, configuration))
    return std::nullopt;
  return results;
}

}  // namespace

StoredResults results_for(const IndexUpdate& update, Configuration& configuration) {
  const std::string path = update.index->directory + "/twolane.findings";
  const Id content = content_of(*update.index);
  if (std::optional<StoredResults> known = load(path, content, configuration)) return std::move(*known);
  const IndexLock lock(update.index->directory);
  if (std::optional<StoredResults> known = load(path, content, configuration)) return std::move(*known);

  StoredResults results;
  results.analysis = analyse_as_configured(update, configuration);
  results.blind_spots = blind_spots(update, configuration, results.analysis);
  results.configured = configuration.consulted();
  results.question = question_of(content, results.configured, configuration);
  // If it cannot be written, each process works it out for itself.
  write_file_atomically(path, framed(encoded(results)));
  return results;
}

}  // namespace twolane::analyzer
