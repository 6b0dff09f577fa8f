#include "files/reference_reader.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct Table {
  uint64_t bits, capacity, keys, rounds;
} Table;

static uint64_t Little(const uint8_t *bytes, size_t size) {
  uint64_t value = 0;
  while (size-- > 0) value = value << 8 | bytes[size];
  return value;
}

static bool AllZero(const uint8_t *bytes, size_t size) {
  return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool IsNamed(const uint8_t *field, const char *name) {
  return memcmp(field, name, strlen(name)) == 0 && AllZero(field + strlen(name), 16 - strlen(name));
}

static bool KindIs(const ReferenceFile *f, const char *name) {
  return IsNamed(f->bytes + 16, name);
}
static bool HashIs(const ReferenceFile *f, const char *name) {
  return IsNamed(f->bytes + 32, name);
}
static size_t TableCount(const ReferenceFile *f) { return (size_t)Little(f->bytes + 12, 4); }
static uint64_t TableBytes(Table table) { return (table.bits + 511) / 512 * 64; }

static Table TableAt(const ReferenceFile *f, size_t i) {
  const uint8_t *entry = f->bytes + 128 + 64 * i;
  return (Table){Little(entry, 8), Little(entry + 8, 8), Little(entry + 16, 8),
                 Little(entry + 24, 4)};
}

static uint64_t Xxh3OfWord(uint64_t word, uint64_t seed) {
  uint8_t bytes[8];
  for (size_t i = 0; i < 8; ++i) bytes[i] = (uint8_t)(word >> 8 * i);
  return XXH3_64bits_withSeed(bytes, 8, seed);
}

/* ---- The hash check ---- */

static uint64_t Absorb(const ReferenceFile *f, uint64_t check, const char *key, size_t size) {
  if (f->caller != NULL) check = Xxh3OfWord(f->caller(key, size, f->caller_context), check);
  for (size_t i = 0; i < f->string_count; ++i) check = Xxh3OfWord(f->strings[i](key), check);
  return check;
}

uint64_t ReferenceHashCheck(const ReferenceFile *f) {
  static const size_t kSizes[10] = {0, 1, 3, 8, 13, 16, 31, 64, 129, 255};
  uint64_t check = 0;
  for (size_t k = 0; k < 10; ++k) {
    char key[256] = {0};
    for (size_t i = 0; i < kSizes[k]; ++i) key[i] = (char)((96 + 37 * i) % 255 + 1);
    check = Absorb(f, check, key, kSizes[k]);
  }
  return Absorb(f, Absorb(f, check, " a ", 3), "a\0b", 3);
}

/* ---- Validity ---- */

static bool HeaderSuitsKind(const ReferenceFile *f) {
  const uint64_t rate = Little(f->bytes + 64, 8); /* positive doubles order as their bits do */
  const bool has_rate = rate >= 0x3c32725dd1d243ac && rate < 0x3ff0000000000000;
  const bool seedless = Little(f->bytes + 48, 8) == 0;
  if (TableCount(f) < 1 || TableCount(f) > (KindIs(f, "growing") ? 32 : 1)) return false;
  if (KindIs(f, "bitmap")) return HashIs(f, "") && seedless && rate == 0;
  if (KindIs(f, "classic")) return HashIs(f, "strings") && seedless && rate == 0;
  if (KindIs(f, "parquet")) return HashIs(f, "xxh64") && seedless && (rate == 0 || has_rate);
  return (KindIs(f, "blocked") || KindIs(f, "growing") || KindIs(f, "counting")) &&
         (HashIs(f, "xxh3-64") || HashIs(f, "xxh3-128") || HashIs(f, "caller")) && has_rate;
}

static bool TableSuitsKind(const ReferenceFile *f, Table t) {
  if (t.bits > UINT64_C(1) << 40 || t.keys > (KindIs(f, "growing") ? t.bits : 0)) return false;
  if (t.capacity > t.bits || (t.capacity == 0) != AllZero(f->bytes + 64, 8)) return false;
  if (KindIs(f, "bitmap")) return t.rounds == 0;
  if (t.bits == 0 || t.rounds == 0) return false;
  if (KindIs(f, "classic")) return t.rounds <= 64;
  if (KindIs(f, "parquet")) return t.bits % 256 == 0 && t.bits / 256 <= UINT32_MAX && t.rounds == 1;
  return t.bits % 512 == 0 && t.rounds <= 16;
}

bool ReferenceAccepts(const ReferenceFile *f) {
  const uint8_t *b = f->bytes;
  if (f->size < 128 || memcmp(b, "\211BLOOM\r\n", 8) != 0) return false;
  if (Little(b + 120, 8) != XXH3_64bits(b, 120) || Little(b + 8, 4) != 1) return false;
  if (!HeaderSuitsKind(f) || !AllZero(b + 72, 40)) return false;

  const size_t directory = 64 * TableCount(f);
  uint64_t size = 128 + directory + 8;
  if (f->size < size || Little(b + 112, 8) != XXH3_64bits(b + 128, directory)) return false;
  for (size_t i = 0; i < TableCount(f); ++i) {
    if (!TableSuitsKind(f, TableAt(f, i)) || !AllZero(b + 128 + 64 * i + 28, 36)) return false;
    size += TableBytes(TableAt(f, i));
  }
  if (f->size != size || Little(b + size - 8, 8) != XXH3_64bits(b, f->size - 8)) return false;

  return (f->caller != NULL) == HashIs(f, "caller") &&
         f->string_count == (HashIs(f, "strings") ? TableAt(f, 0).rounds : 0) &&
         ReferenceHashCheck(f) == Little(b + 56, 8);
}

/* ---- Look-ups ---- */

static bool Bit(const uint8_t *bytes, uint64_t i) { return (bytes[i / 8] >> i % 8 & 1) != 0; }

static XXH128_hash_t Digest(const ReferenceFile *f, const char *key, size_t size) {
  const uint64_t seed = Little(f->bytes + 48, 8);
  if (HashIs(f, "xxh3-128")) return XXH3_128bits_withSeed(key, size, seed);
  XXH128_hash_t digest = {0, 0};
  if (HashIs(f, "xxh3-64")) digest.low64 = XXH3_64bits_withSeed(key, size, seed);
  if (HashIs(f, "xxh64")) digest.low64 = XXH64(key, size, 0);
  if (HashIs(f, "caller")) digest.low64 = Xxh3OfWord(f->caller(key, size, f->caller_context), seed);
  return digest;
}

static bool ProbePasses(const ReferenceFile *f, const uint8_t *table, uint64_t bits, uint64_t h) {
  static const uint32_t kSalts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                     0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  const bool parquet = KindIs(f, "parquet");
  const bool counting = KindIs(f, "counting");
  const uint64_t blocks = bits / (parquet ? 256 : 512);
  const uint64_t carry = parquet ? 0 : (h & UINT32_MAX) * blocks >> 32;
  const uint8_t *block = table + (((h >> 32) * blocks + carry) >> 32) * (parquet ? 32 : 64);
  for (uint32_t lane = 0; lane < (counting ? 4 : 8); ++lane) {
    const uint32_t x = (uint32_t)h * kSalts[lane];
    const uint32_t cell = parquet || counting ? 32 * lane + (x >> 27) : 64 * lane + (x >> 26);
    if (counting ? (block[cell / 2] >> cell % 2 * 4 & 15) == 0 : !Bit(block, cell)) return false;
  }
  return true;
}

static bool TableHasKey(const ReferenceFile *f, const uint8_t *table, Table t, const char *key,
                        size_t size) {
  const XXH128_hash_t digest = Digest(f, key, size);
  uint64_t h = digest.low64;
  for (size_t round = 0; round < t.rounds; ++round) {
    const bool passes = KindIs(f, "classic") ? Bit(table, f->strings[round](key) % t.bits)
                                             : ProbePasses(f, table, t.bits, h);
    if (!passes) return false;
    h = (h ^ h >> 32) * 0x9e3779b97f4a7c15 + digest.high64;
  }
  return true;
}

bool ReferenceHasBit(const ReferenceFile *f, uint64_t index) {
  return index < TableAt(f, 0).bits && Bit(f->bytes + 192, index);
}

bool ReferenceHasKey(const ReferenceFile *f, const char *key, size_t size) {
  const uint8_t *table = f->bytes + 128 + 64 * TableCount(f);
  for (size_t i = 0; i < TableCount(f); table += TableBytes(TableAt(f, i++))) {
    if (TableHasKey(f, table, TableAt(f, i), key, size)) return true;
  }
  return false;
}
