/* What every CMocka program shares. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <bloomkit/bloom.h>
#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define assert_status(call, expected) assert_int_equal(call, expected)
#define assert_ok(call) assert_status(call, BLOOM_OK)

/* Runs the tests once on each kernel that this CPU has. Returns main's exit code. */
#define RUN_ON_EACH_KERNEL(tests) RunOnEachKernel(tests, COUNT_OF(tests))
int RunOnEachKernel(const struct CMUnitTest *tests, size_t count);

/* SplitMix64: the same numbers from a seed on every platform. */
uint64_t NextRandom(uint64_t *state);

#endif
