#pragma once

// The categories of well-known error codes. Nothing here includes or links the library whose codes it knows.

#include <exception>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <twolane/fail_policy.hpp>

namespace twolane::classifiers {

// The tables, for use in a classifier of your own.

std::optional<Category> of_errno(int value) noexcept;
std::optional<Category> of_sqlstate(std::string_view state) noexcept;
/// Returns `std::nullopt` for a null pointer, which libpq gives when an error has no SQLSTATE.
std::optional<Category> of_sqlstate(const char* state) noexcept;
/// For the character type that ODBC uses.
std::optional<Category> of_sqlstate(const unsigned char* state) noexcept;
std::optional<Category> of_sql_server_number(long number) noexcept;
/// Takes primary and extended result codes.
std::optional<Category> of_sqlite_code(int code) noexcept;
std::optional<Category> of_ftp_reply(long reply) noexcept;
std::optional<Category> of_http_status(long status) noexcept;
std::optional<Category> of_curl_code(int code) noexcept;

/// Classifies a `std::system_error`, and so a `std::filesystem::filesystem_error`, whose code stands for an errno.
Classifier system_errors();

/// A classifier that calls `classify(const Exception&)`, and returns `std::nullopt` for exceptions of other types.
template <class Exception, class Classify>
Classifier for_type(Classify classify) {
  static_assert(std::is_base_of_v<std::exception, Exception>,
                "twolane: a classifier sees only exceptions that derive from std::exception");
  return [classify = std::move(classify)](const std::exception& exception) -> std::optional<Category> {
    const auto* typed = dynamic_cast<const Exception*>(&exception);
    if (typed == nullptr) return std::nullopt;
    return std::invoke(classify, *typed);
  };
}

// C libraries throw nothing, so these take your exception type and a way to read its code: a pointer to a member, or a
// callable. For example, `sqlite<DatabaseError>(&DatabaseError::code)`.

template <class Exception, class Read>
Classifier sqlstate(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_sqlstate(std::invoke(read, error)); });
}

template <class Exception, class Read>
Classifier sql_server(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_sql_server_number(std::invoke(read, error)); });
}

template <class Exception, class Read>
Classifier sqlite(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_sqlite_code(std::invoke(read, error)); });
}

template <class Exception, class Read>
Classifier ftp(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_ftp_reply(std::invoke(read, error)); });
}

template <class Exception, class Read>
Classifier http(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_http_status(std::invoke(read, error)); });
}

/// Put it after `ftp` or `http`, whose codes are more precise. For example, libcurl reports FTP's 421 as a timeout.
template <class Exception, class Read>
Classifier curl(Read read) {
  return for_type<Exception>([read](const Exception& error) { return of_curl_code(std::invoke(read, error)); });
}

}  // namespace twolane::classifiers
