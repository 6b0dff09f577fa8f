/* usage: write_filter FILE
 * Saves the filter that each language's example reads. */
#include <bloomkit/bloom.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const char *words[] = {"apple", "caf\xc3\xa9", ""};
  uint64_t ids[1000];
  for (uint64_t i = 0; i < 1000; ++i) ids[i] = 7 * i;

  BloomFilter bf;
  BloomStatus status = BloomFilterInitSized(&bf, 1003, 1e-9);
  if (status == BLOOM_OK) status = BloomFilterInsertManyStrings(&bf, words, 3);
  if (status == BLOOM_OK) status = BloomFilterInsertManyU64(&bf, ids, 1000);
  if (status == BLOOM_OK) status = BloomFilterSave(&bf, argv[1]);
  BloomFilterDestroy(&bf);
  if (status != BLOOM_OK) fprintf(stderr, "%s: %s\n", argv[1], BloomStatusMessage(status));
  return status != BLOOM_OK;
}
