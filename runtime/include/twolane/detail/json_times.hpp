#pragma once

// Time points, dates and durations.

#include <chrono>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <twolane/detail/json_writer.hpp>

namespace twolane::detail {

/// A tick lasts `seconds / per_second`, of which one is 1.
struct Ticks {
  std::int64_t seconds;
  std::int64_t per_second;
  std::int64_t lowest;
  std::int64_t highest;
};

/// A tick of a day or longer is a date, with no time.
std::int64_t read_time_point(JsonValue json, const Ticks& ticks);
void write_time_point(JsonWriter& writer, std::int64_t count, const Ticks& ticks);
std::int64_t read_duration(JsonValue json, const Ticks& ticks);
void write_duration(JsonWriter& writer, std::int64_t count, const Ticks& ticks, Dialect dialect);
/// Throws `CodecError` unless it fits.
std::int64_t whole_ticks(long double count);
std::chrono::sys_days checked_date(const std::chrono::year_month_day& date);

template <class T>
inline constexpr bool is_duration = false;
template <class Rep, class Period>
inline constexpr bool is_duration<std::chrono::duration<Rep, Period>> =
    Period::den == 1 || (Period::num == 1 && std::nano::den % Period::den == 0);

template <class T>
inline constexpr bool is_time_point = false;
template <class Duration>
inline constexpr bool is_time_point<std::chrono::sys_time<Duration>> = is_duration<Duration>;

template <class T>
concept Time = is_duration<T> || is_time_point<T> || std::is_same_v<T, std::chrono::year_month_day>;

/// A floating-point count goes through whole nanoseconds.
template <class Duration>
using WholeDuration =
    std::conditional_t<std::is_floating_point_v<typename Duration::rep>, std::chrono::nanoseconds, Duration>;

template <class Duration, class Whole = WholeDuration<Duration>,
          class Limits = std::numeric_limits<typename Whole::rep>>
inline constexpr Ticks ticks_of{Whole::period::num, Whole::period::den, Limits::lowest(),
                                Limits::digits < 64 ? static_cast<std::int64_t>(Limits::max()) : INT64_MAX};

template <class Duration>
std::int64_t count_ticks(Duration duration) {
  if constexpr (std::is_integral_v<typename Duration::rep> && std::is_signed_v<typename Duration::rep>) {
    return duration.count();
  } else {
    return whole_ticks(std::chrono::duration<long double, typename WholeDuration<Duration>::period>(duration).count());
  }
}

template <class T>
T read_time(JsonValue json) {
  if constexpr (is_duration<T>) {
    return T(WholeDuration<T>(read_duration(json, ticks_of<T>)));
  } else if constexpr (is_time_point<T>) {
    using Duration = typename T::duration;
    return T(Duration(WholeDuration<Duration>(read_time_point(json, ticks_of<Duration>))));
  } else {
    return T(read_time<std::chrono::sys_days>(json));
  }
}

template <class T>
void write_time(JsonWriter& writer, const T& value, Dialect dialect) {
  if constexpr (is_duration<T>) {
    write_duration(writer, detail::count_ticks(value), ticks_of<T>, dialect);
  } else if constexpr (is_time_point<T>) {
    write_time_point(writer, detail::count_ticks(value.time_since_epoch()), ticks_of<typename T::duration>);
  } else {
    detail::write_time(writer, checked_date(value), dialect);
  }
}

}  // namespace twolane::detail
