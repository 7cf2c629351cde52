// What the analysis remembers of one translation unit. It is plain data: it knows nothing of Clang, and nothing of
// the user's options, so one index serves every configuration.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/terms.hpp"

namespace twolane::analyzer {

// The id of a plain class directly in a top-level namespace.
inline Id type_in(std::string_view space, std::string_view name) {
  return combine(combine(0, id_of(space)), id_of(name));
}
inline Id standard_type(std::string_view name) { return type_in("std", name); }
inline Id runtime_type(std::string_view name) { return type_in("twolane", name); }

// A slot is anything that can hold a value: a variable, a field, a parameter or a function's result.
inline Id parameter_slot(Id function, std::size_t index) { return combine(function, index + 2); }
inline Id result_slot(Id function) { return combine(function, 0); }
// What a function stores through a parameter that refers to its caller's variable.
inline Id assigned_slot(Id parameter) { return combine(parameter, id_of("=")); }
inline Id null_pointer_type() { return id_of("nullptr"); }
inline Id bus_policy_slot() { return id_of("twolane::BusOptions::fail_policy"); }

// Each `fields` lists what is stored in the index. Changing one needs a new `index_format`.

struct Location {
  Id file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  explicit operator bool() const { return line != 0; }
  auto operator<=>(const Location&) const = default;
  static auto fields(auto& s) { return std::tie(s.file, s.line, s.column); }
};

enum class Category : std::uint8_t { transient, semi_transient, persistent };

// One thing that an expression may evaluate to. Only callables, exception pointers and fail policies are tracked.
struct Source {
  enum class Kind : std::uint8_t {
    function,
    virtual_function,
    slot,
    shared_slot,  // a field or global, which code in other files may also assign
    result,       // of calling `id` with `arguments`
    caught,       // what clause `detail` of function `id` caught
    policy_rule,  // type `id`, or 0 for the default, has Category `detail`
    null,
    continuation,  // never stored: what a middleware's `next` runs
  };
  // The `detail` of a slot that may never be assigned, without that indicating unseen code.
  static constexpr std::uint32_t may_be_empty = 1;
  // A value that could not be traced, such as one cast from `void*`.
  static Source lost() { return {Kind::slot, 0}; }

  Kind kind = Kind::null;
  Id id = 0;
  std::uint32_t detail = 0;
  std::vector<std::vector<Source>> arguments{};

  static auto fields(auto& s) { return std::tie(s.kind, s.id, s.detail, s.arguments); }
};
using Value = std::vector<Source>;

struct Flow {
  Id slot = 0;
  Value value;
  bool is_argument = false;  // bound to a parameter for one call, and not assigned to it

  static auto fields(auto& s) { return std::tie(s.slot, s.value, s.is_argument); }
};

// The condition that is nearest to a statement, as it is written. What the conditions read is in the terms.
struct Guard {
  enum class Shape : std::uint8_t {
    unconditional,
    condition,
    fallback,   // none of a list of constants matched
    exhausted,  // no enumerator is left to get here
  };
  Shape shape = Shape::unconditional;
  Location location;
  std::string text;
  std::string names;          // the identifiers in the condition
  Id sole_parameter = 0;      // set when the condition is nothing but a parameter's truth
  bool is_of_macro = false;   // it is all written in a macro's body
  bool is_unwrapped = false;  // it is a result, whose own method throws if it holds an error

  static auto fields(auto& s) {
    return std::tie(s.shape, s.location, s.text, s.names, s.sole_parameter, s.is_of_macro, s.is_unwrapped);
  }
};

// Where a statement stands among its function's try blocks. Both count from 1; 0 is "in none".
struct Place {
  std::uint32_t block = 0;
  std::uint32_t clause = 0;

  static auto fields(auto& s) { return std::tie(s.block, s.clause); }
};

struct TryBlock {
  std::uint32_t parent = 0;
  bool covers_all_work = false;  // outside it the function only reads, logs and counts

  static auto fields(auto& s) { return std::tie(s.parent, s.covers_all_work); }
};

// What a catch clause does about a failure, apart from throwing.
struct Handling {
  bool passes_on = false;      // as a result, in a variable or as an exception_ptr; or it ends the program
  bool may_reply = false;      // in the way of a handler that does not use the runtime
  bool gives_context = false;  // to another function, which may answer through it

  static auto fields(auto& s) { return std::tie(s.passes_on, s.may_reply, s.gives_context); }
};

struct CatchClause {
  enum class Kind : std::uint8_t {
    written,
    coroutine,  // the one around a coroutine's body, which calls the promise's `unhandled_exception`
    pointer,    // stands for `std::make_exception_ptr`
  };
  std::uint32_t block = 0;
  Id type = 0;  // 0 for `...`
  Location location;
  Kind kind = Kind::written;
  Handling handling{};

  static auto fields(auto& s) { return std::tie(s.block, s.type, s.location, s.kind, s.handling); }
};

// The literals and constants that go into an exception.
struct ThrowText {
  std::string narrow;  // it is a part of a finding's identity in a baseline
  // With literals such as L"...", and without what was written for earlier throws. Empty if it equals `narrow`.
  std::string exact;

  const std::string& all() const { return exact.empty() ? narrow : exact; }
  static auto fields(auto& s) { return std::tie(s.narrow, s.exact); }
};

// The evidence for judging a throw, or a call that may turn out to be to a throw helper.
struct Circumstances {
  Guard guard;
  ThrowText message;
  std::vector<Location> macros;  // the macro bodies it was spelled in, where NOLINT also counts
  bool is_assertion = false;     // by the name of one of those macros

  static auto fields(auto& s) { return std::tie(s.guard, s.message, s.macros, s.is_assertion); }
};

struct Throw {
  Id type = 0;
  Location location;
  Place place;
  Circumstances circumstances;
  Point point;              // its term is the exception
  std::string maker;        // the function that makes the exception, as in `throw no_such_order(id)`
  bool is_library = false;  // never stored: it is a LibraryThrow

  static auto fields(auto& s) { return std::tie(s.type, s.location, s.place, s.circumstances, s.point, s.maker); }
};

// A call of a library function that may throw.
struct LibraryCall {
  Point point;
  Location location;
  Place place;
  std::string text;  // only of `at`, whose findings are told apart by it
  std::vector<Location> macros;

  static auto fields(auto& s) { return std::tie(s.point, s.location, s.place, s.text, s.macros); }
};

struct Argument {
  Value value;
  std::vector<Guard> condition;  // at most one: the argument read as a throw helper's condition

  static auto fields(auto& s) { return std::tie(s.value, s.condition); }
};

struct Call {
  enum class Kind : std::uint8_t {
    direct,
    virtual_call,
    indirect,
    rethrow,
    handed_over,  // `target` is given to a library, which may or may not run it now
  };
  Kind kind = Kind::direct;
  Id callee = 0;
  Id receiver_class = 0;
  Id declared_in = 0;       // the file that declares the callee; 0 if a missing body is no loss
  std::string callee_name;  // set along with `declared_in`
  Location location;
  Place place;
  Value target;  // what an indirect call runs, or the closure of a direct call to a lambda
  Point point;
  std::vector<Argument> arguments;
  std::vector<Circumstances> circumstances;  // at most one: only if the callee could be a throw helper
  bool is_all_the_work = false;              // beside it the function only reads, logs and counts

  static auto fields(auto& s) {
    return std::tie(s.kind, s.callee, s.receiver_class, s.declared_in, s.callee_name, s.location, s.place, s.target,
                    s.point, s.arguments, s.circumstances, s.is_all_the_work);
  }
};

struct Message {
  Id type = 0;
  std::string name;
  std::string topic;  // empty if it is not a constant

  static auto fields(auto& s) { return std::tie(s.type, s.name, s.topic); }
};

// A bus is identified by its variable. The id is 0 if it is reached through a reference or a pointer.
inline bool are_different_buses(Id first, Id second) { return first != 0 && second != 0 && first != second; }

// A call of `Bus::use`.
struct Middleware {
  Location location;
  Id bus = 0;
  Value callable;

  static auto fields(auto& s) { return std::tie(s.location, s.bus, s.callable); }
};

// A call of `send` or `publish`, or of their async forms.
struct Send {
  Location location;
  std::vector<Location> macros;
  Place place;
  std::string method;
  std::string message;
  bool is_through_context = false;
  Id bus = 0;

  static auto fields(auto& s) {
    return std::tie(s.location, s.macros, s.place, s.method, s.message, s.is_through_context, s.bus);
  }
};

struct Subscription {
  enum class Mapping : std::uint8_t { missing, mapper, park, never_rejects };
  bool is_command = false;
  Message message;
  Location location;
  std::vector<Location> macros;
  Value handler;
  Mapping mapping = Mapping::missing;
  Value mapper;  // only for mappers that can be null
  std::vector<Message> rejections;
  bool has_policy = false;
  Value policy;
  Id bus = 0;

  static auto fields(auto& s) {
    return std::tie(s.is_command, s.message, s.location, s.macros, s.handler, s.mapping, s.mapper, s.rejections,
                    s.has_policy, s.policy, s.bus);
  }
};

// Callables handed to a library function, which the `Handlers` option may name.
struct Registration {
  std::string callee_name;
  Location location;
  Value callables;

  static auto fields(auto& s) { return std::tie(s.callee_name, s.location, s.callables); }
};

struct Function {
  enum class Role : std::uint8_t { ordinary, main, initializer, lambda };
  Id id = 0;
  std::string name;
  std::vector<std::string> overridden_names;
  Location location;
  Role role = Role::ordinary;
  bool is_inline = false;  // many units may define it without being twins
  bool is_noexcept = false;
  bool is_constructor = false;
  bool is_annotated_handler = false;
  bool has_handler_signature = false;
  bool is_throw_helper = false;  // it throws on its caller's behalf
  bool never_returns = false;
  bool takes_callables = false;
  std::vector<Id> parameter_types;
  Terms terms;
  std::vector<TryBlock> blocks;
  std::vector<CatchClause> clauses;
  std::vector<Throw> throws;
  std::vector<Call> calls;
  std::vector<LibraryCall> library_calls;
  std::vector<Flow> flows;
  std::vector<Id> references;  // functions named without being called, and other files' globals
  std::vector<Id> constructs;  // polymorphic classes
  std::vector<Subscription> subscriptions;
  std::vector<Middleware> middleware;
  std::vector<Send> sends;
  std::vector<Registration> registrations;
  std::vector<Message> awaited;  // the answers that its requests wait for

  static auto fields(auto& s) {
    return std::tie(s.id, s.name, s.overridden_names, s.location, s.role, s.is_inline, s.is_noexcept,
                    s.is_annotated_handler, s.has_handler_signature, s.is_throw_helper, s.never_returns,
                    s.takes_callables, s.parameter_types, s.terms, s.is_constructor, s.library_calls, s.blocks,
                    s.clauses, s.throws, s.calls, s.flows, s.references, s.constructs, s.subscriptions, s.middleware,
                    s.sends, s.registrations, s.awaited);
  }
};

struct Override {
  Id method = 0;
  Id final_overrider = 0;

  static auto fields(auto& s) { return std::tie(s.method, s.final_overrider); }
};

// A type that is thrown, caught or called virtually.
struct Type {
  using Home = analyzer::Home;
  Id id = 0;
  std::string name;
  Home home = Home::project;
  bool is_abstract = false;
  bool is_pointer = false;
  std::vector<Id> bases;         // direct and indirect
  std::vector<Id> public_bases;  // the other types whose catch clauses take it
  std::vector<Override> overrides;

  static auto fields(auto& s) {
    return std::tie(s.id, s.name, s.home, s.is_abstract, s.is_pointer, s.bases, s.public_bases, s.overrides);
  }
};

// Functions and types from headers recur in many units. Units that were loaded from the index share one copy.
struct Unit {
  std::string file;
  bool is_test = false;            // it uses a test framework, or the test bus
  std::vector<std::string> files;  // the paths behind each Location::file
  std::vector<std::shared_ptr<const Function>> functions;
  std::vector<std::shared_ptr<const Type>> types;
  std::vector<std::shared_ptr<const Symbol>> symbols;
  bool loads_plugins = false;  // it calls dlopen, or the like

  static auto fields(auto& s) {
    return std::tie(s.file, s.is_test, s.files, s.functions, s.types, s.loads_plugins, s.symbols);
  }
};

}  // namespace twolane::analyzer
