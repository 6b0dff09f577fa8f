/* Each bad call on a filter gets its own status, and changes nothing. See also test_options.c. */
#include "fixtures/key_forms.h"

enum { kCount = 300 };

typedef struct Subject {
  BloomFilter bf;
  BloomFilter before;
  Keys keys; /* all in a counting filter, so that a remove would show; in no other */
  uint8_t results[kCount];
} Subject;

static void ForEachVariant(void (*check)(Subject *subject)) {
  FOR_EACH(Variant, variant, kVariants) {
    Subject subject = {.bf = MakeVariant(variant, 1000)};
    subject.keys = MakeKeys(&subject.bf, (KeyShape){kCount, 10000, 8, 8, false}, 1);
    assert_ok(InsertRange(&subject.bf, 0, 200));
    if (variant->options.kind == BLOOM_KIND_COUNTING) {
      assert_ok(Apply(&subject.bf, OP_INSERT, MANY_U64, &subject.keys, NULL));
    }
    subject.before = CopyOf(&subject.bf);
    check(&subject);
    assert_same_filter(&subject.bf, &subject.before);
    BloomFilterDestroy(&subject.bf);
    BloomFilterDestroy(&subject.before);
    FreeKeys(&subject.keys);
  }
}

/* Every operation that the kind has. A single look-up has no status, and answers 0. */
static void CheckEachOperation(Subject *subject, BloomFilter *bf, Form form, const Keys *keys,
                               BloomStatus expected) {
  const bool counts = StatsOf(&subject->bf).kind == BLOOM_KIND_COUNTING;
  for (Operation op = OP_INSERT; op < (counts ? OP_COUNT : OP_REMOVE); ++op) {
    const bool is_predicate = op == OP_IS_EXIST && form < MANY_STRINGS;
    memset(subject->results, 7, kCount);
    assert_status(Apply(bf, op, form, keys, subject->results), is_predicate ? BLOOM_OK : expected);
    if (is_predicate || op != OP_REMOVE || form >= MANY_STRINGS) {
      assert_int_equal(subject->results[0], is_predicate ? 0 : 7);
    }
  }
}

static void CheckWholeFilterWrites(BloomFilter *bf, const BloomFilter *other,
                                   BloomStatus expected) {
  assert_status(BloomFilterClear(bf), expected);
  assert_status(BloomFilterFill(bf), expected);
  assert_status(BloomFilterShrink(bf, 0.5), expected);
  assert_status(BloomFilterMerge(bf, other), expected);
  assert_status(BloomFilterIntersect(bf, other), expected);
}

static void CheckMissingHandle(Subject *subject, BloomFilter *missing) {
  for (Form form = ONE_STRING; form < FORM_COUNT; ++form) {
    CheckEachOperation(subject, missing, form, &subject->keys, BLOOM_NULL_ARGUMENT);
  }
  CheckWholeFilterWrites(missing, &subject->bf, BLOOM_NULL_ARGUMENT);
  BloomFilterStats stats = {.struct_size = sizeof stats};
  BloomFilter copy = subject->bf;
  BloomDigest digest;
  uint64_t at_most = 0;
  double keys = 0;
  const BloomStatus statuses[] = {
      BloomFilterCopy(&copy, missing),
      BloomFilterGetStats(missing, &stats),
      BloomFilterGetDigestBytes(missing, "a", 1, &digest),
      BloomFilterOccurrencesU64(missing, 1, &at_most),
      BloomFilterMerge(&subject->bf, missing),
      BloomFilterIntersect(&subject->bf, missing),
      BloomFilterEstimateUnion(missing, &subject->bf, &keys),
      BloomFilterEstimateIntersection(&subject->bf, missing, &keys),
  };
  FOR_EACH(BloomStatus, status, statuses) assert_status(*status, BLOOM_NULL_ARGUMENT);
  assert_null(copy.impl);
  assert_int_equal(BloomFilterByteSize(missing), 0);
  BloomFilterDestroy(missing);
}

static void CheckMissingHandles(Subject *subject) {
  BloomFilter destroyed = CopyOf(&subject->bf);
  BloomFilterDestroy(&destroyed);
  CheckMissingHandle(subject, &destroyed);
  CheckMissingHandle(subject, NULL);
  assert_status(BloomFilterCopy(&subject->bf, &subject->bf), BLOOM_INCOMPATIBLE);
}

TEST_ON_EACH_KERNEL(NullAndDestroyedHandles) { ForEachVariant(CheckMissingHandles); }

static void CheckNullKeys(Subject *subject) {
  BloomFilter *bf = &subject->bf;
  const Keys one = {.count = 1, .strs = (char *[]){NULL}, .slices = (BloomSlice[]){{NULL, 1}}};
  CheckEachOperation(subject, bf, ONE_STRING, &one, BLOOM_NULL_ARGUMENT);
  CheckEachOperation(subject, bf, ONE_BYTES, &one, BLOOM_NULL_ARGUMENT);
  CheckEachOperation(subject, bf, ONE_DIGEST, &one, BLOOM_NULL_ARGUMENT);
  for (Form form = MANY_STRINGS; form < FORM_COUNT; ++form) {
    CheckEachOperation(subject, bf, form, &(Keys){.count = 1, .width = 1}, BLOOM_NULL_ARGUMENT);
    CheckEachOperation(subject, bf, form, &(Keys){.count = 0}, BLOOM_OK);
    assert_ok(Apply(bf, OP_INSERT_IS_NEW, form, &(Keys){.count = 0}, NULL));
    assert_ok(Apply(bf, OP_IS_EXIST, form, &(Keys){.count = 0}, NULL));
  }

  Keys no_data = subject->keys;
  no_data.data = NULL;
  CheckEachOperation(subject, bf, MANY_BYTES, &no_data, BLOOM_NULL_ARGUMENT);
  CheckEachOperation(subject, bf, MANY_BYTES32, &no_data, BLOOM_NULL_ARGUMENT);

  /* Only the last key is bad, and the others must not be used. */
  Keys *keys = &subject->keys;
  free(keys->strs[kCount - 1]);
  keys->strs[kCount - 1] = NULL;
  keys->slices[kCount - 1].data = NULL;
  CheckEachOperation(subject, bf, MANY_STRINGS, keys, BLOOM_NULL_ARGUMENT);
  CheckEachOperation(subject, bf, MANY_SLICES, keys, BLOOM_NULL_ARGUMENT);
}

TEST_ON_EACH_KERNEL(NullKeys) { ForEachVariant(CheckNullKeys); }

static void CheckNullOutputs(Subject *subject) {
  BloomFilter *bf = &subject->bf;
  for (Form form = ONE_STRING; form < FORM_COUNT; ++form) {
    assert_status(Apply(bf, OP_INSERT_IS_NEW, form, &subject->keys, NULL), BLOOM_NULL_ARGUMENT);
    if (form < MANY_STRINGS) continue;
    assert_status(Apply(bf, OP_IS_EXIST, form, &subject->keys, NULL), BLOOM_NULL_ARGUMENT);
  }
  BloomDigest digest;
  uint64_t at_most = 0;
  const BloomStatus statuses[] = {
      BloomFilterInit(NULL),
      BloomFilterCopy(NULL, bf),
      BloomFilterGetStats(bf, NULL),
      BloomFilterGetPlan(OPTIONS(.keys = 1), NULL),
      BloomFilterGetDigestBytes(bf, "a", 1, NULL),
      BloomFilterGetDigestBytes(bf, NULL, 1, &digest),
      BloomFilterOccurrences(bf, "a", NULL),
      BloomFilterOccurrences(bf, NULL, &at_most),
      BloomFilterOccurrencesBytes(bf, NULL, 1, &at_most),
      BloomFilterOccurrencesDigest(bf, NULL, &at_most),
      BloomFilterEstimateUnion(bf, bf, NULL),
      BloomFilterEstimateIntersection(bf, bf, NULL),
  };
  FOR_EACH(BloomStatus, status, statuses) assert_status(*status, BLOOM_NULL_ARGUMENT);
}

TEST_ON_EACH_KERNEL(NullOutputs) { ForEachVariant(CheckNullOutputs); }

static void CheckOffsets(Subject *subject) {
  Keys *keys = &subject->keys;
  const size_t places[] = {0, 1, 7, 8, 64, kCount - 1};
  const uint64_t jumps[] = {9, UINT32_MAX / 2 + 100, UINT64_MAX / 2 + UINT32_MAX / 2};
  FOR_EACH(size_t, at, places) FOR_EACH(uint64_t, jump, jumps) {
    keys->offsets[*at] += *jump;
    keys->offsets32[*at] += (uint32_t)*jump;
    CheckEachOperation(subject, &subject->bf, MANY_BYTES, keys, BLOOM_INVALID_OFFSETS);
    CheckEachOperation(subject, &subject->bf, MANY_BYTES32, keys, BLOOM_INVALID_OFFSETS);
    keys->offsets[*at] -= *jump;
    keys->offsets32[*at] -= (uint32_t)*jump;
  }
}

TEST_ON_EACH_KERNEL(DecreasingOffsets) { ForEachVariant(CheckOffsets); }

static void CheckView(Subject *subject) {
  if (StatsOf(&subject->bf).flags & BLOOM_FLAG_OWN_HASH) return;
  uint8_t *bytes = SavedBytes(&subject->bf);
  BloomFilter view;
  assert_ok(BloomFilterView(&view, bytes, (size_t)BloomFilterSavedSize(&subject->bf), NULL));
  const Operation writes[] = {OP_INSERT, OP_INSERT_IS_NEW, OP_REMOVE};
  FOR_EACH(Operation, op, writes) {
    for (Form form = ONE_STRING; form < FORM_COUNT; ++form) {
      assert_status(Apply(&view, *op, form, &subject->keys, subject->results), BLOOM_READ_ONLY);
    }
  }
  CheckWholeFilterWrites(&view, &subject->bf, BLOOM_READ_ONLY);
  assert_true(StatsOf(&view).flags & BLOOM_FLAG_READ_ONLY);
  assert_same_filter(&view, &subject->bf);
  BloomFilterDestroy(&view);
  free(bytes);
}

TEST_ON_EACH_KERNEL(ViewsAreReadOnly) { ForEachVariant(CheckView); }
