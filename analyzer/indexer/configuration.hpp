// Reads `.clang-tidy` files. LLVM's own reader drops a whole file for one key of a newer version.
#pragma once

#include <map>

#include "model/options.hpp"

namespace twolane::analyzer {

// The merged settings of the `.clang-tidy` files in and above one folder.
struct TidySettings {
  std::string checks;
  std::map<std::string, std::string> check_options;
  std::vector<std::string> arguments_before;
  std::vector<std::string> arguments;
  std::vector<std::string> removed_arguments;
};

// Whether the two differ, but by no more than a letter or two.
bool is_misspelling(std::string_view written, std::string_view meant);

class Configuration {
 public:
  // Settings from the command line.
  struct Overrides {
    std::string text;    // YAML to use in place of the files, or empty
    std::string checks;  // added to their list of checks
    std::string allow;   // added to their option `Allow`
  };

  explicit Configuration(Overrides overrides = {});

  const TidySettings& settings_for(const std::string& file) { return folder_of(file).settings; }
  const Options& for_file(const std::string& file) { return folder_of(file).options; }
  // Returns an error message for each unknown check or option that is configured for this file.
  const std::vector<std::string>& unknown_names_for(const std::string& file) { return folder_of(file).unknown_names; }

  // The errors in all the files that have been read so far.
  const std::vector<std::string>& errors() const { return errors_; }
  // A file in each folder that has been asked about.
  std::vector<std::string> consulted() const;

 private:
  struct Folder {
    TidySettings settings;
    Options options;
    std::vector<std::string> unknown_names;
  };

  const Folder& folder_of(const std::string& file);

  Overrides overrides_;
  std::map<std::string, Folder> folders_;
  std::vector<std::string> errors_;
};

}  // namespace twolane::analyzer
