/* Saves a file with no key type, as programs do, and as the command did before release 1.2:
 * make_untyped KIND KEYS RATE PATH. It holds the bytes of standard input, if any, as one key. For
 * the kind "bitmap", it holds the integer 1. With a second path, it is then merged with that
 * filter, whatever that does to its rate. For a window filter, KEYS is its time. */
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static BloomStatus SaveBitmap(const char *path) {
  Bitmap bitmap = {0};
  BloomStatus status = BitmapInit(&bitmap, 2);
  if (status == BLOOM_OK) status = BitmapSet(&bitmap, 1);
  if (status == BLOOM_OK) status = BitmapSave(&bitmap, path);
  BitmapDestroy(&bitmap);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 5 && argc != 6) return 2;
  if (strcmp(argv[1], "bitmap") == 0) return SaveBitmap(argv[4]);
  BloomFilterOptions options = {.struct_size = sizeof options,
                                .keys = strtoull(argv[2], NULL, 10),
                                .rate = strtod(argv[3], NULL)};
  while (BloomKindName(options.kind) && strcmp(BloomKindName(options.kind), argv[1]) != 0) {
    ++options.kind;
  }
  char key[64];
  const size_t size = fread(key, 1, sizeof key, stdin);
  if (options.kind == BLOOM_KIND_WINDOW) {
    options.window = 1000;
    options.keys = 0;
  }
  BloomFilter filter = {0};
  BloomStatus status = BloomFilterInitWithOptions(&filter, &options);
  if (status == BLOOM_OK && options.kind == BLOOM_KIND_WINDOW) {
    status = BloomFilterAdvance(&filter, strtoull(argv[2], NULL, 10));
  }
  if (status == BLOOM_OK && size > 0) status = BloomFilterInsertBytes(&filter, key, size);
  BloomFilter other = {0};
  if (status == BLOOM_OK && argc == 6) status = BloomFilterLoad(&other, argv[5]);
  if (status == BLOOM_OK && argc == 6) status = BloomFilterMerge(&filter, &other);
  BloomFilterDestroy(&other);
  if (status == BLOOM_OK || status == BLOOM_OVERFULL) status = BloomFilterSave(&filter, argv[4]);
  BloomFilterDestroy(&filter);
  return status;
}
