#include "rules/explain.hpp"

namespace twolane::analyzer {

std::vector<Explanation> explain(const Workspace& workspace, const Options& options, const std::string& file,
                                 std::uint32_t line) {
  Options all = options;
  all.strict = true;
  std::vector<Explanation> result;
  for (Finding& finding : analyse(workspace, all).findings) {
    if (finding.position.file != file || finding.position.line != line) continue;
    result.push_back({finding.position, finding.message, std::move(finding.notes)});
  }
  return result;
}

std::vector<std::string> dump_summaries(const Workspace& workspace, const NameList& names) {
  std::vector<std::string> lines;
  for (const Member& member : workspace.members()) {
    for (const auto& function : member.unit->functions) {
      if (!names.matches(function->name)) continue;
      lines.push_back("function " + function->name);
      for (const Throw& site : function->throws)
        lines.push_back("  throw at line " + std::to_string(site.location.line));
    }
  }
  return lines;
}

}  // namespace twolane::analyzer
