#include "rules/vocabulary.hpp"

#include <algorithm>
#include <array>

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
    "invalid|not valid|not a valid|bad|illegal|malformed|not found|no such|unknown|unrecogni*|not exist|doesnt "
    "exist|non existent|nonexistent|"
    "not registered|already|duplicate|insufficient|not enough|must|cannot be|cant be|may not|required|requires|missing|"
    "empty|exceed*|too many|too large|too long|too short|too small|too low|too high|too big|at least|at most|limit|"
    "out of range|not allowed|not "
    "permitted|denied|forbidden|unauthori*|declined|rejected|expired|incorrect|wrong|find|locate|"
    "validation|negative|is closed|frozen|suspended|blocked|unsupported|not support*|expected|parse|parsing|syntax|"
    "is taken|revoked|input error|decode|unexpected token|unexpected char*|unexpected end";

constexpr std::string_view outage =
    "connect|connected|connecting|reconnect*|disconnect*|connection|socket*|unreachable|network error|tls|ssl|"
    "handshake|broken pipe|i o|io|errno|strerror|out of memory|not enough memory|insufficient "
    "memory|allocate|allocation|allocating|malloc|"
    "mmap|deadlock|mutex|disk|unavailable|is down|not responding|timeout|timed out|shut down|shutting down|"
    "cannot open|could not open|failed to open|"
    "unable to open|upstream|overloaded|no space left|too many open files|retries";
constexpr std::string_view settings = "environment variable|config|configuration|configured|misconfigured";
constexpr std::string_view machinery =
    "database|db|sql*|query|backend|broker|server|network|gateway|cache|pool|storage|file|directory|stream|"
    "thread*|response|try again";
constexpr std::string_view operations =
    "commit|rollback|save|saved|persist*|update|write|flush|send|sent|publish|exec*|ping|affected";
constexpr std::string_view failure = "failed|failure|unable to|could not|couldnt|error while|error during|timed out";

constexpr std::string_view races = "concurrent*|optimistic|race|expected version|version conflict|version mismatch";

constexpr std::string_view damage = "corrupt*|inconsisten*";
constexpr std::string_view bug =
    "internal|unexpected*|unhandled|uninitiali*|not initiali*|already initiali*|nullptr|pointer|"
    "iterator|buffer|precondition|postcondition|attempt to|attempted to|unset|returned|not loaded";
constexpr std::string_view declared_bug =
    "internal error|server error|logic error|bug|invariant|assert|assertion fail*|never happen|not happen|"
    "be impossible|cant happen|cannot happen|never be reached|not reach|never get here|unreachable code|todo|fixme|"
    "programming error|sanity|null pointer|called|call to|must call|before calling";

// The names of HTTP's and gRPC's codes.
constexpr std::string_view refusing_codes =
    "bad request|not found|conflict|forbidden|invalid argument|already exists|permission denied|failed precondition|"
    "precondition failed";
constexpr std::string_view refusing_error_numbers =
    "EACCES|EBADF|EBUSY|EEXIST|EINVAL|EISDIR|ENAMETOOLONG|ENOENT|ENOTDIR|ENOTEMPTY|EPERM|ERANGE";
constexpr std::string_view failing_error_numbers = "EAGAIN|ECONNREFUSED|ECONNRESET|EIO|ENOMEM|ENOSPC|EPIPE|ETIMEDOUT";

constexpr std::string_view unfinished = "unimpl*|not implemented|not yet implemented";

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
  // A request may itself be a configuration, and a type be named for that.
  tone.outage = says(outage) || message.has_any(settings);
  // A seat can be unavailable too.
  const Words own_name(words.type_names.substr(0, words.type_names.find(',')));
  const bool names_goods = own_name.has_any("unavailable") && !own_name.has_any(machinery) &&
                           !own_name.has_any("service") && own_name.snake_case(1) != "unavailable";
  tone.declares_outage = type.has_any(outage) && !type.has_any(refusal) && !names_goods;
  tone.race = says(races) && !says(limits);
  tone.timeout = says("timeout|timed out");
  tone.bad_reply =
      message.has_any("response|reply|answer") && message.has_any("invalid|bad|malformed|unexpected|unknown");
  tone.machinery = says(machinery) || guard.has_any(operations) || guard.has_any(outage) || guard.has_any(settings);
  // A type that is only called `Failure` says no more than one that is called `Error`.
  tone.failure = message.has_any(failure) || (type.has_any(failure) && own_name.snake_case(2) != "failure");
  tone.bug = says(bug) || says(damage);
  tone.names_code = names_code(words.message);
  tone.unfinished = says(unfinished);
  // A type named for bugs is often used for refusals too, so the message can override it. With evidence, any text
  // overrides it unless it speaks of a failure.
  const bool is_plain = words.has_evidence && !words.message.empty() && !tone.failure && !tone.outage;
  if (is_plain) tone.bug = message.has_any(bug) || says(damage);
  // "Impossible to ship" and "delivery impossible" only say "cannot".
  const bool is_impossible = message.snake_case(1) == "impossible" && !message.has_any("impossible to|impossible de");
  tone.declares_bug = is_impossible || message.has_any(declared_bug) ||
                      (type.has_any(declared_bug) && ((!message.has_any(refusal) && !is_plain) || tone.names_code));
  // A type that takes a code serves both lanes, so only the code tells them apart.
  if (words.code == Blame::sender) return {.plain_refusal = tone.plain_refusal, .refusal = true};
  if (words.code == Blame::machinery && !tone.refusal)
    return {.outage = true, .declares_outage = true, .machinery = true};
  return tone;
}

Blame blame_of_code(std::string_view name, std::int64_t value) {
  if (is_one_of(name, refusing_error_numbers) || Words(name).has_any(refusing_codes)) return Blame::sender;
  if (is_one_of(name, failing_error_numbers)) return Blame::machinery;
  if (Words(name).has_any("line*")) return Blame::nobody;
  constexpr std::array refusals{400, 401, 402, 403, 404, 405, 406, 409, 410, 412, 413, 415, 416, 422};
  constexpr std::array failures{500, 502, 503, 504};
  if (std::ranges::count(refusals, value) != 0) return Blame::sender;
  return std::ranges::count(failures, value) != 0 ? Blame::machinery : Blame::nobody;
}

bool names_a_refusal(std::string_view type_name) {
  return Words(type_name).has_any(
      "violation|constraint|duplicate|not found|not exist|no such|out of range|invalid argument|domain error|"
      "bad optional access|bad lexical cast|parse|parser|syntax|regex error|input error");
}

}  // namespace twolane::analyzer
