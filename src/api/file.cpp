// file.h.
#include "api/options.h"
#include "format/reader.h"
#include "format/writer.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

namespace {

using SaveCall = FunctionRef<BloomStatus(const Writer &)>;

BloomStatus WithWriter(const Bitmap *bm, SaveCall save) {
  BLOOMKIT_TRY(Require(Unwrap(bm)));
  return save(Writer(*bm->impl));
}

BloomStatus WithWriter(const BloomFilter *bf, SaveCall save) {
  BLOOMKIT_TRY(Require(Unwrap(bf)));
  return WithFixedSize(*Unwrap(bf), [&](const Filter &filter) { return save(Writer(filter)); });
}

template <class Handle>
BloomStatus Save(const Handle *handle, const char *path) {
  BLOOMKIT_TRY(Require(path));
  return WithWriter(handle, [&](const Writer &writer) { return writer.SaveFile(path); });
}

template <class Handle>
BloomStatus SaveBuffer(const Handle *handle, void *buffer, size_t size) {
  BLOOMKIT_TRY(RequireArray(buffer, size));
  return WithWriter(handle, [&](const Writer &writer) {
    return writer.SaveBuffer({static_cast<uint8_t *>(buffer), size});
  });
}

template <class Handle>
BloomStatus SaveStream(const Handle *handle, BloomWriter write, void *context) {
  BLOOMKIT_TRY(Require(write));
  return WithWriter(handle, [&](const Writer &writer) {
    return writer.SaveStream(
        [&](const void *bytes, size_t size) { return write(bytes, size, context); });
  });
}

template <class Handle, class Read>
BloomStatus Open(Handle *handle, const BloomOpenOptions *given, const Read &read) {
  constexpr bool kIsBitmap = std::is_same_v<Handle, Bitmap>;
  constexpr uint32_t kFlags = BLOOM_FLAG_SKIP_CHECKSUM | (kIsBitmap ? 0 : BLOOM_FLAG_CONCURRENT);
  return Construct(handle, [&](auto &made) -> BloomStatus {
    BloomOpenOptions options;
    Settings settings;
    BLOOMKIT_TRY(ReadStruct(given, options));
    BLOOMKIT_TRY(ReadSettings(options, kFlags, settings));
    if (options.reserved != 0) return BLOOM_INVALID_OPTIONS;
    Reader reader(kIsBitmap, settings, (options.flags & BLOOM_FLAG_SKIP_CHECKSUM) == 0);
    BLOOMKIT_TRY(read(reader));
    reader.Take(made);
    return BLOOM_OK;
  });
}

template <class Handle>
BloomStatus OpenPath(Handle *handle, BloomStatus (Reader::*open)(const char *), const char *path,
                     const BloomOpenOptions *options) {
  return Open(handle, options, [&](Reader &reader) {
    BLOOMKIT_TRY(Require(path));
    return (reader.*open)(path);
  });
}

template <class Handle>
BloomStatus OpenBytes(Handle *handle, BloomStatus (Reader::*open)(std::span<const uint8_t>),
                      const void *bytes, size_t size, const BloomOpenOptions *options) {
  return Open(handle, options, [&](Reader &reader) {
    BLOOMKIT_TRY(RequireArray(bytes, size));
    return (reader.*open)({static_cast<const uint8_t *>(bytes), size});
  });
}

template <class Handle>
BloomStatus OpenStream(Handle *handle, BloomReader read, void *context,
                       const BloomOpenOptions *options) {
  return Open(handle, options, [&](Reader &reader) {
    BLOOMKIT_TRY(Require(read));
    return reader.LoadStream(
        [&](void *buffer, size_t size) { return read(buffer, size, context); });
  });
}

}  // namespace

BloomStatus BloomFileGetInfo(const char *path, BloomFileInfo *info) {
  BLOOMKIT_TRY(Require(path));
  return WriteStruct(
      info, [&](BloomFileInfo &ours) { return ReadFileInfo(File::OpenToRead(path), ours); });
}

BloomStatus BloomFilterSetLabel(BloomFilter *bf, const char *label) {
  Filter *const filter = Unwrap(bf);
  BLOOMKIT_TRY(Require(filter, label));
  BLOOMKIT_TRY(SetLabel(*filter, label));
  ChooseRoute(*filter);
  return BLOOM_OK;
}

const char *BloomFilterGetLabel(const BloomFilter *bf) {
  return Unwrap(bf) == nullptr ? "" : Unwrap(bf)->label.c_str();
}

BloomStatus BitmapSetLabel(Bitmap *bm, const char *label) {
  BLOOMKIT_TRY(Require(label));
  return With(bm, [&](Bits &bits) -> BloomStatus {
    return bits.shared() ? BLOOM_UNSUPPORTED : bm->impl->label.Set(label);
  });
}

const char *BitmapGetLabel(const Bitmap *bm) {
  return Unwrap(bm) == nullptr ? "" : bm->impl->label.c_str();
}

uint64_t BloomFilterSavedSize(const BloomFilter *bf) {
  return Get<uint64_t>(bf, [](const Filter &filter) { return Writer(filter).size(); });
}

BloomStatus BloomFilterSave(const BloomFilter *bf, const char *path) { return Save(bf, path); }

BloomStatus BloomFilterSaveBuffer(const BloomFilter *bf, void *buffer, size_t size) {
  return SaveBuffer(bf, buffer, size);
}

BloomStatus BloomFilterSaveStream(const BloomFilter *bf, BloomWriter writer, void *context) {
  return SaveStream(bf, writer, context);
}

BloomStatus BloomFilterLoad(BloomFilter *bf, const char *path) {
  return OpenPath(bf, &Reader::LoadFile, path, nullptr);
}

BloomStatus BloomFilterLoadWithOptions(BloomFilter *bf, const char *path,
                                       const BloomOpenOptions *options) {
  return OpenPath(bf, &Reader::LoadFile, path, options);
}

BloomStatus BloomFilterLoadBuffer(BloomFilter *bf, const void *bytes, size_t size,
                                  const BloomOpenOptions *options) {
  return OpenBytes(bf, &Reader::LoadBuffer, bytes, size, options);
}

BloomStatus BloomFilterLoadStream(BloomFilter *bf, BloomReader reader, void *context,
                                  const BloomOpenOptions *options) {
  return OpenStream(bf, reader, context, options);
}

BloomStatus BloomFilterMap(BloomFilter *bf, const char *path, const BloomOpenOptions *options) {
  return OpenPath(bf, &Reader::Map, path, options);
}

BloomStatus BloomFilterView(BloomFilter *bf, const void *bytes, size_t size,
                            const BloomOpenOptions *options) {
  return OpenBytes(bf, &Reader::View, bytes, size, options);
}

uint64_t BitmapSavedSize(const Bitmap *bm) {
  return Unwrap(bm) == nullptr ? 0 : Writer(*bm->impl).size();
}

BloomStatus BitmapSave(const Bitmap *bm, const char *path) { return Save(bm, path); }

BloomStatus BitmapSaveBuffer(const Bitmap *bm, void *buffer, size_t size) {
  return SaveBuffer(bm, buffer, size);
}

BloomStatus BitmapSaveStream(const Bitmap *bm, BloomWriter writer, void *context) {
  return SaveStream(bm, writer, context);
}

BloomStatus BitmapLoad(Bitmap *bm, const char *path) {
  return OpenPath(bm, &Reader::LoadFile, path, nullptr);
}

BloomStatus BitmapLoadWithOptions(Bitmap *bm, const char *path, const BloomOpenOptions *options) {
  return OpenPath(bm, &Reader::LoadFile, path, options);
}

BloomStatus BitmapLoadBuffer(Bitmap *bm, const void *bytes, size_t size,
                             const BloomOpenOptions *options) {
  return OpenBytes(bm, &Reader::LoadBuffer, bytes, size, options);
}

BloomStatus BitmapLoadStream(Bitmap *bm, BloomReader reader, void *context,
                             const BloomOpenOptions *options) {
  return OpenStream(bm, reader, context, options);
}

BloomStatus BitmapMap(Bitmap *bm, const char *path, const BloomOpenOptions *options) {
  return OpenPath(bm, &Reader::Map, path, options);
}

BloomStatus BitmapView(Bitmap *bm, const void *bytes, size_t size,
                       const BloomOpenOptions *options) {
  return OpenBytes(bm, &Reader::View, bytes, size, options);
}
