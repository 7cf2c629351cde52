#include "indexer/configuration.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>

#include "model/paths.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

namespace yaml = llvm::yaml;

struct Layer {
  TidySettings settings;
  bool inherits = false;
};

class LayerReader {
 public:
  explicit LayerReader(const std::string& text) : stream_(text, sources_) {
    sources_.setDiagHandler(
        [](const llvm::SMDiagnostic& diagnostic, void* context) {
          std::string& error = *static_cast<std::string*>(context);
          if (error.empty())
            error = "line " + std::to_string(diagnostic.getLineNo()) + ": " + diagnostic.getMessage().str();
        },
        &error_);
  }

  Layer read() {
    yaml::Document& document = *stream_.begin();
    for_each_pair(document.getRoot(), [&](const std::string& key, yaml::Node* value) { read_key(key, value); });
    document.skip();
    return layer_;
  }

  const std::string& error() const { return error_; }

 private:
  template <class Visit>
  void for_each_pair(yaml::Node* node, Visit visit) {
    if (auto* pairs = llvm::dyn_cast_or_null<yaml::MappingNode>(node)) {
      for (yaml::KeyValueNode& pair : *pairs) {
        const std::string key = text_of(pair.getKey());
        visit(key, pair.getValue());
      }
    } else if (node && !llvm::isa<yaml::NullNode>(node)) {
      stream_.printError(node, "expected keys with values");
    }
  }

  std::string text_of(yaml::Node* node) {
    llvm::SmallString<64> storage;
    if (const auto* plain = llvm::dyn_cast_or_null<yaml::ScalarNode>(node)) return plain->getValue(storage).str();
    if (const auto* block = llvm::dyn_cast_or_null<yaml::BlockScalarNode>(node)) return block->getValue().str();
    if (node && !llvm::isa<yaml::NullNode>(node)) stream_.printError(node, "expected text");
    return {};
  }

  std::vector<std::string> list_of(yaml::Node* node) {
    std::vector<std::string> items;
    if (auto* sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(node)) {
      for (yaml::Node& item : *sequence)
        items.push_back(text_of(&item));
    } else if (std::string only = text_of(node); !only.empty()) {
      items.push_back(std::move(only));
    }
    return items;
  }

  void read_check_options(yaml::Node* node) {
    auto& options = layer_.settings.check_options;
    auto* sequence = llvm::dyn_cast_or_null<yaml::SequenceNode>(node);
    if (!sequence) {
      for_each_pair(node, [&](const std::string& key, yaml::Node* value) { options[key] = text_of(value); });
      return;
    }
    for (yaml::Node& item : *sequence) {
      std::map<std::string, std::string> parts;
      for_each_pair(&item, [&](const std::string& key, yaml::Node* value) { parts[key] = text_of(value); });
      options[parts["key"]] = parts["value"];
    }
  }

  void read_key(const std::string& key, yaml::Node* value) {
    TidySettings& settings = layer_.settings;
    if (key == "Checks") settings.checks = llvm::join(list_of(value), ",");
    if (key == "CheckOptions") read_check_options(value);
    if (key == "ExtraArgs") settings.arguments = list_of(value);
    if (key == "ExtraArgsBefore") settings.arguments_before = list_of(value);
    if (key == "RemovedArgs") settings.removed_arguments = list_of(value);
    if (key == "InheritParentConfig")
      layer_.inherits = is_one_of(llvm::StringRef(text_of(value)).lower(), "true|yes|on|y");
    // Any other key is left to clang-tidy, unless it looks like one of ours.
    for (const char* ours : {"Checks", "CheckOptions", "ExtraArgs", "ExtraArgsBefore", "InheritParentConfig"}) {
      if (is_misspelling(key, ours)) stream_.printError(value, "unknown key '" + key + "'; did you mean " + ours + "?");
    }
    if (is_option(key)) stream_.printError(value, key + " belongs below CheckOptions");
  }

  llvm::SourceMgr sources_;
  yaml::Stream stream_;
  std::string error_;
  Layer layer_;
};

void merge(TidySettings& settings, const TidySettings& inner) {
  settings.checks += "," + inner.checks;
  for (const auto& [key, value] : inner.check_options)
    settings.check_options[key] = value;
  llvm::append_range(settings.arguments_before, inner.arguments_before);
  llvm::append_range(settings.arguments, inner.arguments);
  llvm::append_range(settings.removed_arguments, inner.removed_arguments);
}

std::vector<std::string> unknown_names_in(const TidySettings& settings) {
  std::vector<std::string> sentences;
  llvm::SmallVector<llvm::StringRef> globs;
  llvm::SplitString(settings.checks, globs, ", \t\r\n");
  for (llvm::StringRef glob : globs) {
    glob.consume_front("-");
    const auto matches = [&](Check check) { return matches_check_glob(glob, name_of(check)); };
    if (glob.contains("twolane") && std::ranges::none_of(all_checks, matches)) {
      sentences.push_back("there is no check " + glob.str());
    }
  }
  const std::vector<std::string>& keys = option_keys();
  for (const auto& option : settings.check_options) {
    const std::string& key = option.first;
    const auto is_meant = [&](const std::string& ours) { return is_misspelling(key, ours); };
    if (!is_option(key) && (key.starts_with("twolane") || std::ranges::any_of(keys, is_meant))) {
      sentences.push_back("there is no option " + key);
    }
  }
  return sentences;
}

}  // namespace

bool is_misspelling(std::string_view written, std::string_view meant) {
  const unsigned slips = meant.size() > 6 ? 2 : 1;
  return written != meant && llvm::StringRef(written).edit_distance_insensitive(meant) <= slips;
}

Configuration::Configuration(Overrides overrides) : overrides_(std::move(overrides)) {}

const Configuration::Folder& Configuration::folder_of(const std::string& file) {
  const auto [entry, is_new] = folders_.try_emplace(parent_directory(file));
  Folder& folder = entry->second;
  if (!is_new) return folder;

  std::vector<std::string> errors;
  std::vector<Layer> layers;
  const auto read = [&](const std::string& text, const std::string& name) {
    if (text.empty() || (!layers.empty() && !layers.back().inherits)) return;
    LayerReader reader(text);
    layers.push_back(reader.read());
    if (!reader.error().empty()) errors.push_back(name + " cannot be read: " + reader.error());
  };
  read(overrides_.text, "the configuration");
  for (const std::string& above : folders_above(file))
    read(read_file(above + "/.clang-tidy").value_or(""), above + "/.clang-tidy");
  for (const Layer& layer : llvm::reverse(layers))
    merge(folder.settings, layer.settings);
  folder.settings.checks += "," + overrides_.checks;
  if (!overrides_.allow.empty()) folder.settings.check_options["Allow"] += ";" + overrides_.allow;

  const auto& given = folder.settings.check_options;
  const auto lookup = [&](const std::string& key) {
    const auto found = given.find(key);
    return found == given.end() ? std::nullopt : std::optional(found->second);
  };
  folder.options = read_options(lookup, errors);
  for (const Check check : all_checks)
    folder.options.enabled.at(static_cast<std::size_t>(check)) = is_left_on(check, folder.settings.checks);
  folder.unknown_names = unknown_names_in(folder.settings);
  for (std::string& error : errors) {
    if (!llvm::is_contained(errors_, error)) errors_.push_back(std::move(error));
  }
  return folder;
}

std::vector<std::string> Configuration::consulted() const {
  std::vector<std::string> files;
  files.reserve(folders_.size());
  for (const auto& [directory, folder] : folders_)
    files.push_back(directory + "/file");
  return files;
}

}  // namespace twolane::analyzer
