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

/* A case is written `TEST(Name) { ... }`, and registers itself. Such cases run first, in the order
 * of the file. Then those of TEST_ON_EACH_KERNEL run, once for each kernel that this CPU has. */
#define TEST(name) REGISTERED_TEST(name, 0, NULL, NULL)
#define TEST_ON_EACH_KERNEL(name) REGISTERED_TEST(name, 1, NULL, NULL)

#define REGISTERED_TEST(name, on_each_kernel, setup, teardown)                             \
  static void name(void **fixture);                                                        \
  __attribute__((constructor)) static void Register##name(void) {                          \
    const struct CMUnitTest test = cmocka_unit_test_setup_teardown(name, setup, teardown); \
    RegisterTest(&test, __LINE__, on_each_kernel);                                         \
  }                                                                                        \
  static void name(void **fixture __attribute__((unused)))

void RegisterTest(const struct CMUnitTest *test, int line, int on_each_kernel);

/* Runs the registered cases, and returns main's exit code. A program needs a main of its own only
 * if it must do something first. */
int RunTests(void);

/* SplitMix64: the same numbers from a seed on every platform. */
uint64_t NextRandom(uint64_t *state);

#endif
