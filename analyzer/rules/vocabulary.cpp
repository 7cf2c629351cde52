#include "rules/vocabulary.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::string_view plain_refusal =
    "insufficient funds|insufficient balance|insufficient stock|not enough funds|not enough money|not enough stock|"
    "out of stock|sold out|fully booked|already booked|already paid|already shipped|already refunded";
// A limit for a period of the calendar is a quota, even if the program counts it for all senders together.
constexpr std::string_view limits = "too many|limit|quota|exceed*";
constexpr std::string_view periods = "today|daily|weekly|monthly|per day|per week|per month|this week|this month";
constexpr std::string_view refusal =
    "invalid|not valid|not a valid|bad|illegal|malformed|not found|no such|unknown|unrecogni*|not exist|doesnt exist|"
    "not registered|already|duplicate|insufficient|not enough|must|cannot be|cant be|may not|required|requires|missing|"
    "empty|exceed*|too many|too large|too long|too short|too small|too low|too high|too big|at least|at most|limit|"
    "out of range|not allowed|not permitted|denied|forbidden|unauthori*|declined|rejected|expired|incorrect|wrong|find|"
    "validation|negative|is closed|frozen|suspended|blocked|unsupported|not support*|expected|parse|parsing|syntax|"
    "is taken|revoked|input error|decode|unexpected token|unexpected char*|unexpected end";

constexpr std::string_view outage =
    "connect|connected|connecting|reconnect*|disconnect*|connection|socket*|unreachable|network error|tls|ssl|"
    "handshake|broken pipe|i o|io|errno|strerror|out of memory|not enough memory|insufficient memory|allocat*|malloc|"
    "mmap|deadlock|mutex|disk|unavailable|is down|not responding|timeout|timed out|shut down|shutting down|"
    "environment variable|config|configuration|configured|misconfigured|cannot open|could not open|failed to open|"
    "unable to open|upstream|overloaded|no space left|too many open files|retries";
constexpr std::string_view machinery =
    "database|db|sql*|query|backend|broker|server|network|gateway|cache|pool|storage|file|directory|stream|"
    "thread*|response|try again";
constexpr std::string_view operations =
    "commit|rollback|save|saved|persist*|update|write|flush|send|sent|publish|exec*|ping|affected";
constexpr std::string_view failure = "failed|failure|unable to|could not|couldnt|error while|error during";

constexpr std::string_view damage = "corrupt*|inconsisten*";
constexpr std::string_view bug =
    "internal|unexpected*|unhandled|uninitiali*|not initiali*|already initiali*|nullptr|pointer|"
    "iterator|buffer|precondition|postcondition|attempt to|attempted to|unset|returned|not loaded";
constexpr std::string_view declared_bug =
    "internal error|server error|logic error|bug|invariant|assert*|impossible|never happen|not happen|cant "
    "happen|cannot happen|"
    "never be reached|not reach|never get here|unreachable code|unimpl*|not implemented|not yet implemented|todo|fixme|"
    "programming error|sanity|null pointer|called|call to|must call|before calling";

// "Queue::erase() found no item" is written for a programmer.
bool names_code(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return has("()") || has("(...)") || has("::");
}

}  // namespace

Tone tone_of(const ThrowWords& words) {
  const Words message(words.message);
  const Words type(words.type_names);
  const Words guard(words.guard_names);
  const auto says = [&](std::string_view phrases) { return message.has_any(phrases) || type.has_any(phrases); };
  Tone tone;
  tone.plain_refusal = says(plain_refusal) || (says(limits) && says(periods));
  tone.refusal = tone.plain_refusal || message.has_any(refusal) || (type.has_any(refusal) && !message.has_any(failure));
  // A type named for damaged data says whose fault it is, whatever the message calls that data.
  if (type.has_any(damage)) tone.refusal = tone.plain_refusal;
  tone.outage = says(outage);
  // A request may itself be a configuration.
  tone.declares_outage = type.has_any(outage) && !type.has_any(refusal) && !type.has_any("config*");
  tone.machinery = says(machinery) || guard.has_any(operations) || guard.has_any(outage);
  tone.failure = says(failure);
  tone.bug = says(bug) || says(damage) || names_code(words.message);
  // A type named for bugs is often used for refusals too, so the message can override it.
  tone.declares_bug = message.has_any(declared_bug) ||
                      (type.has_any(declared_bug) && (!message.has_any(refusal) || names_code(words.message)));
  return tone;
}

bool names_a_refusal(std::string_view type_name) {
  return Words(type_name).has_any(
      "violation|constraint|duplicate|not found|not exist|no such|out of range|invalid argument|domain error|"
      "bad optional access|bad lexical cast|parse|parser|syntax|regex error|input error");
}

}  // namespace twolane::analyzer
