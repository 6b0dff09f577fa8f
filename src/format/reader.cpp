#include "format/reader.h"

#include "kinds/blocked/blocked.h"
#include "kinds/operations.h"
#include "platform/file.h"

namespace bloomkit::core {

Reader::~Reader() {
  if (filter_ != nullptr) Destroy(*filter_);
}

BloomStatus Reader::Begin(Source &source) {
  BLOOMKIT_TRY(ReadPreamble(source, preamble_));
  if (preamble_.live) verifies_ = false;  // its table has no checksum
  const Blueprint *const filter = preamble_.filter();
  if ((filter == nullptr) != wants_bitmap_) return BLOOM_WRONG_KIND;
  if (filter != nullptr) return CheckSettings(*filter, settings_);
  return settings_.hash == nullptr && settings_.string_hashes.empty() ? BLOOM_OK
                                                                      : BLOOM_HASH_MISMATCH;
}

BloomStatus Reader::ReadTables(TableSource tables) {
  if (wants_bitmap_) return tables.Take(preamble_.tables()[0], bits_);
  return MakeStored(*preamble_.filter(), settings_, tables, filter_);
}

BloomStatus Reader::LoadStream(ReadSome read, std::optional<uint64_t> size) {
  Source source(read, size, verifies_);
  BLOOMKIT_TRY(Begin(source));
  BLOOMKIT_TRY(ReadTables(TableSource(source)));
  const uint64_t checksum = source.checksum();
  std::array<uint8_t, kChecksumBytes> stored{};
  BLOOMKIT_TRY(source.Read(stored));
  return !verifies_ || LoadLittle(stored.data()) == checksum ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus Reader::LoadBuffer(std::span<const uint8_t> bytes) {
  return LoadStream(MemoryReader{bytes}, bytes.size());
}

BloomStatus Reader::LoadFile(const char *path) {
  const File file = File::OpenToRead(path);
  if (!file.is_open()) return BLOOM_IO_ERROR;
  const auto read = [&](void *buffer, size_t size) { return file.Read(buffer, size); };
  BLOOMKIT_TRY(LoadStream(read, file.Size()));
  uint8_t extra = 0;  // a pipe has no size to check beforehand
  const int64_t moved = read(&extra, 1);
  if (moved < 0) return BLOOM_IO_ERROR;
  return moved == 0 ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus Reader::View(std::span<const uint8_t> bytes) {
  const MemoryReader read{bytes};
  Source source(read, bytes.size(), false);
  BLOOMKIT_TRY(Begin(source));
  if (settings_.concurrent) return BLOOM_READ_ONLY;
  const size_t summed = bytes.size() - kChecksumBytes;
  if (verifies_) {
    Checksum checksum;
    checksum.Add(bytes.first(summed));
    if (LoadLittle(&bytes[summed]) != checksum.value()) return BLOOM_DAMAGED;
  }
  return ReadTables(TableSource(read.rest.data()));
}

BloomStatus Reader::Map(const char *path) {
  const File file = File::OpenToRead(path);
  if (!file.is_open()) return BLOOM_IO_ERROR;
  const bool live = file.Size() && IsLiveFile(file);
  BLOOMKIT_TRY(file.Map(mapping_, live ? File::Access::kReadLive : File::Access::kReadFixed));
  return View({mapping_.data(), mapping_.size()});
}

void Reader::Take(Filter *&filter) {
  filter = std::exchange(filter_, nullptr);
  filter->label = preamble_.label;
  filter->mapping = std::move(mapping_);
  if (preamble_.live && !filter->writable) As<BlockedFilter>(*filter).MarkLive();
}

void Reader::Take(BitmapImpl &bitmap) {
  const bool live = preamble_.live && !bits_.writable();
  bitmap = {std::move(bits_), preamble_.label, std::move(mapping_), live, {}};
}

}  // namespace bloomkit::core
