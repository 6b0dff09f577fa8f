/* Parquet's filter: the Thrift header before its bitset. */
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/ways.h"

#define SIZE_32 "\x15\x40"
#define FIRST "\x1c\x1c\0\0" /* the next field: a union, whose member 1 is an empty struct */
#define SECOND "\x1c\x2c\0\0"
#define PLAIN SIZE_32 FIRST FIRST FIRST
#define NESTED_8 "\x1c\x1c\x1c\x1c\x1c\x1c\x1c\x1c"
#define CLOSED_8 "\0\0\0\0\0\0\0\0"

/* A literal's own NUL ends the header. */
#define HEADER(text) text, sizeof(text)

static const struct {
  const char *header;
  size_t size;
  BloomStatus status;
} kCases[] = {
    {HEADER(PLAIN), BLOOM_OK},
    /* Fields with their numbers in full, and out of order. */
    {HEADER("\x0c\x04\x1c\0\0" FIRST FIRST "\x05\x02\x40"), BLOOM_OK},
    /* Unknown fields: scalars, bytes, lists, a set, maps, structs, and one inside a member. */
    {HEADER(PLAIN "\x11\x12\x13\xff\x14\x01\x15\x80\x01\x16\xff\xff\x7f"), BLOOM_OK},
    {HEADER(PLAIN "\027eight by\035sixteen bytes...\x18\3a\0c"), BLOOM_OK},
    {HEADER(PLAIN "\x19\x31\1\2\1\x19\xf3\017fifteen bytes..\x19\x05\x1a\x28\1x\0"), BLOOM_OK},
    {HEADER(PLAIN "\x1b\0\x1b\2\x81\1x\1\1y\2"), BLOOM_OK},
    {HEADER(PLAIN NESTED_8 "\x15\x02" CLOSED_8 "\x05\xd0\x0f\x02"), BLOOM_OK},
    {HEADER(SIZE_32 "\x1c\x1c\x15\x02\0\0" FIRST FIRST), BLOOM_OK},
    /* Another algorithm, hash or compression. */
    {HEADER(SIZE_32 SECOND FIRST FIRST), BLOOM_UNKNOWN_KIND},
    {HEADER(SIZE_32 FIRST SECOND FIRST), BLOOM_UNKNOWN_KIND},
    {HEADER("\x15\x22" FIRST FIRST SECOND), BLOOM_UNKNOWN_KIND},
    /* Sizes of 0, -32, 31, 64 and 2^32 + 32, none at all, and one that never ends. */
    {HEADER("\x15\0" FIRST FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x15\x3f" FIRST FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x15\x3e" FIRST FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x15\x80\x01" FIRST FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x15\xc0\x80\x80\x80\x20" FIRST FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x2c\x1c\0\0" FIRST FIRST), BLOOM_DAMAGED},
    {HEADER("\x15\xc0\x80\x80\x80\x80\x80\x80\x80\x80\x80\0" FIRST FIRST FIRST), BLOOM_DAMAGED},
    /* Unions that are missing, empty, doubly set, or set to no struct. */
    {HEADER(SIZE_32 FIRST FIRST), BLOOM_DAMAGED},
    {HEADER(SIZE_32 "\x1c\0" FIRST FIRST), BLOOM_DAMAGED},
    {HEADER(SIZE_32 "\x1c\x1c\0\x1c\0\0" FIRST FIRST), BLOOM_DAMAGED},
    {HEADER(SIZE_32 "\x1c\x15\x02\0" FIRST FIRST), BLOOM_DAMAGED},
    /* An unknown type, bytes and a list that run past the end, and nesting too deep. */
    {HEADER(PLAIN "\x1e"), BLOOM_DAMAGED},
    {HEADER(PLAIN "\x18\xff\xff\xff\xff\x0f"), BLOOM_DAMAGED},
    {HEADER(PLAIN "\x19\xf1\xff\xff\xff\xff\xff\xff\xff\x7f"), BLOOM_DAMAGED},
    {HEADER(PLAIN NESTED_8 NESTED_8 NESTED_8 NESTED_8 "\x1c\0" CLOSED_8 CLOSED_8 CLOSED_8 CLOSED_8),
     BLOOM_DAMAGED},
};

static const char kRewritten[] = PLAIN "\0a bitset of thirty-two bytes....";
enum { kPlainBytes = sizeof PLAIN, kBitsetBytes = 32 };

static BloomStatus Open(Bytes bytes, bool copies) {
  BloomFilter filter;
  const BloomStatus status = copies ? BloomFilterFromParquet(&filter, bytes.data, bytes.size)
                                    : BloomFilterViewParquet(&filter, bytes.data, bytes.size);
  assert_int_equal(filter.impl != NULL, status == BLOOM_OK);
  if (status != BLOOM_OK) return status;
  uint8_t rewritten[kPlainBytes + kBitsetBytes];
  assert_int_equal(BloomFilterParquetSize(&filter), sizeof rewritten);
  assert_ok(BloomFilterToParquet(&filter, rewritten, sizeof rewritten));
  assert_memory_equal(rewritten, kRewritten, sizeof rewritten);
  assert_status(BloomFilterInsert(&filter, "key"), copies ? BLOOM_OK : BLOOM_READ_ONLY);
  BloomFilterDestroy(&filter);
  return status;
}

TEST(EachHeaderGetsItsStatus) {
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    uint8_t encoded[200] = {0};
    memcpy(encoded, kCases[i].header, kCases[i].size);
    memcpy(encoded + kCases[i].size, kRewritten + kPlainBytes, kBitsetBytes);
    const size_t whole = kCases[i].size + kBitsetBytes;
    for (size_t size = kCases[i].status == BLOOM_OK ? 0 : whole; size <= whole + 1; ++size) {
      const Bytes bytes = CopyOf(encoded, size);
      const BloomStatus expected = size < whole ? BLOOM_DAMAGED : kCases[i].status;
      if (Open(bytes, true) != expected || Open(bytes, false) != expected) {
        fail_msg("case %zu, cut to %zu bytes", i, size);
      }
      free(bytes.data);
    }
  }
}

TEST(TheHeaderGrowsWithTheSize) {
  static const struct {
    size_t bitset_bytes, header_bytes;
  } kSizes[] = {{32, 15},      {64, 16},      {4096, 16},   {8192, 17},
                {1 << 19, 17}, {1 << 20, 18}, {1 << 27, 19}};
  for (size_t i = 0; i < COUNT_OF(kSizes); ++i) {
    const size_t bitset_bytes = kSizes[i].bitset_bytes;
    const BloomFilterOptions options = {sizeof options, BLOOM_KIND_PARQUET,
                                        .max_bytes = bitset_bytes};
    BloomFilter filter;
    assert_ok(BloomFilterInitWithOptions(&filter, &options));
    const Bytes bytes = NewBytes(kSizes[i].header_bytes + bitset_bytes);
    assert_status(BloomFilterToParquet(&filter, bytes.data, bytes.size - 1),
                  BLOOM_BUFFER_TOO_SMALL);
    assert_ok(BloomFilterToParquet(&filter, bytes.data, bytes.size));
    BloomFilterDestroy(&filter);
    assert_ok(BloomFilterViewParquet(&filter, bytes.data, bytes.size));
    assert_int_equal(BloomFilterByteSize(&filter), bitset_bytes);
    BloomFilterDestroy(&filter);
    free(bytes.data);
  }
}

TEST(AFilterFromParquetCanBeKeptInOurFormat) {
  Object object = {.sample = SampleNamed("parquet")};
  assert_ok(BloomFilterViewParquet(&object.filter, kRewritten, sizeof kRewritten));
  const Bytes saved = Saved(&object);
  DestroyObject(&object);
  FOR_EACH_WAY(way) {
    object = MustOpen(way, object.sample, saved, 0);
    uint8_t rewritten[kPlainBytes + kBitsetBytes];
    assert_ok(BloomFilterToParquet(&object.filter, rewritten, sizeof rewritten));
    assert_memory_equal(rewritten, kRewritten, sizeof rewritten);
    DestroyObject(&object);
  }
  free(saved.data);
}

TEST(OtherKindsAndNullsAreRefused) {
  uint8_t buffer[1000];
  Object blocked = MakeSample(SampleNamed("blocked"));
  assert_int_equal(BloomFilterParquetSize(&blocked.filter) + BloomFilterParquetSize(NULL), 0);
  assert_status(BloomFilterToParquet(&blocked.filter, buffer, sizeof buffer), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterToParquet(&blocked.filter, NULL, 1), BLOOM_NULL_ARGUMENT);
  DestroyObject(&blocked);
  assert_status(BloomFilterFromParquet(&blocked.filter, NULL, 1), BLOOM_NULL_ARGUMENT);
  assert_status(BloomFilterViewParquet(NULL, kRewritten, sizeof kRewritten), BLOOM_NULL_ARGUMENT);
}
