#pragma once

#include <map>

#include "rules/analysis.hpp"
#include "rules/judge.hpp"

namespace twolane::analyzer {

// One throw that leaves one handler.
struct Escape {
  const Handler& handler;
  const Escapes::Instance& entry;
  const Search& search;
  Search::Hit hit;
  const Escape* wrapper = nullptr;  // the throw that it leaves as, if a catch clause has wrapped it
};

inline std::string quoted(const std::string& text) { return "'" + text + "'"; }

// Keeps each finding once, however many handlers and programs reach it.
class Findings {
 public:
  Findings(const Workspace& workspace, const Slice& slice) : workspace_(workspace), slice_(slice) {}

  bool decides(const Function& function) const { return slice_.decides(function.id); }

  // Returns null if the finding already exists with at least this confidence, is in an excluded file, or is outside the
  // slice's decided functions. The pointer is valid until the next call.
  Finding* open(Check check, const Location& location, const Function& function, Id distinction,
                Confidence confidence = Confidence::likely);
  Finding* open(Check check, const Site& site, Judge& judge, Confidence confidence = Confidence::likely);
  Finding* open(Check check, const Handler& handler, Id distinction);

  // Notes the calls from the handler down. `left_out` is how many of the last go into throw helpers.
  void add_way(Finding& finding, const Escape& escape, std::size_t left_out) const;
  void add_way(Finding& finding, const Handler& handler, const Escapes::Instance& entry,
               const std::vector<Search::Hop>& hops) const;
  void note(Finding& finding, const Location& location, std::string text, bool is_step = false) const;

  // In the order of a report.
  std::vector<Finding> take() &&;

 private:
  void add_hops(Finding& finding, std::span<const Search::Hop> hops) const;

  const Workspace& workspace_;
  const Slice& slice_;
  std::vector<Finding> findings_;
  std::map<std::tuple<Check, Location, Id>, std::size_t> reported_;  // with its index
};

}  // namespace twolane::analyzer
