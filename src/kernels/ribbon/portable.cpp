#include "kernels/ribbon/generic.h"

namespace bloomkit::core::ribbon {
namespace {

struct Portable : OneKey {
  // Halves each field of both words, keeping its parity, and interleaves them.
  template <unsigned kHalf>
  static BLOOMKIT_INLINE uint64_t Fold(uint64_t a, uint64_t b) {
    constexpr uint64_t kLow = UINT64_MAX / ((uint64_t{1} << kHalf) + 1);
    return ((a ^ a >> kHalf) & kLow) | ((b ^ b << kHalf) & ~kLow);
  }

  static BLOOMKIT_INLINE uint8_t Parities(const uint8_t *first, const uint8_t *second,
                                          const uint64_t *coefficients) {
    constexpr uint64_t kTwice = 0x100000001;
    const uint64_t of_first = (*coefficients & UINT32_MAX) * kTwice;
    const uint64_t of_second = (*coefficients >> 32) * kTwice;
    const auto two_columns = [&](size_t at) {
      return (LoadLittle(first + at) & of_first) ^ (LoadLittle(second + at) & of_second);
    };
    // The bytes are those of columns 0, 2, 4, 6, 1, 3, 5 and 7; the product puts them in order.
    uint64_t bytes = Fold<8>(Fold<16>(two_columns(0), two_columns(16)),
                             Fold<16>(two_columns(8), two_columns(24)));
    bytes ^= bytes >> 4;
    bytes ^= bytes >> 2;
    bytes ^= bytes >> 1;
    return static_cast<uint8_t>((bytes & 0x0101010101010101) * 0x0104104002082080 >> 56);
  }
};

}  // namespace

constinit const Loops Loops::kPortable = MakeLoops<Scalar, Portable>();

}  // namespace bloomkit::core::ribbon
