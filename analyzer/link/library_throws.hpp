#pragma once

#include <deque>

#include "link/program.hpp"
#include "model/options.hpp"

namespace twolane::analyzer {

// A library call that throws when its input is bad, as a throw of the function that makes it.
struct LibraryThrow : Throw {
  enum class Refuses : std::uint8_t {
    text,     // that does not parse, or a value of another type
    key,      // that the container lacks
    index,    // out of range
    absence,  // of a value
    rows,     // too few or too many, from a query
  };
  Refuses what = Refuses::text;
  std::string callee;

  // Null for a throw that is written.
  static const LibraryThrow* from(const Throw& site) {
    return site.is_library ? static_cast<const LibraryThrow*>(&site) : nullptr;
  }
};

// Finds the calls that the table in library_throws.cpp or the option `RefusingCalls` lists.
class LibraryThrows {
 public:
  // The types that the calls throw are added to the program.
  LibraryThrows(Program& program, const Options& options) : program_(program), options_(options) {}

  // Returns the function's throwing library calls. Provenance decides later whether their input comes from a message.
  const std::deque<LibraryThrow>* of(const Function& function);
  // Whether one of those calls throws this type.
  bool is_thrown_type(Id type) const { return types_.contains(type); }

 private:
  struct Model {
    LibraryThrow::Refuses what = LibraryThrow::Refuses::text;
    llvm::SmallVector<Id, 2> types;  // empty if it throws nothing that is known
  };

  Model model_of(const Symbol& callee);
  Id type_named(std::string_view family);

  Program& program_;
  const Options& options_;
  llvm::DenseMap<Id, Model> models_;
  llvm::DenseSet<Id> types_;
  std::unordered_map<const Function*, std::deque<LibraryThrow>> throws_;
  std::optional<std::unordered_multimap<std::string, Id>> caught_types_;
};

}  // namespace twolane::analyzer
