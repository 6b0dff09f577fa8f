#include "encoding.h"

#include <array>

namespace bloomkit::cli {
namespace {

using namespace std::literals;

struct Encoding {
  const char *name;
  std::string_view mark;
  std::string_view line_feed;
};

// UTF-32 comes first, since it would pass for UTF-16.
constexpr std::array<Encoding, 4> kWideEncodings{{{"UTF-32LE", "\xFF\xFE\0\0"sv, "\n\0\0\0"sv},
                                                  {"UTF-32BE", "\0\0\xFE\xFF"sv, "\0\0\0\n"sv},
                                                  {"UTF-16LE", "\xFF\xFE"sv, "\n\0"sv},
                                                  {"UTF-16BE", "\xFE\xFF"sv, "\0\n"sv}}};

struct Compressor {
  const char *tool;
  size_t at;
  std::string_view magic;
};

// bzip2's own magic could start a word, so this is its first block's.
constexpr std::array<Compressor, 4> kCompressors{{{"gzip", 0, "\x1F\x8B\x08"},
                                                  {"xz", 0, "\xFD\x37zXZ"},
                                                  {"zstd", 0, "\x28\xB5\x2F\xFD"},
                                                  {"bzip2", 4, "1AY&SY"}}};

std::string Advice(const std::string &encoding) {
  return "this looks like " + encoding + " text; convert it with: iconv -f " + encoding +
         " -t UTF-8";
}

bool IsText(char byte) { return (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r'); }

// Keys may hold NULs, so it takes a pattern of them: in most characters, or, whatever the script,
// at the line ends.
bool IsUnmarked(std::string_view text, const Encoding &encoding) {
  constexpr size_t kBeyondChance = 8;
  const size_t width = encoding.line_feed.size();
  const size_t low = encoding.line_feed.find('\n');
  size_t ascii = 0;        // characters that are one byte of text, padded with NULs
  size_t line_feeds = 0;   // those of them that end a line
  size_t out_of_step = 0;  // padded line feeds between characters
  size_t unpadded = 0;     // narrow line feeds, or characters such as U+4E0A
  for (size_t at = 0; at + width <= text.size(); ++at) {
    const std::string_view unit = text.substr(at, width);
    const bool in_step = at % width == 0;
    const bool padded = unit.find_first_not_of('\0') == low && unit.find_last_not_of('\0') == low;
    if (in_step && padded && IsText(unit[low])) ++ascii;
    if (unit[low] == '\n' && padded) ++(in_step ? line_feeds : out_of_step);
    if (unit[low] == '\n' && in_step && !padded) ++unpadded;
  }
  if (ascii >= 2 && 2 * ascii > text.size() / width) return true;
  if (line_feeds >= kBeyondChance && out_of_step == 0) return true;
  return line_feeds > 2 * out_of_step + unpadded && (line_feeds >= 2 || text.size() % width == 0);
}

bool IsPaddedAscii(std::string_view line) {
  constexpr size_t kLeastCharacters = 3;
  if (line.size() < 2 * kLeastCharacters) return false;
  for (; line.size() >= 2; line.remove_suffix(2)) {
    if (line.back() != '\0' || !IsText(line[line.size() - 2])) return false;
  }
  return true;
}

}  // namespace

std::string DiagnoseStart(std::string_view head) {
  constexpr size_t kSampleBytes = 1 << 16;
  for (const Encoding &encoding : kWideEncodings) {
    // Without the byte order in its name, iconv drops the mark.
    if (head.starts_with(encoding.mark)) return Advice(std::string(encoding.name, 6));
  }
  for (const auto &[tool, at, magic] : kCompressors) {
    if (head.size() > at && head.substr(at).starts_with(magic)) {
      return "this is compressed; pipe it through: "s + tool + " -dc";
    }
  }
  const std::string_view sample = head.substr(0, kSampleBytes);
  for (const Encoding &encoding : kWideEncodings) {
    if (sample.find('\0') != sample.npos && IsUnmarked(sample, encoding)) {
      return Advice(encoding.name);
    }
  }
  if (head.find('\n') == head.npos && head.substr(0, head.size() - 1).find('\r') != head.npos) {
    return R"(its lines end in CR alone; convert it with: tr '\r' '\n')";
  }
  return {};
}

bool HintsAtWideText(std::string_view line) {
  return line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF") || line.ends_with("\r\0"sv);
}

// A hint counts only with a NUL on the other side of its line feed or CR, as binary keys have them.
std::string DiagnoseLine(std::string_view line, bool follows_hint) {
  const bool is_wide = (follows_hint && line.starts_with('\0')) || line.ends_with("\0\r\0"sv) ||
                       (line.starts_with("\xFE\xFF") && line.ends_with('\0')) ||
                       line.ends_with("\r\0\0\0"sv) || IsPaddedAscii(line);
  if (!is_wide) return {};
  return "this looks like UTF-16 or UTF-32 after other text; convert that part with iconv";
}

}  // namespace bloomkit::cli
