#include "rules/explain.hpp"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "link/reach.hpp"
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

// When several call chains reach a throw, the result with the highest rank is reported.
enum class Rank { unreached, caught, quiet, possible, likely, flagged };

class Explainer {
 public:
  Explainer(const Workspace& workspace, const Options& options, const std::string& file, std::uint32_t line)
      : workspace_(workspace), options_(options), file_(id_of(file)), line_(line) {}

  std::vector<Explanation> run() && {
    add_written();
    const Slice whole;
    const auto programs = HandledProgram::all_of(workspace_, whole, options_);
    const Listeners listeners(programs);
    Findings findings(workspace_, whole);
    for (const auto& program : programs) {
      Judge judge(*program, options_);
      add_reached(*program, judge);
      add_escaping(*program, judge);
      const CheckScope scope{*program, judge, options_, listeners, findings};
      add_clauses(scope);
      run_checks(scope);
    }
    for (Finding& finding : std::move(findings).take())
      add(std::move(finding));
    std::vector<Explanation> result;
    result.reserve(by_column_.size());
    for (auto& [column, entry] : by_column_)
      result.push_back(std::move(entry.explanation));
    return result;
  }

 private:
  struct Entry {
    Rank rank = Rank::unreached;
    std::string reason;
    Explanation explanation;
  };

  bool is_here(const Location& location) const { return location.file == file_ && location.line == line_; }

  // Returns null if a result of at least this rank is already recorded.
  Entry* open(const Location& location, Rank rank, const std::string& verdict, const std::string& reason) {
    const auto [entry, is_new] = by_column_.try_emplace(location.column);
    if (!is_new && entry->second.rank >= rank) return nullptr;
    entry->second = {rank, reason, {position_of(workspace_, location), verdict + ": " + reason, {}}};
    return &entry->second;
  }

  void add_written() {
    for (const Member& member : workspace_.members()) {
      for (const auto& function : member.unit->functions) {
        const auto add_place = [&](const Location& place) {
          if (is_here(place))
            open(place, Rank::unreached, "not flagged", "no handler reaches " + quoted(function->name));
        };
        for (const Throw& site : function->throws)
          add_place(site.location);
        for (const CatchClause& clause : function->clauses) {
          if (clause.kind == CatchClause::Kind::written) add_place(clause.location);
        }
      }
    }
  }

  void add_clauses(const CheckScope& scope) {
    Reach reach(scope.program.escapes());
    for (const Handler& handler : scope.program.handlers()) {
      for (const auto* starts : {&handler.entries, &handler.middleware}) {
        for (const Reach::Visit* visit : reach.run(*starts))
          add_clauses(scope, handler, *visit->instance);
      }
    }
  }

  void add_clauses(const CheckScope& scope, const Handler& handler, const Escapes::Instance& instance) {
    for (std::uint32_t number = 1; number <= instance.function->clauses.size(); ++number) {
      const CatchClause& clause = instance.function->clauses[number - 1];
      if (clause.kind != CatchClause::Kind::written || !is_here(clause.location)) continue;
      const std::string excuse(excuse_of_clause(scope, handler, instance, number));
      const std::string harmless = "no DomainError is seen to reach it, and it does not cover all of a handler's work";
      open(clause.location, Rank::quiet, "not flagged", excuse.empty() ? harmless : excuse);
    }
  }

  // Its own line, that of a throw helper's call, or that of a macro's body.
  std::optional<Location> place_here(const Site& site) const {
    if (is_here(site.location)) return site.location;
    const auto other = llvm::find_if(site.also_at, [&](const Location& location) { return is_here(location); });
    return other == site.also_at.end() ? std::nullopt : std::optional(*other);
  }

  void add_reached(const HandledProgram& program, Judge& judge) {
    for (const Function* function : program.program().functions()) {
      for (const CallContext* context : program.provenance().contexts(*function)) {
        for (std::uint32_t block = 0; block <= function->blocks.size(); ++block) {
          for (const Escapes::Raise& raise : program.escapes().node(context->instance->block(block)).raises) {
            if (!raise.site) continue;
            const Site site = site_of(raise, context);
            const auto place = place_here(site);
            if (!place) continue;
            const bool is_wrapped = is_judged(judge.nature(raise.type)) && judge.verdict(site, false).confidence;
            open(*place, Rank::caught, "not flagged",
                 "it is caught, or stopped by noexcept, before it leaves a handler");
            if (Entry& entry = by_column_[place->column]; is_wrapped && entry.rank == Rank::caught)
              entry.reason = describe(judge.verdict(site, false));
          }
        }
      }
    }
  }

  void add_escaping(const HandledProgram& program, Judge& judge) {
    for (const Handler& handler : program.handlers()) {
      Search search(program.escapes(), program.provenance());
      for (const Escapes::Instance* entry : handler.outermost()) {
        if (entry->function->is_noexcept) continue;
        for (const Id type : program.escapes().types_leaving(*entry)) {
          for (const Search::Hit& hit : search.run(entry->body, type, &program.provenance().entry(*entry))) {
            if (hit.raise->site) add(program, judge, site_of(hit), policy_names(handler, program.program().type(type)));
          }
        }
      }
    }
  }

  void add(const HandledProgram& program, Judge& judge, const Site& site, bool is_excused) {
    const auto place = place_here(site);
    if (!place) return;
    const Id type = site.origin->type;
    const std::string name = quoted(judge.name(type));
    if (is_excused) {
      open(*place, Rank::quiet, "not flagged", "the fail policy names " + name);
      return;
    }
    const Verdict& verdict = judge.verdict(site);
    std::string reason = describe(verdict) + (verdict.words.empty() ? "" : ", and " + std::string(verdict.words));
    if (verdict.reason == Verdict::Reason::declared) {
      const Nature nature = judge.nature(type);
      reason = name + (nature == Nature::domain           ? " is a DomainError"
                       : nature == Nature::infrastructure ? " is an infrastructure type"
                                                          : " stands for a bug");
    }
    const Rank rank = !verdict.confidence                        ? Rank::quiet
                      : verdict.confidence == Confidence::likely ? Rank::likely
                                                                 : Rank::possible;
    Entry* entry =
        open(*place, rank, verdict.confidence ? std::string(name_of(*verdict.confidence)) : "not flagged", reason);
    if (!entry) return;
    const auto note = [&](const Location& at, std::string text) {
      if (at) entry->explanation.notes.push_back({position_of(workspace_, at), std::move(text)});
    };
    if (site.guard->location && !site.guard->text.empty())
      note(site.guard->location, "the guard is " + quoted(site.guard->text));
    if (verdict.reason == Verdict::Reason::contradicted) {
      const Term& step = verdict.context->terms()[verdict.term];
      note({verdict.context->function().location.file, step.line, step.column}, "this condition rules it out");
    }
    note_evidence(program, verdict, note);
    if (*place != site.location) note(site.location, "it is judged here");
  }

  void add(Finding finding) {
    const auto entry = by_column_.find(finding.position.column);
    if (entry == by_column_.end() || entry->second.explanation.position != finding.position) return;
    const std::string level(name_of(finding.confidence));
    const std::string reason = finding.check == Check::non_domain_throw ? entry->second.reason : finding.message;
    const std::string outcome = finding.confidence < options_.confidence
                                    ? level + ", which only 'Confidence: possible' reports"
                                    : "flagged by " + std::string(name_of(finding.check)) + " as " + level;
    const bool is_strict =
        options_.strict && entry->second.rank < Rank::likely && finding.check == Check::non_domain_throw;
    entry->second.explanation = {finding.position, outcome + (is_strict ? ", because of StrictMode: " : ": ") + reason,
                                 std::move(finding.notes)};
    entry->second.rank = Rank::flagged;
  }

  const Workspace& workspace_;
  const Options& options_;
  Id file_;
  std::uint32_t line_;
  std::map<std::uint32_t, Entry> by_column_;
};

}  // namespace

std::vector<Explanation> explain(const Workspace& workspace, const Options& options, const std::string& file,
                                 std::uint32_t line) {
  return Explainer(workspace, options, file, line).run();
}

}  // namespace twolane::analyzer
