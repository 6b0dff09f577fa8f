/* Asks one row group's Bloom filter in a Parquet file about some values.
 *
 *   cc parquet_probe.c $(pkg-config --cflags --libs bloom) -o parquet_probe
 *   ./parquet_probe FILE OFFSET TYPE VALUE...
 *
 * The file's footer has the filter's offset and the column's physical type. DuckDB shows them:
 *   SELECT path_in_schema, bloom_filter_offset, type FROM parquet_metadata('FILE') */
#include <bloomkit/bloom.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static _Noreturn void Fail(const char *subject, const char *problem) {
  (void)fprintf(stderr, "%s: %s\n", subject, problem);
  exit(EXIT_FAILURE);
}

static long long Integer(const char *text) {
  char *end = NULL;
  errno = 0;
  const long long value = strtoll(text, &end, 10);
  if (end == text || *end != '\0' || errno != 0) Fail(text, "not a signed 64-bit integer");
  return value;
}

/* A filter holds each value as its column's physical type stores it. */
static int MayHold(const BloomFilter *filter, const char *type, const char *text) {
  if (strcmp(type, "BYTE_ARRAY") == 0) return BloomFilterIsExist(filter, text);
  if (strcmp(type, "INT64") == 0) return BloomFilterIsExistU64(filter, (uint64_t)Integer(text));
  if (strcmp(type, "INT32") != 0) Fail(type, "not BYTE_ARRAY, INT64 or INT32");
  const uint32_t value = (uint32_t)Integer(text);
  uint8_t little_endian[4];
  for (int i = 0; i < 4; ++i) little_endian[i] = (uint8_t)(value >> 8 * i);
  return BloomFilterIsExistBytes(filter, little_endian, sizeof little_endian);
}

int main(int argc, char **argv) {
  if (argc < 5) Fail("usage", "parquet_probe FILE OFFSET TYPE VALUE...");
  const char *path = argv[1];
  const long long offset = Integer(argv[2]);

  struct stat about;
  const int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &about) != 0) Fail(path, strerror(errno));
  if (offset < 0 || offset >= about.st_size) Fail(path, "the offset is outside the file");
  const size_t size = (size_t)about.st_size;
  const char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) Fail(path, strerror(errno));

  /* The filter's own header says how long it is. */
  BloomFilter filter;
  const BloomStatus status = BloomFilterViewParquet(&filter, bytes + offset, size - (size_t)offset);
  if (status != BLOOM_OK) Fail(path, BloomStatusMessage(status));
  for (int i = 4; i < argc; ++i) {
    printf("%s: %s\n", argv[i], MayHold(&filter, argv[3], argv[i]) ? "maybe" : "no");
  }
  BloomFilterDestroy(&filter);
  return EXIT_SUCCESS;
}
