// The code of docs/runtime/messages.md.

#include <twolane/twolane.hpp>

namespace messages {

enum class Status { paid, declined };
TWOLANE_ENUM(Status, paid, declined)

struct Card {
  static constexpr std::string_view tag = "card";
  std::string last_digits;
};
TWOLANE_JSON(Card, last_digits)

struct Transfer {
  static constexpr std::string_view tag = "transfer";
  std::string iban;
};
TWOLANE_JSON(Transfer, iban)

struct PaymentSettled {
  static constexpr std::string_view topic = "payments.payment_settled";
  Status status;
  twolane::Decimal amount;
  std::chrono::system_clock::time_point at;
  std::variant<Card, Transfer> method;
  std::string currency = "EUR";
  bool audited = false;
};
TWOLANE_JSON(PaymentSettled, status, amount, at, method, TWOLANE_DEFAULTED(currency), TWOLANE_LEFT_OUT(audited))

}  // namespace messages
