#include "format/writer.h"

#include "kinds/operations.h"
#include "platform/file.h"
#include "store/changing_table.h"
#include "store/holes.h"

namespace bloomkit::core {

Writer::Writer(const BitmapImpl &bitmap)
    : preamble_{TableEntry{.bits = bitmap.bits.size()}, bitmap.label}, bitmap_(&bitmap) {}

Writer::Writer(const Filter &filter) : filter_(&filter) {
  preamble_.label = filter.label;
  status_ = Describe(filter, preamble_.content.emplace<Blueprint>());
}

BloomStatus Writer::PutTables(TableSink &tables) const {
  if (filter_ != nullptr) return WriteTables(*filter_, tables);
  return bitmap_->live ? PutChangingTable(bitmap_->bits, tables) : tables.Put(bitmap_->bits);
}

BloomStatus Writer::SaveStream(WriteSome write) const {
  BLOOMKIT_TRY(status_);
  Sink sink(write);
  BLOOMKIT_TRY(WritePreamble(preamble_, sink));
  TableSink tables(sink);
  BLOOMKIT_TRY(PutTables(tables));
  std::array<uint8_t, kChecksumBytes> checksum{};
  StoreLittle(checksum.data(), sink.checksum());
  return sink.Write(checksum);
}

BloomStatus Writer::SaveBuffer(std::span<uint8_t> buffer) const {
  return buffer.size() < size() ? BLOOM_BUFFER_TOO_SMALL : SaveStream(MemoryWriter{buffer.data()});
}

BloomStatus Writer::SaveFile(const char *path) const {
  BLOOMKIT_TRY(status_);
  // A live file's users would carry on with a file that has no name, and nobody would see their
  // keys.
  const auto may_replace = [&]() -> BloomStatus {
    return IsLiveFile(File::OpenIfRegular(path)) ? BLOOM_UNSUPPORTED : BLOOM_OK;
  };
  BLOOMKIT_TRY(may_replace());
  const auto write = [&](const File &file) {
    if (filter_ == nullptr && file.Size()) return SaveStream(HoleWriter(file, size()));
    return SaveStream([&](const void *bytes, size_t size) { return file.Write(bytes, size); });
  };
  return ReplaceAtomically(path, write, may_replace);
}

}  // namespace bloomkit::core
