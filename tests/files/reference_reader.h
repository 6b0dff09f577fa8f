/* A reader written from docs/format.md, to show that the page is enough. It shares no code with the
 * library. The larger kinds, and bare filters, have a file each in reference/. */
#ifndef TESTS_FILES_REFERENCE_READER_H
#define TESTS_FILES_REFERENCE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ReferenceFile {
  const uint8_t *bytes;
  size_t size;
  /* What a file with a caller's hash needs beside it. */
  uint64_t (*caller)(const void *key, size_t size, void *context);
  void *caller_context;
  uint64_t (*const *strings)(const char *key);
  size_t string_count;
} ReferenceFile;

/* The hash check of the functions given; 0 if there are none. */
uint64_t ReferenceHashCheck(const ReferenceFile *file);

/* Whether the file is valid, and the functions given are its own. */
bool ReferenceAccepts(const ReferenceFile *file);

/* For a file that was accepted. A key for string functions is followed by a NUL. */
bool ReferenceHasBit(const ReferenceFile *bitmap, uint64_t index);
bool ReferenceHasKey(const ReferenceFile *filter, const char *key, size_t size);

#endif
