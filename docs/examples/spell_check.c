/* A spell checker: a whole word list in a filter of about ten bits a word.
 *
 *   cc spell_check.c $(pkg-config --cflags --libs bloom) -o spell_check
 *   ./spell_check /usr/share/dict/words receive recieve */
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double kRate = 0.01;

static void Check(BloomStatus status) {
  if (status == BLOOM_OK) return;
  (void)fprintf(stderr, "spell_check: %s\n", BloomStatusMessage(status));
  exit(EXIT_FAILURE);
}

static void *Reallocate(void *block, size_t size) {
  void *moved = realloc(block, size);
  if (moved == NULL) Check(BLOOM_NO_MEMORY);
  return moved;
}

/* The whole file as a string. */
static char *ReadText(const char *path) {
  FILE *file = fopen(path, "rb");
  char *text = NULL;
  size_t size = 0;
  for (size_t room = 4096; file != NULL && !ferror(file); room *= 2) {
    text = Reallocate(text, room + 1);
    size += fread(text + size, 1, room - size, file);
    text[size] = '\0';
    if (feof(file)) {
      (void)fclose(file);
      return text;
    }
  }
  perror(path);
  exit(EXIT_FAILURE);
}

/* Counts the lines that are not empty, and notes them in `words` unless that is NULL. */
static size_t SplitLines(const char *text, BloomSlice *words) {
  static const char kByteOrderMark[] = "\xef\xbb\xbf";
  if (strncmp(text, kByteOrderMark, 3) == 0) text += 3;
  size_t count = 0;
  for (text += strspn(text, "\r\n"); *text != '\0'; text += strspn(text, "\r\n"), ++count) {
    const size_t size = strcspn(text, "\r\n");
    if (words != NULL) words[count] = (BloomSlice){text, size};
    text += size;
  }
  return count;
}

static void PrintSpeed(const char *work, size_t count, clock_t start) {
  const double seconds = (double)(clock() - start + 1) / CLOCKS_PER_SEC;
  printf("%-16s %.1f million keys per second\n", work, (double)count / seconds / 1e6);
}

static size_t CountPresent(const BloomFilter *filter, const BloomSlice *words, size_t count) {
  uint8_t *found = Reallocate(NULL, count);
  Check(BloomFilterIsExistManySlices(filter, words, count, found));
  size_t present = 0;
  for (size_t i = 0; i < count; ++i) present += found[i];
  free(found);
  return present;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    (void)fputs("usage: spell_check WORD_LIST [WORD...]\n", stderr);
    return EXIT_FAILURE;
  }
  char *text = ReadText(argv[1]);
  const size_t count = SplitLines(text, NULL);
  if (count == 0) {
    (void)fprintf(stderr, "%s: no words\n", argv[1]);
    exit(EXIT_FAILURE);
  }
  BloomSlice *words = calloc(count, sizeof *words);
  if (words == NULL) Check(BLOOM_NO_MEMORY);
  SplitLines(text, words);

  BloomFilter filter;
  Check(BloomFilterInitSized(&filter, count, kRate));
  const double bytes = (double)BloomFilterByteSize(&filter);
  printf("kernel           %s\n", BloomKernelName());
  printf("memory           %.0f KiB for %zu words, %.1f bits each\n", bytes / 1024, count,
         8 * bytes / (double)count);

  clock_t start = clock();
  Check(BloomFilterInsertManySlices(&filter, words, count));
  PrintSpeed("insert", count, start);

  start = clock();
  const size_t missed = count - CountPresent(&filter, words, count);
  PrintSpeed("look-up", count, start);
  printf("words missed     %zu\n", missed);

  /* A word with the end of its line attached is certainly not in the list. */
  for (size_t i = 0; i < count; ++i) ++words[i].size;
  const double rate = (double)CountPresent(&filter, words, count) / (double)count;
  printf("false positives  %.3f%% measured, %.3f%% asked\n", 100 * rate, 100 * kRate);

  for (int i = 2; i < argc; ++i) {
    printf("%s: %s\n", argv[i], BloomFilterIsExist(&filter, argv[i]) ? "ok" : "misspelt");
  }

  BloomFilterDestroy(&filter);
  free(words);
  free(text);
  const double allowed = 1.25 * kRate + 25 / (double)count; /* a short list measures coarsely */
  return missed == 0 && rate <= allowed ? EXIT_SUCCESS : EXIT_FAILURE;
}
