/* BloomSetAllocator. The cases share the process's one allocator, which the first sets. */
#include "fixtures/faults.h"
#include "fixtures/filters.h"

/* A host's heap, which is apart from malloc's. Blocks are never used twice. */
typedef struct Host {
  size_t used;
  size_t blocks; /* not yet released */
  size_t limit;
} Host;

enum { kAlignment = 16, kKeys = 300000 };
static _Alignas(kAlignment) uint8_t arena[256 * MIB];
static Host host = {.limit = sizeof arena};

static void *HostAllocate(size_t size, void *context) {
  assert_ptr_equal(context, &host);
  assert_true(size > 0);
  if (host.used > host.limit || size > host.limit - host.used) return NULL;
  void *block = arena + host.used;
  host.used += (size + kAlignment - 1) / kAlignment * kAlignment;
  ++host.blocks;
  return block;
}

static void HostRelease(void *memory, void *context) {
  assert_ptr_equal(context, &host);
  assert_in_range((uintptr_t)memory, (uintptr_t)arena, (uintptr_t)(arena + host.used - 1));
  --host.blocks;
}

TEST(ItIsSetOnlyBeforeTheFirstAllocation) {
  BloomAllocator allocator = {sizeof allocator, .allocate = HostAllocate, .context = &host};
  assert_status(BloomSetAllocator(NULL), BLOOM_NULL_ARGUMENT);
  assert_status(BloomSetAllocator(&allocator), BLOOM_NULL_ARGUMENT);
  allocator.release = HostRelease;
  allocator.reserved = 1;
  assert_status(BloomSetAllocator(&allocator), BLOOM_INVALID_OPTIONS);
  allocator.reserved = 0;
  assert_true(PlanOf(OPTIONS(.keys = 10)).byte_size > 0); /* which allocates nothing */
  assert_ok(BloomSetAllocator(&allocator));

  BloomFilter bf = FILTER(.keys = 10);
  assert_true(host.blocks > 0);
  BloomFilterDestroy(&bf);
  assert_status(BloomSetAllocator(&allocator), BLOOM_ALREADY_ALLOCATED);
}

TEST(EveryKindTakesAllOfItsMemoryFromIt) {
  static uint64_t keys[kKeys];
  for (size_t i = 0; i < kKeys; ++i) keys[i] = KeyNumber(i);
  for (uint32_t kind = 0; BloomKindName(kind) != NULL; ++kind) {
    if (kind == BLOOM_KIND_CLASSIC) continue;
    const size_t before = host.used;
    FailRequests(NO_REQUEST, NO_REQUEST);
    BloomFilter bf =
        FILTER(.kind = kind, .keys = kind == BLOOM_KIND_GROWING ? 0 : kKeys,
               .window = kind == BLOOM_KIND_WINDOW ? 10 : 0, .key_type = BLOOM_KEYS_TEXT);
    for (size_t i = 0; i < 1000; ++i) assert_ok(BloomFilterInsertU64(&bf, keys[i]));
    assert_ok(BloomFilterInsertManyU64(&bf, keys + 1000, kKeys - 1000));
    if (kind == BLOOM_KIND_STATIC) assert_ok(BloomFilterFreeze(&bf));
    BloomFilter copy = CopyOf(&bf);
    assert_int_equal(StopFailing().requests, 0);
    assert_true(host.used - before >= BloomFilterByteSize(&bf));
    BloomFilter loaded = Reopened(&copy);
    assert_holds(&loaded, 0, kKeys);
    BloomFilterDestroy(&loaded);
    BloomFilterDestroy(&copy);
    BloomFilterDestroy(&bf);
    assert_int_equal(host.blocks, 0);
  }
}

TEST(ALargeBitmapDoesToo) {
  enum { kBits = 300 << 20 };
  Bitmap bm;
  FailRequests(NO_REQUEST, NO_REQUEST);
  assert_ok(BitmapInit(&bm, kBits));
  for (uint64_t bit = 0; bit < kBits / 8; bit += 1000) assert_ok(BitmapSet(&bm, bit));
  assert_ok(BitmapResize(&bm, kBits + 1));
  assert_int_equal(BitmapCount(&bm), kBits / 8 / 1000 + 1);
  assert_ok(BitmapClear(&bm));
  assert_false(BitmapTest(&bm, 1000));
  BitmapDestroy(&bm);
  assert_int_equal(StopFailing().requests, 0);
  assert_int_equal(host.blocks, 0);
}

TEST(ItsRefusalIsAFailureOfMemory) {
  BloomFilter bf;
  host.limit = host.used + 100 * KIB;
  assert_status(BloomFilterInitSized(&bf, kKeys, 0.01), BLOOM_NO_MEMORY);
  assert_ok(BloomFilterInit(&bf));
  assert_status(InsertRange(&bf, 0, kKeys), BLOOM_OVERFULL);
  assert_holds(&bf, 0, kKeys);
  BloomFilterDestroy(&bf);
  assert_int_equal(host.blocks, 0);
}
