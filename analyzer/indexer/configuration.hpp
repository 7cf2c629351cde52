// Reads `.clang-tidy` files. LLVM's own reader drops a whole file for one key of a newer version.
#pragma once

#include <map>

#include "model/options.hpp"

namespace twolane::analyzer {

// What the files above one folder say, taken together.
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
  // What a command line adds.
  struct Overrides {
    std::string text;    // YAML that stands in for the files, or empty
    std::string checks;  // added to their list of checks
    std::string allow;   // added to their option `Allow`
  };

  explicit Configuration(Overrides overrides = {});

  const TidySettings& settings_for(const std::string& file) { return folder_of(file).settings; }
  const Options& for_file(const std::string& file) { return folder_of(file).options; }
  // For each name of a check or an option that is written for this file and does not exist, a sentence that says so.
  const std::vector<std::string>& unknown_names_for(const std::string& file) { return folder_of(file).unknown_names; }

  // In all that has been read so far.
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
