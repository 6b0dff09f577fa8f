#include "kernels/ascii/loops.h"
#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512)
#include "kernels/ascii/generic.h"

namespace bloomkit::core {
namespace {

// A key of up to 64 bytes takes no branch.
BLOOMKIT_FLATTEN inline Letters Fold(BloomSlice text, uint8_t *folded) {
  const auto *bytes = static_cast<const uint8_t *>(text.data);
  uint64_t any_capitals = 0;
  uint64_t beyond_ascii = 0;
  const auto fold_run = [&](__m512i run) {
    beyond_ascii |= _mm512_movepi8_mask(run);
    const __mmask64 capitals =
        _mm512_cmplt_epu8_mask(_mm512_sub_epi8(run, _mm512_set1_epi8('A')), _mm512_set1_epi8(26));
    any_capitals |= capitals;
    _mm512_storeu_si512(folded,
                        _mm512_mask_add_epi8(run, capitals, run, _mm512_set1_epi8('a' - 'A')));
  };
  size_t left = text.size;
  for (; left > 64; left -= 64, bytes += 64, folded += 64) fold_run(_mm512_loadu_si512(bytes));
  fold_run(_mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, static_cast<uint32_t>(left)), bytes));
  return {any_capitals != 0, beyond_ascii != 0};
}

}  // namespace

constinit const AsciiLoops AsciiLoops::kAvx512 = MakeAsciiLoops<Fold>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
