#include "files/reference_reader.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "files/reference/blocks.h"
#include "files/reference/cuckoo.h"
#include "files/reference/layers.h"
#include "files/reference/sets.h"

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
static bool IsLive(const ReferenceFile *f) {
  return KindIs(f, "live-bitmap") || KindIs(f, "live-blocked");
}
static bool IsBitmap(const ReferenceFile *f) {
  return KindIs(f, "bitmap") || KindIs(f, "live-bitmap");
}

/* False unless the file has exactly the size that its directory implies. */
static bool ReadDirectory(const ReferenceFile *f, Directory *d) {
  d->count = (size_t)Little(f->bytes + 12, 4);
  if (!InRange(d->count, 1, kMostTables)) return false;
  uint64_t end = 128 + 64 * d->count;
  for (size_t i = 0; i < d->count; ++i) {
    if (end > f->size) return false;
    const uint8_t *entry = f->bytes + 128 + 64 * i;
    Table *t = &d->tables[i];
    *t = (Table){Little(entry, 8),      Little(entry + 8, 8),  Little(entry + 16, 8),
                 Little(entry + 24, 4), Little(entry + 28, 4), .bytes = f->bytes + end};
    for (size_t j = 0; j < 4; ++j) t->details[j] = Little(entry + 32 + 8 * j, 8);
    if (t->bits > MOST_BITS) return false;
    end += DivideUp(t->bits, 512) * 64;
  }
  return end + 8 == f->size;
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

static bool IsLabel(const uint8_t *field) {
  size_t size = 0;
  while (size < 31 && InRange(field[size], 0x20, 0x7e)) ++size;
  return AllZero(field + size, 32 - size);
}

static uint64_t RightVersion(const ReferenceFile *f, const Directory *d) {
  if (IsLive(f)) return f->bytes[72] == 0 ? 1 : 3;
  if (KindIs(f, "window") || KindIs(f, "static") || KindIs(f, "cuckoo")) return 1;
  for (size_t i = 0; i < d->count; ++i) {
    if (d->tables[i].layout != kMain) return 2;
  }
  return f->bytes[72] == 0 ? 1 : 2;
}

static bool HeaderSuitsKind(const ReferenceFile *f) {
  const uint64_t rate = Little(f->bytes + 64, 8);
  const bool has_rate = InRange(rate, 0x3c32725dd1d243ac, DOUBLE_ONE - 1); /* from 1e-18 */
  const bool seedless = Little(f->bytes + 48, 8) == 0;
  if (IsBitmap(f)) return HashIs(f, "") && seedless && rate == 0;
  if (KindIs(f, "classic")) return HashIs(f, "strings") && seedless && rate == 0;
  if (KindIs(f, "parquet")) return HashIs(f, "xxh64") && seedless && (rate == 0 || has_rate);
  return (HashIs(f, "xxh3-64") || HashIs(f, "xxh3-128") || HashIs(f, "caller")) && has_rate;
}

static bool TablesSuitKind(const ReferenceFile *f, const Directory *d) {
  if (KindIs(f, "growing")) return IsGrowing(d);
  if (KindIs(f, "window")) return IsWindow(d);
  if (KindIs(f, "static")) return IsStatic(d);
  if (KindIs(f, "cuckoo")) return IsCuckoo(d);

  const Table *t = d->tables;
  if (t->layout != kMain || t->keys != 0 || !NoDetailsFrom(t, 0)) return false;
  if (t->capacity > t->bits || (t->capacity == 0) != AllZero(f->bytes + 64, 8)) return false;
  if (KindIs(f, "counting") && d->count == 2) return IsBlocks(t) && AreExactCounts(&t[1], t);
  if (d->count != 1) return false;
  if (IsBitmap(f)) return t->rounds == 0;
  if (KindIs(f, "classic")) return t->bits > 0 && InRange(t->rounds, 1, 64);
  if (KindIs(f, "parquet")) {
    return t->bits % 256 == 0 && InRange(t->bits / 256, 1, UINT32_MAX) && t->rounds == 1;
  }
  return (KindIs(f, "blocked") || KindIs(f, "live-blocked") || KindIs(f, "counting")) &&
         IsBlocks(t);
}

bool ReferenceAccepts(const ReferenceFile *f) {
  const uint8_t *b = f->bytes;
  if (f->size < 128 || memcmp(b, "\211BLOOM\r\n", 8) != 0) return false;
  if (Little(b + 120, 8) != XXH3_64bits(b, 120)) return false;
  if (!HeaderSuitsKind(f) || !IsLabel(b + 72) || !AllZero(b + 104, 8)) return false;

  Directory d;
  if (!ReadDirectory(f, &d) || Little(b + 112, 8) != XXH3_64bits(b + 128, 64 * d.count)) {
    return false;
  }
  if (Little(b + 8, 4) != RightVersion(f, &d) || !TablesSuitKind(f, &d)) return false;
  if (!IsLive(f) && Little(b + f->size - 8, 8) != XXH3_64bits(b, f->size - 8)) return false;

  return (f->caller != NULL) == HashIs(f, "caller") &&
         f->string_count == (HashIs(f, "strings") ? d.tables[0].rounds : 0) &&
         ReferenceHashCheck(f) == Little(b + 56, 8);
}

/* ---- Look-ups ---- */

static Digest DigestOf(const ReferenceFile *f, const char *key, size_t size) {
  const uint64_t seed = Little(f->bytes + 48, 8);
  if (HashIs(f, "xxh3-64")) return (Digest){XXH3_64bits_withSeed(key, size, seed), 0};
  if (HashIs(f, "xxh64")) return (Digest){XXH64(key, size, 0), 0};
  if (HashIs(f, "caller")) {
    return (Digest){Xxh3OfWord(f->caller(key, size, f->caller_context), seed), 0};
  }
  const XXH128_hash_t wide = XXH3_128bits_withSeed(key, size, seed);
  return (Digest){wide.low64, wide.high64};
}

static bool ClassicHas(const ReferenceFile *f, const Table *t, const char *key) {
  for (size_t i = 0; i < f->string_count; ++i) {
    if (!Bit(t->bytes, f->strings[i](key) % t->bits)) return false;
  }
  return true;
}

bool ReferenceHasBit(const ReferenceFile *f, uint64_t index) {
  return index < Little(f->bytes + 128, 8) && Bit(f->bytes + 192, index);
}

bool ReferenceHasKey(const ReferenceFile *f, const char *key, size_t size) {
  Directory d;
  if (!ReadDirectory(f, &d)) return false;
  const bool is_string = memchr(key, 0, size) == NULL;
  if (KindIs(f, "classic")) return is_string && ClassicHas(f, d.tables, key);
  const Digest digest = DigestOf(f, key, size);
  if (KindIs(f, "growing") || KindIs(f, "window")) return SetsHave(&d, digest);
  if (KindIs(f, "static")) return LayersHave(&d, digest);
  if (KindIs(f, "cuckoo")) return CuckooHas(&d, digest);
  if (KindIs(f, "counting")) return BlocksHave(d.tables, kCounters, digest);
  return BlocksHave(d.tables, KindIs(f, "parquet") ? kParquetBits : kBlockedBits, digest);
}
