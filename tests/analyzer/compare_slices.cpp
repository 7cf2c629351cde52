// For each function of an index, compares the findings in its slice with those in the whole program.
// Usage: compare-slices DIRECTORY [HANDLERS]. Prints each function with findings, and the size of its slice.
#include <llvm/Support/raw_ostream.h>

#include <map>

#include "index/index.hpp"
#include "link/slicer.hpp"
#include "model/paths.hpp"
#include "rules/analysis.hpp"

namespace twolane::analyzer {
namespace {

std::string text_of(const std::vector<Finding>& findings, Id function) {
  std::string text;
  const auto add = [&](const Position& at, const std::string& words) {
    text += at.file + ":" + std::to_string(at.line) + ":" + std::to_string(at.column) + ": " + words + "\n";
  };
  for (const Finding& finding : findings) {
    if (finding.function != function) continue;
    add(finding.position, finding.message);
    for (const Note& note : finding.notes)
      add(note.position, note.text);
  }
  return text;
}

int compare(const Index& index, const Options& options) {
  std::vector<Member> members;
  std::map<Id, std::string> names;
  Slice everything{false, {}, {}, {}, std::vector<bool>(index.entries.size(), true)};
  for (const IndexEntry& entry : index.entries) {
    members.push_back({std::make_shared<const Unit>(entry.unit), entry.object_directory});
    for (const auto& function : entry.unit.functions) {
      names[function->id] = function->name;
      everything.functions.insert(function->id);
      for (const Call& call : function->calls)
        everything.ask(Dependency::Kind::itself, call);
    }
  }
  for (const Dependency dependency : everything.asked)
    everything.held.insert(dependency.key());
  everything.traced = everything.functions;
  const Workspace workspace(std::move(members), {});
  const Dependencies dependencies(workspace);

  int status = 0;
  std::size_t with_findings = 0;
  for (const auto& [id, name] : names) {
    // Instantiations of a template share their findings, so the whole too is asked about one function at a time.
    everything.decided = {id};
    const std::string expected = text_of(findings_of(workspace, everything, options), id);
    Slicer slicer(workspace, dependencies, {{Dependency::Kind::findings, id}});
    std::string found = text_of(findings_of(workspace, slicer, options), id);
    const Slice& slice = slicer.slice().is_whole ? everything : slicer.slice();
    if (slicer.slice().is_whole) found = expected;
    if (found != expected) {
      llvm::errs() << name << " has, in the whole:\n" << expected << "and in its slice:\n" << found;
      status = 1;
    } else if (!found.empty()) {
      llvm::outs() << name << ": " << slice.functions.size() << " of " << names.size() << "\n";
      ++with_findings;
    }
  }
  if (status == 0 && (with_findings == 0) != analyse(workspace, options).findings.empty()) {
    llvm::errs() << "the comparison saw none of the program's findings\n";
    status = 1;
  }
  return status;
}

}  // namespace
}  // namespace twolane::analyzer

int main(int argc, char** argv) {
  using namespace twolane::analyzer;
  const LoadedIndex loaded = argc > 1 ? load_index(canonical_path(argv[1])) : LoadedIndex{};
  std::vector<std::string> errors;
  Options options;
  options.report_unheard = true;
  options.confidence = Confidence::possible;
  if (argc > 2) options.handlers = NameList(argv[2], errors);
  if (loaded.index && errors.empty()) return compare(*loaded.index, options);
  llvm::errs() << "usage: compare-slices DIRECTORY_WITH_AN_INDEX [HANDLERS]\n";
  return 2;
}
