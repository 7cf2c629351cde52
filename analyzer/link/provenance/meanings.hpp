// Classifies library symbols by name: which calls only compute, which do I/O, and what each status code means.
#pragma once

#include "link/workspace.hpp"

namespace twolane::analyzer {

struct Meaning {
  // Of a function whose code cannot be seen.
  enum class Role : std::uint8_t {
    computes,  // its result depends on its operands alone
    holds,     // its result is its operands, put together
    allocates,
    looks_up,  // in its object, or in a range
    queries,   // asks a store outside the process about data
    operates,  // does I/O, and tells how that went
    acts,      // a third-party function: `computes` on the message's objects, `operates` on any other
    invokes,   // runs the callable that it is given
    reserves,  // gives raw memory, as `malloc` does
    reads_message,
    reads_context,  // gives a value that middleware has set for this message
    reads_errno,
  };
  // Of a constant.
  enum class Code : std::uint8_t {
    other,
    success,
    failure,
    outage,     // a failure of memory or I/O, whatever the call was given
    miss,       // the data was not there, or was there already
    file_miss,  // the same of a file, which is only data if the message names it
    row,
  };

  const Symbol* symbol = nullptr;  // never null
  Role role = Role::computes;
  Code code = Code::other;
  bool forwards = false;         // it hands its last arguments to a constructor or a callable
  bool is_status = false;        // by its type, or as a library's field or a descriptor by its name
  bool names_status = false;     // its name would suit a status
  bool names_error = false;      // true means that something failed
  bool may_judge_input = false;  // it operates, but may fail because of what it is given
  bool may_inspect = false;      // a library's C function whose name says that it neither does I/O nor builds anything
  bool names_reading = false;
  bool is_readable = false;  // its type is named as a stream or a message, from which parts can be read
  bool names_setter = false;
  bool names_question = false;  // it is named as a question about data
  bool names_parser = false;    // it is named as one that parses or validates what it is given
  bool names_existence = false;
  bool counts_rows = false;
  bool names_miss = false;  // it asks whether data was not there, or was there already
};

// Whether its type is named as a stream that is read from.
bool is_reader(const Symbol& symbol);

class Meanings {
 public:
  explicit Meanings(const Workspace& workspace) : workspace_(workspace) {}

  Meaning of(Id symbol);

 private:
  const Workspace& workspace_;
  llvm::DenseMap<Id, Meaning> known_;
};

}  // namespace twolane::analyzer
