// What a kernel offers, and which one runs. A kernel is the loops that generic.h gathers,
// compiled for one instruction set; all of them give the same bits.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/blocked/loops.h"
#include "kernels/hash/loops.h"

// clang-cl does not define __GNUC__, and before version 19 hides the intrinsics that we need.
#if (defined(__GNUC__) || __clang_major__ >= 19) && defined(__x86_64__)
#define BLOOMKIT_X86_KERNELS
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__AARCH64EL__)
#define BLOOMKIT_NEON_KERNEL
#endif

namespace bloomkit::core {

// A function of two words, a and b.
enum class WordOp : uint8_t {
  kAnd,
  kOr,
  kXor,
  kAndNot,
  // Only to combine:
  kNot,
  kAdd,
  kLeastCounters,  // of words of sixteen 4-bit counters, the smaller of each pair
  // Only to count:
  kFirst,
  kUsedCounters,  // a bit for each counter that is not 0 in a or b
  kFullCounters,  // a bit for each of a's counters that is 15
  kHighSums,      // a bit for each pair whose sum is 15 or more
};

struct Kernel {
  const char *name;

  // The set bits in op(a, b), over `words` words.
  uint64_t (*count)(WordOp, const uint8_t *a, const uint8_t *b, size_t words);
  // a = op(a, b)
  void (*combine)(WordOp, uint8_t *a, const uint8_t *b, size_t words);
  // Lists the set bits of whole words, from `word` up to `end`, while `room` has 64 entries left.
  // Moves `word` on, and returns how many it listed.
  size_t (*decode)(const uint8_t *bytes, size_t &word, size_t end, uint64_t *indexes, size_t room);

  // With only the baseline's vectors, a batch of words would take 8% longer.
  bool (*offsets_ascend)(const uint64_t *offsets, size_t keys);

  // XXH3_64bits_withSeed of each key's eight little-endian bytes.
  void (*hash_integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *hashes);
  VectorHashes hash_bytes;
  // The probes that follow `from.lows`.
  void (*next_probes)(Digests from, size_t count, uint64_t *next);

  // XXH3_64bits_update, on this kernel's vectors.
  void (*update_checksum)(void *xxh3_state, const uint8_t *bytes, size_t size);

  BlockLoops bits;
  BlockLoops counters;
  BlockLoops parquet;
};

extern const Kernel kPortableKernel;
extern const Kernel kAvx2Kernel;
extern const Kernel kAvx512Kernel;
extern const Kernel kNeonKernel;

// The kernels that this CPU runs, best first; null past the last.
const Kernel *AvailableKernel(size_t index);

inline constinit std::atomic<const Kernel *> active_kernel{nullptr};

inline void SelectKernel(const Kernel &kernel) {
  active_kernel.store(&kernel, std::memory_order_relaxed);
}
const Kernel &SelectBestKernel();

inline const Kernel &ActiveKernel() {
  const Kernel *const kernel = active_kernel.load(std::memory_order_relaxed);
  return kernel != nullptr ? *kernel : SelectBestKernel();
}

const BlockLoops &LoopsFor(BlockLayout layout);

// The active kernel's version of a family of loops that has a folder of its own here. The family's
// struct declares kPortable, kAvx2 and kNeon. Unless it also has kAvx512, that kernel runs kAvx2.
template <class Loops>
const Loops &ActiveLoops() {
#if defined(BLOOMKIT_X86_KERNELS)
  if constexpr (requires { Loops::kAvx512; }) {
    if (&ActiveKernel() == &kAvx512Kernel) return Loops::kAvx512;
  }
  if (&ActiveKernel() != &kPortableKernel) return Loops::kAvx2;
#elif defined(BLOOMKIT_NEON_KERNEL)
  if (&ActiveKernel() != &kPortableKernel) return Loops::kNeon;
#endif
  return Loops::kPortable;
}

}  // namespace bloomkit::core
