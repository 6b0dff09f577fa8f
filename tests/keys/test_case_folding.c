/* Our case folding against ICU's, on every code point. */
#include <unicode/ucasemap.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "core/fixtures/basics.h"

static size_t Fold(const char *text, size_t size, char folded[16]) {
  size_t folded_size = 0;
  assert_ok(BloomConvertKey(BLOOM_KEYS_CASEFOLD, text, size, folded, 16, &folded_size));
  return folded_size;
}

/* Unicode never changes how a character folds, so a later ICU differs only in newer ones. */
static bool IsNewerThanOurTable(UChar32 code) {
  UVersionInfo age;
  u_charAge(code, age);
  return age[0] > 15;
}

TEST(EveryCodePointFoldsAsInUnicode15AndOnlyOnce) {
  UVersionInfo unicode;
  u_getUnicodeVersion(unicode);
  if (unicode[0] < 15) skip();
  UErrorCode error = U_ZERO_ERROR;
  UCaseMap *icu = ucasemap_open("", U_FOLD_CASE_DEFAULT, &error);
  size_t changed = 0;
  for (UChar32 code = 0; code <= UCHAR_MAX_VALUE; ++code) {
    char text[4];
    char ours[16];
    char theirs[16];
    int32_t size = 0;
    U8_APPEND_UNSAFE((uint8_t *)text, size, (uint32_t)code);
    const size_t folded = Fold(text, (size_t)size, ours);
    const bool same = folded == (size_t)size && memcmp(ours, text, folded) == 0;
    changed += !same;
    if (IsNewerThanOurTable(code)) {
      assert_true(same);
      continue;
    }
    assert_int_equal(ucasemap_utf8FoldCase(icu, theirs, sizeof theirs, text, size, &error), folded);
    assert_same_bytes(ours, theirs, folded);
    assert_true(folded <= 3 * (size_t)size);
    assert_int_equal(Fold(ours, folded, theirs), folded);
    assert_same_bytes(ours, theirs, folded);
  }
  assert_true(U_SUCCESS(error));
  assert_int_equal(changed, 1530);
  ucasemap_close(icu);
}
