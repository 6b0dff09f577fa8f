#include "verbs/quantities.h"

#include <bloomkit/bloom.h>
#include <strings.h>

#include <cmath>
#include <cstdlib>
#include <initializer_list>

#include "system/error.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

struct Unit {
  const char *name;
  double factor;
};

// Reads a decimal number and perhaps one of the units. Any other text gives NaN, which fails every
// comparison.
double Measure(const std::string &text, std::initializer_list<Unit> units) {
  // Alone, strtod would take hexadecimal and "inf" too.
  const std::string digits = text.substr(0, text.find_first_not_of("0123456789.eE+-"));
  char *end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (digits.empty() || *end != '\0') return NAN;
  const char *name = text.c_str() + digits.size();
  if (*name == '\0') return number;
  if (*name == ' ') ++name;
  for (const Unit &unit : units) {
    if (strcasecmp(name, unit.name) == 0) return number * unit.factor;
  }
  return NAN;
}

void Require(bool valid, const std::string &option, const std::string &text, const char *wanted) {
  if (!valid) throw Error(option, Quoted(text) + " is not " + wanted);
}

}  // namespace

uint64_t ParseCount(const std::string &option, const std::string &text) {
  const double count = Measure(text, {{"k", 1e3}, {"M", 1e6}, {"G", 1e9}});
  const double whole = std::round(count);  // 4.1 times 1e6 is not quite whole
  Require(whole >= 1 && whole <= 1e19 && std::abs(count - whole) <= whole * 1e-15, option, text,
          "a whole number from 1 to 1e19, such as 5000, 1e9 or 20M");
  return static_cast<uint64_t>(whole);
}

uint64_t ParseSize(const std::string &option, const std::string &text) {
  // clang-format off
  const double bytes = Measure(text, {{"B", 1},
      {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
      {"K",   0x1p10}, {"M",   0x1p20}, {"G",   0x1p30}, {"T",   0x1p40},
      {"kB",  1e3},    {"MB",  1e6},    {"GB",  1e9},    {"TB",  1e12}});
  // clang-format on
  Require(bytes >= 1 && bytes <= 1e19, option, text, "a size, such as 4096, 500MB or 2GiB");
  return static_cast<uint64_t>(bytes);
}

// A bare number is refused, as it could mean lines, and so is a capital M, which could mean months.
uint64_t ParseDuration(const std::string &option, const std::string &text) {
  const double milliseconds = std::round(
      Measure(text, {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}}));
  Require(milliseconds >= 1 && milliseconds <= 1e15 && text.back() >= 'a', option, text,
          "a time with its unit, such as 500ms, 90s, 15m, 1h or 7d");
  return static_cast<uint64_t>(milliseconds);
}

double ParseRate(const std::string &option, const std::string &text) {
  const double rate = Measure(text, {{"%", 0.01}});
  Require(rate >= BLOOM_MIN_RATE && rate < 1, option, text,
          "a rate of at least 1e-18 and under 1, such as 0.01, 1e-6 or 1%");
  return rate;
}

}  // namespace bloomkit::cli
