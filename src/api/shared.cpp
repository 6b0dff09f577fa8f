// shared.h.
#include "api/options.h"
#include "format/live.h"
#include "kinds/blocked/blocked.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

namespace {

// What the caller's options, or capacity, ask for.
struct Request {
  Settings settings;
  Preamble preamble;
  bool makes = false;  // whether there is a preamble; if not, any that exists will do

  const Preamble *wanted() const { return makes ? &preamble : nullptr; }
};

BloomStatus ReadRequest(const BloomFilterOptions *given, Request &request) {
  BloomFilterOptions options;
  BLOOMKIT_TRY(ReadStruct(given, options));
  BLOOMKIT_TRY(ReadSettings(options, kFilterFlags, request.settings));
  request.preamble.live = true;
  Blueprint &blueprint = request.preamble.content.emplace<Blueprint>();
  const BloomStatus planned = Plan(options, request.settings, blueprint);
  if (planned == BLOOM_INVALID_OPTIONS) return planned;
  if (options.kind != BLOOM_KIND_BLOCKED) return BLOOM_UNSUPPORTED;
  BLOOMKIT_TRY(AddKeyType(static_cast<KeyType>(options.key_type), request.preamble.label));
  request.makes =
      options.keys != 0 || options.rate != 0 || options.max_bytes != 0 || options.seed != 0;
  return request.makes ? planned : BLOOM_OK;
}

BloomStatus ReadRequest(uint64_t capacity, Request &request) {
  request.preamble.live = true;
  request.preamble.content = TableEntry{.bits = capacity};
  request.makes = capacity > 0;
  return capacity <= kMaxBits ? BLOOM_OK : BLOOM_TOO_LARGE;
}

BloomStatus CheckAgainst(const Request &request, const Preamble &found) {
  const Blueprint *const filter = found.filter();
  if ((filter == nullptr) != (request.preamble.filter() == nullptr)) return BLOOM_WRONG_KIND;
  if (filter != nullptr) BLOOMKIT_TRY(CheckSettings(*filter, request.settings));
  const KeyType type = KeyTypeIn(request.preamble.label);
  if (type != KeyType::kUntyped && type != KeyTypeIn(found.label)) return BLOOM_INCOMPATIBLE;
  return !request.makes || Agree(request.preamble, found) ? BLOOM_OK : BLOOM_INCOMPATIBLE;
}

BloomStatus Adopt(Live &live, const Settings &settings, Filter *&made) {
  const Blueprint &blueprint = *live.preamble.filter();
  auto *const filter = New<BlockedFilter>(blueprint, settings);
  if (filter == nullptr) return BLOOM_NO_MEMORY;
  filter->Share(blueprint, live.table(), live.tally(), std::move(live.file));
  filter->label = live.preamble.label;
  filter->mapping = std::move(live.mapping);
  made = filter;
  return BLOOM_OK;
}

BloomStatus Adopt(Live &live, const Settings & /*settings*/, BitmapImpl &made) {
  made = {live.table(), {}, std::move(live.mapping), true, std::move(live.file)};
  return BLOOM_OK;
}

template <class Handle, class Options, class Find>
BloomStatus Open(Handle *handle, Options options, const Find &find) {
  return Construct(handle, [&](auto &made) -> BloomStatus {
    Request request;
    BLOOMKIT_TRY(ReadRequest(options, request));
    Live live;
    BLOOMKIT_TRY(find(live, request.wanted()));
    BLOOMKIT_TRY(CheckAgainst(request, live.preamble));
    return Adopt(live, request.settings, made);
  });
}

template <class Handle, class Options>
BloomStatus OpenFile(Handle *handle, const char *path, Options options) {
  return Open(handle, options, [&](Live &live, const Preamble *wanted) {
    BLOOMKIT_TRY(Require(path));
    return live.OpenFile(path, wanted);
  });
}

template <class Handle, class Options>
BloomStatus OpenMemory(Handle *handle, void *memory, size_t size, Options options) {
  return Open(handle, options, [&](Live &live, const Preamble *wanted) {
    BLOOMKIT_TRY(Require(memory));
    return live.OpenMemory({static_cast<uint8_t *>(memory), size}, wanted);
  });
}

template <class Options>
BloomStatus GetSize(Options options, uint64_t *size) {
  BLOOMKIT_TRY(Require(size));
  Request request;
  BLOOMKIT_TRY(ReadRequest(options, request));
  if (!request.makes) return BLOOM_INVALID_SIZE;
  *size = request.preamble.FileSize();
  return BLOOM_OK;
}

BloomStatus Sync(const File &file, const Storage &mapping) {
  return file.is_open() ? file.SyncMapping(mapping) : BLOOM_UNSUPPORTED;
}

}  // namespace

BloomStatus BloomFilterOpenShared(BloomFilter *bf, const char *path,
                                  const BloomFilterOptions *options) {
  return OpenFile(bf, path, options);
}

BloomStatus BloomFilterSync(const BloomFilter *bf) {
  return With(bf, [](const Filter &filter) -> BloomStatus {
    if (!IsShared(filter)) return BLOOM_UNSUPPORTED;
    return Sync(As<BlockedFilter>(filter).file(), filter.mapping);
  });
}

BloomStatus BloomFilterOpenSharedMemory(BloomFilter *bf, void *memory, size_t size,
                                        const BloomFilterOptions *options) {
  return OpenMemory(bf, memory, size, options);
}

BloomStatus BloomFilterGetSharedSize(const BloomFilterOptions *options, uint64_t *size) {
  return GetSize(options, size);
}

BloomStatus BitmapOpenShared(Bitmap *bm, const char *path, uint64_t capacity) {
  return OpenFile(bm, path, capacity);
}

BloomStatus BitmapSync(const Bitmap *bm) {
  BLOOMKIT_TRY(Require(Unwrap(bm)));
  return Sync(bm->impl->file, bm->impl->mapping);
}

BloomStatus BitmapOpenSharedMemory(Bitmap *bm, void *memory, size_t size, uint64_t capacity) {
  return OpenMemory(bm, memory, size, capacity);
}

BloomStatus BitmapGetSharedSize(uint64_t capacity, uint64_t *size) {
  return GetSize(capacity, size);
}
