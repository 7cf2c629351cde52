// How data moves through one function: a graph in which each value is computed once, from earlier values.
#pragma once

#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/ids.hpp"

namespace twolane::analyzer {

// Who owns the code that declares a symbol.
enum class Home : std::uint8_t { project, standard, library, runtime };

// A function, field, variable or constant that a term names. It holds facts only. What they mean is decided when
// programs are linked, so that a change there needs no new parse.
struct Symbol {
  // Of the variable, or of what the function returns. A smart pointer is a pointer.
  enum class Shape : std::uint8_t { nothing, boolean, number, enumeration, pointer, stream, object };
  Id id = 0;
  std::string name;  // qualified, for a function
  std::string type;  // the class or enumeration that it is or points to
  Shape shape = Shape::nothing;
  Home home = Home::project;
  Home type_home = Home::project;
  bool is_c = false;
  // A const method, a parameter through which nothing can be changed, or a field other than a mutable reference.
  bool is_const = false;
  bool is_constructor = false;

  std::string_view last_name() const;
  static auto fields(auto& s) {
    return std::tie(s.id, s.name, s.type, s.shape, s.home, s.type_home, s.is_c, s.is_const, s.is_constructor);
  }
};

// Counts from 1. As a value, 0 means one that depends on no input. As a path, 0 means the function's start.
using TermId = std::uint32_t;

enum class Operator : std::uint8_t {
  // The comparisons are sets of the three outcomes.
  less = 1,
  equal = 2,
  less_equal = 3,
  greater = 4,
  unequal = 5,
  greater_equal = 6,
  negation,
  all,
  any,
  non_null,    // of a pointer
  has_value,   // of an optional or the like
  arithmetic,  // `position` tells the operators apart
  address,     // also an optional that was assigned this value
  content,     // of a pointer or an optional
  each,        // an element, in a loop over all; `position` tells nested loops over one range apart
  index,       // {array, index}
  downcast,    // dynamic_cast, or typeid with `position` 0; `position` tells the target types apart
  put,         // {container, key, value}: the container afterwards
  // {container, element}: the container after that element was changed in place. `position` is 1 if a getter or a
  // lambda has changed it, and so may have changed any member.
  update,
  enumerator,  // a number that is cast to an enumeration, and may match none of its names
};

// The `position` of the arithmetic operators that say something of their result's range.
namespace arithmetic {
inline constexpr std::uint16_t mask = 1000;
inline constexpr std::uint16_t remainder = 1001;
inline constexpr std::uint16_t increment = 1002;  // `++`, or adding a positive constant
inline constexpr std::uint16_t difference = 1003;
inline constexpr std::uint16_t truncation = 1004;  // of a floating-point number to an integer
}  // namespace arithmetic

inline bool is_comparison(Operator op) { return op <= Operator::greater_equal; }

// A term's `position` for a type or for template arguments. It is 0 only for the id 0.
inline std::uint16_t variant_of(Id id) { return id == 0 ? 0 : static_cast<std::uint16_t>((id % 0xFFFFU) + 1); }

// A value, or a step of a path. The operands of a call are its object, or 0, and then its arguments; a `position`
// counts them, and the parameters, in that way.
struct Term {
  enum class Kind : std::uint8_t {
    number,     // `id` is the value; null is 0
    literal,    // any other constant; `id` is a hash of it
    named,      // {number}: an enumerator, macro or constant
    parameter,  //
    global,     //
    field,      // {object}; what a lambda captured is a field of its object
    stored,     // {object, value}: the object after the field was assigned
    join,       // any of the operands; only at the head of a loop may one come later
    operation,  // `id` is an Operator; a comparison's `position` is 1 for floating point
    call,       // of a project function, or through a pointer; `position` tells template arguments apart
    library,    // the same, of any other function
    output,     // {call, value before}: the operand at `position` after the call
    chosen,     // {value, path}: a value that is only used on that path
    // The steps. The first operand of each is the step before it.
    branch,   // {.., condition}: inside an `if` or `case`; `position` is the condition's truth
    exited,   // the same, past an `if` that returns
    refused,  // the same, past an `if` that throws
    loop,     // {.., condition or range}; `position` is 1 for a condition
    skipped,  // {.., paths}: past a statement that may return, on these paths
    label,    // {.., paths}: of the gotos
    handler,  // {.., calls of the try block}: inside the catch clause `position`
    called,   // {.., call}: past a call that may have refused its arguments
  };
  Kind kind = Kind::number;
  std::uint16_t position = 0;
  std::uint16_t count = 0;   // of operands
  std::uint16_t column = 0;  // with `line`, in the function's file; only where a note may point
  std::uint32_t line = 0;
  std::uint32_t first = 0;  // in Terms::operands
  Id id = 0;                // of a Symbol, unless said otherwise

  bool is_step() const { return kind >= Kind::branch; }
  bool is_constant() const { return kind <= Kind::named; }
  bool is(Operator wanted) const { return kind == Kind::operation && op() == wanted; }
  Operator op() const { return static_cast<Operator>(id); }
  static auto fields(auto& s) { return std::tie(s.kind, s.position, s.count, s.column, s.line, s.first, s.id); }
};

// A call or throw among its function's terms.
struct Point {
  TermId term = 0;
  TermId path = 0;

  static auto fields(auto& s) { return std::tie(s.term, s.path); }
};

struct Terms {
  std::vector<Term> terms;
  std::vector<TermId> operands;
  TermId result = 0;            // of a constructor, the object
  TermId exit = 0;              // the path that all returns share
  std::vector<TermId> outputs;  // by position, what a caller sees afterwards; 0 or absent if it is not changed

  TermId size() const { return static_cast<TermId>(terms.size()); }
  const Term& operator[](TermId id) const { return terms[id - 1]; }
  std::span<const TermId> of(TermId id) const { return {operands.data() + (*this)[id].first, (*this)[id].count}; }
  // The operands of a call, without the 0 that stands for no object.
  std::span<const TermId> given(TermId call) const { return of(call).subspan(of(call).front() == 0 ? 1 : 0); }
  // The object of a call, or else its first argument.
  TermId subject(TermId call) const { return given(call).empty() ? 0 : given(call).front(); }
  // Whether `path` leads through `step`.
  bool passes(TermId path, TermId step) const {
    while (path > step)
      path = of(path).front();
    return path == step;
  }
  TermId output(std::size_t position) const { return position < outputs.size() ? outputs[position] : 0; }
  static auto fields(auto& s) { return std::tie(s.terms, s.operands, s.result, s.exit, s.outputs); }
};

}  // namespace twolane::analyzer
