/* Threads change neither the bytes of a static filter nor its answers. */
#include "static.h"

TEST(ThreadsChangeNoByte) {
  enum { kKeys = 800000 }; /* enough for three */
  static const double kRates[] = {0.01, 1e-9};
  FOR_EACH(double, rate, kRates) {
    BloomFilter one = Frozen(STATIC(.rate = *rate), kKeys);
    BloomFilter many = Frozen(STATIC(.rate = *rate, .threads = BLOOM_MAX_THREADS), kKeys);
    assert_same_filter(&many, &one);
    assert_holds(&many, 0, kKeys);
    assert_int_equal(CountPresent(&many, ABSENT, 200000), CountPresent(&one, ABSENT, 200000));
    BloomFilterDestroy(&one);
    BloomFilterDestroy(&many);
  }
}
