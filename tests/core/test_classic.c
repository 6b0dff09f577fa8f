/* The classic filter and its three hash functions, bit for bit. */
#include "fixtures/key_forms.h"

TEST_ON_EACH_KERNEL(HashesHaveTheirKnownValues) {
  const struct Row {
    const char *str;
    uint64_t bkdr, sdbm, rs;
  } rows[] = {
      {NULL, 0, 0, 0},
      {"", 0, 0, 0},
      {"a", 0x61, 0x61, 0x61},
      {"ab", 0x3205, 0x611841, 0x22080e76fb1},
      {"The quick brown fox", 0xa0e2b5d69978a613, 0xab6b4cba8d17ac23, 0xac66b9a43e55aebf},
      {"\x80\xff caf\xc3\xa9", 0x0131a77df83ab41d, 0x4fe22d6ebba3cdad, 0x936ed2df1d1b2b75},
  };
  FOR_EACH(struct Row, row, rows) {
    assert_int_equal(BKDRHash(row->str), row->bkdr);
    assert_int_equal(SDBMHash(row->str), row->sdbm);
    assert_int_equal(RSHash(row->str), row->rs);
  }
}

static bool ModelHas(const bool *model, size_t bits, const char *str) {
  return model[BKDRHash(str) % bits] && model[SDBMHash(str) % bits] && model[RSHash(str) % bits];
}

TEST_ON_EACH_KERNEL(EachFunctionSetsItsHashModuloTheBits) {
  const size_t sizes[] = {1, 63, 64, 65, 1000, 10007};
  FOR_EACH(size_t, bits, sizes) {
    BloomHash hashes[] = {BKDRHash, SDBMHash, RSHash};
    BloomFilter bf;
    assert_ok(BloomFilterInitWithHashes(&bf, *bits, hashes, COUNT_OF(hashes)));
    memset(hashes, 0, sizeof hashes); /* the filter has its own copy */
    bool *model = NEW_ARRAY(bool, *bits);
    Keys keys = MakeKeys(&bf, (KeyShape){*bits + 20, 100000, 0, 30, false}, 1);
    for (size_t i = 0; i < keys.count; ++i) {
      const char *str = keys.strs[i];
      assert_int_equal(BloomFilterIsExist(&bf, str), ModelHas(model, *bits, str));
      assert_ok(BloomFilterInsert(&bf, str)); /* never overfull */
      model[BKDRHash(str) % *bits] = model[SDBMHash(str) % *bits] = model[RSHash(str) % *bits] = 1;
    }
    size_t set = 0;
    for (size_t i = 0; i < *bits; ++i) set += model[i];
    assert_near(StatsOf(&bf).fill * (double)*bits, set, 1e-12);
    FreeKeys(&keys);
    free(model);
    BloomFilterDestroy(&bf);
  }
}

static uint64_t ReadNumber(const char *key) { return strtoull(key, NULL, 10); }

TEST_ON_EACH_KERNEL(ExactlyTwoToTheThirtyTwoBits) {
  const BloomHash hash = ReadNumber;
  BloomFilter bf;
  assert_ok(BloomFilterInitWithHashes(&bf, UINT64_C(1) << 32, &hash, 1));
  assert_int_equal(BloomFilterByteSize(&bf), 512 * MIB);
  assert_ok(BloomFilterInsert(&bf, "4294967295"));
  assert_true(BloomFilterIsExist(&bf, "8589934591"));
  assert_false(BloomFilterIsExist(&bf, "0") || BloomFilterIsExist(&bf, "2147483647"));
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(DigestsAndKeysWithNulsAreRefused) {
  BloomFilter bf;
  assert_ok(BloomFilterInitWithHashes(&bf, 1000, kClassicHashes, 3));
  assert_ok(BloomFilterInsert(&bf, "a"));
  BloomFilter before = CopyOf(&bf);

  const BloomSlice keys[] = {{"b", 1}, {"a\0", 2}};
  BloomDigest digest = {1, 2};
  uint8_t results[2];
  int is_new = 0;
  assert_status(BloomFilterInsertBytes(&bf, "a\0", 2), BLOOM_INVALID_KEY);
  assert_status(BloomFilterInsertIsNewU64(&bf, 'b', &is_new), BLOOM_INVALID_KEY);
  assert_status(BloomFilterInsertManySlices(&bf, keys, 2), BLOOM_INVALID_KEY);
  assert_status(BloomFilterInsertIsNewManySlices(&bf, keys, 2, results), BLOOM_INVALID_KEY);
  assert_false(BloomFilterIsExistBytes(&bf, "a\0", 2));
  assert_status(BloomFilterGetDigestBytes(&bf, "a", 1, &digest), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterInsertDigest(&bf, &digest), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterInsertManyDigests(&bf, &digest, 1), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterIsExistManyDigests(&bf, &digest, 1, (uint8_t[1]){0}), BLOOM_UNSUPPORTED);
  assert_false(BloomFilterIsExistDigest(&bf, &digest));

  assert_same_filter(&bf, &before);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&before);
}
