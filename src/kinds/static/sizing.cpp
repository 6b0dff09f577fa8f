#include "kinds/static/sizing.h"

#include <bloomkit/library.h>

#include <cmath>

#include "kernels/ribbon/equation.h"

namespace bloomkit::core::ribbon {
namespace {

// More keys for each slot leave fewer slots empty, but send more look-ups on to the next layer.
constexpr uint64_t kKeysPer1000Slots = 1040;
constexpr uint64_t kBumpedPer1000Keys = 42;  // as measured at that load

// For so few keys, spare slots cost less than another layer would.
constexpr uint64_t kLastLayerKeys = 320;
constexpr uint64_t kLastLayerBucketKeys = 26;

constexpr uint64_t kHalf = uint64_t{1} << 63;

}  // namespace

FingerprintBudget::FingerprintBudget(double rate, uint64_t keys, bool wide) {
  const auto all = static_cast<uint64_t>(std::ldexp(rate, 64));
  const uint64_t collisions = wide ? 0 : keys;
  holds_ = collisions <= all / 2;
  chances_ = std::min(all - std::min(collisions, all / 2), kHalf);
}

uint32_t FingerprintBudget::columns() const {
  return static_cast<uint32_t>(std::countl_zero(chances_)) + 1;
}

// A look-up that ends in a short block passes twice as often. Only the first layer has any, so the
// rate holds whichever keys are bumped.
BloomStatus FingerprintBudget::ShapeFor(uint64_t keys, bool first_layer, Shape &shape) const {
  if (keys > kMaxKeys) return BLOOM_TOO_LARGE;
  const uint64_t buckets = keys <= kLastLayerKeys
                               ? std::max<uint64_t>(1, DivideUp(keys, kLastLayerBucketKeys))
                               : DivideUp(keys * 1000, kKeysPer1000Slots * kBlockSlots);
  shape.buckets = static_cast<uint32_t>(buckets);
  shape.columns = columns();
  const uint64_t short_share = first_layer ? chances_ << shape.columns : 0;
  shape.short_blocks = static_cast<uint32_t>(BlockOf(MultiplyHigh(short_share, shape.buckets)));
  return shape.bytes() <= BLOOM_MAX_TABLE_BYTES ? BLOOM_OK : BLOOM_TOO_LARGE;
}

bool IsSound(const Shape &shape) {
  return shape.buckets >= 1 && shape.buckets <= kMaxBuckets && shape.columns >= 1 &&
         shape.columns <= kMaxColumns &&
         shape.short_blocks <= (shape.columns == 1 ? 0 : shape.blocks());
}

BloomStatus ExpectedBytes(const FingerprintBudget &budget, uint64_t keys, uint64_t &bytes) {
  bytes = 0;
  do {
    Shape shape{};
    BLOOMKIT_TRY(budget.ShapeFor(keys, bytes == 0, shape));
    bytes += shape.bytes();
    keys = keys <= kLastLayerKeys ? 0 : keys * kBumpedPer1000Keys / 1000;
  } while (keys > 0);
  return BLOOM_OK;
}

}  // namespace bloomkit::core::ribbon
