#pragma once

#include <exception>
#include <string>
#include <typeinfo>
#include <vector>

#include <twolane/errors.hpp>

namespace twolane::detail {

/// A thrown object, inspected only once, because each rethrow costs as much as handling a whole message.
struct Thrown {
  /// Keeps the object, and so the pointers below, alive.
  std::exception_ptr pointer;
  const std::type_info* type = nullptr;
  /// Null for something like `throw 42`.
  const std::exception* standard = nullptr;
  const DomainError* domain = nullptr;
  std::exception_ptr nested = {};

  std::string type_name() const;
  std::string what() const;
};

/// For use in `catch (const std::exception&)`.
Thrown caught(const std::exception& exception);
Thrown inspect(const std::exception_ptr& exception);

/// The exception and then those nested in it, outermost first.
std::vector<Thrown> chain_of(const Thrown& outermost);

/// Its `what()`, followed by the type and `what()` of each nested exception.
std::string full_message(const Thrown& thrown);

std::string demangled(const std::type_info& type);
/// `name` itself when it is not mangled.
std::string demangled(const char* name);

}  // namespace twolane::detail
