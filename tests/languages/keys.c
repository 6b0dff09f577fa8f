/* usage: keys write FILE TYPE KEY...
 *        keys read FILE KEY...
 * C's part in tests/python/test_matrix.py and ./dev languages. Reading prints a 0 or a 1 for each
 * key. A KEY is text, fields with tabs between them, or '#' and an integer. */
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostFields = 8 };

static void Check(BloomStatus status) {
  if (status == BLOOM_OK) return;
  fprintf(stderr, "keys: %s\n", BloomStatusMessage(status));
  exit(1);
}

static BloomSlice Join(const char *key) {
  static char joined[1024];
  BloomSlice fields[kMostFields];
  size_t count = 0;
  do {
    fields[count] = (BloomSlice){key, strcspn(key, "\t")};
    key += fields[count++].size;
  } while (*key++ != '\0' && count < kMostFields);
  size_t size = 0;
  Check(BloomJoinFields(fields, count, joined, sizeof joined, &size));
  return (BloomSlice){joined, size};
}

static BloomStatus Insert(BloomFilter *bf, const char *key) {
  if (strncmp(key, "#-", 2) == 0) return BloomFilterInsertI64(bf, strtoll(key + 1, NULL, 10));
  if (key[0] == '#') return BloomFilterInsertU64(bf, strtoull(key + 1, NULL, 10));
  if (strchr(key, '\t') == NULL) return BloomFilterInsert(bf, key);
  const BloomSlice joined = Join(key);
  return BloomFilterInsertBytes(bf, joined.data, joined.size);
}

static int IsExist(const BloomFilter *bf, const char *key) {
  if (strncmp(key, "#-", 2) == 0) return BloomFilterIsExistI64(bf, strtoll(key + 1, NULL, 10));
  if (key[0] == '#') return BloomFilterIsExistU64(bf, strtoull(key + 1, NULL, 10));
  if (strchr(key, '\t') == NULL) return BloomFilterIsExist(bf, key);
  const BloomSlice joined = Join(key);
  return BloomFilterIsExistBytes(bf, joined.data, joined.size);
}

static uint32_t KeyType(const char *name) {
  uint32_t type = 0;
  while (BloomKeyTypeName(type) != NULL && strcmp(BloomKeyTypeName(type), name) != 0) ++type;
  return type;
}

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  BloomFilter bf;
  if (strcmp(argv[1], "write") == 0) {
    const BloomFilterOptions options = {
        .struct_size = sizeof options, .keys = 100, .rate = 1e-9, .key_type = KeyType(argv[3])};
    Check(BloomFilterInitWithOptions(&bf, &options));
    for (int i = 4; i < argc; ++i) Check(Insert(&bf, argv[i]));
    Check(BloomFilterSave(&bf, argv[2]));
  } else {
    Check(BloomFilterLoad(&bf, argv[2]));
    for (int i = 3; i < argc; ++i) printf("%d\n", IsExist(&bf, argv[i]));
  }
  BloomFilterDestroy(&bf);
  return 0;
}
