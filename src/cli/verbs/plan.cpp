// The verb that works out a filter's size, rate or keys.
#include <cmath>

#include "records/output.h"
#include "sets/filter_set.h"
#include "system/text.h"
#include "verbs/verbs.h"

namespace bloomkit::cli {
namespace {

// Narrows the range between a value that fits and one that does not, and returns the one that does.
template <class Fits>
double Bisect(double fitting, double failing, const Fits &fits) {
  for (int step = 0; step < 64; ++step) {
    const double middle = std::sqrt(fitting * failing);
    (fits(middle) ? fitting : failing) = middle;
  }
  return fitting;
}

// The library takes no budget for a static filter, so this searches for what fits it.
BloomStatus PlanStaticWithin(BloomFilterOptions wanted, BloomFilterPlan &plan) {
  const uint64_t budget = std::exchange(wanted.max_bytes, 0);
  const auto fits = [&](uint64_t keys, double rate) {
    wanted.keys = keys;
    wanted.rate = rate;
    return BloomFilterGetPlan(&wanted, &plan) == BLOOM_OK && plan.byte_size <= budget;
  };
  uint64_t keys = wanted.keys;
  double rate = wanted.rate;
  if (keys == 0) {
    keys = static_cast<uint64_t>(
        Bisect(1, 1e18, [&](double count) { return fits(static_cast<uint64_t>(count), rate); }));
  } else if (rate == 0) {
    rate = Bisect(0.5, BLOOM_MIN_RATE, [&](double tried) { return fits(keys, tried); });
  }
  return fits(keys, rate) ? BLOOM_OK : BLOOM_RATE_UNREACHABLE;
}

BloomFilterPlan PlanOf(BloomFilterOptions wanted) {
  BloomFilterPlan plan{};
  plan.struct_size = sizeof plan;
  const BloomStatus status = wanted.kind == BLOOM_KIND_STATIC && wanted.max_bytes != 0
                                 ? PlanStaticWithin(wanted, plan)
                                 : BloomFilterGetPlan(&wanted, &plan);
  if (wanted.max_bytes == 0 || (status != BLOOM_RATE_UNREACHABLE && status != BLOOM_INVALID_SIZE)) {
    Check(status, "plan");
    return plan;
  }
  std::string cause = SizeText(wanted.max_bytes) + " is too little";
  wanted.max_bytes = 0;
  wanted.keys = std::max<uint64_t>(wanted.keys, 1);
  if (BloomFilterGetPlan(&wanted, &plan) == BLOOM_OK) {
    cause += "; a rate of " + NumberText(plan.rate, 2) + " takes " + SizeText(plan.byte_size);
  }
  throw Error("--memory", cause);
}

}  // namespace

Exit Plan(const Options &options) {
  if (options.keys == 0 && options.memory == 0) throw Error("plan", "give --keys or --memory");
  BloomFilterOptions wanted = FilterOptions(options.kind, options.keys, options.rate);
  wanted.max_bytes = options.memory;
  const BloomFilterPlan plan = PlanOf(wanted);
  Report report;
  report.AddText("kind", BloomKindName(wanted.kind));
  report.AddCount("keys", plan.keys);
  report.AddNumber("rate", plan.rate);
  report.AddSize("size", plan.byte_size);
  report.AddNumber("bits_per_key",
                   8 * static_cast<double>(plan.byte_size) / static_cast<double>(plan.keys));
  Print(report.ToString(options.json));
  return Exit::kSuccess;
}

}  // namespace bloomkit::cli
