// Plain integers, for any CPU; and the atomic layout, which vectors cannot serve.
#include "kernels/generic.h"

namespace bloomkit::core {
namespace {

struct AtomicProber : BitLayout<Scalar> {
  static uint8_t Test(const uint8_t *block, uint64_t hash) {
    uint64_t unused = 0;
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < kBytes; at += 8) {
      unused |= LittleEndian(Cells(hash, at)) & ~AtomicWord(block + at).load();
    }
    return Scalar::AnySet(unused);
  }

  // Looking first keeps the cache line shared between cores when the key is a repeat.
  static uint8_t Insert(uint8_t *block, uint64_t hash) {
    if (Test(block, hash) == 0) return 0;
    uint64_t unused = 0;
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < kBytes; at += 8) {
      const uint64_t cell = LittleEndian(Cells(hash, at));
      unused |= cell & ~AtomicWord(block + at).fetch_or(cell);
    }
    return Scalar::AnySet(unused);
  }
};

}  // namespace

constinit const Kernel kPortableKernel = MakeKernel<Scalar>("portable");
constinit const BlockLoops kAtomicBitLoops = MakeBlockLoops<Scalar, AtomicProber>();

}  // namespace bloomkit::core
