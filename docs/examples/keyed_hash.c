/* A filter for keys that are secret or hostile, hashed with libsodium's SipHash. Without the
 * secret, nobody can probe a copy of the filter or work out keys that it will mistake.
 *
 *   cc keyed_hash.c $(pkg-config --cflags --libs bloom libsodium) -o keyed_hash */
#include <bloomkit/bloom.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t SipHash(const void *key, size_t size, void *secret) {
  unsigned char bytes[crypto_shorthash_BYTES];
  crypto_shorthash(bytes, key, size, secret);
  uint64_t hash = 0; /* byte by byte, so that a saved filter opens on any machine */
  for (size_t i = 0; i < sizeof bytes; ++i) hash |= (uint64_t)bytes[i] << 8 * i;
  return hash;
}

static BloomStatus InitKeyed(BloomFilter *filter, unsigned char *secret) {
  crypto_shorthash_keygen(secret);
  const BloomFilterOptions options = {.struct_size = sizeof options,
                                      .keys = 100000,
                                      .rate = 1e-6,
                                      .hash = SipHash,
                                      .hash_context = secret};
  return BloomFilterInitWithOptions(filter, &options);
}

int main(void) {
  /* Each secret must outlive its filter. */
  unsigned char our_secret[crypto_shorthash_KEYBYTES];
  unsigned char their_secret[crypto_shorthash_KEYBYTES];
  BloomFilter ours;
  BloomFilter theirs;
  if (sodium_init() < 0 || InitKeyed(&ours, our_secret) != BLOOM_OK ||
      InitKeyed(&theirs, their_secret) != BLOOM_OK) {
    return EXIT_FAILURE;
  }

  BloomFilterInsert(&ours, "token-4f1c");
  const int revoked = BloomFilterIsExist(&ours, "token-4f1c");
  const int other = BloomFilterIsExist(&ours, "token-9b07");
  printf("token-4f1c: %s\n", revoked ? "revoked" : "valid");
  printf("token-9b07: %s\n", other ? "revoked" : "valid");

  /* A filter remembers which hash built it, so a wrong secret is an error and not a wrong answer.
   */
  const BloomStatus merged = BloomFilterMerge(&theirs, &ours);
  printf("merging under another secret: %s\n", BloomStatusMessage(merged));

  BloomFilterDestroy(&ours);
  BloomFilterDestroy(&theirs);
  return revoked && !other && merged == BLOOM_INCOMPATIBLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
