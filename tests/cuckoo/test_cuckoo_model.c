/* Random calls, against an exact model: a count for each spot, as docs/format.md defines spots. */
#include "cuckoo.h"
#include "files/fixtures/forge.h"

enum { kUniverse = 700, kMostInBatch = 150, kSteps = 60 };

typedef struct Spot {
  uint64_t even_bucket;
  uint64_t print;
} Spot;

static Spot SpotOf(BloomDigest digest, uint64_t buckets, uint64_t width) {
  const uint64_t hash = digest.low * 0x9e3779b97f4a7c15;
  const uint64_t first = ((hash >> 32) * buckets + ((hash & UINT32_MAX) * buckets >> 32)) >> 32;
  uint64_t print = (hash * buckets + digest.high) >> (64 - width);
  if (print == 0) print = 1;
  uint32_t mixed = (uint32_t)(print ^ print >> 32);
  const uint64_t product = mixed * UINT64_C(0x85ebca6b);
  mixed = (uint32_t)(product ^ product >> 16) * 0xc2b2ae35U;
  const uint64_t second = ((mixed * buckets >> 32 | 1) + buckets - first) % buckets;
  return (Spot){first % 2 == 0 ? first : second, print};
}

typedef struct Model {
  BloomFilter bf;
  uint64_t capacity;
  uint64_t random;
  size_t spot_of[kUniverse];  /* for each key, the first key that has its spot */
  uint64_t counts[kUniverse]; /* by spot */
} Model;

static void FindSpots(Model *model) {
  uint8_t *saved = SavedBytes(&model->bf);
  const uint64_t width = GetLittle(saved + kRoundsAt, 4);
  const uint64_t buckets = (GetLittle(saved + kBitsAt, 8) - 64) / (4 * width);
  free(saved);
  static Spot spots[kUniverse];
  for (size_t key = 0; key < kUniverse; ++key) {
    uint8_t bytes[8];
    PutLittle(bytes, sizeof bytes, KeyNumber(key));
    BloomDigest digest;
    assert_ok(BloomFilterGetDigestBytes(&model->bf, bytes, sizeof bytes, &digest));
    spots[key] = SpotOf(digest, buckets, width);
    size_t first = 0;
    while (memcmp(&spots[first], &spots[key], sizeof(Spot)) != 0) ++first;
    model->spot_of[key] = first;
  }
}

static BloomStatus ExpectedStatus(const Model *model) {
  uint64_t taken = 0;
  FOR_EACH(uint64_t, count, model->counts) taken += *count != 0;
  return taken > model->capacity ? BLOOM_OVERFULL : BLOOM_OK;
}

/* Removes take absent keys and false positives too, which the model follows exactly. */
static void ApplyBatch(Model *model, bool insert) {
  const size_t count = 1 + (size_t)RandomBelow(&model->random, kMostInBatch);
  const uint64_t range = NextRandom(&model->random) % 4 == 0 ? 20 : kUniverse;
  uint64_t keys[kMostInBatch];
  uint8_t expected[kMostInBatch];
  uint8_t results[kMostInBatch];
  for (size_t i = 0; i < count; ++i) {
    const size_t key = (size_t)RandomBelow(&model->random, range);
    uint64_t *held = &model->counts[model->spot_of[key]];
    keys[i] = KeyNumber(key);
    expected[i] = insert ? *held == 0 : *held != 0;
    *held = insert ? *held + 1 : *held - expected[i];
  }
  if (insert) {
    assert_status(BloomFilterInsertIsNewManyU64(&model->bf, keys, count, results),
                  ExpectedStatus(model));
  } else {
    assert_status(BloomFilterRemoveManyU64(&model->bf, keys, count, results),
                  memchr(expected, 0, count) == NULL ? BLOOM_OK : BLOOM_NOT_FOUND);
  }
  assert_same_bytes(results, expected, count);
}

static void Reload(Model *model) {
  uint8_t *saved = SavedBytes(&model->bf);
  const size_t size = (size_t)BloomFilterSavedSize(&model->bf);
  BloomFilterDestroy(&model->bf);
  assert_ok(BloomFilterLoadBuffer(&model->bf, saved, size, NULL));
  free(saved);
}

static void MergeIntoAnEmptyFilter(Model *model) {
  BloomFilter merged = CopyOf(&model->bf);
  assert_ok(BloomFilterClear(&merged));
  assert_status(BloomFilterMerge(&merged, &model->bf), ExpectedStatus(model));
  BloomFilterDestroy(&model->bf);
  model->bf = merged;
}

static void AssertAgrees(const Model *model, const uint64_t *keys) {
  uint8_t results[kUniverse];
  assert_ok(BloomFilterIsExistManyU64(&model->bf, keys, kUniverse, results));
  for (size_t key = 0; key < kUniverse; ++key) {
    const uint64_t held = model->counts[model->spot_of[key]];
    assert_int_equal(OccurrencesOf(&model->bf, key), held);
    assert_int_equal(results[key], held != 0);
    assert_int_equal(BloomFilterIsExistU64(&model->bf, keys[key]), held != 0);
  }
  assert_int_equal(IsOverfull(&model->bf), ExpectedStatus(model) == BLOOM_OVERFULL);
}

/* Halving the rate adds a bit to the prints, so this takes in every width. */
TEST_ON_EACH_KERNEL(EveryWidthFollowsTheModel) {
  uint64_t *keys = MakeRange(0, kUniverse);
  for (int halvings = 0; halvings <= 58; ++halvings) {
    static Model model;
    model = (Model){.capacity = halvings % 3 == 0 ? 150 : 400, .random = (uint64_t)halvings};
    model.bf = CUCKOO(.keys = model.capacity, .rate = ldexp(0.3, -halvings));
    FindSpots(&model);
    for (int step = 0; step < kSteps; ++step) {
      /* The filter fills, and then drains. */
      const uint64_t choice = RandomBelow(&model.random, 12);
      if (choice == 10) Reload(&model);
      if (choice == 11) MergeIntoAnEmptyFilter(&model);
      ApplyBatch(&model, choice < (step < kSteps / 2 ? 10U : 2U));
      if (step % 3 == 2) AssertAgrees(&model, keys);
    }
    BloomFilterDestroy(&model.bf);
  }
  free(keys);
}
