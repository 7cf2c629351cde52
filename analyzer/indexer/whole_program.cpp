#include "indexer/whole_program.hpp"

#include <algorithm>

#include "rules/sources.hpp"

namespace twolane::analyzer {
namespace {

using Variants = std::vector<std::pair<Options, std::string>>;

bool has(const Variants& variants, const Options& options) {
  return std::ranges::count(variants, options, &Variants::value_type::first) != 0;
}

Analysis analyse_each(const Workspace& workspace, const Variants& variants, Configuration& configuration,
                      LaneMap lane_map) {
  if (variants.size() == 1) return analyse(workspace, variants.front().first, lane_map);
  Analysis all;
  std::set<std::tuple<Position, std::string, std::string>> seen;
  for (const auto& variant : variants) {
    const Options& options = variant.first;
    Analysis part = analyse(workspace, options, lane_map);
    // If a header's options match those of no source, its findings are accepted from every source's analysis.
    const auto takes = [&](const Position& position, const std::string& kind, const std::string& text) {
      const Options& own = configuration.for_file(position.file);
      return (own == options || !has(variants, own)) && seen.emplace(position, kind, text).second;
    };
    for (const auto list : {&Analysis::findings, &Analysis::hidden}) {
      for (Finding& finding : part.*list) {
        if (takes(finding.position, "", finding.message)) (all.*list).push_back(std::move(finding));
      }
    }
    for (Lanes& row : part.lanes) {
      if (takes(row.position, row.program, row.name)) all.lanes.push_back(std::move(row));
    }
    for (UnseenCall& call : part.unseen) {
      if (takes(call.position, "unseen", call.callee)) all.unseen.push_back(std::move(call));
    }
    if (part.handlers < all.handlers) continue;
    all.handlers = part.handlers;
    all.twins = std::move(part.twins);
  }
  std::ranges::sort(all.findings, {}, &Finding::order);
  return all;
}

}  // namespace

bool is_partial(const IndexUpdate& update) {
  return !update.index->missing.empty() || update.selected.size() != update.index->entries.size();
}

Workspace workspace_of(const IndexUpdate& update) {
  const Index& index = *update.index;
  std::vector<Member> members;
  members.reserve(update.selected.size());
  for (const IndexEntry* entry : update.selected)
    members.push_back({{update.index, &entry->unit}, entry->object_directory});
  return {std::move(members),
          {is_partial(update), std::nullopt, exclusion_test(index.settings.excludes, index.directory)}};
}

Variants options_in_use(const IndexUpdate& update, Configuration& configuration) {
  Variants variants;
  for (const IndexEntry* entry : update.selected) {
    for (const std::string& source : entry->sources) {
      const Options& options = configuration.for_file(source);
      if (!has(variants, options)) variants.emplace_back(options, source);
    }
  }
  return variants;
}

const Options& options_that_judge(const std::string& file, const IndexUpdate& update, Configuration& configuration) {
  const Options& own = configuration.for_file(file);
  if (has(options_in_use(update, configuration), own)) return own;
  for (const IndexEntry* entry : update.selected) {
    if (std::ranges::count(entry->unit.files, file) != 0) return configuration.for_file(entry->sources.front());
  }
  return own;
}

Analysis analyse_as_configured(const IndexUpdate& update, Configuration& configuration, LaneMap lane_map) {
  Analysis analysis =
      analyse_each(workspace_of(update), options_in_use(update, configuration), configuration, lane_map);
  Sources sources;
  for (std::vector<Finding>* list : {&analysis.findings, &analysis.hidden})
    std::erase_if(*list, [&](const Finding& finding) { return sources.silences(finding); });
  return analysis;
}

}  // namespace twolane::analyzer
