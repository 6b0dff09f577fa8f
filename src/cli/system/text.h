// Numbers and users' bytes, as text for people and for JSON.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bloomkit::cli {

std::string CountText(uint64_t count);            // 1,234,567
std::string SizeText(uint64_t bytes);             // 1.18 MiB
std::string DurationText(uint64_t milliseconds);  // 90m: exact, as --window takes it
std::string NumberText(double number, int digits = 3);

// Nothing unless the whole text is a decimal integer that fits.
template <class Integer>
std::optional<Integer> ParseInteger(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

bool IsUtf8(std::string_view text);

// Printable, in quotes, and cut short if it is long.
std::string Quoted(std::string_view text);

std::string QuotedList(const std::vector<std::string> &texts);  // cut short too

std::string DelimiterText(char delimiter);  // "tab", or the character in quotes

// With \xNN for each byte that could steer a terminal, cannot be seen or is not UTF-8.
std::string Printable(std::string_view text);

// Prints a line on standard error.
void Complain(std::string_view message);

// A JSON string, with U+FFFD for each byte that is not UTF-8.
std::string JsonString(std::string_view text);

}  // namespace bloomkit::cli
