/* Using whatever a parser let through, since a bad parameter may only hurt later. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>

#include "files/reference_reader.h"

#define REQUIRE(condition) \
  ((condition) ? (void)0   \
               : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void RequireReferenceAnswers(const ReferenceFile *file, const BloomFilter *filter);

/* Each takes one object, both loaded and viewed, and destroys the two. */
void ExerciseFilter(BloomFilter *loaded, BloomFilter *view, const BloomOpenOptions *options);
void ExerciseBitmap(Bitmap *loaded, Bitmap *view, bool live);

#endif
