/* Concurrent filters, atomic bitmap calls and shared readers. ThreadSanitizer runs this too. */
#include <stdatomic.h>

#include "fixtures/filters.h"
#include "fixtures/run_threads.h"

enum { kEach = 4000, kKeys = THREADS * kEach, kBatch = 100 };

typedef struct Shared {
  BloomFilter bf;
  Bitmap bm;
  uint64_t *keys;
  atomic_size_t inserted[THREADS]; /* how many of each thread's inserts have returned */
  atomic_int told_new[kEach];
  atomic_int mistakes;
} Shared;

static Shared *MakeShared(BloomFilter bf) {
  Shared *shared = NEW_ARRAY(Shared, 1);
  shared->bf = bf;
  shared->keys = MakeRange(0, kKeys);
  assert_ok(BitmapInit(&shared->bm, kKeys));
  return shared;
}

static void RunWithoutMistakes(void (*task)(size_t, void *), Shared *shared) {
  RunThreads(task, shared);
  assert_int_equal(atomic_load(&shared->mistakes), 0);
}

static void FreeShared(Shared *shared) {
  BloomFilterDestroy(&shared->bf);
  BitmapDestroy(&shared->bm);
  free(shared->keys);
  free(shared);
}

static bool FindsAll(const Shared *shared, const uint64_t *keys) {
  uint8_t found[kBatch];
  return BloomFilterIsExistManyU64(&shared->bf, keys, kBatch, found) == BLOOM_OK &&
         memchr(found, 0, kBatch) == NULL && BloomFilterIsExistU64(&shared->bf, keys[kBatch - 1]);
}

/* Each thread inserts its own keys, and looks up the latest that its neighbour has finished. */
static void InsertAndWatch(size_t thread, void *context) {
  Shared *shared = context;
  const size_t neighbour = (thread + 1) % THREADS;
  for (size_t done = 0; done < kEach; done += kBatch) {
    const uint64_t *own = shared->keys + thread * kEach + done;
    if (done / kBatch % 2 == 0) {
      shared->mistakes += BloomFilterInsertManyU64(&shared->bf, own, kBatch);
    } else {
      for (size_t i = 0; i < kBatch; ++i)
        shared->mistakes += BloomFilterInsertU64(&shared->bf, own[i]);
    }
    shared->inserted[thread] = done + kBatch;
    const size_t theirs = shared->inserted[neighbour];
    if (theirs == 0) continue;
    shared->mistakes += !FindsAll(shared, shared->keys + neighbour * kEach + theirs - kBatch);
  }
}

TEST_ON_EACH_KERNEL(AKeyWhoseInsertHasReturnedIsFound) {
  /* The last table is large enough to be prefetched. */
  const double rates[] = {1e-2, 1e-6, 1e-18};
  FOR_EACH(double, rate, rates) {
    const uint64_t capacity = *rate == 1e-18 ? 2 * kKeys : kKeys;
    Shared *shared =
        MakeShared(FILTER(.keys = capacity, .rate = *rate, .flags = BLOOM_FLAG_CONCURRENT));
    RunWithoutMistakes(InsertAndWatch, shared);
    BloomFilter alone = FILTER(.keys = capacity, .rate = *rate);
    assert_ok(InsertRange(&alone, 0, kKeys));
    assert_same_filter(&shared->bf, &alone);
    BloomFilterDestroy(&alone);
    FreeShared(shared);
  }
}

/* All threads insert the same keys at the same moment: half singly, and half in batches. */
static void RaceToInsert(size_t thread, void *context) {
  Shared *shared = context;
  for (size_t first = 0; first < kEach; first += kBatch) {
    uint8_t is_new[kBatch];
    MeetThreads();
    if (thread % 2 == 0) {
      shared->mistakes +=
          BloomFilterInsertIsNewManyU64(&shared->bf, shared->keys + first, kBatch, is_new);
    }
    for (size_t i = 0; i < kBatch; ++i) {
      int one_is_new = 0;
      shared->mistakes +=
          BloomFilterInsertIsNewU64(&shared->bf, shared->keys[first + i], &one_is_new);
      shared->mistakes += thread % 2 == 0 && one_is_new; /* it began after the batch returned */
      shared->told_new[first + i] += thread % 2 == 0 ? is_new[i] : one_is_new;
    }
  }
}

TEST_ON_EACH_KERNEL(InARaceExactlyOneThreadIsToldNew) {
  Shared *shared = MakeShared(FILTER(.keys = kKeys, .rate = 1e-9, .flags = BLOOM_FLAG_CONCURRENT));
  RunWithoutMistakes(RaceToInsert, shared);
  for (size_t i = 0; i < kEach; ++i) assert_int_equal(atomic_exchange(&shared->told_new[i], 0), 1);
  RunWithoutMistakes(RaceToInsert, shared);
  for (size_t i = 0; i < kEach; ++i) assert_int_equal(atomic_load(&shared->told_new[i]), 0);
  FreeShared(shared);
}

/* Together the threads bring the filter to its capacity, then to a quarter more, then go on. */
static void Overfill(size_t thread, void *context) {
  Shared *shared = context;
  const size_t share = kEach / 2;
  for (size_t i = 0; i < kEach; ++i) {
    if (i == share || i == share + share / 4) MeetThreads();
    const BloomStatus status = BloomFilterInsertU64(&shared->bf, shared->keys[thread * kEach + i]);
    if (i < share) shared->mistakes += status != BLOOM_OK;
    if (i >= share + share / 4) shared->mistakes += status != BLOOM_OVERFULL;
  }
}

TEST_ON_EACH_KERNEL(EveryThreadIsWarnedOfAnOverfullFilter) {
  Shared *shared = MakeShared(FILTER(.keys = kKeys / 2, .flags = BLOOM_FLAG_CONCURRENT));
  RunWithoutMistakes(Overfill, shared);
  assert_holds(&shared->bf, 0, kKeys);
  FreeShared(shared);
}

static void Read(size_t thread, void *context) {
  Shared *shared = context;
  BloomFilterStats stats = {.struct_size = sizeof stats};
  BloomFilter copy;
  shared->mistakes += !FindsAll(shared, shared->keys + thread);
  shared->mistakes +=
      BloomFilterGetStats(&shared->bf, &stats) + BloomFilterCopy(&copy, &shared->bf);
  shared->mistakes += BitmapCount(&shared->bm) != 0;
  BloomFilterDestroy(&copy);
}

TEST_ON_EACH_KERNEL(AnyObjectTakesManyReaders) {
  FOR_EACH(Variant, variant, kVariants) {
    Shared *shared = MakeShared(MakeVariant(variant, 1000));
    assert_ok(InsertRange(&shared->bf, 0, 1000));
    RunWithoutMistakes(Read, shared);
    FreeShared(shared);
  }
}

static void RaceToSet(size_t thread, void *context) {
  (void)thread;
  Shared *shared = context;
  for (size_t i = 0; i < kEach; ++i) {
    int was_set = -1;
    if (i % kBatch == 0) MeetThreads();
    shared->mistakes += BitmapAtomicTestAndSet(&shared->bm, i, &was_set);
    shared->told_new[i] += !was_set;
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadWinsEachBit) {
  Shared *shared = MakeShared((BloomFilter){NULL});
  RunWithoutMistakes(RaceToSet, shared);
  for (size_t i = 0; i < kEach; ++i) assert_int_equal(atomic_load(&shared->told_new[i]), 1);
  assert_int_equal(BitmapCount(&shared->bm), kEach);
  FreeShared(shared);
}

/* Each thread has a bit of its own in one byte. */
static void Toggle(size_t thread, void *context) {
  Shared *shared = context;
  int mistakes = 0;
  for (int i = 0; i < 20001; ++i) {
    mistakes += BitmapAtomicTest(&shared->bm, thread) != i % 2;
    mistakes += (i % 2 == 0 ? BitmapAtomicSet : BitmapAtomicUnset)(&shared->bm, thread);
  }
  shared->mistakes += mistakes;
}

TEST_ON_EACH_KERNEL(NeighbouringBitsLoseNoWrite) {
  Shared *shared = MakeShared((BloomFilter){NULL});
  RunWithoutMistakes(Toggle, shared);
  assert_int_equal(BitmapCount(&shared->bm), THREADS);
  FreeShared(shared);
}
