// Roaring's format against CRoaring: first that each reads what the other writes, then the time
// from bytes to a writable Bitmap and back.
#include <bloomkit/bloom.h>
#include <roaring/roaring.h>
#include <roaring/roaring64.h>

#include <array>
#include <cstdio>

#include "keys.h"
#include "race.h"

namespace {

using namespace roaring::api;
using Bytes = std::vector<char>;

// Stretches of set bits and gaps take turns, with random lengths from 1 up to these.
struct Shape {
  const char *name;
  uint64_t stretch;
  uint64_t gap;
};

constexpr std::array kShapes{Shape{"1 in 4,000", 1, 8000}, Shape{"1 in 100", 1, 197},
                             Shape{"1 in 16", 1, 29},      Shape{"half", 3, 3},
                             Shape{"short runs", 60, 60},  Shape{"long runs", 20'000, 200'000}};

void Append(Integers &values, const Shape &shape, uint64_t begin, uint64_t end, uint64_t &seed) {
  for (uint64_t at = begin; at < end;) {
    at += 1 + Scramble(++seed) % shape.gap;
    const uint64_t stop = std::min(end, at + 1 + Scramble(++seed) % shape.stretch);
    while (at < stop) values.push_back(at++);
  }
}

Bitmap BitmapOf(const Integers &values) {
  Bitmap bm;
  Require(BitmapInit(&bm, values.empty() ? 0 : values.back() + 1) == BLOOM_OK &&
              BitmapSetMany(&bm, values.data(), values.size()) == BLOOM_OK,
          "our bitmap is made");
  return bm;
}

// Both libraries' calls for one width.
struct Narrow {
  using Value = uint32_t;
  static constexpr auto kFrom = BitmapFromRoaring;
  static constexpr auto kSize = BitmapRoaringSize;
  static constexpr auto kTo = BitmapToRoaring;
  static auto *Create() { return roaring_bitmap_create(); }
  static constexpr auto kAdd = roaring_bitmap_add_many;
  static constexpr auto kOptimize = roaring_bitmap_run_optimize;
  static constexpr auto kPeerSize = roaring_bitmap_portable_size_in_bytes;
  static constexpr auto kWrite = roaring_bitmap_portable_serialize;
  static constexpr auto kRead = roaring_bitmap_portable_deserialize_safe;
  static constexpr auto kValidate = roaring_bitmap_internal_validate;
  static constexpr auto kEquals = roaring_bitmap_equals;
  static constexpr auto kFree = roaring_bitmap_free;
};

struct Wide {
  using Value = uint64_t;
  static constexpr auto kFrom = BitmapFromRoaring64;
  static constexpr auto kSize = BitmapRoaringSize64;
  static constexpr auto kTo = BitmapToRoaring64;
  static auto *Create() { return roaring64_bitmap_create(); }
  static constexpr auto kAdd = roaring64_bitmap_add_many;
  static constexpr auto kOptimize = roaring64_bitmap_run_optimize;
  static constexpr auto kPeerSize = roaring64_bitmap_portable_size_in_bytes;
  static constexpr auto kWrite = roaring64_bitmap_portable_serialize;
  static constexpr auto kRead = roaring64_bitmap_portable_deserialize_safe;
  static constexpr auto kValidate = roaring64_bitmap_internal_validate;
  static constexpr auto kEquals = roaring64_bitmap_equals;
  static constexpr auto kFree = roaring64_bitmap_free;
};

template <class Width>
void WriteOurs(const Bitmap &bm, Bytes &bytes) {
  bytes.resize(Width::kSize(&bm));
  Require(Width::kTo(&bm, bytes.data(), bytes.size()) == BLOOM_OK, "we write the set");
}

template <class Width>
void WriteTheirs(const auto *set, Bytes &bytes) {
  bytes.resize(Width::kPeerSize(set));
  Width::kWrite(set, bytes.data());
}

template <class Width>
auto *ReadTheirs(const Bytes &bytes) {
  auto *const set = Width::kRead(bytes.data(), bytes.size());
  const char *reason = nullptr;
  Require(set != nullptr && Width::kValidate(set, &reason), "CRoaring accepts the bytes");
  return set;
}

// ---- Agreement ----

template <class Width>
void CheckBothWays(const Integers &values) {
  Bitmap bm = BitmapOf(values);
  auto *const theirs = Width::Create();
  const std::vector<typename Width::Value> typed(values.begin(), values.end());
  Width::kAdd(theirs, typed.size(), typed.data());

  Bytes bytes;
  for (const bool with_runs : {false, true}) {
    if (with_runs) Width::kOptimize(theirs);
    WriteTheirs<Width>(theirs, bytes);
    Bitmap read;
    Require(Width::kFrom(&read, bytes.data(), bytes.size(), UINT64_MAX) == BLOOM_OK &&
                BitmapIsEqual(&read, &bm) != 0,
            "we read CRoaring's set");
    BitmapDestroy(&read);
  }
  const size_t their_size = bytes.size();
  WriteOurs<Width>(bm, bytes);
  Require(bytes.size() <= their_size, "our bytes are no more than CRoaring's");
  auto *const ours = ReadTheirs<Width>(bytes);
  Require(Width::kEquals(ours, theirs), "CRoaring reads our set");
  Width::kFree(ours);
  Width::kFree(theirs);
  BitmapDestroy(&bm);
}

// Up to six zones, each of any shape and length, near each other or far apart.
Integers RandomSet(uint64_t limit, uint64_t &seed) {
  const auto up_to = [&](uint64_t most) {
    const uint64_t scale = Scramble(++seed) % 8;
    return Scramble(++seed) % (1 + (most >> 3 * scale));
  };
  Integers values;
  uint64_t at = 0;
  for (uint64_t zones = Scramble(++seed) % 7; zones > 0; --zones) {
    at += up_to(limit - at);
    const uint64_t end = std::min(limit, at + up_to(2'000'000));
    Append(values, kShapes[Scramble(++seed) % kShapes.size()], at, end, seed);
    at = end;
  }
  return values;
}

void CheckAgreement(size_t /*most_keys*/) {
  constexpr int kSets = 400;
  uint64_t seed = 0;
  for (int i = 0; i < kSets; ++i) {
    CheckBothWays<Narrow>(RandomSet(uint64_t{1} << 32, seed));
    CheckBothWays<Wide>(RandomSet(uint64_t{1} << 36, seed));
  }
  CheckBothWays<Narrow>({0, UINT32_MAX});
  CheckBothWays<Wide>({0, UINT32_MAX, (uint64_t{1} << 40) - 1});
  std::printf("\nCRoaring reads what we write, and we what it writes, for %d seeded sets.\n",
              2 * kSets);
}

// ---- Speed ----

// CRoaring has no call that takes plain bits, so it is given their places.
void WriteThroughTheirs(const Bitmap &bm, Bytes &bytes) {
  roaring_bitmap_t *const set = roaring_bitmap_create();
  std::array<uint64_t, 2048> wide{};
  std::array<uint32_t, 2048> narrow{};
  uint64_t cursor = 0;
  size_t count = 0;
  while (BitmapDecode(&bm, &cursor, wide.data(), wide.size(), &count), count > 0) {
    std::copy_n(wide.begin(), count, narrow.begin());
    roaring_bitmap_add_many(set, count, narrow.data());
  }
  roaring_bitmap_run_optimize(set);
  WriteTheirs<Narrow>(set, bytes);
  roaring_bitmap_free(set);
}

void RaceShape(const Shape &shape, int log_size) {
  Integers values;
  uint64_t seed = 0;
  Append(values, shape, 0, uint64_t{1} << log_size, seed);
  Bitmap bm = BitmapOf(values);
  Bytes bytes;
  Bytes their_bytes;
  WriteOurs<Narrow>(bm, bytes);
  const auto read = [&] {
    Bitmap made;
    BitmapFromRoaring(&made, bytes.data(), bytes.size(), UINT64_MAX);
    Require(BitmapTest(&made, values.back()) != 0, "we read the set");
    BitmapDestroy(&made);
  };
  const auto read_theirs = [&] {
    roaring_bitmap_t *const set = ReadTheirs<Narrow>(bytes);
    bitset_t *const made = bitset_create();
    Bitmap view;
    Bitmap copy;
    Require(roaring_bitmap_to_bitset(set, made) &&
                BitmapViewBits(&view, made->array, values.back() + 1) == BLOOM_OK &&
                BitmapCopy(&copy, &view) == BLOOM_OK && BitmapTest(&copy, values.back()) != 0,
            "CRoaring reads the set");
    BitmapDestroy(&copy);
    BitmapDestroy(&view);
    bitset_free(made);
    roaring_bitmap_free(set);
  };
  const double lines = static_cast<double>(values.back()) / 512;
  const auto times = Race({{read, lines},
                           {read_theirs, lines},
                           {[&] { WriteOurs<Narrow>(bm, bytes); }, lines},
                           {[&] { WriteThroughTheirs(bm, their_bytes); }, lines}},
                          3);
  Require(bytes == their_bytes, "both write the same bytes");
  PrintRow({"2^" + std::to_string(log_size) + " bits, " + shape.name, Time(times[0]),
            Time(times[1]), Ratio(times[1] / times[0]), Time(times[2]), Time(times[3]),
            Ratio(times[3] / times[2])});
  BitmapDestroy(&bm);
}

void BenchRoaring(size_t most_keys) {
  PrintTable("Roaring's format, for each 512 bits",
             {"set", "in", "through CRoaring", "ratio", "out", "through CRoaring", "ratio"});
  for (const int log_size : {21, most_keys < 100'000'000 ? 25 : 27}) {
    for (const Shape &shape : kShapes) RaceShape(shape, log_size);
  }
}

const Section kRoaring("roaring", BenchRoaring);
const Section kRoaringAgreement("roaring-agreement", CheckAgreement);

}  // namespace
