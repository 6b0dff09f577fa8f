#include "format/reader.h"

#include <algorithm>

#include "platform/file.h"

namespace bloomkit::core {
namespace {

// A stream's header is not believed: its table grows, by doubling, only as the bytes come.
BloomStatus ReadTable(Source &source, const TableShape &shape, Bits &bits) {
  constexpr uint64_t kFirstStep = 64 << 10;
  const uint64_t size = Bits::BytesFor(shape.bits);
  Storage storage;
  while (storage.size() < size) {
    const size_t done = storage.size();
    const uint64_t step = source.size() ? size : std::max<uint64_t>(kFirstStep, done);
    BLOOMKIT_TRY(storage.Resize(std::min(size, done + step)));
    BLOOMKIT_TRY(source.Read({storage.data() + done, storage.size() - done}));
  }
  bits = Bits(std::move(storage), shape.bits);
  std::array<uint8_t, kTableAlignment> padding{};
  return source.Read({padding.data(), static_cast<size_t>(Preamble::TableBytes(shape) - size)});
}

}  // namespace

BloomStatus Reader::Begin(Source &source) {
  BLOOMKIT_TRY(ReadPreamble(source, preamble_));
  if (preamble_.is_bitmap != wants_bitmap_) return BLOOM_WRONG_KIND;
  return settings_.Match(preamble_.blueprint);
}

BloomStatus Reader::LoadStream(ReadSome read, std::optional<uint64_t> size) {
  Source source(read, size, verifies_);
  BLOOMKIT_TRY(Begin(source));
  for (size_t i = 0; i < preamble_.blueprint.table_count; ++i) {
    BLOOMKIT_TRY(ReadTable(source, preamble_.blueprint.shapes[i], tables_[i]));
  }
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
  const uint8_t *next = read.rest.data();
  for (size_t i = 0; i < preamble_.blueprint.table_count; ++i) {
    const TableShape &shape = preamble_.blueprint.shapes[i];
    const auto size = static_cast<size_t>(Preamble::TableBytes(shape));
    tables_[i] = Bits(Storage::Borrow(next, size), shape.bits);
    next += size;
  }
  return BLOOM_OK;
}

BloomStatus Reader::Map(const char *path) {
  const File file = File::OpenToRead(path);
  if (!file.is_open()) return BLOOM_IO_ERROR;
  BLOOMKIT_TRY(file.Map(mapping_));
  return View({mapping_.data(), mapping_.size()});
}

BloomStatus Reader::TakeFilter(Filter *&filter) {
  BLOOMKIT_TRY(Assemble(preamble_.blueprint, settings_, tables_, filter));
  filter->mapping = std::move(mapping_);
  return BLOOM_OK;
}

void Reader::TakeBitmap(Bits &bits, Storage &mapping) {
  bits = std::move(tables_[0]);
  mapping = std::move(mapping_);
}

BloomStatus ReadFileInfo(const char *path, BloomFileInfo &info) {
  const File file = File::OpenToRead(path);
  if (!file.is_open()) return BLOOM_IO_ERROR;
  const auto read = [&](void *buffer, size_t size) { return file.Read(buffer, size); };
  Source source(read, {}, false);
  return ReadFileInfo(source, info);
}

}  // namespace bloomkit::core
