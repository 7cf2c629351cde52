#include "link/workspace.hpp"

#include <algorithm>

#include "link/test_names.hpp"

namespace twolane::analyzer {

namespace {

// Lists stay in the order of the members, whatever the order in which those were added and removed.
template <class List>
void insert_in_order(List& list, const Definition& definition) {
  list.insert(std::ranges::upper_bound(list, definition.member, {}, &Definition::member), definition);
}

template <class List>
void erase_member(List& list, std::size_t member) {
  const auto found = std::ranges::equal_range(list, member, {}, &Definition::member);
  list.erase(found.begin(), found.end());
}

}  // namespace

Workspace::Workspace(std::vector<Member> members, Extent extent)
    : members_(std::move(members)), extent_(std::move(extent)) {
  for (std::size_t member = 0; member < members_.size(); ++member)
    enter(member);
  apparent_tests_ = apparent_tests(*this);
  survey_mains();
}

void Workspace::replace(std::size_t member, std::shared_ptr<const Unit> unit) {
  if (unit == members_[member].unit) return;
  withdraw(member);
  const bool changes_kind = unit->is_test != members_[member].unit->is_test;
  members_[member].unit = std::move(unit);
  enter(member);
  if (changes_kind) apparent_tests_ = apparent_tests(*this);
  survey_mains();
}

void Workspace::push(Member member) {
  apparent_tests_.push_back(member.unit->is_test || is_named_as_test(member.unit->file));
  members_.push_back(std::move(member));
  enter(members_.size() - 1);
  survey_mains();
}

void Workspace::pop() {
  withdraw(members_.size() - 1);
  members_.pop_back();
  apparent_tests_.pop_back();
  survey_mains();
}

void Workspace::enter(std::size_t member) {
  const Unit& unit = *members_[member].unit;
  for (const std::string& file : unit.files) {
    const auto [entry, is_new] = paths_.try_emplace(id_of(file), file);
    if (is_new && extent_.is_excluded && extent_.is_excluded(file)) excluded_.insert(entry->first);
  }
  for (const auto& symbol : unit.symbols) {
    if (auto& known = symbols_[symbol->id]; known != symbol) known = symbol;
  }
  for (const auto& function : unit.functions) {
    insert_in_order(definitions_[function->id], {function.get(), member});
    if (function->role == Function::Role::main) insert_in_order(mains_, {function.get(), member});
  }
  for (const auto& type : unit.types) {
    KnownType& known = types_[type->id];
    if (known.copies.empty() || known.copies.front() != type.get()) {
      for (const Id base : type->bases) {
        if (derivations_.insert(combine(base, type->id)).second) derived_[base].push_back(type->id);
      }
    }
    const auto place = std::ranges::upper_bound(known.homes, member);
    known.copies.insert(known.copies.begin() + (place - known.homes.begin()), type.get());
    known.homes.insert(place, member);
  }
}

void Workspace::withdraw(std::size_t member) {
  const Unit& unit = *members_[member].unit;
  for (const auto& function : unit.functions) {
    auto& known = definitions_[function->id];
    erase_member(known, member);
    if (known.empty()) definitions_.erase(function->id);
  }
  erase_member(mains_, member);
  for (const auto& type : unit.types) {
    KnownType& known = types_.at(type->id);
    const auto place = std::ranges::lower_bound(known.homes, member);
    known.copies.erase(known.copies.begin() + (place - known.homes.begin()));
    known.homes.erase(place);
    if (known.homes.empty()) types_.erase(type->id);
  }
}

// A name marks a test only if a non-test program also exists. A lone test.cpp is usually an experiment, and is checked.
void Workspace::survey_mains() {
  executables_.clear();
  names_count_ = false;
  for (const Definition& main : mains_) {
    executables_.insert(members_[main.member].object_directory);
    names_count_ |= !apparent_tests_[main.member];
  }
}

bool Workspace::is_test(std::size_t member) const {
  return apparent_tests_[member] && (names_count_ || members_[member].unit->is_test);
}

std::span<const Definition> Workspace::definitions(Id function) const { return entries_of(definitions_, function); }

const Type* Workspace::type(Id id) const {
  const auto found = types_.find(id);
  if (found == types_.end()) return nullptr;
  const KnownType& known = found->second;
  if (extent_.freshest) {
    const auto place = std::ranges::lower_bound(known.homes, *extent_.freshest);
    if (place != known.homes.end() && *place == *extent_.freshest) {
      return *(known.copies.begin() + (place - known.homes.begin()));
    }
  }
  return known.copies.front();
}

std::span<const Type* const> Workspace::copies(Id type) const {
  const auto found = types_.find(type);
  if (found == types_.end()) return {};
  return found->second.copies;
}

std::span<const std::size_t> Workspace::homes(Id type) const {
  const auto found = types_.find(type);
  if (found == types_.end()) return {};
  return found->second.homes;
}

std::vector<Id> Workspace::derived_classes(Id base) const {
  std::vector<Id> result;
  for (const Id id : entries_of(derived_, base)) {
    const auto known = types_.find(id);
    const auto derives = [&](const Type* copy) { return std::ranges::count(copy->bases, base) != 0; };
    if (known != types_.end() && std::ranges::any_of(known->second.copies, derives)) result.push_back(id);
  }
  return result;
}

const Symbol& Workspace::symbol(Id id) const {
  static const Symbol unknown;
  const auto found = symbols_.find(id);
  return found == symbols_.end() ? unknown : *found->second;
}

const std::string& Workspace::path(Id file) const {
  static const std::string unknown;
  const auto found = paths_.find(file);
  return found == paths_.end() ? unknown : found->second;
}

}  // namespace twolane::analyzer
