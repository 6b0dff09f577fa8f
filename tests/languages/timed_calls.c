/* The C side of tests/bench/ffi.py: a batch call, timed from inside C. */
#include <bloomkit/bloom.h>
#include <time.h>

/* Keys are integers in `data` if `offset_size` is 0, and otherwise Arrow strings. */
static BloomStatus Call(BloomFilter *bf, const void *data, const void *offsets, size_t offset_size,
                        size_t count, uint8_t *results) {
  switch (offset_size) {
    case 0:
      return results ? BloomFilterIsExistManyU64(bf, data, count, results)
                     : BloomFilterInsertManyU64(bf, data, count);
    case 4:
      return results ? BloomFilterIsExistManyBytes32(bf, data, offsets, count, results)
                     : BloomFilterInsertManyBytes32(bf, data, offsets, count);
    default:
      return results ? BloomFilterIsExistManyBytes(bf, data, offsets, count, results)
                     : BloomFilterInsertManyBytes(bf, data, offsets, count);
  }
}

/* Looks the keys up, or without `results` inserts them. Returns seconds, or -1 on failure. */
double TimeBatch(BloomFilter *bf, const void *data, const void *offsets, size_t offset_size,
                 size_t count, uint8_t *results) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  const BloomStatus status = Call(bf, data, offsets, offset_size, count, results);
  clock_gettime(CLOCK_MONOTONIC, &end);
  if (status != BLOOM_OK) return -1;
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}
