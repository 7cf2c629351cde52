#pragma once

#include "link/provenance/provenance.hpp"
#include "model/options.hpp"

namespace twolane::analyzer {

// A message handler, which is an entry point of the analysis.
struct Handler {
  const Subscription* subscription = nullptr;  // null if it is known by its signature, an annotation or an option
  const Function* owner = nullptr;             // the function that subscribes it, or the handler itself
  Location location;
  Location wrapper_call;  // where the user's own wrapper was given the handler
  std::vector<const Escapes::Instance*> entries;
  bool is_unseen = false;
  bool is_lost = false;  // it is unseen although no file is missing
  Subscription::Mapping mapping = Subscription::Mapping::missing;
  bool has_null_mapper = false;
  std::vector<const Escapes::Instance*> mappers;
  std::vector<Target> policy;  // its rules, in order

  std::vector<const Escapes::Instance*> middleware;  // all that runs around `entries`
  std::vector<const Escapes::Instance*> outer_layer;
  std::vector<Target> continuations;
  std::vector<Location> unseen_middleware;

  // The outermost middleware, or the handler if there is none. The runtime classifies exceptions that escape these.
  const std::vector<const Escapes::Instance*>& outermost() const { return outer_layer.empty() ? entries : outer_layer; }
  bool uses_runtime() const { return subscription || owner->has_handler_signature; }
};

// One program with its handlers found and their escapes and provenance solved.
class HandledProgram {
 public:
  HandledProgram(std::unique_ptr<Program> program, const Options& options);

  // Finds the handlers of every program of a slice.
  static std::vector<std::unique_ptr<HandledProgram>> all_of(const Workspace& workspace, const Slice& slice,
                                                             const Options& options);

  const Program& program() const { return *program_; }
  const Bindings& bindings() const { return bindings_; }
  const Escapes& escapes() const { return escapes_; }
  const LibraryThrows& library_throws() const { return library_throws_; }
  // It is worked out at the first call.
  const Provenance& provenance() const;
  // The data flow takes most of a program's memory, so it is dropped before the next program's is worked out.
  void forget_provenance() { provenance_.reset(); }
  const std::vector<Handler>& handlers() const { return handlers_; }

 private:
  struct Setup {
    Environment environment;
    Location call;
  };

  std::vector<Setup> setups(const Function& function, int depth);
  void add_subscription(const Function& owner, const Subscription& subscription, const Setup& setup);
  // Returns whether the code of any target is missing.
  bool instantiate(const Handler& handler, const Resolution& resolution,
                   std::vector<const Escapes::Instance*>& instances);
  void add_entries(Handler& handler, const Resolution& resolution);
  void add_middleware(Handler& handler, const std::vector<const Middleware*>& all);
  void add_lost_continuations(Handler& handler) const;
  void add_plain_handler(const Function& function);
  void collect_reached(std::vector<Id> starts, std::unordered_set<Id>& reached) const;

  std::unique_ptr<Program> program_;
  Bindings bindings_;
  LibraryThrows library_throws_;
  Escapes escapes_;
  mutable std::optional<Provenance> provenance_;
  std::vector<Handler> handlers_;
  std::vector<const Function*> candidates_;  // functions that have a handler's signature
};

}  // namespace twolane::analyzer
