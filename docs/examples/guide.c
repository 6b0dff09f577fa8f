/* The program from which docs/c.md takes its snippets. It leaves users.bloom in the working folder.
 *
 *   cc guide.c $(pkg-config --cflags --libs bloom) -o guide */
#include <bloomkit/bloom.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void Check(BloomStatus status) {
  if (status == BLOOM_OK) return;
  const char *reason = status == BLOOM_IO_ERROR ? strerror(errno) : BloomStatusMessage(status);
  (void)fprintf(stderr, "%s\n", reason);
  exit(EXIT_FAILURE);
}

static void MakeAndSave(void) {
  const BloomFilterOptions options = {.struct_size = sizeof options,
                                      .kind = BLOOM_KIND_GROWING,
                                      .rate = 1e-6,
                                      .key_type = BLOOM_KEYS_CASEFOLD};
  BloomFilter users;
  Check(BloomFilterInitWithOptions(&users, &options));

  const char *line = "Ann@Example.com,2024-02-29";
  Check(BloomFilterInsertText(&users, line, strcspn(line, ",")));
  Check(BloomFilterInsertI64(&users, -5));
  printf("%d\n", BloomFilterIsExist(&users, "ann@example.com")); /* 1 */
  printf("%d\n", BloomFilterIsExist(&users, "-5"));              /* 1 */

  int is_new = 0;
  Check(BloomFilterInsertIsNew(&users, "bob@example.com", &is_new));
  if (is_new) puts("Welcome, Bob.");

  const char *names[] = {"bob@example.com", "eve@example.com", "ann@example.com"};
  uint8_t found[3];
  Check(BloomFilterIsExistManyStrings(&users, names, 3, found));
  printf("%d %d %d\n", found[0], found[1], found[2]); /* 1 0 1 */

  Check(BloomFilterSave(&users, "users.bloom"));
  BloomFilterDestroy(&users);
}

static void Open(void) {
  BloomFilter opened;
  Check(BloomFilterLoad(&opened, "users.bloom"));
  printf("%d\n", BloomFilterIsExist(&opened, "BOB@example.com")); /* 1 */
  BloomFilterDestroy(&opened);
}

static void Plan(void) {
  BloomFilterOptions options = {.struct_size = sizeof options, .max_bytes = 64 << 20, .rate = 0.01};
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  Check(BloomFilterGetPlan(&options, &plan));
  printf("64 MiB hold %" PRIu64 " keys\n", plan.keys);
}

static void UseBitmap(void) {
  Bitmap ports;
  Check(BitmapInit(&ports, 65536));
  Check(BitmapSet(&ports, 443));
  printf("%d %d\n", BitmapTest(&ports, 443), BitmapTest(&ports, 80)); /* 1 0 */
  BitmapDestroy(&ports);
}

int main(void) {
  MakeAndSave();
  Open();
  Plan();
  UseBitmap();
}
