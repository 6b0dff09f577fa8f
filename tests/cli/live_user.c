/* A program that keeps a live file open, as a server would: live_user filter|bitmap PATH.
 * For each line "+N" it inserts the integer N, and for "?N" it only asks. It prints whether N was
 * present before. */
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCapacity = 1000 };

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const int is_bitmap = strcmp(argv[1], "bitmap") == 0;
  const BloomFilterOptions options = {
      .struct_size = sizeof options, .keys = kCapacity, .rate = 1e-9};
  BloomFilter filter = {0};
  Bitmap bitmap = {0};
  BloomStatus status = is_bitmap ? BitmapOpenShared(&bitmap, argv[2], kCapacity)
                                 : BloomFilterOpenShared(&filter, argv[2], &options);
  char line[32];
  while (status == BLOOM_OK && fgets(line, sizeof line, stdin) != NULL) {
    const uint64_t key = strtoull(line + 1, NULL, 10);
    const int was_present =
        is_bitmap ? BitmapAtomicTest(&bitmap, key) : BloomFilterIsExistU64(&filter, key);
    if (line[0] == '+') {
      status = is_bitmap ? BitmapAtomicSet(&bitmap, key) : BloomFilterInsertU64(&filter, key);
    }
    printf("%d\n", was_present);
    fflush(stdout);
  }
  BitmapDestroy(&bitmap);
  BloomFilterDestroy(&filter);
  return status;
}
