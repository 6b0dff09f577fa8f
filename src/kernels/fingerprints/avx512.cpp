#include "kernels/fingerprints/scalar.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512)
#include "kernels/fingerprints/loops.h"
#include "kernels/isa/avx512.h"

namespace bloomkit::core {
namespace {

struct Avx512Buckets {
  using Words = Avx512::Words;
  using Slots = uint16_t __attribute__((vector_size(64)));

  static BLOOMKIT_INLINE Words MultiplyHigh(Words a, Words b) {
    const Words first = Avx512::MultiplyHalves(a >> 32, b) + (Avx512::MultiplyHalves(a, b) >> 32);
    const Words second = Avx512::MultiplyHalves(a, b >> 32) + (first & UINT32_MAX);
    return Avx512::MultiplyHalves(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
  }

  // NextHash itself is compiled for no instruction set, and so cannot return such a vector.
  static BLOOMKIT_INLINE Words Remix(Words low, Words high) {
    return (low ^ low >> 32) * 0x9e3779b97f4a7c15 + high;
  }

  // FingerprintOf and RowOf, for eight keys at once.
  template <bool kChecked>
  static BLOOMKIT_INLINE void Locate(const FingerprintView &view, Digests digests, size_t count,
                                     RunPlaces &places) {
    static_assert(kRunKeys % 8 == 0);  // whole vectors are stored
    constexpr uint64_t kTop = uint64_t{1} << 63;
    for (size_t i = 0; i < count; i += 8) {
      const auto lanes = static_cast<__mmask8>(count - i < 8 ? (1U << (count - i)) - 1 : 255);
      Words high{};
      if (digests.highs != nullptr)
        high = Words(_mm512_maskz_loadu_epi64(lanes, digests.highs + i));
      const Words x = Remix(Words(_mm512_maskz_loadu_epi64(lanes, digests.lows + i)), high);
      const Words sixth = MultiplyHigh(x, Words{} + 0xaaaaaaaaaaaaaaab) >> 2;
      const Words point = kTop | MultiplyHigh(x, UINT64_MAX / 3 + sixth);
      const Words bits = point >> (view.shift + Words(point < view.split_below));  // true is -1
      const Words node = bits >> 16;
      const Words row = node >> Avx512::PopCount(node ^ (node - 1));
      Store(&places.rows[i], _mm512_cvtepi64_epi32(__m512i(row)));
      Store(&places.slots[i], _mm512_cvtepi64_epi16(__m512i(bits | 1)));
      if (kChecked)
        Store(&places.checks[i], (kTop | Remix(x, high) >> 1) >> (64 - view.check_width));
    }
  }

  static BLOOMKIT_INLINE uint32_t Candidates(const uint8_t *bucket, uint16_t slot) {
    const auto slots = Load<Slots>(bucket);
    const auto wrong = __m512i((slots ^ slot) & (slots ^ -slots));
    return _mm512_testn_epi16_mask(wrong, wrong);
  }

  // Writes the whole line, for the reason that avx2.cpp gives.
  static BLOOMKIT_INLINE void PutIfEmpty(uint8_t *bucket, uint32_t i, uint16_t slot) {
    const auto slots = Load<__m512i>(bucket);
    const __mmask32 empty = _mm512_mask_testn_epi16_mask(1U << i, slots, slots);
    Store(bucket, _mm512_mask_set1_epi16(slots, empty, static_cast<int16_t>(slot)));
  }

  static BLOOMKIT_INLINE SplitSlots Split(uint8_t *bucket, uint8_t *odd_child) {
    const auto slots = Load<Slots>(bucket);
    const SplitSlots went{.even = ~_mm512_movepi16_mask(__m512i(slots - 1)),
                          .odd = _mm512_movepi16_mask(__m512i(slots))};
    const auto rest = __m512i(slots == kVoidSlot ? slots : slots << 1);
    Store(bucket, _mm512_maskz_compress_epi16(went.even, rest));
    Store(odd_child, _mm512_maskz_compress_epi16(went.odd, rest));
    return went;
  }
};

}  // namespace

constinit const FingerprintLoops FingerprintLoops::kAvx512 = MakeFingerprintLoops<Avx512Buckets>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
