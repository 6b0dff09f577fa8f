/* Measured rates against asked ones. Kernels agree bit for bit, so one of them will do. The long
 * version of this is accuracy_sweep.c. */
#include "fixtures/measure.h"

static void Check(Trial trial) {
  const Outcome outcome = Measure(trial);
  if (KeptPromise(trial, outcome)) return;
  PrintOutcome(trial, outcome);
  fail();
}

TEST(EveryKindKeepsItsRateOnEveryPattern) {
  const double rates[] = {0.5, 0.1, 1e-2, 1e-3};
  FOR_EACH(uint32_t, kind, kRatedKinds) FOR_EACH(double, rate, rates) {
    for (Pattern pattern = KEYS_SEQUENTIAL; pattern < PATTERN_COUNT; ++pattern) {
      Check((Trial){*kind, 30000, *rate, pattern, 100000 + (uint64_t)(400 / *rate)});
    }
  }
}

TEST(SeveralRoundsAreIndependent) {
  for (Pattern pattern = KEYS_SEQUENTIAL; pattern < PATTERN_COUNT; ++pattern) {
    Check((Trial){BLOOM_KIND_BLOCKED, 100000, 1e-4, pattern, 2000000});
  }
  Check((Trial){BLOOM_KIND_COUNTING, 100000, 1e-5, KEYS_SEQUENTIAL, 10000000});
  Check((Trial){BLOOM_KIND_BLOCKED, 100000, 1e-6, KEYS_STRIDED, 20000000});
}

TEST(TinyFiltersKeepTheirRate) {
  const double rates[] = {0.99, 0.5, 1e-2, 1e-4};
  const uint64_t counts[] = {1, 2, 3, 10, 40, 150, 500};
  FOR_EACH(uint32_t, kind, kRatedKinds)
  FOR_EACH(double, rate, rates) FOR_EACH(uint64_t, keys, counts) {
    Check((Trial){*kind, *keys, *rate, KEYS_SEQUENTIAL, 64000});
  }
}

/* Sampling cannot reach these, but the statistics work the rate out from the actual bits. */
TEST(LowRatesHoldByTheBitsThatAreSet) {
  for (uint64_t keys = 1; keys <= 500; keys += 1 + keys / 16) {
    Check((Trial){BLOOM_KIND_BLOCKED, keys, 1e-7, KEYS_SEQUENTIAL, 6400});
  }
  for (uint32_t kind = BLOOM_KIND_BLOCKED; kind <= BLOOM_KIND_COUNTING; ++kind) {
    for (uint64_t keys = 1; keys <= 100000; keys *= 10) {
      Check((Trial){kind, keys, 1e-12, KEYS_STRIDED, 6400});
    }
  }
}
