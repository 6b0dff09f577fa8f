#include "format/live.h"

#include <algorithm>
#include <tuple>

namespace bloomkit::core {
namespace {

// Elsewhere a library imitates them, with locks that other processes know nothing of.
constexpr bool kHasAtomicWords = std::atomic<uint64_t>::is_always_lock_free;

// A live preamble's bytes, as words in the table's byte order.
using Words = std::array<uint64_t, kOneTablePreambleBytes / 8>;

Words WordsOf(const Preamble &preamble) {
  Words words{};
  const MemoryWriter write{reinterpret_cast<uint8_t *>(words.data())};
  Sink sink(write);
  std::ignore = WritePreamble(preamble, sink);  // memory takes it all
  return words;
}

// `size` is that of the whole file, if it is one.
BloomStatus Parse(std::span<const uint8_t> start, std::optional<uint64_t> size,
                  Preamble &preamble) {
  const MemoryReader read{start};
  Source header(read, {}, false);
  BloomFileInfo info;
  BLOOMKIT_TRY(ReadFileInfo(header, info));
  if (!IsLive(info)) return BLOOM_INCOMPATIBLE;
  read.rest = start;
  Source source(read, size, false);
  return ReadPreamble(source, preamble);
}

BloomStatus WriteEmpty(const Preamble &preamble, const File &file) {
  const auto write = [&](const void *bytes, size_t size) { return file.Write(bytes, size); };
  Sink sink(write);
  BLOOMKIT_TRY(WritePreamble(preamble, sink));
  const BloomStatus reserved = file.Reserve(preamble.FileSize());
  if (reserved != BLOOM_UNSUPPORTED) return reserved;

  uint64_t left = preamble.FileSize() - preamble.size();
  Storage zeros;
  BLOOMKIT_TRY(zeros.Resize(std::min<uint64_t>(left, 1 << 20)));
  while (left > 0) {
    const auto size = static_cast<size_t>(std::min<uint64_t>(left, zeros.size()));
    BLOOMKIT_TRY(sink.Write({zeros.data(), size}));
    left -= size;
  }
  return BLOOM_OK;
}

bool IsBlank(std::span<const uint8_t> memory) {
  for (size_t at = 0; at < memory.size(); at += 8) {
    if (AtomicWord(&memory[at]).load() != 0) return false;
  }
  return true;
}

// Makers race to write the header's checksum, which covers the whole preamble. All who want the
// same as the winner then write the same words, so nobody waits for one who may have been killed.
BloomStatus MakeInMemory(const Preamble &preamble, std::span<uint8_t> memory) {
  if (memory.size() < preamble.FileSize()) return BLOOM_BUFFER_TOO_SMALL;
  const Words words = WordsOf(preamble);
  const uint64_t ours = words[kHeaderChecksumAt / 8];
  auto &claim = AtomicWord(&memory[kHeaderChecksumAt]);
  const bool blank = IsBlank(memory.first(static_cast<size_t>(preamble.FileSize())));
  if (!blank && claim.load() == 0) return BLOOM_NOT_OUR_FILE;
  if (uint64_t theirs = 0; !claim.compare_exchange_strong(theirs, ours) && theirs != ours) {
    return BLOOM_INCOMPATIBLE;
  }
  for (size_t i = words.size(); i-- > 0;) AtomicWord(&memory[8 * i]).store(words[i]);
  return BLOOM_OK;
}

}  // namespace

BloomStatus Live::OpenFile(const char *path, const Preamble *wanted) {
  if (!kHasAtomicWords) return BLOOM_UNSUPPORTED;
  file = File::OpenToChange(path);
  if (!file.is_open() && File::WasAbsent() && wanted != nullptr) {
    if (wanted->FileSize() > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
    BLOOMKIT_TRY(
        CreateAtomically(path, [&](const File &draft) { return WriteEmpty(*wanted, draft); }));
    file = File::OpenToChange(path);
  }
  if (!file.is_open()) return BLOOM_IO_ERROR;
  BLOOMKIT_TRY(file.Map(mapping, File::Access::kChange));
  bytes = mapping.data();
  BLOOMKIT_TRY(Parse({bytes, mapping.size()}, mapping.size(), preamble));
  // A copy of a live file may have holes.
  return file.Reserve(mapping.size()) == BLOOM_IO_ERROR ? BLOOM_IO_ERROR : BLOOM_OK;
}

BloomStatus Live::OpenMemory(std::span<uint8_t> memory, const Preamble *wanted) {
  if (!kHasAtomicWords) return BLOOM_UNSUPPORTED;
  bytes = memory.data();
  if (reinterpret_cast<uintptr_t>(bytes) % 8 != 0) return BLOOM_INVALID_OPTIONS;
  if (memory.size() < kOneTablePreambleBytes) return BLOOM_BUFFER_TOO_SMALL;
  if (wanted != nullptr && AtomicWord(bytes).load() == 0)
    BLOOMKIT_TRY(MakeInMemory(*wanted, memory));
  Words words;
  for (size_t i = 0; i < words.size(); ++i) words[i] = AtomicWord(bytes + 8 * i).load();
  BLOOMKIT_TRY(Parse({reinterpret_cast<uint8_t *>(words.data()), sizeof words}, {}, preamble));
  return preamble.FileSize() <= memory.size() ? BLOOM_OK : BLOOM_BUFFER_TOO_SMALL;
}

Bits Live::table() const {
  const uint64_t size = preamble.tables()[0].bits;
  return {Storage::Share(bytes + preamble.size(), static_cast<size_t>(Bits::BytesFor(size))), size};
}

bool Agree(Preamble a, const Preamble &b) {
  a.label = b.label;
  return WordsOf(a) == WordsOf(b);
}

}  // namespace bloomkit::core
