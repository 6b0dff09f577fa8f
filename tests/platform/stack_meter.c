#include "platform/stack_meter.h"

#include <string.h>

#include "support/support.h"

enum { kPromisedBytes = 24 << 10, kPaintedWords = (96 << 10) / 8 };
static const uint64_t kPaint = 0xa5c3e1f00f1e3c5a;

static uintptr_t painted; /* the address of the deepest word */
static const char *metered[1000];
static size_t metered_count;
static const char *deepest_call = "no call";
static size_t deepest_bytes;

/* The array lies where the frames of the caller's next call will. */
__attribute__((noinline)) void PaintStack(void) {
  volatile uint64_t words[kPaintedWords];
  for (size_t i = 0; i < kPaintedWords; ++i) words[i] = kPaint;
  painted = (uintptr_t)words; /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

uint64_t CheckStack(const char *function, uint64_t result) {
  const volatile uint64_t *words =
      (const uint64_t *)painted; /* NOLINT(performance-no-int-to-ptr) */
  size_t untouched = 0;
  while (untouched < kPaintedWords && words[untouched] == kPaint) ++untouched;
  const size_t bytes = (kPaintedWords - untouched) * sizeof *words;
  if (bytes > kPromisedBytes) fail_msg("%s took %d bytes of stack", function, (int)bytes);
  if (bytes > deepest_bytes) {
    deepest_call = function;
    deepest_bytes = bytes;
  }
  if (!WasMetered(function) && metered_count < COUNT_OF(metered))
    metered[metered_count++] = function;
  return result;
}

bool WasMetered(const char *function) {
  for (size_t i = 0; i < metered_count; ++i) {
    if (strcmp(metered[i], function) == 0) return true;
  }
  return false;
}

void PrintDeepestCall(void) {
  print_message("deepest: %s, %d bytes\n", deepest_call, (int)deepest_bytes);
}
