/* Statuses, versions and kernels. */
#include <stdio.h>

#include "fixtures/basics.h"

/* In the order of their numbers, which never change. */
static const BloomStatus kStatuses[] = {BLOOM_OK,
                                        BLOOM_OVERFULL,
                                        BLOOM_NOT_FOUND,
                                        BLOOM_NULL_ARGUMENT,
                                        BLOOM_OUT_OF_RANGE,
                                        BLOOM_INVALID_SIZE,
                                        BLOOM_TOO_LARGE,
                                        BLOOM_INVALID_RATE,
                                        BLOOM_RATE_UNREACHABLE,
                                        BLOOM_INVALID_OFFSETS,
                                        BLOOM_INVALID_KEY,
                                        BLOOM_INVALID_OPTIONS,
                                        BLOOM_NO_MEMORY,
                                        BLOOM_UNSUPPORTED,
                                        BLOOM_INCOMPATIBLE,
                                        BLOOM_READ_ONLY,
                                        BLOOM_BUFFER_TOO_SMALL,
                                        BLOOM_IO_ERROR,
                                        BLOOM_NOT_OUR_FILE,
                                        BLOOM_DAMAGED,
                                        BLOOM_NEWER_VERSION,
                                        BLOOM_UNKNOWN_KIND,
                                        BLOOM_WRONG_KIND,
                                        BLOOM_HASH_MISMATCH,
                                        BLOOM_NOT_FROZEN,
                                        BLOOM_TIME_WENT_BACK,
                                        BLOOM_INVALID_LABEL,
                                        BLOOM_ALREADY_ALLOCATED};

TEST(NumbersArePinned) {
  const int kinds[] = {BLOOM_KIND_BLOCKED, BLOOM_KIND_GROWING, BLOOM_KIND_COUNTING,
                       BLOOM_KIND_CLASSIC, BLOOM_KIND_PARQUET, BLOOM_KIND_WINDOW,
                       BLOOM_KIND_STATIC,  BLOOM_KIND_CUCKOO};
  const int flags[] = {BLOOM_FLAG_CONCURRENT, BLOOM_FLAG_SKIP_CHECKSUM, BLOOM_FLAG_READ_ONLY,
                       BLOOM_FLAG_OVERFULL,   BLOOM_FLAG_OWN_HASH,      BLOOM_FLAG_SHARED};
  for (size_t i = 0; i < COUNT_OF(kStatuses); ++i) assert_int_equal(kStatuses[i], i);
  for (size_t i = 0; i < COUNT_OF(kinds); ++i) assert_int_equal(kinds[i], i);
  for (size_t i = 0; i < COUNT_OF(flags); ++i) assert_int_equal(flags[i], 1U << i);
}

TEST(EachStatusHasItsOwnMessage) {
  const BloomStatus count = COUNT_OF(kStatuses);
  for (BloomStatus status = 0; status <= count; ++status) {
    assert_true(strlen(BloomStatusMessage(status)) > 0);
    for (BloomStatus earlier = 0; earlier < status; ++earlier) {
      assert_string_not_equal(BloomStatusMessage(status), BloomStatusMessage(earlier));
    }
  }
  assert_string_equal(BloomStatusMessage(-1), BloomStatusMessage(count));
  assert_string_equal(BloomStatusMessage(INT32_MAX), BloomStatusMessage(count));
}

TEST(TheVersionIsTheHeaders) {
  char expected[40];
  assert_true(snprintf(expected, sizeof expected, "%d.%d.%d", BLOOM_VERSION_MAJOR,
                       BLOOM_VERSION_MINOR, BLOOM_VERSION_PATCH) > 0);
  assert_string_equal(BloomVersionString(), expected);
  assert_int_equal(BloomVersionNumber(), BLOOM_VERSION_NUMBER);
}

TEST(TheBestKernelIsTheDefaultAndOnlyListedOnesCanBeChosen) {
  const char *const best_first[] = {"avx512", "avx2", "neon", "portable"};
  assert_string_equal(BloomKernelName(), BloomKernelAvailable(0));
  size_t listed = 0;
  FOR_EACH(const char *, name, best_first) {
    const char *next = BloomKernelAvailable(listed);
    const bool is_listed = next != NULL && strcmp(*name, next) == 0;
    const char *before = BloomKernelName();
    assert_status(BloomKernelSelect(*name), is_listed ? BLOOM_OK : BLOOM_UNSUPPORTED);
    assert_string_equal(BloomKernelName(), is_listed ? *name : before);
    listed += is_listed;
  }
  assert_null(BloomKernelAvailable(listed));
  assert_null(BloomKernelAvailable(SIZE_MAX));
  assert_status(BloomKernelSelect("abacus"), BLOOM_UNSUPPORTED);
  assert_status(BloomKernelSelect(NULL), BLOOM_NULL_ARGUMENT);
  assert_string_equal(BloomKernelName(), "portable");
}
