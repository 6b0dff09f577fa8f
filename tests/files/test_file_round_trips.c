/* What is saved comes back, by every way in and out. */
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/parts.h"
#include "files/fixtures/streams.h"
#include "files/fixtures/ways.h"

static BloomFilterStats StatsOf(const BloomFilter *filter) {
  BloomFilterStats stats = {.struct_size = sizeof stats};
  assert_ok(BloomFilterGetStats(filter, &stats));
  return stats;
}

static bool HasSideEntries(Bytes file) {
  const Parts parts = TakeApart(file);
  const Part *last = &parts.parts[parts.count - 1];
  return GetField(last, kLayout) == 1 && GetField(last, kBits) > 0;
}

static void AssertWritesAreRefused(Object *object, const Object *other) {
  const uint64_t key = 1;
  BloomFilter *bf = &object->filter;
  Bitmap *bm = &object->bitmap;
  int flag = 0;
  const BloomStatus of_filter[] = {BloomFilterInsert(bf, "key"),
                                   BloomFilterInsertIsNewU64(bf, key, &flag),
                                   BloomFilterInsertManyU64(bf, &key, 1),
                                   BloomFilterRemove(bf, "key"),
                                   BloomFilterClear(bf),
                                   BloomFilterFill(bf),
                                   BloomFilterMerge(bf, &other->filter),
                                   BloomFilterIntersect(bf, &other->filter),
                                   BloomFilterShrink(bf, 0.5),
                                   BloomFilterAdvance(bf, UINT64_MAX),
                                   BloomFilterSetRate(bf, 0.5)};
  const BloomStatus of_bitmap[COUNT_OF(of_filter)] = {BitmapSet(bm, key),
                                                      BitmapAtomicTestAndSet(bm, key, &flag),
                                                      BitmapSetMany(bm, &key, 1),
                                                      BitmapUnsetRange(bm, 0, 9),
                                                      BitmapClear(bm),
                                                      BitmapNot(bm),
                                                      BitmapResize(bm, 5),
                                                      BitmapXor(bm, &other->bitmap),
                                                      BitmapImportWords(bm, 0, &key, 1),
                                                      BitmapUnset(bm, key),
                                                      BitmapFill(bm)};
  for (size_t i = 0; i < COUNT_OF(of_filter); ++i) {
    assert_status(IsBitmap(object->sample) ? of_bitmap[i] : of_filter[i], BLOOM_READ_ONLY);
  }
}

TEST_ON_EACH_KERNEL(EveryWayInGivesAnEqualObject) {
  FOR_EACH_SAMPLE(sample) {
    Object original = MakeSample(sample);
    const Bytes bytes = Saved(&original);
    FOR_EACH_WAY(way) {
      Object opened = MustOpen(way, sample, bytes, 0);
      if (IsReadOnly(way)) AssertWritesAreRefused(&opened, &original);
      AssertSavesAs(&opened, bytes);
      if (IsBitmap(sample)) {
        assert_true(BitmapIsEqual(&opened.bitmap, &original.bitmap));
      } else {
        BloomFilterStats expected = StatsOf(&original.filter);
        if (IsReadOnly(way)) expected.flags |= BLOOM_FLAG_READ_ONLY;
        const BloomFilterStats stats = StatsOf(&opened.filter);
        /* A side table that is read gets just the room that it needs, and a view packs no rows. */
        if (HasSideEntries(bytes) || (IsReadOnly(way) && Grows(sample)))
          expected.byte_size = stats.byte_size;
        assert_memory_equal(&stats, &expected, sizeof stats);
      }
      DestroyObject(&opened);
    }
    AssertSavesAs(&original, bytes);
    DestroyObject(&original);
    free(bytes.data);
  }
}

TEST_ON_EACH_KERNEL(EveryWayOutGivesTheSameBytes) {
  static const size_t kSteps[] = {1, 7, 64, SIZE_MAX};
  FOR_EACH_SAMPLE(sample) {
    Object object = MakeSample(sample);
    const Bytes bytes = Saved(&object);
    assert_ok(CALL(Save, &object, "saved.bloom"));
    assert_true(FileHolds("saved.bloom", bytes));
    for (size_t i = 0; i < COUNT_OF(kSteps); ++i) {
      const Bytes out = NewBytes(bytes.size);
      MemoryStream stream = {.bytes = out.data, .size = out.size, .step = kSteps[i]};
      assert_ok(CALL(SaveStream, &object, WriteMemory, &stream));
      assert_true(SameBytes(out, bytes));
      free(out.data);
    }
    DestroyObject(&object);
    free(bytes.data);
  }
  assert_int_equal(remove("saved.bloom"), 0);
}

TEST_ON_EACH_KERNEL(ASaveTakesOnlyItsShareOfABuffer) {
  FOR_EACH_SAMPLE(sample) {
    Object object = MakeSample(sample);
    const Bytes bytes = Saved(&object);
    const Bytes out = NewBytes(bytes.size + 1);
    const uint8_t untouched = out.data[0];
    assert_status(CALL(SaveBuffer, &object, out.data, bytes.size - 1), BLOOM_BUFFER_TOO_SMALL);
    assert_int_equal(out.data[0], untouched);
    assert_ok(CALL(SaveBuffer, &object, out.data, out.size));
    assert_memory_equal(out.data, bytes.data, bytes.size);
    assert_int_equal(out.data[bytes.size], untouched);
    DestroyObject(&object);
    free(out.data);
    free(bytes.data);
  }
}

/* Enough to overfill a filter of fixed size, and to make the others grow. */
static void GoOn(Object *object) {
  if (IsKind(object->sample, "window"))
    assert_ok(BloomFilterAdvance(&object->filter, StatsOf(&object->filter).time));
  AddKeys(object, kSampleKeys, 1500);
  if (IsKind(object->sample, "window")) assert_ok(BloomFilterAdvance(&object->filter, 1600));
  if (Grows(object->sample)) AddIntegers(&object->filter, 10000, 18000);
}

/* A mapping or a view does so through its copy. */
TEST_ON_EACH_KERNEL(AnOpenedObjectGoesOnAsIfNeverSaved) {
  FOR_EACH_SAMPLE(sample) {
    if (IsKind(sample, "static")) continue;
    Object original = MakeSample(sample);
    const Bytes before = Saved(&original);
    GoOn(&original);
    const Bytes after = Saved(&original);
    const bool keeps_keys_aside = IsKind(sample, "cuckoo") || IsKind(sample, "counting");
    if (!keeps_keys_aside) assert_int_equal(after.size > before.size, Grows(sample));
    FOR_EACH_WAY(way) {
      Object opened = MustOpen(way, sample, before, 0);
      if (IsReadOnly(way)) {
        Object source = opened;
        assert_ok(IsBitmap(sample) ? BitmapCopy(&opened.bitmap, &source.bitmap)
                                   : BloomFilterCopy(&opened.filter, &source.filter));
        DestroyObject(&source);
      }
      GoOn(&opened);
      AssertSavesAs(&opened, after);
      DestroyObject(&opened);
    }
    DestroyObject(&original);
    free(before.data);
    free(after.data);
  }
}

TEST_ON_EACH_KERNEL(AnOverfullFilterStaysOverfull) {
  FOR_EACH_SAMPLE(sample) {
    if (sample->options.keys == 0 && !Grows(sample)) continue;
    Object original = MakeSample(sample);
    assert_ok(BloomFilterFill(&original.filter));
    const Bytes bytes = Saved(&original);
    Object opened = MustOpen(kByBuffer, sample, bytes, 0);
    assert_status(BloomFilterInsert(&opened.filter, "key"), BLOOM_OVERFULL);
    DestroyObject(&opened);
    DestroyObject(&original);
    free(bytes.data);
  }
}

/* These start with more rows, and have more possible spots, than any sample. */
TEST_ON_EACH_KERNEL(LargeFiltersOfEverythingComeBack) {
  static const Sample kLarge[] = {
      {"concurrent", "growing",
       .options = {.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT, .keys = 20000}},
      {"concurrent", "window",
       .options = {.kind = BLOOM_KIND_WINDOW,
                   .flags = BLOOM_FLAG_CONCURRENT,
                   .keys = 80000,
                   .window = 10}},
      {"strict", "cuckoo", .options = {.kind = BLOOM_KIND_CUCKOO, .keys = 1000, .rate = 1e-15}}};
  for (size_t i = 0; i < COUNT_OF(kLarge); ++i) {
    Object original = MakeSample(&kLarge[i]);
    assert_ok(BloomFilterFill(&original.filter));
    const Bytes bytes = Saved(&original);
    Object opened = MustOpen(kByBuffer, &kLarge[i], bytes, 0);
    assert_true(HasKey(&opened, kSampleKeys));
    assert_true(StatsOf(&opened.filter).estimated_keys <= DBL_MAX);
    DestroyObject(&opened);
    DestroyObject(&original);
    free(bytes.data);
  }
}

TEST_ON_EACH_KERNEL(AViewMayLieAtAnyAddress) {
  static SampleKey keys[2 * kSampleKeys];
  const char *texts[COUNT_OF(keys)];
  uint8_t results[COUNT_OF(keys)];
  for (size_t i = 0; i < COUNT_OF(keys); ++i) keys[i] = KeyNumber(i), texts[i] = keys[i].text;
  FOR_EACH_SAMPLE(sample) {
    Object original = MakeSample(sample);
    const Bytes bytes = Saved(&original);
    for (size_t shift = 1; shift < 64; shift += 9) {
      const Bytes room = NewBytes(shift + bytes.size);
      const Bytes moved = {memcpy(room.data + shift, bytes.data, bytes.size), bytes.size};
      Object view = MustOpen(kByView, sample, moved, 0);
      AssertSavesAs(&view, bytes);
      if (!IsBitmap(sample)) {
        assert_ok(BloomFilterIsExistManyStrings(&view.filter, texts, COUNT_OF(keys), results));
        assert_true(StatsOf(&view.filter).fill > 0);
      }
      for (size_t i = 0; i < COUNT_OF(keys); ++i) {
        assert_int_equal(HasKey(&view, i), HasKey(&original, i));
        if (!IsBitmap(sample)) assert_int_equal(results[i], HasKey(&original, i));
      }
      memset(moved.data + kOneTableAt, 0, moved.size - kOneTableAt);
      assert_false(HasKey(&view, 0)); /* so nothing was copied */
      DestroyObject(&view);
      free(room.data);
    }
    DestroyObject(&original);
    free(bytes.data);
  }
}

/* The largest is read and written in several pieces, and outgrows a stream's first allocations. */
TEST_ON_EACH_KERNEL(BitmapsOfEverySizeComeBack) {
  static const uint64_t kSizes[] = {0, 1, 7, 8, 63, 64, 65, 511, 512, 513, 20000003};
  for (size_t i = 0; i < COUNT_OF(kSizes); ++i) {
    Object original = {.sample = SampleNamed("bitmap")};
    assert_ok(BitmapInit(&original.bitmap, kSizes[i]));
    for (uint64_t bit = 0; bit < kSizes[i]; bit += 1001)
      assert_ok(BitmapSet(&original.bitmap, bit));
    assert_ok(BitmapNot(&original.bitmap));
    const Bytes bytes = Saved(&original);
    assert_int_equal(bytes.size, kOneTableAt + (kSizes[i] + 511) / 512 * 64 + kChecksumBytes);
    FOR_EACH_WAY(way) {
      Object opened = MustOpen(way, original.sample, bytes, 0);
      assert_true(BitmapIsEqual(&opened.bitmap, &original.bitmap));
      assert_status(BitmapClear(&opened.bitmap), IsReadOnly(way) ? BLOOM_READ_ONLY : BLOOM_OK);
      DestroyObject(&opened);
    }
    DestroyObject(&original);
    free(bytes.data);
  }
}

TEST_ON_EACH_KERNEL(ManyObjectsShareOneStream) {
  static uint8_t room[1 << 18];
  MemoryStream out = {.bytes = room, .size = sizeof room, .step = 100};
  FOR_EACH_SAMPLE(sample) {
    Object object = MakeSample(sample);
    assert_ok(CALL(SaveStream, &object, WriteMemory, &out));
    DestroyObject(&object);
  }
  for (size_t step = 1; step <= sizeof room; step *= 16) {
    MemoryStream in = {.bytes = room, .size = out.position, .step = step};
    FOR_EACH_SAMPLE(sample) {
      const BloomOpenOptions options = OpenOptionsFor(sample, 0);
      const size_t start = in.position;
      Object object = {.sample = sample};
      assert_ok(CALL(LoadStream, &object, ReadMemory, &in, &options));
      AssertSavesAs(&object, (Bytes){room + start, in.position - start});
      DestroyObject(&object);
    }
    assert_int_equal(in.position, out.position);
  }
}

TEST_ON_EACH_KERNEL(AFailingStreamKeepsItsReason) {
  Object object = MakeSample(SampleNamed("growing"));
  const Bytes bytes = Saved(&object);
  for (size_t size = 0; size < bytes.size; ++size) {
    const MemoryStream failing = {bytes.data, size, SIZE_MAX, .reason = EDOM};
    MemoryStream streams[] = {failing, failing, {bytes.data, size, SIZE_MAX, .reason = 0}};
    BloomFilter opened;
    errno = 0;
    assert_status(BloomFilterLoadStream(&opened, ReadMemory, &streams[0], NULL), BLOOM_IO_ERROR);
    assert_int_equal(errno, EDOM);
    errno = 0;
    assert_status(BloomFilterSaveStream(&object.filter, WriteMemory, &streams[1]), BLOOM_IO_ERROR);
    assert_int_equal(errno, EDOM);
    assert_status(BloomFilterSaveStream(&object.filter, WriteMemory, &streams[2]), BLOOM_IO_ERROR);
  }
  DestroyObject(&object);
  free(bytes.data);
}
