/* Merging many growing filters, or the same ones many times. */
#include "core/fixtures/filters.h"

enum { kPart = 10000 };

static BloomStatus MergePart(BloomFilter *total, size_t part, uint64_t guess, double rate) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = guess, .rate = rate);
  assert_ok(InsertRange(&bf, part * kPart, kPart));
  const BloomStatus status = BloomFilterMerge(total, &bf);
  BloomFilterDestroy(&bf);
  return status;
}

/* Two full tables in one have a rate of about 1e-5, and three of a hundred times that. */
TEST(PastTheLimitTablesAreSharedEvenly) {
  BloomFilter total = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 1e-9);
  for (size_t parts = 1; parts <= 2 * BLOOM_MAX_MERGED_TABLES; ++parts) {
    assert_stored(MergePart(&total, parts - 1, kPart, 1e-9));
    const size_t shared = parts > BLOOM_MAX_MERGED_TABLES ? parts - BLOOM_MAX_MERGED_TABLES : 0;
    assert_between(StatsOf(&total).present_rate, 0, 1e-8 + 2e-5 * (double)shared);
  }
  BloomFilter loaded = Reopened(&total);
  assert_holds(&loaded, 0, 2 * BLOOM_MAX_MERGED_TABLES * kPart);
  assert_status(InsertRange(&loaded, 0, 1), BLOOM_OVERFULL);
  BloomFilterDestroy(&total);
  BloomFilterDestroy(&loaded);
}

/* The header's two ways. */
TEST(ManyPartsCanKeepTheRate) {
  enum { kParts = 40 };
  for (int knows_total = 0; knows_total < 2; ++knows_total) {
    const uint64_t guess = knows_total ? kParts * kPart : 0;
    const double rate = knows_total ? 0.01 : 0.01 / kParts;
    BloomFilter total = FILTER(.kind = BLOOM_KIND_GROWING, .keys = guess, .rate = rate);
    for (size_t part = 0; part < kParts; ++part)
      assert_stored(MergePart(&total, part, guess, rate));
    assert_ok(BloomFilterSetRate(&total, 0.01));
    assert_holds(&total, 0, kParts * kPart);
    assert_rate_at_most(&total, 0.01, 100000);
    BloomFilterDestroy(&total);
  }
}

/* Two workers fill their guesses and go beyond. The total may have a guess and keys of its own. */
TEST(MergingAWorkerAgainAddsOnlyItsNewKeys) {
  enum { kRounds = 30, kEachRound = 1000, kGuess = 25 * kEachRound };
  const uint64_t guesses[] = {0, 500, kGuess};
  FOR_EACH(uint64_t, guess, guesses) {
    BloomFilter total = FILTER(.kind = BLOOM_KIND_GROWING, .keys = *guess);
    BloomFilter workers[] = {FILTER(.kind = BLOOM_KIND_GROWING, .keys = kGuess),
                             FILTER(.kind = BLOOM_KIND_GROWING, .keys = kGuess)};
    size_t held = 100;
    assert_ok(InsertRange(&total, 0, held));
    for (size_t turn = 0; turn < 2 * kRounds; ++turn, held += kEachRound) {
      assert_ok(InsertRange(&workers[turn % 2], held, kEachRound));
      assert_stored(BloomFilterMerge(&total, &workers[turn % 2]));
    }
    assert_holds(&total, 0, held);
    /* A total with the workers' guess fills its own table first, and so holds those keys twice. */
    const double most = *guess == kGuess ? 1.5 : 1.05;
    assert_between(StatsOf(&total).estimated_keys, 0.95 * (double)held, most * (double)held);
    assert_between(BloomFilterByteSize(&total), 0,
                   most * 2 * (double)BloomFilterByteSize(&workers[0]));
    assert_between(StatsOf(&total).present_rate, 0, 0.01);
    BloomFilterDestroy(&total);
    BloomFilterDestroy(&workers[0]);
    BloomFilterDestroy(&workers[1]);
  }
}

/* It has counted no key, and the loose rate makes its status BLOOM_OK. */
TEST(AFilledFilterBringsEveryKey) {
  for (int way = 0; way < 4; ++way) {
    BloomFilter filled =
        FILTER(.kind = BLOOM_KIND_GROWING, .flags = way & 1 ? BLOOM_FLAG_CONCURRENT : 0);
    BloomFilter total = FILTER(.kind = BLOOM_KIND_GROWING, .keys = way & 2 ? 100 : 0);
    assert_ok(BloomFilterFill(&filled));
    assert_stored(BloomFilterInsert(&filled, "key"));
    assert_ok(BloomFilterSetRate(&filled, 0.9999999));
    assert_status(BloomFilterMerge(&total, &filled), BLOOM_OVERFULL);
    assert_true(BloomFilterIsExist(&total, "key"));
    assert_holds(&total, 0, 1000);
    BloomFilterDestroy(&filled);
    BloomFilterDestroy(&total);
  }
}

TEST(AFilterThatWasFullWhenThreadsCameHoldsItsRateAfterClear) {
  static const uint32_t kKinds[] = {BLOOM_KIND_GROWING, BLOOM_KIND_WINDOW};
  FOR_EACH(uint32_t, kind, kKinds) {
    BloomFilter bf = FILTER(.kind = *kind, .keys = 1000, .rate = 1e-9,
                            .window = *kind == BLOOM_KIND_WINDOW ? 100 : 0);
    assert_ok(BloomFilterFill(&bf));
    uint8_t *bytes = SavedBytes(&bf);
    const size_t size = (size_t)BloomFilterSavedSize(&bf);
    BloomFilterDestroy(&bf);
    const BloomOpenOptions options = {.struct_size = sizeof options,
                                      .flags = BLOOM_FLAG_CONCURRENT};
    assert_ok(BloomFilterLoadBuffer(&bf, bytes, size, &options));
    assert_ok(BloomFilterClear(&bf));
    assert_ok(InsertRange(&bf, 0, 2000));
    assert_between(StatsOf(&bf).present_rate, 0, 1e-9);
    BloomFilterDestroy(&bf);
    free(bytes);
  }
}
