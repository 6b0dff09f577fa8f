/* Tells whether passwords are on a list of breached ones, from a static filter of their SHA-1s. At
 * one false alarm in a million, a billion hashes come to 2.5 GB, and the check maps that file.
 *
 *   cc passwords.c $(pkg-config --cflags --libs bloom libcrypto) -o passwords
 *   ./passwords build hashes.txt breached.bloom     each line is HEX or HEX:COUNT
 *   ./passwords check breached.bloom < tried.txt    each line is a password */
#include <bloomkit/bloom.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double kRate = 1e-6;

static void Check(BloomStatus status, const char *path) {
  if (status == BLOOM_OK) return;
  if (status == BLOOM_IO_ERROR) {
    perror(path);
  } else {
    (void)fprintf(stderr, "%s: %s\n", path, BloomStatusMessage(status));
  }
  exit(EXIT_FAILURE);
}

typedef struct Lines {
  const char *path;
  FILE *file;
  char *buffer;
  size_t room;
  size_t number;
} Lines;

/* Standard input if `path` is NULL. */
static Lines OpenLines(const char *path) {
  FILE *file = path == NULL ? stdin : fopen(path, "rb");
  if (file == NULL) Check(BLOOM_IO_ERROR, path);
  return (Lines){.path = path == NULL ? "input" : path, .file = file};
}

static void RefuseLine(const Lines *lines, const char *reason) {
  (void)fprintf(stderr, "%s: line %zu %s\n", lines->path, lines->number, reason);
  exit(EXIT_FAILURE);
}

/* The next line that is not blank, without its ending. At the end, closes the file and gives NULL.
 */
static char *NextLine(Lines *lines) {
  for (ssize_t size; (size = getline(&lines->buffer, &lines->room, lines->file)) >= 0;) {
    char *line = lines->buffer;
    ++lines->number;
    const size_t end = strcspn(line, "\r\n");
    if (end + strspn(line + end, "\r\n") != (size_t)size) {
      RefuseLine(lines, "has a NUL or a CR inside it: save the file as UTF-8, with LF or CRLF");
    }
    line[end] = '\0';
    if (lines->number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0) line += 3;
    if (*line != '\0') return line;
  }
  if (!feof(lines->file)) Check(BLOOM_IO_ERROR, lines->path);
  (void)fclose(lines->file);
  free(lines->buffer);
  return NULL;
}

/* The keys are the hashes' 20 bytes. The file records the key type `hex`, so that other programs
 * can ask it with hex digits: bloomkit query breached.bloom -d : -f 1 hashes.txt */
static void Build(const char *list_path, const char *filter_path) {
  const BloomFilterOptions options = {.struct_size = sizeof options,
                                      .kind = BLOOM_KIND_STATIC,
                                      .rate = kRate,
                                      .key_type = BLOOM_KEYS_HEX};
  BloomFilter filter;
  Check(BloomFilterInitWithOptions(&filter, &options), filter_path);
  Lines lines = OpenLines(list_path);
  for (char *line; (line = NextLine(&lines)) != NULL;) {
    line[strcspn(line, ":")] = '\0';
    unsigned char hash[SHA_DIGEST_LENGTH];
    size_t size = 0;
    if (!OPENSSL_hexstr2buf_ex(hash, sizeof hash, &size, line, '\0') || size != sizeof hash) {
      RefuseLine(&lines, "does not start with a SHA-1 in hex");
    }
    Check(BloomFilterInsertBytes(&filter, hash, sizeof hash), filter_path);
  }
  Check(BloomFilterFreeze(&filter), filter_path);
  Check(BloomFilterSave(&filter, filter_path), filter_path);

  BloomFilterStats stats = {.struct_size = sizeof stats};
  Check(BloomFilterGetStats(&filter, &stats), filter_path);
  printf("%.0f hashes in %.0f bytes\n", stats.estimated_keys, (double)stats.byte_size);
  BloomFilterDestroy(&filter);
}

/* Passwords are neither arguments nor printed, since other users and logs would see them. */
static void CheckPasswords(const char *filter_path, const char *passwords_path) {
  BloomFilter filter;
  Check(BloomFilterMap(&filter, filter_path, NULL), filter_path);
  Lines lines = OpenLines(passwords_path);
  for (const char *password; (password = NextLine(&lines)) != NULL;) {
    unsigned char hash[SHA_DIGEST_LENGTH];
    if (SHA1((const unsigned char *)password, strlen(password), hash) == NULL) {
      RefuseLine(&lines, "could not be hashed");
    }
    const bool listed = BloomFilterIsExistBytes(&filter, hash, sizeof hash);
    printf("line %zu: %s\n", lines.number, listed ? "breached" : "not on the list");
  }
  BloomFilterDestroy(&filter);
}

int main(int argc, char **argv) {
  if (argc == 4 && strcmp(argv[1], "build") == 0) {
    Build(argv[2], argv[3]);
  } else if ((argc == 3 || argc == 4) && strcmp(argv[1], "check") == 0) {
    CheckPasswords(argv[2], argv[3]);
  } else {
    (void)fputs(
        "usage: passwords build HASH_LIST FILTER\n"
        "       passwords check FILTER [PASSWORD_LIST]\n",
        stderr);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
