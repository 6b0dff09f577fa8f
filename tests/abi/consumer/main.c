/* The program that outside projects build, to try each way of consuming the library. */
#include <bloomkit/bloom.h>
#include <stdio.h>

int main(void) {
  BloomFilter bf;
  const int works = BloomFilterInitSized(&bf, 1000, 1e-6) == BLOOM_OK &&
                    BloomFilterInsert(&bf, "present") == BLOOM_OK &&
                    BloomFilterIsExist(&bf, "present") && !BloomFilterIsExist(&bf, "absent") &&
                    BloomVersionNumber() == BLOOM_VERSION_NUMBER;
  BloomFilterDestroy(&bf);
  if (!works) fprintf(stderr, "bloomkit %s gives wrong answers\n", BloomVersionString());
  return works ? 0 : 1;
}
