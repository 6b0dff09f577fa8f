/* One key, one answer: every form, single or batched, does what the single Bytes calls do. */
#include "fixtures/key_forms.h"

#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

enum { kCanary = 0xee };

/* Returns count results and a canary, to be freed. */
static uint8_t *Run(BloomFilter *bf, Operation op, Form form, const Keys *keys) {
  uint8_t *results = memset(NEW_ARRAY(uint8_t, keys->count + 1), kCanary, keys->count + 1);
  const BloomStatus status = Apply(bf, op, form, keys, results);
  if (op == OP_REMOVE) {
    assert_status(status, memchr(results, 0, keys->count) ? BLOOM_NOT_FOUND : BLOOM_OK);
  } else {
    assert_in_range(status, BLOOM_OK, op == OP_IS_EXIST ? BLOOM_OK : BLOOM_OVERFULL);
  }
  return results;
}

/* Puts a filter for `capacity` keys through each operation, with fresh draws from the same keys.
 * So each meets a mix of present, absent and repeated ones. */
static void CheckForms(const Variant *variant, uint64_t capacity, KeyShape shape, Form first_form) {
  BloomFilter reference = MakeVariant(variant, capacity);
  BloomFilter filters[FORM_COUNT] = {{NULL}};
  for (Operation op = OP_INSERT; op < OP_COUNT; ++op) {
    if (op == OP_REMOVE && variant->options.kind != BLOOM_KIND_COUNTING) continue;
    Keys keys = MakeKeys(&reference, shape, op);
    for (Form form = first_form; op == OP_INSERT && form < FORM_COUNT; ++form) {
      if (HasForm(&keys, form)) filters[form] = CopyOf(&reference);
    }
    uint8_t *expected = Run(&reference, op, ONE_BYTES, &keys);
    for (Form form = first_form; form < FORM_COUNT; ++form) {
      if (!HasForm(&keys, form)) continue;
      uint8_t *results = Run(&filters[form], op, form, &keys);
      if (memcmp(results, expected, keys.count + 1) != 0) {
        fail_msg("%s, %d keys: operation %d in form %d answers differently", variant->name,
                 (int)keys.count, op, form);
      }
      free(results);
    }
    free(expected);
    FreeKeys(&keys);
  }
  for (Form form = first_form; form < FORM_COUNT; ++form) {
    if (filters[form].impl != NULL && !SaveAlike(&filters[form], &reference)) {
      fail_msg("%s, %d keys: form %d leaves other bytes", variant->name, (int)shape.count, form);
    }
    BloomFilterDestroy(&filters[form]);
  }
  BloomFilterDestroy(&reference);
}

/* Enough keys to make a table of `bytes`, in a growing filter's first table too. */
static uint64_t KeysToFill(const Variant *variant, size_t bytes) {
  BloomFilter sample = MakeVariant(variant, 20000);
  const uint64_t keys = 20000 * (uint64_t)bytes / BloomFilterByteSize(&sample);
  BloomFilterDestroy(&sample);
  return keys;
}

TEST_ON_EACH_KERNEL(EveryBatchSize) {
  const size_t counts[] = {0,  1,  2,  3,  4,   5,   7,   8,   9,   15,  16,   23,   24,  31,
                           33, 63, 64, 65, 127, 129, 193, 255, 256, 257, 2047, 2048, 2049};
  FOR_EACH(Variant, variant, kVariants) {
    FOR_EACH(size_t, count, counts) {
      CheckForms(variant, *count + 1, (KeyShape){*count, *count + 1, 8, 8, false}, ONE_STRING);
    }
  }
}

/* Such tables are prefetched. */
TEST_ON_EACH_KERNEL(TablesPastTheCache) {
  const size_t counts[] = {15, 17, 64, 65, 193, 2049};
  FOR_EACH(Variant, variant, kVariants) {
    const uint64_t capacity = KeysToFill(variant, 300 * KIB);
    FOR_EACH(size_t, count, counts) {
      CheckForms(variant, capacity, (KeyShape){*count, *count, 8, 8, false}, MANY_U64);
    }
    CheckForms(variant, capacity, (KeyShape){700, 700, 0, 70, false}, ONE_STRING);
  }
}

TEST_ON_EACH_KERNEL(EveryKeyLength) {
  const KeyShape shapes[] = {{100, 100, 0, 0, false},   {400, 400, 0, 17, false},
                             {300, 300, 17, 32, false}, {300, 300, 33, 128, false},
                             {900, 700, 0, 320, false}, {40, 1000, 500, 2100, false},
                             {200, 150, 4, 4, false},   {200, 150, 20, 20, false}};
  FOR_EACH(Variant, variant, kVariants) {
    FOR_EACH(KeyShape, shape, shapes) CheckForms(variant, shape->count, *shape, ONE_STRING);
  }
}

TEST_ON_EACH_KERNEL(KeysWithNulBytes) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind == BLOOM_KIND_CLASSIC) continue;
    CheckForms(variant, 300, (KeyShape){300, 300, 8, 8, true}, ONE_BYTES);
    CheckForms(variant, 300, (KeyShape){300, 300, 0, 40, true}, ONE_BYTES);
  }
}

/* Keys then share cells, pass only some rounds, and take counters past 15. */
TEST_ON_EACH_KERNEL(CrowdedTablesAndManyRepeats) {
  FOR_EACH(Variant, variant, kVariants) {
    CheckForms(variant, 150, (KeyShape){1000, 3000, 8, 8, false}, MANY_U64);
    CheckForms(variant, 100, (KeyShape){500, 40, 8, 8, false}, MANY_U64);
  }
}

TEST_ON_EACH_KERNEL(LargeBatches) {
  size_t count = (1 << 17) - 1;
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.rate < 1e-12) continue;
    const KeyShape shape = {count++, 1 << 18, 8, 8, variant->options.kind != BLOOM_KIND_CLASSIC};
    CheckForms(variant, 1 << 16, shape, MANY_U64);
  }
}

#ifndef _WIN32
/* Sanitizers do not see every vector load; a page that cannot be read does. */
TEST_ON_EACH_KERNEL(NoKeyIsReadPastEitherEnd) {
  const size_t page = 2 * (size_t)sysconf(_SC_PAGESIZE); /* room for the largest batch */
  uint8_t *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint8_t *start = pages + page;
  assert_int_equal(mprotect(start, page, PROT_READ | PROT_WRITE), 0);
  memset(start, 'k', page);
  BloomFilter bf = FILTER(.keys = 1000);
  for (size_t size = 0; size <= 140; ++size) {
    uint64_t offsets[40];
    BloomSlice slices[COUNT_OF(offsets)];
    const size_t count = COUNT_OF(offsets) - 1 - size % 4;
    for (size_t i = 0; i <= count; ++i) {
      offsets[i] = i * size;
      slices[i] = (BloomSlice){i % 2 ? start : start + page - size, size};
    }
    assert_ok(BloomFilterInsertManyBytes(&bf, start, offsets, count));
    assert_ok(BloomFilterInsertManyBytes(&bf, start + page - count * size, offsets, count));
    assert_ok(BloomFilterInsertManyFixed(&bf, start + page - count * size, size, count));
    assert_ok(BloomFilterInsertManySlices(&bf, slices, count));
    assert_ok(BloomFilterInsertManyU64(&bf, (const uint64_t *)(start + page) - size, size));
    assert_true(BloomFilterIsExistBytes(&bf, start + page - size, size));
  }
  BloomFilterDestroy(&bf);
  munmap(pages, 3 * page);
}
#else
TEST_ON_EACH_KERNEL(NoKeyIsReadPastEitherEnd) { skip(); }
#endif

/* Ties the single Bytes calls, which the tests above rest on, to an exact set. */
TEST_ON_EACH_KERNEL(SingleCallsMatchTheModel) {
  enum { kKeys = 3000 };
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilter bf = MakeVariant(variant, kKeys);
    bool held[kKeys] = {false};
    uint64_t seed = 1;
    for (int step = 0; step < 2 * kKeys; ++step) {
      const uint64_t number = RandomBelow(&seed, kKeys);
      const uint64_t key = KeyNumber(number);
      const int present = BloomFilterIsExistBytes(&bf, &key, sizeof key);
      assert_in_range(present, held[number], variant->options.rate == 1e-18 ? held[number] : 1);
      int is_new = -1;
      assert_ok(BloomFilterInsertIsNewBytes(&bf, &key, sizeof key, &is_new));
      assert_int_equal(is_new, !present);
      held[number] = true;
    }
    BloomFilterDestroy(&bf);
  }
}

/* Each kind that the variants leave out, and a growing filter well past its first tables. */
TEST_ON_EACH_KERNEL(WindowsAndGrownFilters) {
  const Variant variants[] = {
      {"window", {.kind = BLOOM_KIND_WINDOW, .window = 8}},
      {"window, own hash", {.kind = BLOOM_KIND_WINDOW, .window = 8, .hash = OwnHash}},
      {"growing", {.kind = BLOOM_KIND_GROWING}},
      {"growing, short checks", {.kind = BLOOM_KIND_GROWING, .rate = 1e-3}},
      {"growing, long checks", {.kind = BLOOM_KIND_GROWING, .rate = 1e-18}}};
  FOR_EACH(Variant, variant, variants) {
    CheckForms(variant, 0, (KeyShape){8000, 12000, 8, 8, false}, MANY_FIXED);
  }
}
