/* The C side of tests/bench/python.py: batch calls, timed from inside C. */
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

static double Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Inserts `count` keys into a new filter, then looks up as many probes, and times each. */
BloomStatus TimeBatches(const void *keys, const void *key_offsets, const void *probes,
                        const void *probe_offsets, size_t offset_size, size_t count,
                        uint8_t *results, double seconds[2]) {
  BloomFilter bf;
  BloomStatus status = BloomFilterInitSized(&bf, count, 0.01);
  const double start = Now();
  if (status == BLOOM_OK) status = Call(&bf, keys, key_offsets, offset_size, count, NULL);
  const double inserted = Now();
  if (status == BLOOM_OK) status = Call(&bf, probes, probe_offsets, offset_size, count, results);
  seconds[1] = Now() - inserted;
  seconds[0] = inserted - start;
  BloomFilterDestroy(&bf);
  return status;
}
