#include "support/support.h"

int RunOnEachKernel(const struct CMUnitTest *tests, size_t count) {
  int failures = 0;
  for (size_t i = 0; BloomKernelAvailable(i) != NULL; ++i) {
    if (BloomKernelSelect(BloomKernelAvailable(i)) != BLOOM_OK) return 1;
    print_message("kernel: %s\n", BloomKernelName());
    failures += _cmocka_run_group_tests(BloomKernelName(), tests, count, NULL, NULL);
  }
  return failures != 0;
}

uint64_t NextRandom(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}
