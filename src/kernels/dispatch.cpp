#include <atomic>

#include "kernels/kernel.h"

namespace bloomkit::core {
namespace {

struct Candidate {
  const Kernel *kernel;
  bool (*runs_here)();
};

constexpr bool Always() { return true; }

#ifdef BLOOMKIT_X86_KERNELS
bool HasAvx2() {
  __builtin_cpu_init();  // we may be called from another library's constructor
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

// Ice Lake, Zen 4 and later: the CPUs that keep their clock under 512-bit work.
bool HasAvx512() {
  return HasAvx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq");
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

constinit std::atomic<const Kernel *> active_kernel{nullptr};

}  // namespace

const Kernel *AvailableKernel(size_t index) {
  for (const Candidate &candidate : kCandidates) {
    if (candidate.runs_here() && index-- == 0) return candidate.kernel;
  }
  return nullptr;
}

const Kernel &ActiveKernel() {
  if (const Kernel *kernel = active_kernel.load(std::memory_order_relaxed)) return *kernel;
  const Kernel &best = *AvailableKernel(0);
  SelectKernel(best);
  return best;
}

void SelectKernel(const Kernel &kernel) { active_kernel.store(&kernel, std::memory_order_relaxed); }

const BlockLoops &LoopsFor(BlockLayout layout) {
  switch (layout) {
    case BlockLayout::kCounters: return ActiveKernel().counters;
    case BlockLayout::kParquet: return ActiveKernel().parquet;
    case BlockLayout::kBits: break;
  }
  return ActiveKernel().bits;
}

}  // namespace bloomkit::core
