#pragma once

#include "indexer/stored_results.hpp"
#include "tidy/checks.hpp"
#include "tidy/parsed_file.hpp"

namespace twolane::analyzer {

// The checks' host in stock clang-tidy. It brings the index up to date, and reports each file's share of what
// twolane-check would. It reads clang-tidy's command line, so it is made after that has been parsed.
class ModuleHost : public Host {
 public:
  explicit ModuleHost(std::string launch_directory);

  Outcome check(UnitAnalysis& unit) override;

  // Returns errors if clang-tidy parsed the file but ran none of our checks, although no setting names them as off.
  std::vector<std::string> errors_if_unchecked(const std::string& file, const std::string& working_directory);

 private:
  struct WholeProgram {
    IndexUpdate update;
    StoredResults results;
  };

  std::string absolute(const std::string& path) const;
  std::shared_ptr<const Database> database_for(const std::string& file, const std::string& working_directory);
  // `turned_off` is a list of checks, each with a minus sign.
  Configuration& configuration(const std::string& turned_off = {});
  std::string turned_off_in(const UnitAnalysis& unit);
  const WholeProgram& whole_program(const Database& database, const std::string& turned_off);
  Outcome share_of(const WholeProgram& program, UnitAnalysis& unit, const SourceTree& tree);
  Outcome check_as_parsed(UnitAnalysis& unit, const Database* database);
  void say(const std::string& text);

  std::string launch_directory_;
  bool is_in_build_;
  std::string last_checked_;
  std::set<std::string> said_;
  Databases databases_;
  Overlay overlay_;
  std::map<std::string, Configuration> configurations_;
  std::map<std::pair<std::string, std::string>, WholeProgram> programs_;
};

}  // namespace twolane::analyzer
