#include "system/text.h"

#include <simdjson.h>

#include <array>
#include <bit>
#include <cstdio>
#include <utility>

#include "system/progress.h"

namespace bloomkit::cli {
namespace {

template <class... Values>
std::string Format(const char *format, Values... values) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), format, values...);
  return text.data();
}

constexpr char32_t kReplacement = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
};

// A byte that is not UTF-8 is kReplacement.
Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto ones = static_cast<size_t>(std::countl_one(lead));
  const std::string_view bytes = text.substr(0, std::max<size_t>(ones, 1));
  if (!IsUtf8(bytes)) return {kReplacement, text.substr(0, 1)};
  char32_t code = lead & (0x7FU >> ones);
  for (const char byte : bytes.substr(1)) code = code << 6 | (static_cast<uint8_t>(byte) & 0x3FU);
  return {code, bytes};
}

// Controls, the no-break space, zero-width characters and changes of direction.
bool IsVisible(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  return !(code < 0x20 || within(0x7F, 0xA0) || within(0x200B, 0x200F) || within(0x2028, 0x202F) ||
           within(0x2060, 0x2069) || code == 0xFEFF || code == kReplacement);
}

template <class Spell>
std::string Respell(std::string_view text, const Spell &spell) {
  std::string result;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    result += spell(character);
    text.remove_prefix(character.bytes.size());
  }
  return result;
}

}  // namespace

std::string CountText(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t left = text.size(); left > 3; left -= 3) text.insert(left - 3, 1, ',');
  return text;
}

std::string SizeText(uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (uint64_t rest = bytes; rest >= 1024; rest /= 1024) ++unit;
  const double size = static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << 10 * unit);
  return Format("%.*g %s", size < 999.5 ? 3 : 4, size, kUnits[unit]);
}

std::string DurationText(uint64_t milliseconds) {
  constexpr std::array<std::pair<uint64_t, char>, 4> kUnits{
      {{86'400'000, 'd'}, {3'600'000, 'h'}, {60'000, 'm'}, {1000, 's'}}};
  for (const auto &[length, name] : kUnits) {
    if (milliseconds % length == 0) return std::to_string(milliseconds / length) + name;
  }
  return std::to_string(milliseconds) + "ms";
}

std::string NumberText(double number, int digits) { return Format("%.*g", digits, number); }

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::string Quoted(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  return std::string("'").append(Printable(text.substr(0, kMostBytes))) +
         (text.size() > kMostBytes ? "...'" : "'");
}

std::string QuotedList(const std::vector<std::string> &texts) {
  constexpr size_t kMostShown = 20;
  std::string list;
  for (size_t i = 0; i < std::min(texts.size(), kMostShown); ++i) {
    list += (i == 0 ? "" : ", ") + Quoted(texts[i]);
  }
  return list + (texts.size() > kMostShown ? ", ..." : "");
}

std::string DelimiterText(char delimiter) {
  return delimiter == '\t' ? "tab" : Quoted({&delimiter, 1});
}

std::string Printable(std::string_view text) {
  return Respell(text, [](Character character) {
    if (IsVisible(character.code)) return std::string(character.bytes);
    std::string escapes;
    for (const char byte : character.bytes) escapes += Format("\\x%02x", byte & 0xFF);
    return escapes;
  });
}

void Complain(std::string_view message) {
  Progress::Erase();
  std::fprintf(stderr, "bloomkit: %s\n", Printable(message).c_str());
}

std::string JsonString(std::string_view text) {
  const std::string inside = Respell(text, [](Character character) {
    const auto code = static_cast<unsigned>(character.code);
    const bool plain = IsVisible(code) && code != '"' && code != '\\';
    return plain ? std::string(character.bytes) : Format("\\u%04x", code);
  });
  return '"' + inside + '"';
}

}  // namespace bloomkit::cli
