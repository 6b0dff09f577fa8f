#include "kernels/kernel.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <cpuid.h>
#endif

namespace bloomkit::core {
namespace {

struct Candidate {
  const Kernel *kernel;
  bool (*runs_here)();
};

constexpr bool Always() { return true; }

#ifdef BLOOMKIT_X86_KERNELS
// Straight from the CPU: __builtin_cpu_supports needs a run-time library that Zig does not have.
struct Cpuid {
  explicit Cpuid(unsigned leaf) { __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx); }
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

bool HasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Which registers the system saves when it switches threads. Only for a CPU with OSXSAVE.
unsigned SavedRegisters() {
  unsigned low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

bool HasAvx2() {
  constexpr unsigned kYmmRegisters = 0x06;
  return HasAll(Cpuid(1).ecx, bit_OSXSAVE | bit_AVX | bit_POPCNT) &&
         HasAll(SavedRegisters(), kYmmRegisters) &&
         HasAll(Cpuid(7).ebx, bit_AVX2 | bit_BMI | bit_BMI2);
}

// Ice Lake, Zen 4 and later: the CPUs that keep their clock under 512-bit work.
bool HasAvx512() {
  constexpr unsigned kZmmAndMaskRegisters = 0xe0;
  const Cpuid features(7);
  return HasAvx2() && HasAll(SavedRegisters(), kZmmAndMaskRegisters) &&
         HasAll(features.ebx, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL) &&
         HasAll(features.ecx, bit_AVX512VBMI2 | bit_AVX512VPOPCNTDQ);
}
#endif

constexpr std::array kCandidates{
#ifdef BLOOMKIT_X86_KERNELS
    Candidate{&kAvx512Kernel, HasAvx512},
    Candidate{&kAvx2Kernel, HasAvx2},
#endif
#ifdef BLOOMKIT_NEON_KERNEL
    Candidate{&kNeonKernel, Always},
#endif
    Candidate{&kPortableKernel, Always},
};

}  // namespace

const Kernel *AvailableKernel(size_t index) {
  for (const Candidate &candidate : kCandidates) {
    if (candidate.runs_here() && index-- == 0) return candidate.kernel;
  }
  return nullptr;
}

const Kernel &SelectBestKernel() {
  const Kernel &best = *AvailableKernel(0);
  SelectKernel(best);
  return best;
}

const BlockLoops &LoopsFor(BlockLayout layout) {
  switch (layout) {
    case BlockLayout::kCounters: return ActiveKernel().counters;
    case BlockLayout::kParquet: return ActiveKernel().parquet;
    case BlockLayout::kBits: break;
  }
  return ActiveKernel().bits;
}

}  // namespace bloomkit::core
