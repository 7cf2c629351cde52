#include "policy/exception_view.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace twolane::detail {
namespace {

/// A nested exception can be made to hold itself.
constexpr std::size_t longest_chain = 32;

Thrown caught_other(const std::nested_exception* nesting) {
  return {.pointer = std::current_exception(),
          .type = abi::__cxa_current_exception_type(),
          .nested = nesting != nullptr ? nesting->nested_ptr() : nullptr};
}

}  // namespace

std::string demangled(const std::type_info& type) { return demangled(type.name()); }

std::string demangled(const char* name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(name, nullptr, nullptr, nullptr),
                                                          std::free);
  return plain ? plain.get() : name;
}

std::string Thrown::type_name() const {
  // Demangling is slow, and the same type is usually thrown again.
  thread_local std::pair<std::string, std::string> latest;
  if (latest.first != type->name()) latest = {type->name(), demangled(*type)};
  const std::string& name = latest.second;
  // The user wrote std::throw_with_nested(E()), and knows the exception as E.
  for (const std::string_view wrapper : {"std::_Nested_exception<", "std::__nested<"}) {
    if (name.starts_with(wrapper)) return name.substr(wrapper.size(), name.size() - wrapper.size() - 1);
  }
  return name;
}

std::string Thrown::what() const {
  if (standard != nullptr) {
    const char* text = standard->what();
    return text != nullptr ? text : "";
  }
  try {
    std::rethrow_exception(pointer);
  } catch (const char* text) {
    return text != nullptr ? text : "";
  } catch (const std::string& text) {
    return text;
  } catch (int number) {
    return std::to_string(number);
  } catch (...) {
    return "(not a std::exception)";
  }
}

Thrown caught(const std::exception& exception) {
  Thrown thrown = caught_other(dynamic_cast<const std::nested_exception*>(&exception));
  thrown.standard = &exception;
  thrown.domain = dynamic_cast<const DomainError*>(&exception);
  return thrown;
}

Thrown inspect(const std::exception_ptr& exception) {
  if (!exception) return inspect(std::make_exception_ptr(InfrastructureError("an exception of another language")));
  try {
    std::rethrow_exception(exception);
  } catch (const DomainError& error) {
    // These three first, since a type with a second standard base is not caught as std::exception.
    return caught(error);
  } catch (const InfrastructureError& error) {
    return caught(error);
  } catch (const InvariantError& error) {
    return caught(error);
  } catch (const std::exception& error) {
    return caught(error);
  } catch (const std::nested_exception& nesting) {
    return caught_other(&nesting);
  } catch (...) {
    return caught_other(nullptr);
  }
}

std::vector<Thrown> chain_of(const Thrown& outermost) {
  std::vector<Thrown> chain{outermost};
  while (chain.back().nested && chain.size() < longest_chain) {
    chain.push_back(inspect(chain.back().nested));
  }
  return chain;
}

std::string full_message(const Thrown& thrown) {
  std::string message = thrown.what();
  if (!thrown.nested) return message;
  for (const Thrown& cause : chain_of(inspect(thrown.nested))) {
    message += "; caused by " + cause.type_name() + ": " + cause.what();
  }
  return message;
}

}  // namespace twolane::detail
