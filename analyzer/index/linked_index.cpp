#include "index/linked_index.hpp"

#include <algorithm>

#include "link/slicer.hpp"

namespace twolane::analyzer {
namespace {

Workspace whole_workspace(const std::shared_ptr<const Index>& index) {
  std::vector<Member> members;
  members.reserve(index->entries.size());
  for (const IndexEntry& entry : index->entries)
    members.push_back({{index, &entry.unit}, entry.object_directory});
  return {std::move(members),
          {!index->missing.empty(), std::nullopt, exclusion_test(index->settings.excludes, index->directory)}};
}

// What is left of a unity build's unit when one of its sources is taken from elsewhere.
std::shared_ptr<const Unit> without(const Unit& unit, const std::string& source) {
  auto rest = std::make_shared<Unit>(unit);
  std::erase_if(rest->functions, [file = id_of(source)](const auto& one) { return one->location.file == file; });
  return rest;
}

}  // namespace

LinkedIndex::LinkedIndex(std::shared_ptr<const Index> index)
    : index_(std::move(index)), workspace_(whole_workspace(index_)), dependencies_(workspace_) {}

const IndexEntry* LinkedIndex::entry_for(const std::string& file) const {
  const std::vector<IndexEntry>& entries = index_->entries;
  auto found = std::ranges::find_if(entries, [&](const IndexEntry& entry) {
    return entry.unit.file == file || std::ranges::count(entry.sources, file) != 0;
  });
  if (found == entries.end()) {
    found = std::ranges::find_if(
        entries, [&](const IndexEntry& entry) { return std::ranges::count(entry.unit.files, file) != 0; });
  }
  return found == entries.end() ? nullptr : &*found;
}

void LinkedIndex::lay_over(const std::shared_ptr<const Unit>& unit) {
  const std::vector<IndexEntry>& entries = index_->entries;
  if (workspace_.members().size() > entries.size()) workspace_.pop();
  std::optional<std::size_t> freshest;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].unit.file == unit->file) {
      freshest = i;
      workspace_.replace(i, unit);
    } else if (std::ranges::count(entries[i].sources, unit->file) != 0) {
      workspace_.replace(i, without(entries[i].unit, unit->file));
    } else if (workspace_.members()[i].unit.get() != &entries[i].unit) {
      workspace_.replace(i, {index_, &entries[i].unit});
    }
  }
  if (!freshest) {
    freshest = entries.size();
    workspace_.push({unit, entry_for(unit->file)->object_directory});
  }
  workspace_.set_freshest(freshest);
  dependencies_.set_newcomer(*unit);
}

std::vector<Finding> LinkedIndex::findings_in(const std::shared_ptr<const Unit>& unit, const Options& options) {
  lay_over(unit);
  std::vector<Dependency> wanted{{Dependency::Kind::file, id_of(unit->file)}};
  for (const auto& function : unit->functions)
    wanted.push_back({Dependency::Kind::findings, function->id});
  Slicer slicer(workspace_, dependencies_, wanted);
  return findings_of(workspace_, slicer, options);
}

}  // namespace twolane::analyzer
