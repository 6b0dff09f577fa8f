/* Builds a filter without knowing how many keys there are, saves it, and uses the file in place.
 *
 *   cc build_once.c $(pkg-config --cflags --libs bloom) -o build_once */
#include <bloomkit/bloom.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { kIds = 100000 };

static void Check(BloomStatus status) {
  if (status == BLOOM_OK) return;
  (void)fprintf(stderr, "build_once: %s\n", BloomStatusMessage(status));
  exit(EXIT_FAILURE);
}

int main(void) {
  static uint64_t ids[kIds];
  static uint8_t found[kIds];
  for (uint64_t i = 0; i < kIds; ++i) ids[i] = 7 * i;

  /* The key type tells whoever opens the file that its keys are integers. */
  const BloomFilterOptions options = {.struct_size = sizeof options,
                                      .max_bytes = 64 << 20,
                                      .rate = 0.01,
                                      .key_type = BLOOM_KEYS_U64};
  BloomFilter filter;
  Check(BloomFilterInitWithOptions(&filter, &options));
  Check(BloomFilterInsertManyU64(&filter, ids, kIds));
  Check(BloomFilterShrink(&filter, 0.01));
  Check(BloomFilterSave(&filter, "ids.bloom"));
  BloomFilterDestroy(&filter);

  Check(BloomFilterMap(&filter, "ids.bloom", NULL));
  Check(BloomFilterIsExistManyU64(&filter, ids, kIds, found));

  int present = 0;
  for (int i = 0; i < kIds; ++i) present += found[i];
  printf("%d found in %" PRIu64 " KiB\n", present, BloomFilterByteSize(&filter) / 1024);
  BloomFilterDestroy(&filter);
  return EXIT_SUCCESS;
}
