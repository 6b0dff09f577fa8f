#include "format/writer.h"

#include "platform/file.h"

namespace bloomkit::core {
namespace {

BloomStatus WriteTable(const Bits &bits, uint64_t padded_size, Sink &sink) {
  const size_t whole = bits.whole_words() * 8;
  BLOOMKIT_TRY(sink.Write({bits.bytes(), whole}));
  std::array<uint8_t, kTableAlignment> rest{};
  StoreLittle(rest.data(), bits.Word(bits.whole_words()));
  return sink.Write({rest.data(), static_cast<size_t>(padded_size - whole)});
}

}  // namespace

Writer::Writer(const Bits &bitmap) : tables_{&bitmap} {
  preamble_.is_bitmap = true;
  preamble_.blueprint.shapes[0].bits = bitmap.size();
}

Writer::Writer(const Filter &filter) : preamble_{false, Describe(filter)} {
  for (size_t i = 0; i < preamble_.blueprint.table_count; ++i) tables_[i] = &TableBits(filter, i);
}

BloomStatus Writer::SaveStream(WriteSome write) const {
  Sink sink(write);
  BLOOMKIT_TRY(WritePreamble(preamble_, sink));
  for (size_t i = 0; i < preamble_.blueprint.table_count; ++i) {
    BLOOMKIT_TRY(
        WriteTable(*tables_[i], Preamble::TableBytes(preamble_.blueprint.shapes[i]), sink));
  }
  std::array<uint8_t, kChecksumBytes> checksum{};
  StoreLittle(checksum.data(), sink.checksum());
  return sink.Write(checksum);
}

BloomStatus Writer::SaveBuffer(std::span<uint8_t> buffer) const {
  return buffer.size() < size() ? BLOOM_BUFFER_TOO_SMALL : SaveStream(MemoryWriter{buffer.data()});
}

BloomStatus Writer::SaveFile(const char *path) const {
  return ReplaceAtomically(path, [&](const File &file) {
    return SaveStream([&](const void *bytes, size_t size) { return file.Write(bytes, size); });
  });
}

}  // namespace bloomkit::core
