#include "rules/findings.hpp"

#include <algorithm>

namespace twolane::analyzer {
namespace {

// For a longer call chain, only the first and last calls are shown.
constexpr std::size_t most_steps = 100;

std::string name_of(const Function& function) {
  return function.role == Function::Role::lambda ? "a lambda" : quoted(function.name);
}

std::string describe(const Search::Hop& hop) {
  const bool is_rethrow =
      hop.call->kind == Call::Kind::rethrow ||
      (hop.call->kind == Call::Kind::indirect && hop.call->declared_in == 0 && hop.caller == hop.callee);
  if (is_rethrow) return "it is thrown again here";
  if (hop.call->kind == Call::Kind::indirect && hop.call->declared_in == 0) {
    return "what " + name_of(*hop.callee->function) + " threw is thrown again here";
  }
  return name_of(*hop.caller->function) + " calls " + name_of(*hop.callee->function) + " here";
}

}  // namespace

std::vector<Finding> Findings::take() && {
  std::ranges::sort(findings_, {}, &Finding::order);
  return std::move(findings_);
}

Finding* Findings::open(Check check, const Location& location, const Function& function, Id distinction,
                        Confidence confidence) {
  if (!location || workspace_.is_excluded(location.file) || !slice_.decides(function.id)) return nullptr;
  const auto [entry, is_new] = reported_.try_emplace({check, location, distinction}, findings_.size());
  if (!is_new && findings_[entry->second].confidence >= confidence) return nullptr;
  Finding& finding = is_new ? findings_.emplace_back() : findings_[entry->second] = {};
  finding.confidence = confidence;
  finding.check = check;
  finding.position = position_of(workspace_, location);
  finding.function = function.id;
  finding.function_name = function.name;
  return &finding;
}

Finding* Findings::open(Check check, const Site& site, Judge& judge, Confidence confidence) {
  // Where a macro's body has the condition too, that is the one place that decides, however often it is used.
  const std::vector<Location>& macros = site.origin->circumstances.macros;
  const bool is_in_macro = site.helpers == 0 && site.guard->is_of_macro && !macros.empty();
  Finding* finding = open(check, is_in_macro ? macros.front() : site.location, *site.instance->function, 0, confidence);
  if (!finding) return nullptr;
  for (const Location& location : site.also_at)
    finding->also_at.push_back(position_of(workspace_, location));
  if (is_in_macro) {
    finding->function_file = workspace_.path(site.location.file);
    finding->also_at.push_back(position_of(workspace_, site.location));
    note(*finding, site.location, "the macro is used here");
  }
  finding->guard = position_of(workspace_, site.guard->location);
  finding->wording = site.message.narrow;
  finding->subject =
      judge.name(site.origin->type) + ": " + (site.message.narrow.empty() ? site.guard->text : site.message.narrow);
  return finding;
}

Finding* Findings::open(Check check, const Handler& handler, Id distinction) {
  Finding* finding = open(check, handler.location, *handler.owner, distinction);
  if (!finding) return nullptr;
  for (const Location& location : handler.subscription->macros) {
    finding->also_at.push_back(position_of(workspace_, location));
  }
  finding->subject = handler.subscription->message.name;
  if (handler.wrapper_call) {
    finding->also_at.push_back(position_of(workspace_, handler.wrapper_call));
    note(*finding, handler.wrapper_call, "subscribed through this call");
  }
  return finding;
}

void Findings::add_way(Finding& finding, const Escape& escape, std::size_t left_out) const {
  std::vector<Search::Hop> hops = escape.search.way_to(escape.hit);
  hops.resize(hops.size() - std::min(left_out, hops.size()));
  if (!escape.wrapper) return add_way(finding, escape.handler, escape.entry, hops);
  const Site outer = site_of(*escape.wrapper->hit.raise);
  add_way(finding, *escape.wrapper, outer.helpers);
  note(finding, outer.location, "it is caught, and wrapped in another exception here");
  add_hops(finding, hops);
}

void Findings::add_way(Finding& finding, const Handler& handler, const Escapes::Instance& entry,
                       const std::vector<Search::Hop>& hops) const {
  if (finding.check != Check::missing_on_error) {
    const std::string text =
        handler.subscription ? "the handler of " + quoted(handler.subscription->message.name) + " is subscribed here"
                             : name_of(*entry.function) + " is a handler";
    note(finding, handler.wrapper_call ? handler.wrapper_call : handler.location, text, true);
  }
  if (std::ranges::count(handler.middleware, &entry) != 0) {
    note(finding, entry.function->location, "this middleware runs around the handler", true);
  }
  add_hops(finding, hops);
}

void Findings::add_hops(Finding& finding, std::span<const Search::Hop> hops) const {
  const std::size_t count = hops.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (count > most_steps && i == most_steps / 2) {
      note(finding, hops[i].call->location, std::to_string(count - most_steps) + " calls from here on are left out",
           true);
      i = count - most_steps / 2;
    }
    note(finding, hops[i].call->location, describe(hops[i]), true);
  }
}

void Findings::note(Finding& finding, const Location& location, std::string text, bool is_step) const {
  if (location) finding.notes.push_back({position_of(workspace_, location), std::move(text), is_step});
}

}  // namespace twolane::analyzer
