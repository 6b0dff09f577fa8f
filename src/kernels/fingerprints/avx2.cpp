#include "kernels/fingerprints/scalar.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

namespace {

// For each set of a vector's eight slots, the shuffle that moves them to its front.
alignas(16) constexpr auto kPacking = [] {
  std::array<std::array<uint16_t, 8>, 256> shuffles{};
  for (size_t set = 0; set < shuffles.size(); ++set) {
    size_t packed = 0;
    for (unsigned slot = 0; slot < 8; ++slot) {
      shuffles[set][slot] = 0x8080;  // gives zeros
      if ((set >> slot & 1) != 0)
        shuffles[set][packed++] = static_cast<uint16_t>(0x100 + 0x202 * slot);
    }
  }
  return shuffles;
}();

}  // namespace

BLOOMKIT_TARGET_BEGIN("avx2,bmi,bmi2,popcnt")
#include "kernels/fingerprints/loops.h"
#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct Avx2Buckets : ScalarBuckets {
  using Slots = uint16_t __attribute__((vector_size(32)));
  using SignedSlots = int16_t __attribute__((vector_size(32)));

  // A bit for each slot of the two halves that is negative.
  static BLOOMKIT_INLINE uint32_t Signs(SignedSlots low, SignedSlots high) {
    const __m256i bytes = _mm256_packs_epi16(__m256i(low), __m256i(high));
    return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xd8)));
  }

  static BLOOMKIT_INLINE SignedSlots Matches(Slots slots, uint16_t slot) {
    return ((slots ^ slot) & (slots ^ -slots)) == 0;
  }

  static BLOOMKIT_INLINE uint32_t Candidates(const uint8_t *bucket, uint16_t slot) {
    return Signs(Matches(Load<Slots>(bucket), slot), Matches(Load<Slots>(bucket + 32), slot));
  }

  // Writes the whole line. A store whose address hung on the line's contents would hold up the
  // loads of the calls after it until the line had come from memory.
  static BLOOMKIT_INLINE void PutIfEmpty(uint8_t *bucket, uint32_t i, uint16_t slot) {
    constexpr Slots kNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Slots distance = kNumbers - static_cast<uint16_t>(i);
    const auto low = Load<Slots>(bucket);
    const auto high = Load<Slots>(bucket + 32);
    Store(bucket, low | (Slots((low | distance) == 0) & slot));
    Store(bucket + 32, high | (Slots((high | (distance + 16)) == 0) & slot));
  }

  static BLOOMKIT_INLINE Slots Rest(Slots slots) {
    return slots << 1 | (Slots(slots == kVoidSlot) & kVoidSlot);
  }

  static BLOOMKIT_INLINE void Pack(const uint8_t *slots, uint32_t wanted, uint8_t *bucket) {
    Store(bucket, Slots{});
    Store(bucket + 32, Slots{});
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < kCacheLine; at += 16, wanted >>= 8) {
      const auto shuffle = Load<__m128i>(&kPacking[wanted & 255]);
      Store(bucket, _mm_shuffle_epi8(Load<__m128i>(slots + at), shuffle));
      bucket += 2 * std::popcount(wanted & 255);
    }
  }

  static BLOOMKIT_INLINE SplitSlots Split(uint8_t *bucket, uint8_t *odd_child) {
    const auto low = Load<Slots>(bucket);
    const auto high = Load<Slots>(bucket + 32);
    const SplitSlots went{.even = ~Signs(SignedSlots(low - 1), SignedSlots(high - 1)),
                          .odd = Signs(SignedSlots(low), SignedSlots(high))};
    alignas(32) std::array<uint8_t, kCacheLine> rest;
    Store(rest.data(), Rest(low));
    Store(rest.data() + 32, Rest(high));
    Pack(rest.data(), went.even, bucket);
    Pack(rest.data(), went.odd, odd_child);
    return went;
  }
};

}  // namespace

constinit const FingerprintLoops FingerprintLoops::kAvx2 = MakeFingerprintLoops<Avx2Buckets>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
