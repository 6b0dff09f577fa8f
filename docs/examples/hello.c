#include <bloomkit/bloom.h>
#include <stdio.h>

int main(void) {
  BloomFilter seen;
  if (BloomFilterInitSized(&seen, 1000000, 0.01) != BLOOM_OK) return 1;
  BloomFilterInsert(&seen, "https://example.com/");
  printf("%d\n", BloomFilterIsExist(&seen, "https://example.com/")); /* 1: probably seen */
  printf("%d\n", BloomFilterIsExist(&seen, "https://example.org/")); /* 0: certainly not */
  BloomFilterDestroy(&seen);
}
