/* Saving and opening bitmaps and filters, in one portable, checksummed format. The same calls give
 * the same bytes on every machine. Paths are UTF-8 on Windows too. Conventions: see bloom.h.
 *
 * Save replaces the file atomically, and returns once the new one is on disk. After a failure or a
 * kill the old file is whole, and a process that has it mapped carries on. An existing file keeps
 * its permissions, and its owner and group as far as the caller may give them. A symbolic link is
 * followed. A pipe or a device is simply written to. If only the last step fails, syncing the
 * directory, BLOOM_IO_ERROR comes with the new file in place.
 *
 * Load makes a writable object in memory of its own. Map and View copy no table, and are read-only:
 * writes, and BLOOM_FLAG_CONCURRENT, give BLOOM_READ_ONLY, and Copy gives a writable one. A viewed
 * buffer, at any address, must outlive the object; a mapped file may be replaced, but not changed
 * in place.
 *
 * A file or buffer must hold one object and nothing more. Opening one gives BLOOM_NOT_OUR_FILE,
 * BLOOM_DAMAGED, BLOOM_NEWER_VERSION, BLOOM_UNKNOWN_KIND, BLOOM_WRONG_KIND or BLOOM_HASH_MISMATCH
 * for what it cannot use. On BLOOM_IO_ERROR, errno (GetLastError() on Windows) has the reason. */
#ifndef BLOOMKIT_FILE_H
#define BLOOMKIT_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "bitmap.h"
#include "bloom_filter.h"
#include "hashes.h"
#include "status.h"

#define BLOOM_MAX_LABEL_BYTES 31

BLOOM_BEGIN_DECLS

/* A stream's two ends. Each moves up to `size` bytes and returns how many; fewer will do. A
 * negative return, or 0 from a writer, gives BLOOM_IO_ERROR, with errno as the function left it. A
 * reader returns 0 at the end, and is never asked for more than the object's own bytes. */
typedef int64_t (*BloomReader)(void *buffer, size_t size, void *context);
typedef int64_t (*BloomWriter)(const void *bytes, size_t size, void *context);

/* What a file does not hold. A filter that was built with a hash of yours opens only with that
 * hash, and any other filter only without one. Bitmaps take BLOOM_FLAG_SKIP_CHECKSUM alone. */
typedef struct BloomOpenOptions {
  uint32_t struct_size;
  uint32_t flags;    /* BLOOM_FLAG_SKIP_CHECKSUM, BLOOM_FLAG_CONCURRENT */
  uint32_t threads;  /* this and the fields from `hash` on: as in BloomFilterOptions */
  uint32_t reserved; /* 0 */
  BloomKeyHash hash;
  void *hash_context;
  const BloomHash *string_hashes;
  size_t string_hash_count;
} BloomOpenOptions;

typedef struct BloomFileInfo {
  uint32_t struct_size;
  uint32_t version; /* of the format */
  /* "bitmap", "blocked", "growing", "counting", "classic", "parquet", "window", "static",
   * "cuckoo", "live-bitmap", "live-blocked" or a later release's kind; always printable ASCII, with
   * a NUL after it. */
  char kind[16];
  /* Likewise: "xxh3-64", "xxh3-128", "xxh64", "caller", "strings" or later; "" for a bitmap. */
  char hash[16];
  char label[BLOOM_MAX_LABEL_BYTES + 1]; /* see BloomFilterSetLabel */
} BloomFileInfo;

/* Says what a file holds, from its header alone. It succeeds on a kind or a version that this
 * release cannot open, so that you can name it. */
BLOOM_API BloomStatus BloomFileGetInfo(const char *path, BloomFileInfo *info);

/* ---- Labels ----
 * A label is a note of your own: up to BLOOM_MAX_LABEL_BYTES characters of printable ASCII, or else
 * BLOOM_INVALID_LABEL. It is copied and saved with the object. A frozen filter takes one too; that
 * of a shared object (see shared.h) is fixed when it is made, and Set gives BLOOM_UNSUPPORTED. Get
 * returns "" for none, and for a NULL or empty handle; the text belongs to the object.
 *
 * In a filter's label, the word "keys=NAME" is its key type (see key_types.h). Giving it to an
 * untyped filter says that its keys were made that way: "keys=text" suits one that was given text
 * or bytes, and "keys=u64" one that was given integers. A type then stays: its word
 * is put before a new label that has none, within the same limit, and another type is
 * BLOOM_INCOMPATIBLE. */
BLOOM_API BloomStatus BloomFilterSetLabel(BloomFilter *bf, const char *label);
BLOOM_API const char *BloomFilterGetLabel(const BloomFilter *bf);
BLOOM_API BloomStatus BitmapSetLabel(Bitmap *bm, const char *label);
BLOOM_API const char *BitmapGetLabel(const Bitmap *bm);

/* ---- Filters ---- */

/* The bytes that the three Save calls write. */
BLOOM_API uint64_t BloomFilterSavedSize(const BloomFilter *bf);

BLOOM_API BloomStatus BloomFilterSave(const BloomFilter *bf, const char *path);
BLOOM_API BloomStatus BloomFilterSaveBuffer(const BloomFilter *bf, void *buffer, size_t size);
BLOOM_API BloomStatus BloomFilterSaveStream(const BloomFilter *bf, BloomWriter writer,
                                            void *context);

BLOOM_API BloomStatus BloomFilterLoad(BloomFilter *bf, const char *path);
BLOOM_API BloomStatus BloomFilterLoadWithOptions(BloomFilter *bf, const char *path,
                                                 const BloomOpenOptions *options);
BLOOM_API BloomStatus BloomFilterLoadBuffer(BloomFilter *bf, const void *bytes, size_t size,
                                            const BloomOpenOptions *options);
BLOOM_API BloomStatus BloomFilterLoadStream(BloomFilter *bf, BloomReader reader, void *context,
                                            const BloomOpenOptions *options);

BLOOM_API BloomStatus BloomFilterMap(BloomFilter *bf, const char *path,
                                     const BloomOpenOptions *options);
BLOOM_API BloomStatus BloomFilterView(BloomFilter *bf, const void *bytes, size_t size,
                                      const BloomOpenOptions *options);

/* ---- Bitmaps ---- */

BLOOM_API uint64_t BitmapSavedSize(const Bitmap *bm);

BLOOM_API BloomStatus BitmapSave(const Bitmap *bm, const char *path);
BLOOM_API BloomStatus BitmapSaveBuffer(const Bitmap *bm, void *buffer, size_t size);
BLOOM_API BloomStatus BitmapSaveStream(const Bitmap *bm, BloomWriter writer, void *context);

BLOOM_API BloomStatus BitmapLoad(Bitmap *bm, const char *path);
BLOOM_API BloomStatus BitmapLoadWithOptions(Bitmap *bm, const char *path,
                                            const BloomOpenOptions *options);
BLOOM_API BloomStatus BitmapLoadBuffer(Bitmap *bm, const void *bytes, size_t size,
                                       const BloomOpenOptions *options);
BLOOM_API BloomStatus BitmapLoadStream(Bitmap *bm, BloomReader reader, void *context,
                                       const BloomOpenOptions *options);

BLOOM_API BloomStatus BitmapMap(Bitmap *bm, const char *path, const BloomOpenOptions *options);
BLOOM_API BloomStatus BitmapView(Bitmap *bm, const void *bytes, size_t size,
                                 const BloomOpenOptions *options);

BLOOM_END_DECLS

#endif
