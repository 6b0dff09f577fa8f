// Plain integers, for any CPU; and atomic inserts, which vectors cannot serve.
#include "kernels/generic.h"

namespace bloomkit::core {
namespace {

struct AtomicProber : BitProber<Scalar, BitLayout<Scalar>> {
  // A bit for each lane whose cell is clear.
  static uint8_t Test(const uint8_t *block, uint64_t hash) {
    uint64_t present = 0;
    BLOOMKIT_UNROLL
    for (size_t at = kBytes; at > 0; at -= 8) {
      const uint64_t lane = LittleEndian(AtomicWord(block + at - 8).load());
      present = 2 * present + ((lane & Cells(hash, at - 8)) != 0 ? 1 : 0);
    }
    return static_cast<uint8_t>(~present);
  }

  // Locked instructions are dear, so only the missing bits get one; and a repeated key leaves the
  // cache line shared between the cores.
  static uint8_t Insert(uint8_t *block, uint64_t hash, const HighCounters * /*high*/) {
    const uint8_t missing = Test(block, hash);
    for (unsigned lanes = missing; lanes != 0; lanes &= lanes - 1) {
      const size_t at = 8 * static_cast<size_t>(std::countr_zero(lanes));
      AtomicWord(block + at).fetch_or(LittleEndian(Cells(hash, at)));
    }
    return missing;
  }
};

}  // namespace

constinit const Kernel kPortableKernel = MakeKernel<Scalar>("portable");
constinit const AtomicInserts kAtomicInserts{
    .one_key = {InsertOne<AtomicProber, false>, InsertOneIsNew<AtomicProber, false>, nullptr},
    .batches = {{{RunBatch<Scalar, AtomicProber, BlockOp::kInsert, DigestSource, 0>},
                 {RunBatch<Scalar, AtomicProber, BlockOp::kInsertIsNew, DigestSource, 0>}}}};

}  // namespace bloomkit::core
