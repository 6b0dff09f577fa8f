/* A cuckoo filter loses no key when memory runs out. */
#include "core/fixtures/faults.h"
#include "cuckoo.h"

enum { kCapacity = 500, kKeys = 1500, kRepeated = 300 };

/* Repeats and overfilling both need the side table. The keys are made first, as that allocates. */
static Usage InsertWhileFailing(BloomFilter *bf, size_t first, size_t last) {
  uint64_t *keys = MakeRange(0, kKeys);
  FailRequests(first, last);
  const BloomStatus repeats = BloomFilterInsertManyU64(bf, keys, kRepeated);
  const BloomStatus all = BloomFilterInsertManyU64(bf, keys, kKeys);
  const Usage usage = StopFailing();
  free(keys);
  assert_ok(repeats);
  assert_status(all, BLOOM_OVERFULL);
  return usage;
}

TEST(InsertsKeepEveryKeyAndEveryRepeat) {
  const size_t before = Outstanding();
  size_t refusals = 1;
  size_t first = 0;
  for (; refusals > 0; ++first) {
    const size_t lasts[] = {first, NO_REQUEST};
    FOR_EACH(size_t, last, lasts) {
      BloomFilter bf = CUCKOO(.keys = kCapacity, .rate = 1e-6);
      refusals = InsertWhileFailing(&bf, first, *last).refusals;
      assert_int_equal(StatsOf(&bf).stuck_counters > 0, refusals > 0);
      /* One failure spoils only a small part of the filter. */
      if (refusals == 1) assert_rate_at_most(&bf, 0.02, 5000);
      assert_ok(RemoveRange(&bf, 0, kRepeated));
      assert_holds(&bf, 0, kKeys);
      assert_ok(RemoveRange(&bf, 0, kKeys - 100));
      assert_holds(&bf, kKeys - 100, 100);
      assert_int_equal(IsOverfull(&bf), refusals > 0);
      BloomFilterDestroy(&bf);
    }
  }
  assert_true(first > 2);
  assert_int_equal(Outstanding(), before);
}

TEST(MergesAndRemovesKeepEveryKey) {
  BloomFilter from = CUCKOO(.keys = kCapacity, .rate = 1e-6);
  InsertWhileFailing(&from, NO_REQUEST, NO_REQUEST);
  BloomFilter into = CUCKOO(.keys = kCapacity, .rate = 1e-6);
  uint64_t *keys = MakeRange(0, kKeys);
  FailRequests(0, NO_REQUEST);
  const BloomStatus merged = BloomFilterMerge(&into, &from);
  const BloomStatus doubled = BloomFilterMerge(&from, &from);
  const BloomStatus removed = BloomFilterRemoveManyU64(&from, keys, kKeys - 100, NULL);
  StopFailing();
  assert_status(merged, BLOOM_OVERFULL);
  assert_holds(&into, 0, kKeys);
  assert_status(doubled, BLOOM_NO_MEMORY);
  assert_ok(removed);
  assert_false(IsOverfull(&from));
  assert_int_equal(CountPresent(&from, 0, kKeys), kRepeated + 100);
  free(keys);
  BloomFilterDestroy(&into);
  BloomFilterDestroy(&from);
}

typedef enum { BY_INIT, BY_COPY, BY_LOAD, BY_VIEW, MAKER_COUNT } Maker;

static BloomStatus Make(Maker maker, BloomFilter *bf, const BloomFilter *like, const uint8_t *saved,
                        size_t size) {
  switch (maker) {
    case BY_INIT: return BloomFilterInitCuckoo(bf, kCapacity, 1e-6);
    case BY_COPY: return BloomFilterCopy(bf, like);
    case BY_LOAD: return BloomFilterLoadBuffer(bf, saved, size, NULL);
    default: return BloomFilterView(bf, saved, size, NULL);
  }
}

TEST(MakingAFilterFailsCleanly) {
  BloomFilter like = CUCKOO(.keys = kCapacity, .rate = 1e-6);
  InsertWhileFailing(&like, NO_REQUEST, NO_REQUEST);
  uint8_t *saved = SavedBytes(&like);
  const size_t size = (size_t)BloomFilterSavedSize(&like);
  const size_t before = Outstanding();
  for (Maker maker = BY_INIT; maker < MAKER_COUNT; ++maker) {
    BloomStatus status = BLOOM_NO_MEMORY;
    for (size_t request = 0; status != BLOOM_OK; ++request) {
      BloomFilter bf;
      FailRequests(request, request);
      status = Make(maker, &bf, &like, saved, size);
      assert_status(status, StopFailing().refusals > 0 ? BLOOM_NO_MEMORY : BLOOM_OK);
      if (status == BLOOM_OK && maker != BY_INIT) assert_same_filter(&bf, &like);
      BloomFilterDestroy(&bf);
      assert_int_equal(Outstanding(), before);
    }
  }
  free(saved);
  BloomFilterDestroy(&like);
}
