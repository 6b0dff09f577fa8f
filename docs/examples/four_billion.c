/* Given up to four billion unsigned integers in no order, is some other one among them? A bitmap
 * of every 32-bit value answers exactly, in 512 MiB however many come.
 *
 *   cc four_billion.c $(pkg-config --cflags --libs bloom) -o four_billion
 *   ./four_billion [COUNT] */
#include <bloomkit/bloom.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBatch = 1 << 16 };

/* Stands in for the input. An odd multiplier visits each 32-bit value once. */
static uint32_t Number(uint64_t position) { return (uint32_t)(position * 2654435761U); }

int main(int argc, char **argv) {
  const uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 4000000000;
  if (count == 0 || count > UINT32_MAX) {
    (void)fputs("usage: four_billion [COUNT, from 1 to 4294967295]\n", stderr);
    return EXIT_FAILURE;
  }
  Bitmap seen;
  if (BitmapInit(&seen, UINT64_C(1) << 32) != BLOOM_OK) return EXIT_FAILURE;

  static uint32_t batch[kBatch];
  for (uint64_t position = 0; position < count;) {
    size_t size = 0;
    while (size < kBatch && position < count) batch[size++] = Number(position++);
    BitmapSetManyU32(&seen, batch, size);
  }

  const uint64_t distinct = BitmapCount(&seen);
  const int has_last = BitmapTest(&seen, Number(count - 1));
  const int has_next = BitmapTest(&seen, Number(count));
  printf("%" PRIu64 " distinct integers\n", distinct);
  printf("%" PRIu32 " is %s\n", Number(count - 1), has_last ? "present" : "absent");
  printf("%" PRIu32 " is %s\n", Number(count), has_next ? "present" : "absent");
  printf("the smallest one missing is %" PRIu64 "\n", BitmapNextClear(&seen, 0));

  BitmapDestroy(&seen);
  return distinct == count && has_last && !has_next ? EXIT_SUCCESS : EXIT_FAILURE;
}
