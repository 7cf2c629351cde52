#include "check/console.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::size_t most_examples = 5;

void tell_blind_spots(const Report& report, Blindness kind, bool are_allowed) {
  std::size_t count = 0;
  for (const BlindSpot& spot : report.blind_spots) {
    if (spot.kind != kind || spot.is_allowed != are_allowed) continue;
    // Files that do not parse have been named with their errors.
    if (++count <= most_examples && kind != Blindness::unparsed_files) {
      say((are_allowed ? "note: " : "error: ") + shortened(spot.cause, report.root));
    }
  }
  if (count == 0) return;
  if (kind == Blindness::unparsed_files) {
    say((are_allowed ? "note: " : "error: ") + counted(count, "file") +
        " could not be analysed, so the report is incomplete");
  } else if (count > most_examples) {
    say("note: and " + std::to_string(count - most_examples) + " more; --format=json lists them");
  }
  if (!are_allowed) say("note: " + how_to_allow(kind, true));
}

std::set<std::string> folders_used_by(const Index& index) {
  std::set<std::string> written;
  for (const std::string& file : index.left_out)
    written.insert(parent_directory(file));
  llvm::DenseSet<const Input*> seen;
  for (const IndexEntry& entry : index.entries) {
    for (const auto& input : entry.inputs) {
      if (seen.insert(input.get()).second) written.insert(parent_directory(input->path));
    }
  }
  std::set<std::string> folders;
  for (const std::string& folder : written)
    folders.insert(canonical_path(folder));
  return folders;
}

}  // namespace

void say(const std::string& text) { llvm::errs() << "twolane-check: " << printable(text) << "\n"; }

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

IndexUpdate update_with_progress(const Database& database, Configuration& configuration, IndexRequest request,
                                 bool quiet) {
  const bool shows_progress = !quiet && llvm::errs().is_displayed();
  if (shows_progress) {
    request.on_progress = [](std::size_t number, std::size_t total, const std::string& file) {
      llvm::errs() << "\r\x1b[K[" << number << "/" << total << "] " << printable(file.substr(file.rfind('/') + 1, 60));
    };
  }
  IndexUpdate update = update_index(database, configuration, request);
  if (shows_progress && update.parsed > 0) llvm::errs() << "\r\x1b[K";
  const std::string index = index_path(database.directory);
  if (!update.discarded.empty()) say("note: " + index + " " + update.discarded + ", so it was made afresh");
  if (!update.save_error.empty()) say("warning: cannot write " + index + ": " + update.save_error);
  return update;
}

void tell_failures(const std::vector<ParseFailure>& failures, Configuration& configuration) {
  for (const ParseFailure& failure : failures) {
    const bool is_allowed = configuration.for_file(failure.file).allows(Blindness::unparsed_files);
    say((is_allowed ? "warning: " : "error: ") + failure.file + " does not parse");
    for (const std::string& error : failure.errors)
      llvm::errs() << "  " << printable(error) << "\n";
  }
}

void tell_libraries(const SourceTree& tree, const Index& index, const std::string& root) {
  std::set<std::string> libraries;
  for (const std::string& folder : folders_used_by(index)) {
    if (is_fetched_dependency(folder + "/", index.directory + "/")) continue;
    std::string outermost;
    for (const std::string& above : folders_above(folder + "/file")) {
      if (!tree.contains(above) || tree.is_own(above + "/file")) break;
      outermost = above;
    }
    if (!outermost.empty()) libraries.insert(shortened(outermost, root));
  }
  if (libraries.empty()) return;
  say("note: library code is not checked in " + llvm::join(libraries, ", ") +
      "; to mark a folder as yours, put an empty file named .twolane-own in it");
}

void tell_limits(const Report& report, bool quiet) {
  for (const Twins& twins : report.analysis.twins) {
    std::string places;
    for (const Position& position : twins.positions)
      places += (places.empty() ? "" : " and ") + report.where(position);
    say("warning: '" + twins.function + "' is defined at " + places + ", and nothing tells which belongs to " +
        twins.program + "; all are followed, so --exclude the others");
  }
  const auto lost = std::ranges::count_if(report.analysis.unseen, &UnseenCall::is_lost);
  if (lost > 0 && !quiet) {
    const UnseenCall& first = *std::ranges::find_if(report.analysis.unseen, &UnseenCall::is_lost);
    say("note: the target of " + counted(static_cast<std::size_t>(lost), "call") + " could not be traced, first at " +
        report.where(first.position) + "; --lanes lists them");
  }
  std::set<Blindness> kinds;
  for (const BlindSpot& spot : report.blind_spots)
    kinds.insert(spot.kind);
  for (const Blindness kind : kinds) {
    if (!quiet) tell_blind_spots(report, kind, true);
    tell_blind_spots(report, kind, false);
  }
}

}  // namespace twolane::analyzer
