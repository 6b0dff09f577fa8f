/* The table of options by kind, in docs/c.md, says what the library does. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "support/support.h"

enum { kKinds = BLOOM_KIND_CUCKOO + 1, kOptions = 12 };

static const char kBetweenCells[] = "| `\r\n";

static uint64_t OwnHash(const void *key, size_t size, void *context) {
  (void)context;
  return BloomBareHash(key, size);
}

static uint32_t KindNamed(const char *name) {
  for (uint32_t kind = 0; BloomKindName(kind) != NULL; ++kind) {
    if (strcmp(BloomKindName(kind), name) == 0) return kind;
  }
  fail_msg("no kind is named %s", name);
  return 0;
}

/* Sets the option, or if `on` is 0 clears it. */
static void Set(BloomFilterOptions *options, const char *name, uint32_t on) {
  static const BloomHash kStringHashes[] = {BKDRHash};
  if (strcmp(name, "keys") == 0) options->keys = 100 * on;
  if (strcmp(name, "rate") == 0) options->rate = 0.02 * on;
  if (strcmp(name, "max_bytes") == 0) options->max_bytes = 4096 * on;
  if (strcmp(name, "window") == 0) options->window = 60 * on;
  if (strcmp(name, "key_type") == 0) options->key_type = BLOOM_KEYS_TEXT * on;
  if (strcmp(name, "seed") == 0) options->seed = on;
  if (strcmp(name, "hash") == 0) options->hash = on ? OwnHash : NULL;
  if (strcmp(name, "threads") == 0) options->threads = 2 * on;
  if (strcmp(name, "bits") == 0) options->bits = 1000 * on;
  if (strcmp(name, "BLOOM_FLAG_CONCURRENT") == 0) options->flags = BLOOM_FLAG_CONCURRENT * on;
  if (strcmp(name, "BLOOM_FLAG_PREFER_SPEED") == 0) options->flags = BLOOM_FLAG_PREFER_SPEED * on;
  if (strcmp(name, "string_hashes") == 0) {
    options->string_hashes = on ? kStringHashes : NULL;
    options->string_hash_count = on;
  }
}

/* Whether the kind can be made with the option on or off, and otherwise only what it needs. */
static bool CanMake(uint32_t kind, const char *option, uint32_t on) {
  BloomFilterOptions options = {.struct_size = sizeof options, .kind = kind};
  Set(&options, "keys", kind != BLOOM_KIND_CLASSIC);
  Set(&options, "window", kind == BLOOM_KIND_WINDOW);
  Set(&options, "bits", kind == BLOOM_KIND_CLASSIC);
  Set(&options, "string_hashes", kind == BLOOM_KIND_CLASSIC);
  Set(&options, option, on);
  BloomFilter bf;
  const BloomStatus status = BloomFilterInitWithOptions(&bf, &options);
  BloomFilterDestroy(&bf);
  return status == BLOOM_OK;
}

static void CheckCell(uint32_t kind, const char *option, const char *cell) {
  const bool with = CanMake(kind, option, 1);
  const bool without = CanMake(kind, option, 0);
  const char *truth = !with ? "no" : without ? "yes" : "needed";
  /* A kind of fixed size can do without `keys` if it has `max_bytes`. */
  if (with && strcmp(option, "keys") == 0) truth = without ? "guess" : "yes";
  if (strcmp(cell, truth) != 0) fail_msg("%s for %s is \"%s\"", option, BloomKindName(kind), truth);
}

TEST(EveryCellIsTrue) {
  FILE *page = fopen(GUIDE, "rb");
  assert_non_null(page);
  char line[512];
  do {
    assert_non_null(fgets(line, sizeof line, page));
  } while (strncmp(line, "| option |", 10) != 0);

  uint32_t kinds[kKinds];
  assert_non_null(strtok(line, kBetweenCells));
  for (int i = 0; i < kKinds; ++i) kinds[i] = KindNamed(strtok(NULL, kBetweenCells));
  assert_null(BloomKindName(kKinds));
  assert_non_null(fgets(line, sizeof line, page)); /* the rule under the heading */

  int rows = 0;
  for (; fgets(line, sizeof line, page) != NULL && line[0] == '|'; ++rows) {
    const char *option = strtok(line, kBetweenCells);
    for (int i = 0; i < kKinds; ++i) CheckCell(kinds[i], option, strtok(NULL, kBetweenCells));
  }
  assert_int_equal(rows, kOptions);
  assert_int_equal(fclose(page), 0);
}
