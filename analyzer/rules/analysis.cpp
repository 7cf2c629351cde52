#include "rules/analysis.hpp"

#include <algorithm>
#include <set>

#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

void add_unseen(const HandledProgram& program, Analysis& analysis) {
  const Workspace& workspace = program.program().workspace();
  Search search(program.escapes());
  for (const Handler& handler : program.handlers()) {
    if (handler.is_unseen) analysis.unseen.push_back({"", position_of(workspace, handler.location), handler.is_lost});
    for (const Location& location : handler.unseen_middleware)
      analysis.unseen.push_back({"the middleware", position_of(workspace, location), true});
    for (const Escapes::Instance* entry : handler.outermost()) {
      if (entry->function->is_noexcept) continue;
      for (const Search::Hit& hit : search.run(entry->body, unseen_exception)) {
        const Call& call = *hit.raise->unseen;
        analysis.unseen.push_back({call.callee_name, position_of(workspace, call.location), hit.raise->is_lost});
      }
    }
  }
}

void add_twins(const Program& program, Analysis& analysis) {
  for (const std::vector<const Function*>& functions : program.unsettled_twins()) {
    Twins twins{program.name(), functions.front()->name, {}};
    for (const Function* twin : functions)
      twins.positions.push_back(position_of(program.workspace(), twin->location));
    analysis.twins.push_back(std::move(twins));
  }
}

template <class Item, class Key>
void sort_and_drop_repeats(std::vector<Item>& items, Key key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

}  // namespace

Position position_of(const Workspace& workspace, const Location& location) {
  return {workspace.path(location.file), location.line, location.column};
}

Analysis analyse(const Workspace& workspace, const Options& options, LaneMap lane_map) {
  Analysis analysis;
  const Slice whole;
  const auto programs = HandledProgram::all_of(workspace, whole, options);
  const Listeners listeners(programs);
  Findings findings(workspace, whole);
  std::set<std::pair<Location, Id>> handlers;
  for (const auto& program : programs) {
    Judge judge(*program, options);
    run_checks({*program, judge, options, listeners, findings});
    add_unseen(*program, analysis);
    if (!program->handlers().empty()) add_twins(program->program(), analysis);
    for (const Handler& handler : program->handlers()) {
      const Id message = handler.subscription ? handler.subscription->message.type : 0;
      const bool is_new = handlers.emplace(handler.location, message).second;
      if (lane_map == LaneMap::build && (is_new || !program->program().is_test())) {
        analysis.lanes.push_back(lanes_of(*program, handler, judge, listeners));
      }
    }
    program->forget_provenance();
  }
  analysis.handlers = handlers.size();
  for (Finding& finding : std::move(findings).take())
    (finding.confidence < options.confidence ? analysis.hidden : analysis.findings).push_back(std::move(finding));
  sort_and_drop_repeats(analysis.unseen, [](const UnseenCall& call) { return std::tie(call.position, call.callee); });
  sort_and_drop_repeats(analysis.lanes, [](const Lanes& row) { return std::tie(row.program, row.position, row.name); });
  return analysis;
}

std::vector<Finding> findings_of(const Workspace& workspace, const Slice& slice, const Options& options) {
  const auto programs = HandledProgram::all_of(workspace, slice, options);
  const Listeners listeners(programs);
  Findings findings(workspace, slice);
  for (const auto& program : programs) {
    Judge judge(*program, options);
    run_checks({*program, judge, options, listeners, findings});
  }
  std::vector<Finding> result = std::move(findings).take();
  std::erase_if(result, [&](const Finding& finding) { return finding.confidence < options.confidence; });
  return result;
}

std::vector<Finding> findings_of(const Workspace& workspace, Slicer& slicer, const Options& options) {
  std::vector<Finding> findings = findings_of(workspace, slicer.slice(), options);
  while (slicer.grow())
    findings = findings_of(workspace, slicer.slice(), options);
  return findings;
}

}  // namespace twolane::analyzer
