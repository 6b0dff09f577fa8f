/* A view of a blocked or static filter takes little memory, so an engine can hold many. */
#include <malloc.h>

#include "core/fixtures/filters.h"

TEST(AViewTakesAtMost512BytesOfHeap) {
  enum { kViews = 1000 };
  static BloomFilter views[kViews];
  static const uint32_t kKinds[] = {BLOOM_KIND_BLOCKED, BLOOM_KIND_STATIC};
  FOR_EACH(uint32_t, kind, kKinds) {
    for (size_t keys = 30; keys <= 300000; keys *= 100) {
      BloomFilter bf = FILTER(.kind = *kind, .keys = keys);
      assert_ok(InsertRange(&bf, 0, keys));
      if (*kind == BLOOM_KIND_STATIC) assert_ok(BloomFilterFreeze(&bf));
      uint8_t *bytes = SavedBytes(&bf);
      const size_t size = (size_t)BloomFilterSavedSize(&bf);
      const BloomOpenOptions options = {sizeof options, .flags = BLOOM_FLAG_SKIP_CHECKSUM};

      const size_t before = mallinfo2().uordblks; /* with the allocator's own overhead */
      for (size_t i = 0; i < kViews; ++i) {
        assert_ok(BloomFilterView(&views[i], bytes, size, &options));
        assert_true(BloomFilterIsExistU64(&views[i], KeyNumber(i % keys)));
      }
      assert_in_range((mallinfo2().uordblks - before) / kViews, 100, 512);

      for (size_t i = 0; i < kViews; ++i) BloomFilterDestroy(&views[i]);
      free(bytes);
      BloomFilterDestroy(&bf);
    }
  }
}
