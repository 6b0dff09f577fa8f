/* Nobody can tell that plain inserts wait in a queue. Two filters get the same calls, but in the
 * model each insert is followed by another call, so that it never sees a run of them. */
#include <inttypes.h>
#include <stdio.h>

#include "kinds.h"

/* Enough that every kind's table is large enough to have a queue. */
enum { kCapacity = 120000 };

typedef struct Twins {
  BloomFilter queued;
  BloomFilter model;
  uint64_t seed;
  uint64_t keys; /* so many have been inserted: the numbers below it */
  uint64_t time;
  bool crowds; /* whether digests fall in one part of the table */
  size_t overfull_inserts;
} Twins;

static BloomDigest DigestFor(const Twins *twins, uint64_t number) {
  const uint64_t low = NextRandom(&number);
  return (BloomDigest){twins->crowds ? low >> 5 : low, NextRandom(&number)};
}

/* Each number has one form of key. */
static BloomStatus Insert(const Twins *twins, BloomFilter *bf, uint64_t number) {
  const BloomDigest digest = DigestFor(twins, number);
  char text[32];
  switch (number % 8) {
    case 0: (void)sprintf(text, "Key %" PRIu64, number); return BloomFilterInsert(bf, text);
    case 1: return BloomFilterInsertBytes(bf, &number, sizeof number);
    case 2: return BloomFilterInsertU64(bf, number);
    case 3: return BloomFilterInsertManyU64(bf, &number, 1);
    default: return BloomFilterInsertDigest(bf, &digest);
  }
}

static void InsertRun(Twins *twins, uint64_t length) {
  for (uint64_t i = 0; i < length; ++i) {
    const uint64_t number = i % 16 == 15 ? RandomBelow(&twins->seed, twins->keys) : twins->keys++;
    const BloomStatus status = Insert(twins, &twins->model, number);
    BloomFilterGetLabel(&twins->model);
    assert_status(Insert(twins, &twins->queued, number), status);
    twins->overfull_inserts += status == BLOOM_OVERFULL;
  }
}

static uint64_t Mixed(BloomStatus status, uint64_t answer) {
  return (uint64_t)status << 56 ^ answer;
}

static uint64_t SumOfStats(const BloomFilter *bf) {
  const BloomFilterStats stats = StatsOf(bf);
  return OwnHash(&stats, sizeof stats, NULL);
}

/* A file ends in its checksum. */
static uint64_t SumOfBytes(const BloomFilter *bf) {
  const size_t size = (size_t)BloomFilterSavedSize(bf);
  uint8_t *bytes = NEW_ARRAY(uint8_t, size + 8);
  const BloomStatus status = BloomFilterSaveBuffer(bf, bytes, size);
  const uint64_t sum = status == BLOOM_OK ? OwnHash(bytes + size - 8, 8, NULL) : 0;
  free(bytes);
  return Mixed(status, sum);
}

/* A call on two filters, with this one on either side. */
static uint64_t CallOnPair(BloomFilter *bf, BloomFilter *other, uint64_t call) {
  double keys = 0;
  BloomStatus status = BLOOM_OK;
  switch (call) {
    case 0: status = BloomFilterMerge(bf, other); break;
    case 1: status = BloomFilterMerge(other, bf); break;
    case 2: status = BloomFilterIntersect(other, bf); break;
    case 3: status = BloomFilterEstimateUnion(other, bf, &keys); break;
    case 4: status = BloomFilterEstimateIntersection(bf, other, &keys); break;
    default: BloomFilterDestroy(other); status = BloomFilterCopy(other, bf);
  }
  return Mixed(status, (uint64_t)keys + SumOfStats(other));
}

enum { kCallsOnKeys = 11, kCalls = kCallsOnKeys + 14 };

/* Makes a call on the latest keys, and returns all that it tells. */
static uint64_t CallOnKeys(const Twins *twins, BloomFilter *bf, uint64_t call) {
  BloomDigest digests[40];
  uint8_t answers[40] = {0};
  for (size_t i = 0; i < 40; ++i) digests[i] = DigestFor(twins, (twins->keys - 8 * i - 8) | 7);
  const uint64_t integer = ((twins->keys - 8) & ~UINT64_C(7)) + 2;
  const size_t count = twins->keys % 2 == 0 ? 40 : 3;
  int is_new = 0;
  uint64_t told = 0;
  BloomStatus status = BLOOM_OK;
  switch (call) {
    case 0: told = (uint64_t)BloomFilterIsExistDigest(bf, digests); break;
    case 1: told = (uint64_t)BloomFilterIsExistU64(bf, integer); break;
    case 2: status = BloomFilterIsExistInEachU64(bf, 1, integer, answers); break;
    case 3: status = BloomFilterInsertIsNewU64(bf, integer, &is_new); break;
    case 4: status = BloomFilterIsExistManyDigests(bf, digests, count, answers); break;
    case 5: status = BloomFilterInsertIsNewManyDigests(bf, digests, count, answers); break;
    case 6: status = BloomFilterInsertManyDigests(bf, digests, count); break;
    case 7: status = BloomFilterRemoveDigest(bf, digests); break;
    case 8: status = BloomFilterRemoveManyDigests(bf, digests, count, answers); break;
    case 9: status = BloomFilterOccurrencesDigest(bf, digests, &told); break;
    default: BloomFilterPrefetchU64(bf, integer);
  }
  return Mixed(status, told + (uint64_t)is_new + OwnHash(answers, sizeof answers, NULL));
}

static uint64_t Call(const Twins *twins, BloomFilter *bf, BloomFilter *other, uint64_t call) {
  if (call < kCallsOnKeys) return CallOnKeys(twins, bf, call);
  switch (call - kCallsOnKeys) {
    case 0: return SumOfStats(bf);
    case 1: return SumOfBytes(bf);
    case 2: return BloomFilterByteSize(bf);
    case 3: return (uint64_t)BloomFilterAdvance(bf, twins->time);
    case 4: return (uint64_t)BloomFilterSetRate(bf, 0.02);
    case 5: return (uint64_t)BloomFilterSetLabel(bf, "note");
    case 6: return BloomFilterParquetSize(bf);
    case 7: return BloomFilterSavedSize(bf);
    default: return CallOnPair(bf, other, call - kCallsOnKeys - 8);
  }
}

/* The calls that undo or end the filling, each straight after a run. */
static BloomStatus LastCall(BloomFilter *bf, int call) {
  switch (call) {
    case 0: return BloomFilterClear(bf);
    case 1: return BloomFilterShrink(bf, 0.3);
    case 2: return BloomFilterFill(bf);
    default: return BloomFilterFreeze(bf);
  }
}

static void CheckKind(const BloomFilterOptions *kind, uint64_t seed) {
  const uint64_t singles = kind->rate < 1e-5 ? kCapacity : 2 * kCapacity;
  /* A blocked filter must be larger, so most of its keys come in a batch first. */
  const size_t batch = kind->kind != BLOOM_KIND_BLOCKED ? 0
                       : kind->rate < 1e-5              ? 3 * kCapacity
                                                        : 7 * kCapacity;
  const uint64_t capacity = batch > 0 ? batch : singles / 2;
  const uint32_t type = seed % 3 == 0 ? BLOOM_KEYS_CASEFOLD : BLOOM_KEYS_UNTYPED;
  BloomFilter empty = MakeKind(kind, Grows(kind) && seed % 2 == 0 ? 0 : capacity, type);
  Twins twins = {
      .queued = CopyOf(&empty), .model = CopyOf(&empty), .seed = seed, .crowds = seed % 4 == 1};
  assert_ok(InsertRange(&twins.queued, ABSENT, batch));
  assert_ok(InsertRange(&twins.model, ABSENT, batch));
  for (uint64_t step = seed; twins.keys < singles; ++step) {
    InsertRun(&twins, 400 + RandomBelow(&twins.seed, step % 4 == 0 ? 12000 : 1000));
    twins.time += step % 3;
    const uint64_t call = step * 7 % kCalls;
    BloomFilter others[] = {CopyOf(&empty), CopyOf(&empty)};
    if (Call(&twins, &twins.queued, &others[0], call) !=
        Call(&twins, &twins.model, &others[1], call)) {
      fail_msg("%s, seed %d: call %d differs", BloomKindName(kind->kind), (int)seed, (int)call);
    }
    BloomFilterDestroy(&others[0]);
    BloomFilterDestroy(&others[1]);
  }
  if (!Grows(kind) && kind->kind != BLOOM_KIND_STATIC) assert_true(twins.overfull_inserts > 0);
  for (int call = 0; call < 4; ++call) {
    assert_true(SumOfBytes(&twins.queued) == SumOfBytes(&twins.model));
    InsertRun(&twins, 1200);
    assert_status(LastCall(&twins.queued, call), LastCall(&twins.model, call));
  }
  assert_same_filter(&twins.queued, &twins.model);
  BloomFilterDestroy(&empty);
  BloomFilterDestroy(&twins.queued);
  BloomFilterDestroy(&twins.model);
}

TEST_ON_EACH_KERNEL(EveryCallAnswersAsIfNothingWaited) {
  static uint64_t seed = 0; /* each kernel gets other seeds */
  FOR_EACH(BloomFilterOptions, kind, kDigestKinds) {
    if (kind->flags == 0) CheckKind(kind, ++seed);
  }
  ++seed;
}
