#include "support/support.h"

#include <stdlib.h>

enum { kMostTests = 100 };

typedef struct Group {
  struct CMUnitTest tests[kMostTests];
  int lines[kMostTests];
  size_t count;
} Group;

static Group once, per_kernel;

/* Sorted by line, since constructors run in another order on some platforms. */
void RegisterTest(const struct CMUnitTest *test, int line, int on_each_kernel) {
  Group *group = on_each_kernel ? &per_kernel : &once;
  if (group->count == kMostTests) abort();
  size_t at = group->count++;
  for (; at > 0 && group->lines[at - 1] > line; --at) {
    group->tests[at] = group->tests[at - 1];
    group->lines[at] = group->lines[at - 1];
  }
  group->tests[at] = *test;
  group->lines[at] = line;
}

static int Run(const Group *group) {
  if (group->count == 0) return 0;
  print_message("kernel: %s\n", BloomKernelName());
  return _cmocka_run_group_tests(BloomKernelName(), group->tests, group->count, NULL, NULL);
}

int RunTests(void) {
  if (once.count + per_kernel.count == 0) return print_error("no test was registered\n"), 1;
  int failures = Run(&once);
  for (size_t i = 0; BloomKernelAvailable(i) != NULL; ++i) {
    if (BloomKernelSelect(BloomKernelAvailable(i)) != BLOOM_OK) return 1;
    failures += Run(&per_kernel);
  }
  return failures != 0;
}

uint64_t NextRandom(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}
