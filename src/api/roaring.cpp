// roaring.h.
#include "format/roaring.h"

#include "api/handles.h"

using namespace bloomkit::core;
using roaring::Width;

namespace {

BloomStatus From(Width width, Bitmap *bm, const void *bytes, size_t size, uint64_t max_capacity) {
  return Construct(bm, [&](BitmapImpl &made) -> BloomStatus {
    BLOOMKIT_TRY(RequireArray(bytes, size));
    return roaring::Read(width, {static_cast<const uint8_t *>(bytes), size},
                         std::min(max_capacity, kMaxBits), made.bits);
  });
}

uint64_t Size(Width width, const Bitmap *bm) {
  return Get<uint64_t>(
      bm, [&](const Bits &bits) { return bm->impl->live ? 0 : roaring::Size(width, bits); });
}

BloomStatus To(Width width, const Bitmap *bm, void *buffer, size_t size) {
  BLOOMKIT_TRY(RequireArray(buffer, size));
  return With(bm, [&](const Bits &bits) -> BloomStatus {
    if (bm->impl->live) return BLOOM_UNSUPPORTED;
    return roaring::Write(width, bits, {static_cast<uint8_t *>(buffer), size});
  });
}

}  // namespace

BloomStatus BitmapFromRoaring(Bitmap *bm, const void *bytes, size_t size, uint64_t max_capacity) {
  return From(Width::k32, bm, bytes, size, max_capacity);
}

uint64_t BitmapRoaringSize(const Bitmap *bm) { return Size(Width::k32, bm); }

BloomStatus BitmapToRoaring(const Bitmap *bm, void *buffer, size_t size) {
  return To(Width::k32, bm, buffer, size);
}

BloomStatus BitmapFromRoaring64(Bitmap *bm, const void *bytes, size_t size, uint64_t max_capacity) {
  return From(Width::k64, bm, bytes, size, max_capacity);
}

uint64_t BitmapRoaringSize64(const Bitmap *bm) { return Size(Width::k64, bm); }

BloomStatus BitmapToRoaring64(const Bitmap *bm, void *buffer, size_t size) {
  return To(Width::k64, bm, buffer, size);
}
