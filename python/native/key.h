// One key on its way from a value to the C API. docs/format.md gives the text of each value.
#pragma once

#include <charconv>

#include "interpreter.h"

namespace bloomkit::python {

// How a filter or bitmap reads its keys. Key types that the extension treats alike share a value.
enum class Reading {
  kUntyped,   // text is its bytes, and an integer its eight bytes
  kSpelling,  // text and casefold: an integer is its digits
  kParsing,   // hex, u64 and ipv4 parse text; bitmaps count as these, but refuse it
  kParquet,   // untyped, but a value's bytes depend on a column that we do not know
};

// A function that makes text writes it to `room`, which has this many bytes.
constexpr size_t kLongestText = 128;

template <class Integer>
BloomSlice WriteLittleEndian(uint64_t integer, char *room) {
  for (size_t i = 0; i < sizeof(Integer); ++i) room[i] = static_cast<char>(integer >> 8 * i);
  return {room, sizeof(Integer)};
}

struct Key {
  enum Kind : uint8_t { kNull, kInteger, kBytes, kText, kHugeInteger };

  // Fails if a filter that reads keys this way cannot take it.
  BloomStatus Check(Reading reading) const {
    if (is_made && reading == Reading::kParquet) {
      return Refuse(PyExc_TypeError,
                    "how Parquet stores this value depends on its column: pass its plain encoding, "
                    "or use bloomkit.parquet.row_groups");
    }
    if (is_made && reading == Reading::kParsing && kind == kBytes) {
      return Refuse(PyExc_TypeError,
                    "a bitmap, or a filter of hex, u64 or ipv4 keys, takes no fractions, times, "
                    "booleans, UUIDs or compound keys");
    }
    if (kind != kHugeInteger || reading == Reading::kSpelling) return BLOOM_OK;
    return Refuse(PyExc_OverflowError,
                  "an integer key must be from -2**63 to 2**64 - 1, unless key_type is 'text'");
  }

  // Turns an integer into its text, as in a field of a compound key, and gives the key's bytes.
  BloomSlice ToText(char *room) {
    if (kind != kInteger) return {bytes.data, bytes.size};
    char *const limit = room + kLongestText;
    char *const end = is_negative ? std::to_chars(room, limit, static_cast<int64_t>(integer)).ptr
                                  : std::to_chars(room, limit, integer).ptr;
    kind = kBytes;
    return bytes = {room, static_cast<size_t>(end - room)};
  }

  // Where the next key's text can go: just past this key's, if that was written at `room`.
  char *After(char *room) const { return bytes.data == room ? room + bytes.size : room; }

  Kind kind = kNull;
  bool is_negative = false;
  bool is_made = false;  // converted from another kind of value, such as a date or a tuple
  uint64_t integer = 0;  // modulo 2^64
  BloomSlice bytes{};    // for an integer past 64 bits, its digits
};

inline BloomStatus RefuseNull() { return Refuse(PyExc_TypeError, "a null cannot be used here"); }

// How a number counts time: in days if `digits` is kDays, or else in 10^-digits seconds.
struct TimeType {
  static constexpr int kDays = -1;
  bool has_date = false;
  bool has_clock = false;
  bool has_zone = false;
  int digits = 0;
};

// A whole decimal with more trailing zeros might not fit in kLongestText.
constexpr int kMostZerosAfterADecimal = 48;

Key BooleanKey(bool value);
Key UuidKey(BloomSlice bytes, char *room);
Key TimeKey(int64_t ticks, TimeType type, char *room);
// The value is a two's complement integer of up to 32 bytes, times 10^-scale.
Key DecimalKey(BloomSlice integer, int scale, char *room);
BloomStatus FloatKey(double value, char *room, Key &key);
BloomStatus FloatKey(float value, char *room, Key &key);

}  // namespace bloomkit::python
