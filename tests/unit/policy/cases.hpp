#pragma once

// What the policy tests share: exceptions, messages, and short ways to ask for a plan.

#include <gmock/gmock.h>

#include <exception>
#include <stdexcept>
#include <string>

#include <twolane/testing.hpp>

#include "decide/plan.hpp"

namespace twolane::test {

using namespace std::chrono_literals;
using detail::Circumstances;
using detail::History;
using detail::Plan;
using detail::Refusal;
using std::chrono::milliseconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;
using twolane::testing::Result;
using twolane::testing::TestBus;

struct NetworkError : std::runtime_error {
  NetworkError() : std::runtime_error("network") {}
};
struct Timeout : NetworkError {};
struct Maintenance : std::runtime_error {
  Maintenance() : std::runtime_error("maintenance") {}
};
struct SoldOut : DomainError {
  SoldOut() : DomainError("sold_out", "None left") {}
};

struct Book {
  static constexpr std::string_view topic = "tickets.book";
  std::string seat;
};
TWOLANE_JSON(Book, seat)

struct Booked {
  static constexpr std::string_view topic = "tickets.booked";
  std::string seat;
};
TWOLANE_JSON(Booked, seat)

struct Charge {
  static constexpr std::string_view topic = "payments.charge";
  int cents;
};
TWOLANE_JSON(Charge, cents)

template <class Exception>
std::exception_ptr thrown(Exception exception) {
  return std::make_exception_ptr(std::move(exception));
}

template <class Outer>
std::exception_ptr wrapped(Outer outer, const std::exception_ptr& cause) {
  try {
    try {
      std::rethrow_exception(cause);
    } catch (...) {
      std::throw_with_nested(std::move(outer));
    }
  } catch (...) {
    return std::current_exception();
  }
}

inline detail::Result failure(const std::exception_ptr& exception, const FailPolicy& policy) {
  const detail::Thrown inspected = detail::inspect(exception);
  return {.kind = detail::Result::Kind::failed,
          .thrown = inspected,
          .classification = detail::classify(inspected, policy.settings())};
}

/// The plan for a command whose handler threw, in a subscription with no mapper.
inline Plan plan_for(const std::exception_ptr& exception, const FailPolicy& policy, History history = {},
                     Circumstances circumstances = {}) {
  return detail::decide(failure(exception, policy), {.policy = policy.settings(), .is_command = true}, history,
                        circumstances);
}

}  // namespace twolane::test
