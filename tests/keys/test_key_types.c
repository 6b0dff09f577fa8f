/* What each key type makes of text, bytes and integers, in single calls and in batches. */
#include <inttypes.h>
#include <stdio.h>

#include "kinds.h"

#define BYTES(literal) \
  { (literal), sizeof(literal) - 1 }

typedef struct Case {
  uint32_t type;
  const char *text;
  BloomSlice key; /* with no data if the text is refused */
} Case;

static const Case kCases[] = {
    {BLOOM_KEYS_UNTYPED, " Ann ", BYTES(" Ann ")},
    {BLOOM_KEYS_TEXT, " Ann ", BYTES(" Ann ")},
    {BLOOM_KEYS_CASEFOLD, "Ann@Example.com [`Z{ ", BYTES("ann@example.com [`z{ ")},
    {BLOOM_KEYS_CASEFOLD, "", BYTES("")},
    {BLOOM_KEYS_CASEFOLD, "FU\xc3\x9f \xce\xa3", BYTES("fuss \xcf\x83")},
    {BLOOM_KEYS_CASEFOLD, "A\xff\xc1\x81\xe0\x83\x80Z\xc3",
     BYTES("a\xff\xc1\x81\xe0\x83\x80z\xc3")},
    {BLOOM_KEYS_HEX, "00fFa9", BYTES("\0\xff\xa9")},
    {BLOOM_KEYS_HEX, " 0x41\r", BYTES("A")},
    {BLOOM_KEYS_HEX, "abc", {0}},
    {BLOOM_KEYS_HEX, "0x", {0}},
    {BLOOM_KEYS_HEX, "", {0}},
    {BLOOM_KEYS_HEX, "ag", {0}},
    {BLOOM_KEYS_HEX, "a\x10", {0}},
    {BLOOM_KEYS_U64, "7", BYTES("\7\0\0\0\0\0\0\0")},
    {BLOOM_KEYS_U64, "\t000258 ", BYTES("\2\1\0\0\0\0\0\0")},
    {BLOOM_KEYS_U64, "4294967296", BYTES("\0\0\0\0\1\0\0\0")},
    {BLOOM_KEYS_U64, "18446744073709551615", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff")},
    {BLOOM_KEYS_U64, "-2", BYTES("\xfe\xff\xff\xff\xff\xff\xff\xff")},
    {BLOOM_KEYS_U64, "-9223372036854775808", BYTES("\0\0\0\0\0\0\0\x80")},
    {BLOOM_KEYS_U64, "-9223372036854775809", {0}},
    {BLOOM_KEYS_U64, "18446744073709551616", {0}},
    {BLOOM_KEYS_U64, "123:", {0}},
    {BLOOM_KEYS_U64, "/23456789", {0}},
    {BLOOM_KEYS_U64, "1.0", {0}},
    {BLOOM_KEYS_U64, "--1", {0}},
    {BLOOM_KEYS_U64, "", {0}},
    {BLOOM_KEYS_IPV4, "192.0.2.1", BYTES("\1\2\0\xc0\0\0\0\0")},
    {BLOOM_KEYS_IPV4, " 255.255.255.255\r", BYTES("\xff\xff\xff\xff\0\0\0\0")},
    {BLOOM_KEYS_IPV4, "192.0.2.01", {0}},
    {BLOOM_KEYS_IPV4, "192.0.2.256", {0}},
    {BLOOM_KEYS_IPV4, "192.0.2", {0}},
    {BLOOM_KEYS_IPV4, "192.0.2.", {0}},
    {BLOOM_KEYS_IPV4, "192.0.2.1.5", {0}},
    {BLOOM_KEYS_IPV4, "", {0}},
};

/* With no NUL after it, as other languages have a string. */
static void CheckSizedText(const Case *known) {
  const size_t size = strlen(known->text);
  char *text = memcpy(NEW_ARRAY(char, size), known->text, size);
  const bool parses = known->key.data != NULL;
  BloomFilter bf =
      FILTER(.kind = BLOOM_KIND_CUCKOO, .keys = 9, .rate = 1e-9, .key_type = known->type);
  int is_new = 0;
  uint64_t count = 9;
  uint8_t found = 9;
  assert_status(BloomFilterInsertIsNewText(&bf, text, size, &is_new),
                parses ? BLOOM_OK : BLOOM_INVALID_KEY);
  assert_status(BloomFilterInsertText(&bf, text, size), parses ? BLOOM_OK : BLOOM_INVALID_KEY);
  assert_int_equal(is_new, parses);
  assert_int_equal(BloomFilterIsExistText(&bf, text, size), parses);
  assert_int_equal(BloomFilterIsExistBytes(&bf, known->key.data, known->key.size), parses);
  assert_ok(BloomFilterIsExistInEachText(&bf, 1, text, size, &found));
  assert_int_equal(found, parses);
  assert_status(BloomFilterRemoveText(&bf, text, size), parses ? BLOOM_OK : BLOOM_NOT_FOUND);
  assert_ok(BloomFilterOccurrencesText(&bf, text, size, &count));
  assert_int_equal(count, parses);
  BloomFilterDestroy(&bf);
  free(text);
}

TEST_ON_EACH_KERNEL(EachTextGivesItsBytesOrIsRefused) {
  FOR_EACH(Case, known, kCases) {
    const BloomSlice text = SliceOf(known->text);
    const BloomStatus expected = known->key.data == NULL ? BLOOM_INVALID_KEY : BLOOM_OK;
    uint8_t key[64];
    size_t size = 0;
    size_t parsed = 9;
    assert_status(BloomConvertKey(known->type, text.data, text.size, key, sizeof key, &size),
                  expected);
    assert_status(BloomParseKeys(known->type, &text, 1, NULL, &parsed), expected);
    assert_int_equal(parsed, expected == BLOOM_OK);
    CheckSizedText(known);
    assert_int_equal(size, known->key.size);
    if (size == 0) continue;
    assert_memory_equal(key, known->key.data, size);
    assert_status(BloomConvertKey(known->type, text.data, text.size, key, size - 1, &size),
                  BLOOM_BUFFER_TOO_SMALL);
    assert_int_equal(size, known->key.size);
  }
}

TEST_ON_EACH_KERNEL(IntegersOfEveryLengthParse) {
  uint64_t seed = 1;
  for (int i = 0; i < 6400; ++i) {
    const uint64_t number = NextRandom(&seed) >> i % 64;
    char digits[24];
    const size_t size = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number);
    char *exact = memcpy(NEW_ARRAY(char, size), digits, size);
    const BloomSlice text = {exact, size};
    uint64_t value = 0;
    size_t parsed = 0;
    assert_ok(BloomParseKeys(BLOOM_KEYS_U64, &text, 1, &value, &parsed));
    assert_true(value == number);
    exact[RandomBelow(&seed, size)] = ":/a\xb5"[i % 4];
    assert_status(BloomParseKeys(BLOOM_KEYS_U64, &text, 1, &value, &parsed), BLOOM_INVALID_KEY);
    free(exact);
  }
}

enum { kCount = 300, kLongest = 9000 };

/* Text of the type: mostly short, and now and then too long for any buffer on the stack. */
static char *RandomText(uint32_t type, uint64_t *seed) {
  static const char *const kLetters[] = {
      "a", "Z", "7", "Q", "\xc3\x89", "\xce\x90", "\xf0\x90\x90\x80"};
  char *text = NEW_ARRAY(char, 4 * kLongest + 1);
  const uint64_t number = NextRandom(seed);
  if (type == BLOOM_KEYS_U64) {
    (void)sprintf(text, "%" PRIu64, number >> number % 24);
  } else if (type == BLOOM_KEYS_IPV4) {
    (void)sprintf(text, "%d.%d.%d.%d", (uint8_t)number, (uint8_t)(number >> 8),
                  (uint8_t)(number >> 16), (uint8_t)(number >> 24));
  } else {
    const size_t letters = number % 101 == 0 ? kLongest : 8 + (size_t)(number % 30);
    char *end = text;
    for (size_t i = 0; i < letters; ++i) {
      const size_t letter = (size_t)RandomBelow(seed, number % 97 == 0 ? COUNT_OF(kLetters) : 4);
      end += type == BLOOM_KEYS_HEX ? sprintf(end, "%02X", (uint8_t)NextRandom(seed))
                                    : sprintf(end, "%s", kLetters[letter]);
    }
  }
  return text;
}

static void InsertConverted(BloomFilter *untyped, uint32_t type, BloomSlice text) {
  static uint8_t key[12 * kLongest];
  size_t size = 0;
  assert_ok(BloomConvertKey(type, text.data, text.size, key, sizeof key, &size));
  assert_ok(BloomFilterInsertBytes(untyped, key, size));
}

static void AssertFindsTexts(const BloomFilter *bf, char **strs, const BloomSlice *texts) {
  uint8_t found[kCount];
  assert_ok(BloomFilterIsExistManyTexts(bf, texts, kCount, found));
  assert_null(memchr(found, 0, kCount));
  assert_ok(BloomFilterIsExistManyStrings(bf, (const char **)strs, 3, found));
  assert_null(memchr(found, 0, 3));
  for (size_t i = 0; i < kCount; ++i) assert_true(BloomFilterIsExist(bf, strs[i]));
}

/* A program that converts for itself, into an untyped filter, stores the same bits. */
static void CheckTextsOn(const BloomFilterOptions *kind, uint32_t type, char **strs,
                         const BloomSlice *texts) {
  BloomFilter by_hand = MakeKind(kind, kCount, BLOOM_KEYS_UNTYPED);
  BloomFilter ways[3];
  for (size_t way = 0; way < COUNT_OF(ways); ++way) ways[way] = MakeKind(kind, kCount, type);
  for (size_t i = 0; i < kCount; ++i) {
    InsertConverted(&by_hand, type, texts[i]);
    assert_ok(BloomFilterInsert(&ways[0], strs[i]));
  }
  assert_ok(BloomFilterInsertManyTexts(&ways[1], texts, kCount));
  assert_ok(BloomFilterInsertManyStrings(&ways[2], (const char **)strs, kCount));
  FreezeIfStatic(&by_hand);
  assert_ok(BloomFilterSetLabel(&by_hand, BloomFilterGetLabel(&ways[0])));
  for (size_t way = 0; way < COUNT_OF(ways); ++way) {
    FreezeIfStatic(&ways[way]);
    assert_same_filter(&ways[way], &by_hand);
    BloomFilterDestroy(&ways[way]);
  }
  uint8_t *saved = SavedBytes(&by_hand);
  const size_t size = (size_t)BloomFilterSavedSize(&by_hand);
  const BloomOpenOptions options = {.struct_size = sizeof options, .hash = kind->hash};
  BloomFilter opened[3] = {CopyOf(&by_hand)};
  assert_ok(BloomFilterLoadBuffer(&opened[1], saved, size, &options));
  assert_ok(BloomFilterView(&opened[2], saved, size, &options));
  for (size_t i = 0; i < COUNT_OF(opened); ++i) {
    AssertFindsTexts(&opened[i], strs, texts);
    BloomFilterDestroy(&opened[i]);
  }
  free(saved);
  BloomFilterDestroy(&by_hand);
}

TEST_ON_EACH_KERNEL(EveryKindActsOnEveryType) {
  uint64_t seed = 2;
  for (uint32_t type = 0; BloomKeyTypeName(type) != NULL; ++type) {
    char *strs[kCount];
    BloomSlice texts[kCount];
    for (size_t i = 0; i < kCount; ++i) texts[i] = SliceOf(strs[i] = RandomText(type, &seed));
    FOR_EACH(BloomFilterOptions, kind, kDigestKinds) CheckTextsOn(kind, type, strs, texts);
    for (size_t i = 0; i < kCount; ++i) free(strs[i]);
  }
}

TEST_ON_EACH_KERNEL(BytesAreFoldedButNeverParsed) {
  static const char kData[] = "ABCD1234Z\xc3\x89Q";
  const uint64_t offsets[] = {0, 4, 8, 12};
  const uint32_t narrow[] = {0, 4, 8, 12};
  const BloomSlice slices[] = {{kData, 4}, {kData + 4, 4}, {kData + 8, 4}};
  for (uint32_t type = 0; BloomKeyTypeName(type) != NULL; ++type) {
    BloomFilter bf = FILTER(.keys = 100, .rate = 1e-9, .key_type = type);
    BloomFilter untyped = FILTER(.keys = 100, .rate = 1e-9);
    const char *stored = type == BLOOM_KEYS_CASEFOLD ? "abcd1234z\xc3\xa9q" : kData;
    assert_ok(BloomFilterInsertManyFixed(&untyped, stored, 4, 3));
    assert_ok(BloomFilterInsertManyFixed(&bf, kData, 4, 3));
    uint8_t found[4][3];
    assert_ok(BloomFilterIsExistManyBytes(&bf, kData, offsets, 3, found[0]));
    assert_ok(BloomFilterIsExistManyBytes32(&bf, kData, narrow, 3, found[1]));
    assert_ok(BloomFilterIsExistManySlices(&bf, slices, 3, found[2]));
    for (size_t i = 0; i < 3; ++i) {
      BloomDigest digest;
      assert_true(BloomFilterIsExistBytes(&bf, slices[i].data, 4));
      assert_ok(BloomFilterGetDigestBytes(&bf, slices[i].data, 4, &digest));
      assert_true(BloomFilterIsExistDigest(&untyped, &digest));
      found[3][i] = (uint8_t)BloomFilterIsExistDigest(&bf, &digest);
    }
    assert_null(memchr(found, 0, sizeof found));
    BloomFilterDestroy(&untyped);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(AnIntegerIsItsDigitsWhereKeysAreText) {
  enum { kMany = 140000 }; /* enough for two threads */
  uint64_t *numbers = MakeNumbers(kMany, UINT64_MAX, SPREAD_EVEN, 3);
  uint8_t *found = NEW_ARRAY(uint8_t, kMany);
  for (size_t i = 0; i < 1000; ++i) numbers[i] = i < 64 ? UINT64_MAX >> i : i - 64;
  for (uint32_t type = 0; BloomKeyTypeName(type) != NULL; ++type) {
    const bool is_text = type == BLOOM_KEYS_TEXT || type == BLOOM_KEYS_CASEFOLD;
    BloomFilter bf = FILTER(.keys = kMany, .rate = 1e-9, .threads = 2, .key_type = type);
    assert_ok(BloomFilterInsertManyU64(&bf, numbers, kMany));
    assert_ok(BloomFilterIsExistManyU64(&bf, numbers, kMany, found));
    assert_null(memchr(found, 0, kMany));
    for (size_t i = 0; i < 1000; ++i) {
      char digits[24];
      const size_t size = (size_t)sprintf(digits, "%" PRIu64, numbers[i]);
      assert_true(BloomFilterIsExistU64(&bf, numbers[i]));
      assert_int_equal(BloomFilterIsExistBytes(&bf, digits, size), is_text);
      if (type == BLOOM_KEYS_U64) assert_true(BloomFilterIsExist(&bf, digits));
    }
    BloomFilterDestroy(&bf);
  }
  free(found);
  free(numbers);
}

TEST_ON_EACH_KERNEL(ASignedIntegerIsTheKeyThatItsTextIs) {
  static const uint32_t kTypes[] = {BLOOM_KEYS_TEXT, BLOOM_KEYS_CASEFOLD, BLOOM_KEYS_U64};
  int64_t numbers[kCount] = {INT64_MIN, INT64_MAX, 0};
  uint8_t found[kCount];
  for (int i = 3; i < kCount; ++i) numbers[i] = (INT64_MAX >> i % 63) * (i % 4 == 0 ? 1 : -1);
  FOR_EACH(BloomFilterOptions, kind, kDigestKinds) FOR_EACH(uint32_t, type, kTypes) {
    BloomFilter ways[3];
    for (size_t way = 0; way < COUNT_OF(ways); ++way) ways[way] = MakeKind(kind, kCount, *type);
    for (size_t i = 0; i < kCount; ++i) {
      char text[24];
      (void)sprintf(text, "%" PRId64, numbers[i]);
      assert_ok(BloomFilterInsert(&ways[0], text));
      assert_ok(BloomFilterInsertI64(&ways[1], numbers[i]));
    }
    assert_ok(BloomFilterInsertManyI64(&ways[2], numbers, kCount));
    for (size_t way = 0; way < COUNT_OF(ways); ++way) FreezeIfStatic(&ways[way]);
    assert_same_filter(&ways[0], &ways[1]);
    assert_same_filter(&ways[0], &ways[2]);
    assert_ok(BloomFilterIsExistManyI64(&ways[0], numbers, kCount, found));
    assert_ok(BloomFilterIsExistInEachI64(ways, COUNT_OF(ways), INT64_MIN, found));
    assert_null(memchr(found, 0, kCount));
    for (size_t i = 0; i < kCount; ++i) assert_true(BloomFilterIsExistI64(&ways[0], numbers[i]));
    for (size_t way = 0; way < COUNT_OF(ways); ++way) BloomFilterDestroy(&ways[way]);
  }
}

TEST_ON_EACH_KERNEL(TextThatDoesNotParseIsAbsentAndCannotGoIn) {
  enum { kMany = 5000 };
  static BloomSlice texts[kMany];
  static uint8_t answers[kMany];
  for (size_t i = 0; i < kMany; ++i) texts[i] = SliceOf(i % 7 == 0 || i > 4000 ? "none" : "12");
  for (uint32_t type = BLOOM_KEYS_HEX; type <= BLOOM_KEYS_U64; ++type) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 100, .key_type = type);
    int is_new = 7;
    uint64_t count = 7;
    assert_status(BloomFilterInsert(&bf, "none"), BLOOM_INVALID_KEY);
    assert_status(BloomFilterInsertIsNew(&bf, "none", &is_new), BLOOM_INVALID_KEY);
    assert_status(BloomFilterInsertManyTexts(&bf, texts + 1, kMany - 1), BLOOM_INVALID_KEY);
    assert_status(BloomFilterInsertIsNewManyTexts(&bf, texts + 1, 7, answers), BLOOM_INVALID_KEY);
    assert_true(StatsOf(&bf).fill == 0);

    assert_ok(BloomFilterInsertIsNewManyTexts(&bf, texts + 1, 6, answers));
    assert_memory_equal(answers, "\1\0\0\0\0\0", 6);
    assert_ok(BloomFilterIsExistManyTexts(&bf, texts, kMany, answers));
    for (size_t i = 0; i < kMany; ++i) assert_int_equal(answers[i], texts[i].size == 2);
    assert_status(BloomFilterRemoveManyTexts(&bf, texts + 5, 5, answers), BLOOM_NOT_FOUND);
    assert_memory_equal(answers, "\1\1\0\1\1", 5);
    assert_ok(BloomFilterRemove(&bf, " 12"));
    assert_ok(BloomFilterOccurrences(&bf, "12 ", &count));
    assert_int_equal(count, 1);

    assert_ok(BloomFilterFill(&bf));
    assert_false(BloomFilterIsExist(&bf, "none"));
    assert_status(BloomFilterRemove(&bf, "none"), BLOOM_NOT_FOUND);
    assert_ok(BloomFilterOccurrences(&bf, "none", &count));
    assert_int_equal(count, 0);
    BloomFilterDestroy(&bf);
  }
}

static void AssertJoins(const BloomSlice *fields, size_t count, BloomSlice expected) {
  uint8_t *key = NEW_ARRAY(uint8_t, expected.size);
  size_t size = 0;
  assert_status(BloomJoinFields(fields, count, key, expected.size - 1, &size),
                BLOOM_BUFFER_TOO_SMALL);
  assert_int_equal(size, expected.size);
  assert_ok(BloomJoinFields(fields, count, key, size, &size));
  assert_memory_equal(key, expected.data, size);
  free(key);
}

TEST_ON_EACH_KERNEL(FieldsJoinAsTheFormatSays) {
  const BloomSlice fields[] = {BYTES("a\xfe\xff"), BYTES("pat"), {NULL, 0}, BYTES("May")};
  AssertJoins(fields + 1, 3, (BloomSlice)BYTES("pat\xff\xffMay"));
  AssertJoins(fields, 2, (BloomSlice)BYTES("a\xfe\xfe\xfe\xff\xffpat"));
  AssertJoins(fields, 1, fields[0]);
  size_t size = 0;
  assert_status(BloomJoinFields(fields, 0, NULL, 0, &size), BLOOM_INVALID_SIZE);
  assert_status(BloomJoinFields(NULL, 1, NULL, 0, &size), BLOOM_NULL_ARGUMENT);
  assert_status(BloomJoinFields(fields, 1, NULL, 9, &size), BLOOM_NULL_ARGUMENT);
}

TEST_ON_EACH_KERNEL(NoTwoListsOfFieldsJoinAlike) {
  static const char *const kParts[] = {"",         "a",        "\xfe",     "\xff",
                                       "\xfe\xff", "\xff\xfe", "\xfe\xfe", "a\xff"};
  BloomFilter seen = FILTER(.keys = 10000, .rate = 1e-15);
  for (size_t count = 2; count <= 4; ++count) {
    for (size_t list = 0; list < (size_t)1 << 3 * count; ++list) {
      BloomSlice fields[4];
      for (size_t i = 0; i < count; ++i) fields[i] = SliceOf(kParts[list >> 3 * i & 7]);
      uint8_t key[32];
      size_t size = 0;
      int is_new = 0;
      assert_ok(BloomJoinFields(fields, count, key, sizeof key, &size));
      assert_ok(BloomFilterInsertIsNewBytes(&seen, key, size, &is_new));
      assert_true(is_new);
    }
  }
  BloomFilterDestroy(&seen);
}
