/* How a filter gets its key type, keeps it, and combines with others. */
#include <stdio.h>

#include "kinds.h"
#include "shared/live.h"

TEST(TypesAndKindsHaveTheirNames) {
  static const char *const kTypes[] = {"", "text", "casefold", "hex", "u64", "ipv4"};
  for (uint32_t type = 0; type < COUNT_OF(kTypes); ++type)
    assert_string_equal(BloomKeyTypeName(type), kTypes[type]);
  assert_null(BloomKeyTypeName(COUNT_OF(kTypes)));
  assert_string_equal(BloomKindName(BLOOM_KIND_BLOCKED), "blocked");
  assert_string_equal(BloomKindName(BLOOM_KIND_CUCKOO), "cuckoo");
  assert_null(BloomKindName(BLOOM_KIND_CUCKOO + 1));
  assert_null(BloomKindName(256));
}

TEST(OptionsGiveTheLabel) {
  BloomFilter bf = FILTER(.keys = 10, .key_type = BLOOM_KEYS_IPV4);
  assert_string_equal(BloomFilterGetLabel(&bf), "keys=ipv4");
  assert_int_equal(BloomFilterGetKeyType(&bf), BLOOM_KEYS_IPV4);
  BloomFilterDestroy(&bf);
  assert_int_equal(BloomFilterGetKeyType(&bf), BLOOM_KEYS_UNTYPED);
  assert_status(BloomFilterInitWithOptions(&bf, OPTIONS(.keys = 10, .key_type = 6)),
                BLOOM_INVALID_OPTIONS);
  assert_status(BloomFilterInitWithOptions(&bf, OPTIONS(.keys = 10, .reserved = 1)),
                BLOOM_INVALID_OPTIONS);
}

TEST(AClassicFilterHasNoType) {
  BloomFilterOptions options = *OPTIONS(.kind = BLOOM_KIND_CLASSIC, .bits = 1000,
                                        .string_hashes = kClassicHashes, .string_hash_count = 3);
  BloomFilter bf = MakeFilter(&options);
  assert_ok(BloomFilterSetLabel(&bf, "keys=u64"));
  assert_int_equal(BloomFilterGetKeyType(&bf), BLOOM_KEYS_UNTYPED);
  assert_ok(BloomFilterInsert(&bf, "word"));
  BloomFilterDestroy(&bf);
  options.key_type = BLOOM_KEYS_TEXT;
  assert_status(BloomFilterInitWithOptions(&bf, &options), BLOOM_INVALID_OPTIONS);
}

TEST(ATypeOutlastsOtherLabels) {
  BloomFilter bf = FILTER(.keys = 10);
  static const char *const kNoTypes[] = {"monkeys=text", "keys=emails", "keys=", "keys=textual"};
  for (size_t i = 0; i < COUNT_OF(kNoTypes); ++i) {
    assert_ok(BloomFilterSetLabel(&bf, kNoTypes[i]));
    assert_int_equal(BloomFilterGetKeyType(&bf), BLOOM_KEYS_UNTYPED);
  }
  assert_ok(BloomFilterSetLabel(&bf, "mine keys=casefold"));
  assert_ok(BloomFilterInsert(&bf, "Ann"));
  assert_ok(BloomFilterSetLabel(&bf, ""));
  assert_string_equal(BloomFilterGetLabel(&bf), "keys=casefold");
  assert_ok(BloomFilterSetLabel(&bf, "of March"));
  assert_status(BloomFilterSetLabel(&bf, "keys=text"), BLOOM_INCOMPATIBLE);
  assert_status(BloomFilterSetLabel(&bf, "too long beside it"), BLOOM_INVALID_LABEL);
  assert_string_equal(BloomFilterGetLabel(&bf), "keys=casefold of March");
  assert_true(BloomFilterIsExist(&bf, "ANN"));
  BloomFilterDestroy(&bf);
}

TEST(AFrozenFilterTakesALabelUnlessItIsAView) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_STATIC);
  assert_ok(BloomFilterFreeze(&bf));
  assert_ok(BloomFilterSetLabel(&bf, "frozen"));
  BloomFilter loaded = Reopened(&bf);
  assert_string_equal(BloomFilterGetLabel(&loaded), "frozen");
  assert_ok(BloomFilterSetLabel(&loaded, "loaded"));
  uint8_t *bytes = SavedBytes(&bf);
  BloomFilter view;
  assert_ok(BloomFilterView(&view, bytes, (size_t)BloomFilterSavedSize(&bf), NULL));
  assert_status(BloomFilterSetLabel(&view, "viewed"), BLOOM_READ_ONLY);
  BloomFilterDestroy(&view);
  free(bytes);
  BloomFilterDestroy(&loaded);
  BloomFilterDestroy(&bf);
}

static void CheckCombining(const char *into_label, const char *from_label, BloomStatus status,
                           const char *result) {
  for (int merges = 0; merges < 2; ++merges) {
    BloomFilter into = FILTER(.keys = 10, .rate = 1e-6);
    BloomFilter from = CopyOf(&into);
    assert_ok(BloomFilterSetLabel(&into, into_label));
    assert_ok(BloomFilterSetLabel(&from, from_label));
    assert_ok(BloomFilterInsertU64(&into, 6));
    assert_ok(BloomFilterInsertU64(&from, 5));
    double keys = 0;
    assert_status(BloomFilterEstimateUnion(&into, &from, &keys), status);
    assert_status((merges ? BloomFilterMerge : BloomFilterIntersect)(&into, &from), status);
    assert_string_equal(BloomFilterGetLabel(&into), result);
    if (merges) assert_int_equal(BloomFilterIsExistU64(&into, 5), status == BLOOM_OK);
    BloomFilterDestroy(&from);
    BloomFilterDestroy(&into);
  }
}

TEST(FiltersThatHoldKeysCombineOnlyWithinAType) {
  CheckCombining("keys=hex", "keys=hex", BLOOM_OK, "keys=hex");
  CheckCombining("keys=text", "keys=casefold", BLOOM_INCOMPATIBLE, "keys=text");
  CheckCombining("keys=hex", "keys=later", BLOOM_INCOMPATIBLE, "keys=hex");
  CheckCombining("keys=mine", "keys=yours", BLOOM_OK, "keys=mine");
  for (uint32_t type = BLOOM_KEYS_TEXT; BloomKeyTypeName(type) != NULL; ++type) {
    char label[BLOOM_MAX_LABEL_BYTES + 1];
    (void)sprintf(label, "keys=%s", BloomKeyTypeName(type));
    CheckCombining(label, "", BLOOM_INCOMPATIBLE, label);
    CheckCombining("note", label, BLOOM_INCOMPATIBLE, "note");
  }
}

TEST(ARefusedFilterMergesOnceItIsGivenItsTypeAsTheMessageSays) {
  assert_non_null(strstr(BloomStatusMessage(BLOOM_INCOMPATIBLE), "the label keys=NAME"));
  for (int holds_text = 0; holds_text < 2; ++holds_text) {
    BloomFilter typed =
        FILTER(.keys = 100, .key_type = holds_text ? BLOOM_KEYS_TEXT : BLOOM_KEYS_U64);
    BloomFilter untyped = FILTER(.keys = 100);
    assert_ok(BloomFilterInsert(&typed, "6"));
    assert_ok(holds_text ? BloomFilterInsert(&untyped, "-5") : BloomFilterInsertI64(&untyped, -5));
    assert_status(BloomFilterMerge(&typed, &untyped), BLOOM_INCOMPATIBLE);
    assert_ok(BloomFilterSetLabel(&untyped, holds_text ? "keys=text" : "keys=u64"));
    assert_ok(BloomFilterMerge(&typed, &untyped));
    assert_true(BloomFilterIsExist(&typed, "-5") && BloomFilterIsExistI64(&typed, -5));
    assert_true(BloomFilterIsExistU64(&typed, 6));
    BloomFilterDestroy(&untyped);
    BloomFilterDestroy(&typed);
  }
}

TEST(AnEmptyUntypedFilterCostsNoTypeAndNoKey) {
  FOR_EACH(BloomFilterOptions, kind, kDigestKinds) {
    if (kind->kind == BLOOM_KIND_WINDOW || kind->kind == BLOOM_KIND_STATIC) continue;
    for (uint32_t type = BLOOM_KEYS_TEXT; type <= BLOOM_KEYS_U64; ++type) {
      BloomFilter total = MakeKind(kind, 100, BLOOM_KEYS_UNTYPED);
      BloomFilter part = MakeKind(kind, 100, type);
      assert_ok(BloomFilterInsertU64(&part, 42));
      assert_ok(BloomFilterInsert(&part, type == BLOOM_KEYS_U64 ? "7" : "C0FFEE"));
      assert_ok(BloomFilterMerge(&part, &total));
      assert_ok(BloomFilterMerge(&total, &part));
      assert_int_equal(BloomFilterGetKeyType(&total), type);
      assert_true(BloomFilterIsExistU64(&total, 42));
      assert_true(BloomFilterIsExist(&total, type == BLOOM_KEYS_U64 ? "7" : "C0FFEE"));
      BloomFilterDestroy(&part);
      BloomFilterDestroy(&total);
    }
  }
}

TEST(ALiveFileKeepsTheTypeThatItWasMadeWith) {
  const char *path = Fresh("typed.live");
  BloomFilter maker = OpenFilter(path, OPTIONS(.keys = 100, .key_type = BLOOM_KEYS_CASEFOLD));
  assert_ok(BloomFilterInsert(&maker, "Ann@Example.com"));
  BloomFilter users[5] = {OpenFilter(path, NULL), OpenFilter(path, OPTIONS(.keys = 100)),
                          OpenFilter(path, OPTIONS(.key_type = BLOOM_KEYS_CASEFOLD)),
                          Reopened(&maker)};
  assert_ok(BloomFilterMap(&users[4], path, NULL));
  for (size_t i = 0; i < COUNT_OF(users); ++i) {
    assert_true(BloomFilterIsExist(&users[i], "ANN@example.com"));
    BloomFilterDestroy(&users[i]);
  }
  assert_status(BloomFilterOpenShared(users, path, OPTIONS(.key_type = BLOOM_KEYS_TEXT)),
                BLOOM_INCOMPATIBLE);
  assert_status(BloomFilterSetLabel(&maker, "keys=casefold note"), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&maker);

  maker = OpenFilter(Fresh(path), OPTIONS(.keys = 100, .key_type = BLOOM_KEYS_TEXT));
  BloomFilter untyped = FILTER(.keys = 100);
  assert_ok(BloomFilterInsertU64(&untyped, 5));
  assert_status(BloomFilterMerge(&maker, &untyped), BLOOM_INCOMPATIBLE);
  BloomFilterDestroy(&untyped);
  BloomFilterDestroy(&maker);

  maker = OpenFilter(Fresh(path), OPTIONS(.keys = 100));
  BloomFilter typed = FILTER(.keys = 100, .key_type = BLOOM_KEYS_TEXT);
  assert_ok(BloomFilterInsertU64(&typed, 5));
  assert_status(BloomFilterMerge(&maker, &typed), BLOOM_INCOMPATIBLE); /* though it is empty */
  assert_true(StatsOf(&maker).fill == 0);
  BloomFilterDestroy(&typed);
  BloomFilterDestroy(&maker);
  assert_int_equal(remove(path), 0);
}
