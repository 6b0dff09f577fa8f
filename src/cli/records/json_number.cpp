#include "records/json_number.h"

#include <algorithm>
#include <cstdlib>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

// Removes the first character of `text` if it is one of `choices`.
bool Take(std::string_view &text, std::string_view choices) {
  const bool is_there =
      !text.empty() && std::find(choices.begin(), choices.end(), text[0]) != choices.end();
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

std::string_view TakeDigits(std::string_view &text) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// The text of 0.DIGITS times 10^point. The digits neither start nor end with a zero.
std::string Spell(std::string digits, int64_t point) {
  const auto places = static_cast<size_t>(std::abs(point));
  if (point > 0 && places >= digits.size()) return digits.append(places - digits.size(), '0');
  if (point > 0) return digits.insert(places, 1, '.');
  if (places < 4) return std::string("0.000", 2 + places) + digits;
  if (digits.size() > 1) digits.insert(1, 1, '.');
  return digits + (places < 9 ? "e-0" : "e-") + std::to_string(places + 1);
}

}  // namespace

std::string_view NumberKey(std::string_view token, Buffer &room) {
  constexpr int64_t kMostPlaces = 400;  // or a few bytes could ask for a billion zeros
  std::string_view rest = token;
  const bool is_negative = Take(rest, "-");
  const std::string_view whole = TakeDigits(rest);
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0')) return {};
  const bool has_point = Take(rest, ".");
  const std::string_view fraction = TakeDigits(rest);
  if (has_point && fraction.empty()) return {};
  // Most numbers come in the form of their key.
  if (rest.empty() && !fraction.ends_with('0') &&
      (whole != "0" || (has_point && !fraction.starts_with("0000"))))
    return token;

  auto point = static_cast<int64_t>(whole.size());
  if (Take(rest, "eE")) {
    const int64_t sign = rest.starts_with('-') ? -1 : 1;
    Take(rest, "+-");
    const std::optional<int32_t> exponent = ParseInteger<int32_t>(TakeDigits(rest));
    if (!exponent) return {};
    point += sign * *exponent;
  }
  if (!rest.empty()) return {};
  const std::string digits = std::string(whole).append(fraction);
  const size_t first = digits.find_first_not_of('0');
  if (first == digits.npos) return "0";
  const size_t size = digits.find_last_not_of('0') + 1 - first;
  point -= static_cast<int64_t>(first);
  if (point > std::max(kMostPlaces, static_cast<int64_t>(digits.size()))) return {};
  return room.Copy(
      std::string(is_negative ? "-" : "").append(Spell(digits.substr(first, size), point)));
}

}  // namespace bloomkit::cli
