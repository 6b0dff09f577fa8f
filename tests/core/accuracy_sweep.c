/* Prints the measured rate against the asked one, over all sizes, rates, kinds and key patterns.
 * Usage: accuracy_sweep [FEWEST_KEYS [MOST_KEYS [KIND]]]. Fails if any promise is broken. */
#include "fixtures/measure.h"

static const uint64_t kKeyCounts[] = {1,     3,      10,      100,      500,       1000,
                                      10000, 100000, 1000000, 10000000, 100000000, 1000000000};
static const double kRates[] = {0.5, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-9, 1e-12};

/* Enough for a thousand hits, or as many as time allows. Lower rates rest on the model. */
static uint64_t ProbesFor(double rate) {
  return rate < 1e-6 ? 0 : (uint64_t)fmin(fmax(1000 / rate, 1e6), 5e7);
}

static bool IsWorthRunning(Trial trial) {
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  const BloomStatus status =
      BloomFilterGetPlan(OPTIONS(.kind = trial.kind, .keys = trial.keys, .rate = trial.rate,
                                 .window = trial.kind == BLOOM_KIND_WINDOW ? 4 : 0),
                         &plan);
  if (status == BLOOM_TOO_LARGE && trial.kind == BLOOM_KIND_PARQUET) return false;
  if (plan.byte_size > UINT64_C(6) << 30) return false;
  if (trial.kind == BLOOM_KIND_PARQUET && trial.rate < 1e-7) return false;
  const bool is_main = trial.rate == 0.5 || trial.rate == 1e-2 || trial.rate == 1e-6;
  if (trial.keys < 1000000000) return is_main || trial.keys < 100000000;
  return trial.rate == 1e-2 || (is_main && trial.kind == BLOOM_KIND_BLOCKED);
}

/* Returns the failures. Slow cells take one pattern each, in turn. */
static int Sweep(uint32_t kind, uint64_t keys) {
  int failures = 0;
  for (size_t i = 0; i < COUNT_OF(kRates); ++i) {
    for (Pattern pattern = KEYS_SEQUENTIAL; pattern < PATTERN_COUNT; ++pattern) {
      const Trial trial = {kind, keys, kRates[i], pattern, ProbesFor(kRates[i])};
      const bool is_slow = keys >= 10000000 || trial.probes > 10000000;
      const bool is_its_turn = (i + kind + (size_t)log10((double)keys)) % PATTERN_COUNT == pattern;
      if ((is_slow && !is_its_turn) || !IsWorthRunning(trial)) continue;
      const Outcome outcome = Measure(trial);
      PrintOutcome(trial, outcome);
      failures += !KeptPromise(trial, outcome);
    }
  }
  return failures;
}

int main(int argc, char **argv) {
  const double fewest = argc > 1 ? strtod(argv[1], NULL) : 1;
  const double most = argc > 2 ? strtod(argv[2], NULL) : 1e9;
  int failures = 0;
  FOR_EACH(uint64_t, keys, kKeyCounts) FOR_EACH(uint32_t, kind, kRatedKinds) {
    const bool wanted = argc <= 3 || strcmp(argv[3], kKindNames[*kind]) == 0;
    if (wanted && (double)*keys >= fewest && (double)*keys <= most) failures += Sweep(*kind, *keys);
  }
  print_message("%d broken promises\n", failures);
  return failures != 0;
}
