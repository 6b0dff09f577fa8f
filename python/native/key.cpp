#include "key.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <string_view>

namespace bloomkit::python {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 19> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// Dates go in 1.4 times as fast with this table as with a division.
constexpr auto kTwoDigits = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {"0123456789"[i / 10], "0123456789"[i % 10]};
  return pairs;
}();

// Builds a key's text in the caller's buffer, which is large enough.
class Text {
 public:
  explicit Text(char *room) : start_(room), end_(room) {}

  Text &operator<<(std::string_view text) {
    end_ = std::copy(text.begin(), text.end(), end_);
    return *this;
  }

  Text &operator<<(char character) {
    *end_++ = character;
    return *this;
  }

  Text &TwoDigits(uint64_t number) {
    std::memcpy(end_, kTwoDigits[number].data(), 2);
    end_ += 2;
    return *this;
  }

  // With zeros before it, up to `width` digits.
  Text &Number(uint64_t number, size_t width = 1) {
    size_t size = width;
    for (uint64_t rest = number / kPowersOfTen[width]; rest > 0; rest /= 10) ++size;
    for (size_t i = size; i-- > 0; number /= 10) end_[i] = static_cast<char>('0' + number % 10);
    end_ += size;
    return *this;
  }

  void DropTrailingZeros() {
    while (end_[-1] == '0') --end_;
  }

  std::string_view view() const { return {start_, static_cast<size_t>(end_ - start_)}; }

 private:
  char *start_;
  char *end_;
};

Key Made(std::string_view text, Key::Kind kind = Key::kBytes) {
  return {.kind = kind, .is_made = true, .bytes = {text.data(), text.size()}};
}

Key MadeInteger(bool is_negative, uint64_t magnitude) {
  return {Key::kInteger, is_negative, true, is_negative ? 0 - magnitude : magnitude};
}

struct Division {
  int64_t quotient;
  int64_t remainder;  // never negative
};

Division Divide(int64_t number, int64_t divisor) {
  const int64_t remainder = number % divisor;
  if (remainder < 0) return {number / divisor - 1, remainder + divisor};
  return {number / divisor, remainder};
}

Text DateText(int64_t days_since_1970, char *room) {
  // std::chrono's years have 16 bits, but the calendar repeats every 400 years.
  const auto [cycles, days] = Divide(days_since_1970, 146097);
  const std::chrono::year_month_day date{std::chrono::sys_days{std::chrono::days{days}}};
  const int64_t year = int{date.year()} + 400 * cycles;
  const auto magnitude = static_cast<uint64_t>(std::abs(year));
  Text text(room);
  if (year < 0 || year > 9999) {
    (text << (year < 0 ? '-' : '+')).Number(magnitude, 4);
  } else {
    text.TwoDigits(magnitude / 100).TwoDigits(magnitude % 100);
  }
  (text << '-').TwoDigits(unsigned{date.month()});
  return (text << '-').TwoDigits(unsigned{date.day()});
}

// The digits of a two's complement integer, with no sign and no zeros before them.
std::string_view DigitsOf(BloomSlice integer, bool &is_negative, std::array<char, 81> &room) {
  constexpr uint32_t kNineDigits = 1'000'000'000;
  std::array<uint32_t, 8> limbs{};  // the least significant first
  size_t count = integer.size / sizeof(uint32_t);
  std::memcpy(limbs.data(), integer.data, integer.size);
  if (std::endian::native == std::endian::big) std::reverse(limbs.data(), limbs.data() + count);
  is_negative = limbs[count - 1] >> 31 != 0;
  bool carries = true;
  for (size_t i = 0; is_negative && i < count; ++i) {
    limbs[i] = ~limbs[i] + (carries ? 1U : 0U);
    carries = carries && limbs[i] == 0;
  }

  char *const end = room.data() + room.size();
  char *start = end;
  while (true) {
    while (count > 0 && limbs[count - 1] == 0) --count;
    if (count == 0) break;
    uint64_t rest = 0;
    for (size_t i = count; i-- > 0; rest %= kNineDigits) {
      rest = rest << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(rest / kNineDigits);
    }
    Text(start -= 9).Number(rest, 9);
  }
  return {std::find_if(start, end, [](char digit) { return digit != '0'; }), end};
}

Key WholeDecimalKey(bool is_negative, std::string_view digits, size_t zeros, char *room) {
  Text text(room);
  text << (is_negative ? "-" : "") << digits;
  while (zeros-- > 0) text << '0';
  uint64_t magnitude = 0;
  const char *const end = room + text.view().size();
  const bool fits = std::from_chars(room + (is_negative ? 1 : 0), end, magnitude).ec == std::errc{};
  if (fits && (!is_negative || magnitude <= uint64_t{1} << 63)) {
    return MadeInteger(is_negative, magnitude);
  }
  return Made(text.view(), Key::kHugeInteger);
}

template <class Float>
std::string_view ShortestText(Float value, char *room) {
  const auto format =
      std::abs(value) < 1e-4 ? std::chars_format::scientific : std::chars_format::fixed;
  return {room, std::to_chars(room, room + kLongestText, value, format).ptr};
}

BloomStatus RefuseLargeFloat() {
  return Refuse(PyExc_ValueError,
                "a float from 2**53 up, or a float32 from 2**24 up, may have lost digits: pass "
                "integers; in pandas, those with gaps need the dtype 'Int64'");
}

}  // namespace

Key BooleanKey(bool value) { return Made(value ? "true" : "false"); }

Key UuidKey(BloomSlice bytes, char *room) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  Text text(room);
  for (size_t i = 0; i < bytes.size; ++i) {
    const size_t byte = static_cast<const uint8_t *>(bytes.data)[i];
    if (i == 4 || i == 6 || i == 8 || i == 10) text << '-';
    text << kDigits[byte / 16] << kDigits[byte % 16];
  }
  return Made(text.view());
}

Key TimeKey(int64_t ticks, TimeType type, char *room) {
  if (ticks == INT64_MIN) return {};  // NumPy's NaT
  if (type.digits == TimeType::kDays) return Made(DateText(ticks, room).view());
  const auto digits = static_cast<size_t>(type.digits);
  const auto [seconds, fraction] = Divide(ticks, static_cast<int64_t>(kPowersOfTen[digits]));
  const auto [days, rest] = Divide(seconds, 86400);
  Text text = type.has_date ? DateText(days, room) : Text(room);
  if (!type.has_clock) return Made(text.view());

  const auto second = static_cast<uint64_t>(rest);
  if (type.has_date) text << 'T';
  text.TwoDigits(second / 3600) << ':';
  text.TwoDigits(second / 60 % 60) << ':';
  text.TwoDigits(second % 60);
  if (fraction != 0) {
    (text << '.').Number(static_cast<uint64_t>(fraction), digits).DropTrailingZeros();
  }
  if (type.has_zone) text << 'Z';
  return Made(text.view());
}

Key DecimalKey(BloomSlice integer, int scale, char *room) {
  bool is_negative = false;
  std::array<char, 81> digit_room{};
  std::string_view digits = DigitsOf(integer, is_negative, digit_room);
  if (digits.empty()) return MadeInteger(false, 0);
  for (; scale > 0 && digits.back() == '0'; --scale) digits.remove_suffix(1);
  if (scale <= 0) return WholeDecimalKey(is_negative, digits, static_cast<size_t>(-scale), room);

  // In the same form as a float.
  Text text(room);
  if (is_negative) text << '-';
  const auto places = static_cast<size_t>(scale);
  if (places < digits.size()) {
    const size_t whole = digits.size() - places;
    text << digits.substr(0, whole) << '.' << digits.substr(whole);
  } else if (const size_t zeros = places - digits.size(); zeros < 4) {
    text << std::string_view("0.000", 2 + zeros) << digits;
  } else {
    text << digits.substr(0, 1) << (digits.size() > 1 ? "." : "") << digits.substr(1) << "e-";
    text.Number(zeros + 1, 2);
  }
  return Made(text.view());
}

BloomStatus FloatKey(double value, char *room, Key &key) {
  if (std::abs(value) >= 0x1p53) return RefuseLargeFloat();
  if (std::isnan(value)) {
    key = {};
  } else if (const auto whole = static_cast<int64_t>(value); static_cast<double>(whole) == value) {
    key = MadeInteger(whole < 0, static_cast<uint64_t>(std::abs(whole)));
  } else {
    key = Made(ShortestText(value, room));
  }
  return BLOOM_OK;
}

// The float nearest to 0.1 is "0.1" in a CSV file, but 0.10000000149011612 in a list. Whichever we
// took for its key, the other would be missed.
BloomStatus FloatKey(float value, char *room, Key &key) {
  if (std::abs(value) >= 0x1p24F) return RefuseLargeFloat();
  if (std::isnan(value) || std::trunc(value) == value) return FloatKey(double{value}, room, key);
  const std::string_view text = ShortestText(value, room);
  key = Made(text);
  // The text is exact if the float has no more binary places than the text has decimal ones.
  const float scaled = std::ldexp(value, static_cast<int>(text.size() - text.find('.') - 1));
  if (std::trunc(scaled) == scaled) return BLOOM_OK;
  return Refuse(PyExc_ValueError,
                "a float32 such as 0.1 widens to another number, 0.10000000149011612: cast it to "
                "float64 for that key, or through text for the one that it prints as");
}

}  // namespace bloomkit::python
