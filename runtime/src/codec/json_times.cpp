// Time points as RFC 3339, and durations as ISO 8601 or as .NET's TimeSpan.

#include <twolane/detail/json_times.hpp>

#include <cmath>
#include <string>

#include <twolane/errors.hpp>

namespace twolane::detail {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
constexpr std::int64_t seconds_per_day = 86'400;

/// The nanoseconds are never negative.
struct SplitTime {
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;

  SplitTime negated() const {
    return nanoseconds == 0 ? SplitTime{-seconds, 0} : SplitTime{-(seconds + 1), nanoseconds_per_second - nanoseconds};
  }
};

std::int64_t floor_divide(std::int64_t count, std::int64_t by) { return count / by - (count % by < 0 ? 1 : 0); }

SplitTime split_ticks(std::int64_t count, const Ticks& ticks) {
  SplitTime time;
  if (__builtin_mul_overflow(floor_divide(count, ticks.per_second), ticks.seconds, &time.seconds) ||
      time.seconds == INT64_MIN) {
    throw CodecError("the time is too large to write");
  }
  const std::int64_t rest = (count % ticks.per_second + ticks.per_second) % ticks.per_second;
  time.nanoseconds = rest * (nanoseconds_per_second / ticks.per_second);
  return time;
}

/// Rounds down.
std::int64_t join_ticks(SplitTime time, const Ticks& ticks, JsonValue json) {
  std::int64_t whole = floor_divide(time.seconds, ticks.seconds);
  std::int64_t part = time.nanoseconds / (nanoseconds_per_second / ticks.per_second);
  // Avoids an intermediate overflow when the result is the lowest count.
  if (whole < 0) {
    ++whole;
    part -= ticks.per_second;
  }
  std::int64_t count = 0;
  if (__builtin_mul_overflow(whole, ticks.per_second, &count) || __builtin_add_overflow(count, part, &count) ||
      count < ticks.lowest || count > ticks.highest) {
    throw_bad_value(json, "is outside the range of the member's type");
  }
  return count;
}

/// Parses a string from left to right. Any mismatch throws the one error that it was constructed with.
class TimeScanner {
 public:
  TimeScanner(JsonValue json, std::string_view problem) : json_(json), problem_(problem) {
    require(json.is(JsonValue::Kind::string));
    rest_ = json.string();
  }

  void require(bool condition) const {
    if (!condition) throw_bad_value(json_, problem_);
  }

  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !at_end() && rest_.front() >= '0' && rest_.front() <= '9'; }

  bool at_number() const { return at_digit() || rest_.starts_with('-'); }

  /// Skips a zone's name in brackets, which may follow an offset and adds nothing to it.
  void skip_zone() {
    if (rest_.starts_with('[') && rest_.ends_with(']')) rest_ = {};
  }

  bool take(std::string_view any_of) {
    if (at_end() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { require(take(any_of)); }

  /// Exactly so many digits.
  int field(int digits, int highest) {
    int value = 0;
    for (; digits > 0; --digits) {
      value = value * 10 + digit();
    }
    require(value <= highest);
    return value;
  }

  std::int64_t number() {
    std::int64_t value = 0;
    do {
      value = add(digit(), value, 10);
    } while (at_digit());
    return value;
  }

  std::int64_t add(std::int64_t sum, std::int64_t count, std::int64_t unit) const {
    if (__builtin_mul_overflow(count, unit, &count) || __builtin_add_overflow(sum, count, &sum)) {
      throw_bad_value(json_, "is outside the range of the member's type");
    }
    return sum;
  }

  /// In nanoseconds, if one follows. Digits past the ninth are dropped.
  std::optional<std::int64_t> fraction() {
    if (!take(".,")) return std::nullopt;
    std::int64_t nanoseconds = 0;
    std::int64_t unit = nanoseconds_per_second;
    do {
      unit /= 10;
      nanoseconds += digit() * unit;
    } while (at_digit());
    return nanoseconds;
  }

  /// ":mm:ss.fff", after the hours. Java leaves the seconds out of an instant when they are zero.
  SplitTime rest_of_clock(int highest_second, bool needs_seconds) {
    expect(":");
    const std::int64_t minutes = field(2, 59);
    if (!take(":")) {
      require(!needs_seconds);
      return {minutes * 60};
    }
    const std::int64_t seconds = minutes * 60 + field(2, highest_second);
    return {seconds, fraction().value_or(0)};
  }

 private:
  int digit() {
    require(at_digit());
    const int value = rest_.front() - '0';
    rest_.remove_prefix(1);
    return value;
  }

  JsonValue json_;
  std::string_view problem_;
  std::string_view rest_;
};

std::int64_t scan_date(TimeScanner& scanner) {
  const std::chrono::year year(scanner.field(4, 9999));
  scanner.expect("-");
  const int month = scanner.field(2, 12);
  scanner.expect("-");
  const std::chrono::year_month_day date = year / month / scanner.field(2, 31);
  scanner.require(date.ok());
  return std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day;
}

std::int64_t scan_offset(TimeScanner& scanner) {
  if (scanner.take("Zz")) return 0;
  const bool west = scanner.take("-");
  if (!west) scanner.expect("+");
  std::int64_t minutes = std::int64_t{scanner.field(2, 23)} * 60;
  if (scanner.take(":") || scanner.at_digit()) minutes += scanner.field(2, 59);
  return (west ? -minutes : minutes) * 60;
}

/// After the "P". Months and years have no fixed length, so they must be zero. Java gives each part its own sign.
SplitTime scan_iso_duration(TimeScanner& scanner) {
  SplitTime time;
  const auto scan_parts = [&](std::initializer_list<std::pair<std::string_view, std::int64_t>> units) {
    const auto* unit = units.begin();
    do {
      const bool negative = scanner.take("-");
      const std::int64_t count = scanner.number();
      const auto fraction = scanner.fraction();
      while (unit != units.end() && !scanner.take(unit->first)) {
        ++unit;
      }
      scanner.require(unit != units.end() && (!fraction || unit->second == 1) && (count == 0 || unit->second != 0));
      const SplitTime size{count, fraction.value_or(0)};
      const SplitTime part = negative ? size.negated() : size;
      time = {scanner.add(time.seconds, part.seconds, unit->second), part.nanoseconds};
      ++unit;
    } while (scanner.at_number());
  };
  const bool has_days = scanner.at_number();
  if (has_days) scan_parts({{"Yy", 0}, {"Mm", 0}, {"Ww", 7 * seconds_per_day}, {"Dd", seconds_per_day}});
  if (!has_days || !scanner.at_end()) {
    scanner.expect("Tt");
    scan_parts({{"Hh", 3600}, {"Mm", 60}, {"Ss", 1}});
  }
  return time;
}

/// "d.hh:mm:ss.fffffff", in which the days and the fraction may be absent.
SplitTime scan_time_span(TimeScanner& scanner) {
  std::int64_t hours = scanner.number();
  if (scanner.take(".")) hours = scanner.add(scanner.field(2, 23), hours, 24);
  SplitTime time = scanner.rest_of_clock(59, true);
  time.seconds = scanner.add(time.seconds, hours, 3600);
  return time;
}

void append_padded(std::string& text, std::int64_t value, std::size_t width) {
  const std::string digits = std::to_string(value);
  text.append(width - std::min(width, digits.size()), '0').append(digits);
}

/// Three, six or nine digits, or none.
void append_fraction(std::string& text, std::int64_t nanoseconds) {
  if (nanoseconds == 0) return;
  append_padded(text += '.', nanoseconds, 9);
  while (text.ends_with("000")) {
    text.resize(text.size() - 3);
  }
}

void append_clock(std::string& text, std::int64_t seconds) {
  append_padded(text, seconds / 3600, 2);
  append_padded(text += ':', seconds / 60 % 60, 2);
  append_padded(text += ':', seconds % 60, 2);
}

}  // namespace

std::int64_t read_time_point(JsonValue json, const Ticks& ticks) {
  const bool is_date = ticks.seconds % seconds_per_day == 0;
  TimeScanner scanner(json,
                      is_date ? "is not a date such as 2026-12-31" : "is not a time such as 2026-12-31T22:15:07Z");
  SplitTime time{scan_date(scanner)};
  if (!is_date) {
    scanner.expect("Tt ");
    time.seconds += std::int64_t{scanner.field(2, 23)} * 3600;
    // The system clock has no leap seconds, so one counts as the second after it.
    const SplitTime rest = scanner.rest_of_clock(60, false);
    if (scanner.at_end()) throw_bad_value(json, "has no Z or offset, so its time zone is not known");
    time = {time.seconds + rest.seconds - scan_offset(scanner), rest.nanoseconds};
    scanner.skip_zone();
  }
  scanner.require(scanner.at_end());
  return join_ticks(time, ticks, json);
}

void write_time_point(JsonWriter& writer, std::int64_t count, const Ticks& ticks) {
  using std::chrono::sys_days;
  using std::chrono::year;
  const SplitTime time = split_ticks(count, ticks);
  const std::int64_t days = floor_divide(time.seconds, seconds_per_day);
  if (days < sys_days(year(0) / 1 / 1).time_since_epoch().count() ||
      days > sys_days(year(9999) / 12 / 31).time_since_epoch().count()) {
    throw CodecError("the time is outside the years 0 to 9999");
  }
  const std::chrono::year_month_day date{sys_days(std::chrono::days(days))};
  std::string text;
  append_padded(text, static_cast<int>(date.year()), 4);
  append_padded(text += '-', static_cast<unsigned>(date.month()), 2);
  append_padded(text += '-', static_cast<unsigned>(date.day()), 2);
  if (ticks.seconds % seconds_per_day != 0) {
    append_clock(text += 'T', time.seconds - days * seconds_per_day);
    append_fraction(text, time.nanoseconds);
    text += 'Z';
  }
  writer.string(text);
}

std::int64_t read_duration(JsonValue json, const Ticks& ticks) {
  TimeScanner scanner(json, "is not a duration such as PT1.5S or 00:00:01.5");
  const bool negative = scanner.take("-");
  const SplitTime size = scanner.take("Pp") ? scan_iso_duration(scanner) : scan_time_span(scanner);
  scanner.require(scanner.at_end() && size.seconds != INT64_MIN);
  if (size.seconds % ticks.seconds != 0 || size.nanoseconds % (nanoseconds_per_second / ticks.per_second) != 0) {
    throw_bad_value(json, "is not a whole number of the member's unit");
  }
  return join_ticks(negative ? size.negated() : size, ticks, json);
}

void write_duration(JsonWriter& writer, std::int64_t count, const Ticks& ticks, Dialect dialect) {
  const SplitTime time = split_ticks(count, ticks);
  const SplitTime size = count < 0 ? time.negated() : time;
  std::string text = count < 0 ? "-" : "";
  if (dialect == Dialect::dshop) {
    if (size.seconds >= seconds_per_day) text += std::to_string(size.seconds / seconds_per_day) + '.';
    append_clock(text, size.seconds % seconds_per_day);
    // A TimeSpan counts in 100 ns, and .NET refuses more digits.
    if (size.nanoseconds >= 100) append_padded(text += '.', size.nanoseconds / 100, 7);
  } else {
    append_fraction(text += "PT" + std::to_string(size.seconds), size.nanoseconds);
    text += 'S';
  }
  writer.string(text);
}

std::int64_t whole_ticks(long double count) {
  if (!(std::abs(count) < 0x1p63L - 1)) throw CodecError("the time is not a number, or too large to write");
  return std::llround(count);
}

std::chrono::sys_days checked_date(const std::chrono::year_month_day& date) {
  if (!date.ok()) throw CodecError("the date does not exist");
  return date;
}

}  // namespace twolane::detail
