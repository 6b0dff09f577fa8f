/* The rules of docs/format.md, tried on forged files whose checksums hold. The library and the
 * reference reader must accept exactly the same ones. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/parts.h"
#include "files/fixtures/ways.h"

#define DOUBLE_ONE UINT64_C(0x3ff0000000000000)

/* Whether both readers accept the file. Fails if they differ on that, or on a key. */
static bool BothAccept(const Sample *sample, const Parts *parts, const char *what) {
  const Bytes bytes = PutTogether(parts);
  const ReferenceFile reference = ReferenceFor(sample, bytes);
  const bool accepted = ReferenceAccepts(&reference);
  const BloomOpenOptions options = OpenOptionsFor(sample, BLOOM_FLAG_SKIP_CHECKSUM);
  Object view = {.sample = sample};
  const BloomStatus status = CALL(View, &view, bytes.data, bytes.size, &options);
  if (accepted != (status == BLOOM_OK) || TryOpen(kByBuffer, sample, bytes, &options) != status) {
    fail_msg("%s, %s: the readers differ; a view gives \"%s\"", sample->name, what,
             BloomStatusMessage(status));
  }
  for (size_t i = 0; accepted && !IsBitmap(sample) && i < 10; ++i) {
    const SampleKey key = KeyNumber(i);
    if (ReferenceHasKey(&reference, key.text, key.size) != HasKey(&view, i)) {
      fail_msg("%s, %s: the readers differ on key %zu", sample->name, what, i);
    }
  }
  DestroyObject(&view);
  free(bytes.data);
  return accepted;
}

/* ---- One rule at a time ---- */

/* Each file has good checksums and the size that it claims, and breaks one rule. */
TEST(EachRuleOfValidityIsEnforced) {
  static const struct {
    const char *sample;
    size_t at, size;
    uint64_t value;
  } kCases[] = {
      {"blocked", kVersionAt, 4, 0},
      {"blocked", kVersionAt, 4, 2},
      {"blocked-labelled", kVersionAt, 4, 1},
      {"counting-repeats", kVersionAt, 4, 1},
      {"growing-unguessed", kVersionAt, 4, 1},
      {"window", kVersionAt, 4, 2},
      {"blocked", kLabelAt, 1, 'x'},
      {"blocked-labelled", kLabelAt + 32, 1, 'x'},
      {"blocked", kKindAt, 1, '\033'},
      {"blocked", kKindAt + 15, 1, 'x'},
      {"blocked", kHashAt, 1, 0x80},
      {"blocked", kHashAt, 8, 0x3436687878}, /* "xxh64" */
      {"blocked", kHashCheckAt, 8, 1},
      {"blocked", kRateAt, 8, 0},
      {"blocked", kRateAt, 8, 0x3c32725dd1d243ab}, /* just under 1e-18 */
      {"blocked", kRateAt, 8, 0x3ff0000000000000}, /* 1 */
      {"blocked", kRateAt, 8, 0x7ff8000000000000}, /* not a number */
      {"blocked", kRateAt + 8, 1, 1},
      {"blocked", kTableCountAt, 4, 0},
      {"blocked", kBitsAt, 8, 0},
      {"blocked", kBitsAt, 8, 768},
      {"blocked", kBitsAt, 8, UINT64_MAX - 511},
      {"blocked", kCapacityAt, 8, 0},
      {"blocked", kCapacityAt, 8, 100000},
      {"blocked", kKeysAt, 8, 1},
      {"blocked", kRoundsAt, 4, 0},
      {"blocked", kRoundsAt, 4, 17},
      {"blocked", kRoundsAt + 4, 1, 1},
      {"growing", kKindAt, 8, 0x64656b636f6c62}, /* "blocked", with two tables */
      {"growing", kTableCountAt, 4, 33},
      {"growing", kKeysAt + kEntryBytes, 8, UINT64_MAX},
      {"classic", kSeedAt, 8, 1},
      {"classic", kRateAt, 8, 0x8000000000000000}, /* -0.0 */
      {"classic", kRoundsAt, 4, 65},
      {"parquet", kSeedAt, 8, 1},
      {"parquet", kBitsAt, 8, 384},
      {"parquet", kRoundsAt, 4, 2},
      {"bitmap", kHashAt, 1, 'x'},
      {"bitmap", kTableCountAt, 4, 0},
      {"bitmap", kBitsAt, 8, UINT64_MAX},
      {"bitmap", kRoundsAt, 4, 1},
  };
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const Sample *sample = SampleNamed(kCases[i].sample);
    const Bytes bytes = SavedSample(sample);
    Bytes forged = bytes;
    PutLittle(forged.data + kCases[i].at, kCases[i].size, kCases[i].value);
    const uint64_t claimed = ClaimedSize(forged.data, forged.size);
    if (claimed > 0 && claimed < forged.size) forged.size = (size_t)claimed;
    Reseal(forged.data, forged.size);
    AssertEveryWayGives(BLOOM_DAMAGED, sample, forged, 0);
    const ReferenceFile reference = ReferenceFor(sample, forged);
    assert_false(ReferenceAccepts(&reference));
    free(bytes.data);
  }
}

/* The last value that a rule allows, and the first that it does not. */
TEST(EachLimitOfAnEntryIsExact) {
  static const struct {
    const char *golden;
    size_t entry, at;
    uint64_t good, bad;
  } kCases[] = {
      {"growing-unguessed", 0, kKeys, 32 * 224, 32 * 224 + 1},
      {"growing-unguessed", 0, kCapacity, 32 * 224, 32 * 224 + 1},
      {"growing-crowded", 0, kKeys, 32 * 224 + 4 * 192, 32 * 224 + 4 * 192 + 1},
      {"growing-unguessed", 0, kDetails, DOUBLE_ONE, DOUBLE_ONE + 1},
      {"growing-unguessed", 0, kDetails, 0, UINT64_C(0x7ff8000000000000)}, /* not a number */
      {"growing-checks", 0, kDetails + 8, 384, 385},
      {"growing-checks", 0, kDetails + 8, 224, 223},
      {"growing-unguessed", 1, kBits, 512 * 225, 512 * 223},
      {"growing-merged", 1, kLayout, 0, 1},
      {"growing-merged", 1, kRounds, 16, 17},
      {"growing-merged", 1, kCapacity, 7680, 7681},
      {"window", 0, kDetails, 1, 0},
      {"counting-repeats", 1, kBits, 192, 0},
      {"counting-repeats", 1, kBits, 192, 193},
      {"static-strings", 0, kKeys, 64 * 4, 64 * 4 + 1},
      {"static-strings", 0, kDetails + 8, 5, 6},
      {"cuckoo-repeats", 0, kCapacity, 4 * 36, 4 * 36 + 1},
      {"cuckoo-repeats", 0, kCapacity, 1, 0},
      {"cuckoo-repeats", 0, kKeys, 4 * 36 + 2, 4 * 36 + 3},
      {"cuckoo-repeats", 0, kDetails + 8, 4 * 36, 4 * 36 + 1},
  };
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const Sample *sample = SampleNamed(kCases[i].golden);
    const Bytes bytes = GoldenBytes(sample->name);
    Parts parts = TakeApart(bytes);
    SetField(&parts.parts[kCases[i].entry], kCases[i].at, kCases[i].good);
    if (!BothAccept(sample, &parts, "at a limit")) fail_msg("case %zu is refused", i);
    SetField(&parts.parts[kCases[i].entry], kCases[i].at, kCases[i].bad);
    if (BothAccept(sample, &parts, "past a limit")) fail_msg("case %zu is accepted", i);
    free(bytes.data);
  }
}

TEST(EachKindTakesOnlySoManyTables) {
  static const struct {
    const char *golden;
    size_t repeated, most_repeats;
  } kCases[] = {{"growing", 0, 30},        {"growing-merged", 1, 32},  {"window", 2, 0},
                {"static-strings", 0, 31}, {"counting-repeats", 1, 0}, {"cuckoo-repeats", 1, 0}};
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const Bytes bytes = GoldenBytes(kCases[i].golden);
    Parts parts = TakeApart(bytes);
    for (size_t repeats = 0; parts.count <= 41; ++repeats) {
      assert_int_equal(BothAccept(SampleNamed(kCases[i].golden), &parts, "with more tables"),
                       repeats <= kCases[i].most_repeats);
      RepeatPart(&parts, kCases[i].repeated);
    }
    free(bytes.data);
  }
}

/* A split would not look for it, and so would leave it behind. */
TEST(ASideEntryNeedsAFullRow) {
  const Sample *sample = SampleNamed("growing-crowded");
  const Bytes bytes = GoldenBytes(sample->name);
  const Parts parts = TakeApart(bytes);
  const Bytes rows = parts.parts[1].table;
  for (size_t last_slot = 62; last_slot < rows.size; last_slot += 64) {
    PutLittle(rows.data + last_slot, 2, 0);
  }
  assert_false(BothAccept(sample, &parts, "with no full row"));
  free(bytes.data);
}

/* A merge or a new key makes it a set, which must have room for every stage. */
TEST(TheMostStagesAtTheirLimitTakeKeysAndStillReopen) {
  const Sample *sample = SampleNamed("growing");
  const Bytes golden = GoldenBytes(sample->name);
  Parts parts = TakeApart(golden);
  SetField(&parts.parts[1], kKeys, GetField(&parts.parts[1], kBits));
  while (parts.count < 32) RepeatPart(&parts, 1);
  Bytes bytes = PutTogether(&parts);
  for (int pass = 0; pass < 2; ++pass) {
    Object object = MustOpen(kByBuffer, sample, bytes, 0);
    assert_int_equal(BloomFilterIsExist(&object.filter, "a"), pass);
    assert_status(BloomFilterInsert(&object.filter, "a"), BLOOM_OVERFULL);
    free(bytes.data);
    bytes = Saved(&object);
    DestroyObject(&object);
  }
  free(bytes.data);
  free(golden.data);
}

/* ---- Every small change to every kind ---- */

typedef struct Tally {
  size_t tried, accepted;
} Tally;

static void Try(const Sample *sample, const Parts *parts, const char *what, Tally *tally) {
  ++tally->tried;
  tally->accepted += BothAccept(sample, parts, what);
}

/* Golden files of each shape, and the sample whose hash each one takes. */
static void ForEachShape(void (*change)(const Sample *, const Parts *, Tally *)) {
  static const char *const kShapes[][2] = {{"bitmap", "bitmap"},
                                           {"live-bitmap", "bitmap"},
                                           {"blocked-labelled", "blocked"},
                                           {"live-blocked", "blocked"},
                                           {"classic", "classic"},
                                           {"parquet", "parquet"},
                                           {"counting-repeats", "blocked"},
                                           {"growing", "blocked"},
                                           {"growing-crowded", "blocked"},
                                           {"growing-merged", "blocked"},
                                           {"window", "blocked"},
                                           {"static-wide", "blocked"},
                                           {"cuckoo-overfull", "blocked"},
                                           {"cuckoo-repeats", "blocked-caller"}};
  Tally tally = {0, 0};
  for (size_t i = 0; i < COUNT_OF(kShapes); ++i) {
    Sample sample = *SampleNamed(kShapes[i][1]);
    sample.name = kShapes[i][0];
    const Bytes bytes = GoldenBytes(sample.name);
    const Parts parts = TakeApart(bytes);
    change(&sample, &parts, &tally);
    free(bytes.data);
  }
  assert_in_range(tally.accepted, 1, tally.tried - 1);
}

enum { kOtherValues = 24 };

/* Near the old value, or near a limit of the format. */
static uint64_t OtherValue(uint64_t old, size_t i) {
  const uint64_t values[kOtherValues] = {old - 1,
                                         old + 1,
                                         old + 2,
                                         old - 192,
                                         old + 192,
                                         old - 512,
                                         old + 512,
                                         0,
                                         1,
                                         2,
                                         3,
                                         5,
                                         14,
                                         15,
                                         17,
                                         32,
                                         65535,
                                         65536,
                                         UINT32_MAX,
                                         UINT64_C(1) << 32,
                                         old + (UINT64_C(1) << 62),
                                         UINT64_C(1) << 63,
                                         UINT64_MAX - 1,
                                         UINT64_MAX};
  return values[i];
}

static void ChangeFields(const Sample *sample, const Parts *original, Tally *tally) {
  static const size_t kFields[] = {kBits,    kCapacity,    kKeys,         kRounds,      kLayout,
                                   kDetails, kDetails + 8, kDetails + 16, kDetails + 24};
  for (size_t entry = 0; entry < original->count; ++entry) {
    for (size_t i = 0; i < COUNT_OF(kFields) * kOtherValues; ++i) {
      const size_t at = kFields[i / kOtherValues];
      Parts parts = *original;
      const uint64_t value = OtherValue(GetField(&parts.parts[entry], at), i % kOtherValues);
      SetField(&parts.parts[entry], at, value);
      char what[80];
      snprintf(what, sizeof what, "entry %zu with 0x%" PRIx64 " at %zu", entry, value, at);
      Try(sample, &parts, what, tally);
    }
  }
}

/* Of the first entry and the last. */
static void ChangeSideEntries(const Sample *sample, const Parts *parts, Tally *tally) {
  const Part *side = &parts->parts[parts->count - 1];
  const size_t entries = (size_t)GetField(side, kBits) / 192;
  if (GetField(side, kLayout) != 1 || entries == 0) return;
  const size_t words[] = {0, 1, 2, 3 * entries - 3, 3 * entries - 2, 3 * entries - 1};
  for (size_t i = 0; i < COUNT_OF(words) * kOtherValues; ++i) {
    const size_t number = words[i / kOtherValues];
    uint8_t *word = side->table.data + 8 * number;
    const uint64_t old = GetLittle(word, 8);
    PutLittle(word, 8, OtherValue(old, i % kOtherValues));
    char what[80];
    snprintf(what, sizeof what, "0x%" PRIx64 " as side word %zu", GetLittle(word, 8), number);
    Try(sample, parts, what, tally);
    PutLittle(word, 8, old);
  }
  memcpy(side->table.data + 24, side->table.data, 24);
  Try(sample, parts, "a side entry twice", tally);
  ++side->table.data[24 + 16];
  Try(sample, parts, "two values for one side entry", tally);
}

static void MoveTables(const Sample *sample, const Parts *original, Tally *tally) {
  for (size_t first = 0; first < original->count; ++first) {
    char what[80];
    Parts parts = *original;
    while (parts.count > first) {
      DropPart(&parts, first);
      snprintf(what, sizeof what, "%zu entries left, cut from %zu", parts.count, first);
      Try(sample, &parts, what, tally);
    }
    for (size_t other = 0; other < original->count; ++other) {
      parts = *original;
      RepeatPart(&parts, first);
      parts.parts[first] = original->parts[other];
      snprintf(what, sizeof what, "entry %zu also before %zu", other, first);
      Try(sample, &parts, what, tally);
    }
  }
}

static void ChangeHeader(const Sample *sample, const Parts *original, Tally *tally) {
  static const char kKinds[][16] = {"bitmap",  "live-bitmap", "blocked", "live-blocked",
                                    "growing", "counting",    "classic", "parquet",
                                    "window",  "static",      "cuckoo",  "live-counting"};
  static const char kHashes[][16] = {"", "xxh3-64", "xxh3-128", "xxh64", "caller", "strings"};
  for (size_t i = 0; i < 4 * COUNT_OF(kKinds); ++i) {
    const char *kind = kKinds[i / 4];
    if ((strstr(kind, "bitmap") != NULL) != IsBitmap(sample)) continue;
    Parts parts = *original;
    memcpy(parts.header + kKindAt, kind, 16);
    memset(parts.header + kLabelAt, 0, 32);
    parts.header[kLabelAt] = i % 2 == 0 ? 0 : 'x';
    parts.header[kVersionAt] = i % 4 < 2 ? 1 : 2;
    Try(sample, &parts, kind, tally);
  }
  for (size_t i = 0; i < COUNT_OF(kHashes); ++i) {
    Parts parts = *original;
    memcpy(parts.header + kHashAt, kHashes[i], 16);
    Try(sample, &parts, kHashes[i], tally);
  }
  for (size_t at = kSeedAt; at < kDirectoryChecksumAt; at += 8) {
    Parts parts = *original;
    PutLittle(parts.header + at, 8, GetLittle(parts.header + at, 8) == 0 ? DOUBLE_ONE - 1 : 0);
    Try(sample, &parts, "another word in the header", tally);
  }
}

TEST(TheReadersAgreeOnEachField) { ForEachShape(ChangeFields); }

TEST(TheReadersAgreeOnSideEntries) { ForEachShape(ChangeSideEntries); }

TEST(TheReadersAgreeOnTheOrderOfTables) { ForEachShape(MoveTables); }

TEST(TheReadersAgreeOnKindsHashesAndVersions) { ForEachShape(ChangeHeader); }
