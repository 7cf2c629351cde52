#pragma once

#include <optional>
#include <string>

#include "indexer/indexer.hpp"
#include "tidy/fix_kind.hpp"

namespace twolane::analyzer {

enum class Format { text, json, sarif, mermaid };

// A file or folder, or one line of a file.
struct PlaceArgument {
  std::string path;  // canonical
  std::uint32_t line = 0;
};

struct CommandLine {
  std::string directory;  // canonical; it holds compile_commands.json
  IndexRequest request;
  // The libraries that the requested targets link, if the build system named them.
  std::optional<std::vector<std::string>> linked;
  Configuration::Overrides configuration;
  std::vector<PlaceArgument> places;
  std::optional<std::string> diff;
  std::optional<FixKind> fix;
  std::optional<PlaceArgument> explain;
  std::string dump;
  Format format = Format::text;
  bool lanes = false;
  bool index_only = false;
  bool exit_zero = false;
  bool quiet = false;
  std::string baseline;
  std::string new_baseline;
};

// Prints an error and returns nothing if the arguments are invalid. `--help` and `--version` end the process.
std::optional<CommandLine> read_command_line(int argc, const char* const* argv);

}  // namespace twolane::analyzer
