#include "series.h"

#include <algorithm>
#include <array>

namespace bloomkit::valkey {
namespace {

enum Word : size_t { kMagic, kVersion, kSize, kItems, kCapacity, kExpansion, kRenews, kChecksum };
constexpr size_t kHeaderBytes = 8 * (kChecksum + 1);
using Header = std::array<char, kHeaderBytes>;

constexpr std::string_view kSeriesMagic =
    "\x89"
    "BKSRV\r\n";
constexpr std::string_view kFileMagic =
    "\x89"
    "BLOOM\r\n";

uint64_t Get(const char *header, Word word) {
  uint64_t value = 0;
  for (size_t i = 8; i-- > 0;) value = value << 8 | static_cast<uint8_t>(header[8 * word + i]);
  return value;
}

void Put(Header &header, Word word, uint64_t value) {
  for (size_t i = 0; i < 8; ++i) header[8 * word + i] = static_cast<char>(value >> 8 * i);
}

Header HeaderOf(const Filter &filter) {
  Header header{};
  kSeriesMagic.copy(header.data(), kSeriesMagic.size());
  Put(header, kVersion, 1);
  Put(header, kSize, SeriesSize(filter));
  Put(header, kItems, filter.extras().items);
  Put(header, kCapacity, filter.extras().capacity);
  Put(header, kExpansion, filter.extras().expansion);
  Put(header, kRenews, filter.extras().renews ? 1 : 0);
  Put(header, kChecksum, BloomBareHash(header.data(), 8 * kChecksum));
  return header;
}

Error CheckHeader(std::string_view chunk) {
  if (!chunk.starts_with(kSeriesMagic)) return BadData("not bloomkit's, or not the first chunk");
  const char *const header = chunk.data();
  const Error damaged = BloomStatusMessage(BLOOM_DAMAGED);
  if (chunk.size() < kHeaderBytes) return BadData(damaged);
  if (Get(header, kChecksum) != BloomBareHash(header, 8 * kChecksum)) return BadData(damaged);
  if (Get(header, kVersion) != 1) return BadData(BloomStatusMessage(BLOOM_NEWER_VERSION));
  return Get(header, kSize) > kHeaderBytes && Get(header, kRenews) <= 1 ? nullptr
                                                                        : BadData(damaged);
}

// Moves up to `size` bytes from the front of `bytes`, and returns how many.
size_t Take(std::string_view &bytes, void *buffer, size_t size) {
  size = std::min(size, bytes.size());
  std::copy_n(bytes.data(), size, static_cast<char *>(buffer));
  bytes.remove_prefix(size);
  return size;
}

// Cuts a stream of bytes into chunks.
struct Cutter {
  uint64_t start;  // of the chunk in the buffer
  uint64_t total;
  size_t chunk_size;
  char *buffer;
  ChunkWriter write;
  void *context;
  uint64_t position = 0;

  // A BloomWriter.
  static int64_t Write(const void *bytes, size_t size, void *cutter) {
    Cutter &self = *static_cast<Cutter *>(cutter);
    const bool skips = self.position < self.start;
    const uint64_t end = skips ? self.start : std::min(self.total, self.start + self.chunk_size);
    size = static_cast<size_t>(std::min<uint64_t>(size, end - self.position));
    if (!skips) {
      std::copy_n(static_cast<const char *>(bytes), size,
                  self.buffer + (self.position - self.start));
    }
    self.position += size;
    if (!skips && self.position == end) {
      const auto filled = static_cast<size_t>(end - std::exchange(self.start, end));
      if (!self.write({self.buffer, filled}, end, self.context)) return -1;
    }
    return static_cast<int64_t>(size);
  }
};

}  // namespace

uint64_t SeriesSize(const Filter &filter) {
  return kHeaderBytes + BloomFilterSavedSize(filter.library());
}

void WriteSeries(const Filter &filter, uint64_t start, size_t chunk_size, ChunkWriter write,
                 void *context) {
  const Header header = HeaderOf(filter);
  const uint64_t total = Get(header.data(), kSize);
  chunk_size = static_cast<size_t>(std::min<uint64_t>(chunk_size, total));
  const Owned<char> buffer(static_cast<char *>(server::Calloc(1, chunk_size)));
  Cutter cutter{start, total, chunk_size, buffer.get(), write, context};
  Cutter::Write(header.data(), header.size(), &cutter);
  BloomFilterSaveStream(filter.library(), Cutter::Write, &cutter);
}

Error LoadFile(std::string_view bytes, Filter &filter) {
  const auto read = [](void *buffer, size_t size, void *rest) {
    return static_cast<int64_t>(Take(*static_cast<std::string_view *>(rest), buffer, size));
  };
  return filter.Load(read, &bytes, nullptr);
}

// ---- Upload ----

Upload::~Upload() {
  while (chunks_.first != nullptr) DropFirst();
}

void Upload::DropFirst() { server::Free(std::exchange(chunks_.first, chunks_.first->next)); }

Error Upload::Append(std::string_view chunk) {
  uint64_t limit = final_size();
  if (size() == 0 && !chunk.starts_with(kFileMagic)) {
    BLOOMKIT_CHECK(CheckHeader(chunk));
    limit = Get(chunk.data(), kSize);
  }
  if (chunk.empty()) return BadData("an empty chunk");
  if (limit > 0 && chunk.size() > limit - size()) return BadData("bytes follow the filter");
  char *const memory = TryBuffer(sizeof(Chunk) + chunk.size()).release();
  if (memory == nullptr) return kNoMemory;
  std::copy(chunk.begin(), chunk.end(), memory + sizeof(Chunk));
  auto *const added = new (memory) Chunk{nullptr, {memory + sizeof(Chunk), chunk.size()}};
  (size() == 0 ? chunks_.first : chunks_.last->next) = added;
  chunks_ = {chunks_.first, added, size() + chunk.size(), limit};
  return nullptr;
}

// Frees each chunk once it is read, so that a large filter is not held twice.
int64_t Upload::Read(void *buffer, size_t size, void *upload) {
  Upload &self = *static_cast<Upload *>(upload);
  if (self.chunks_.first == nullptr) return 0;
  size = Take(self.chunks_.first->unread, buffer, size);
  if (self.chunks_.first->unread.empty()) self.DropFirst();
  return static_cast<int64_t>(size);
}

Error Upload::Finish(Filter &filter) {
  Upload taken;
  taken = std::move(*this);
  if (taken.final_size() == 0) return filter.Load(Read, &taken, nullptr);
  Header header{};
  Read(header.data(), header.size(), &taken);
  const Extras extras{Get(header.data(), kItems), Get(header.data(), kCapacity),
                      Get(header.data(), kExpansion), Get(header.data(), kRenews) == 1};
  return filter.Load(Read, &taken, &extras);
}

void Upload::Write(ChunkWriter write, void *context) const {
  uint64_t end = 0;
  for (const Chunk *chunk = chunks_.first; chunk != nullptr; chunk = chunk->next) {
    end += chunk->unread.size();
    if (!write(chunk->unread, end, context)) return;
  }
}

size_t Upload::bytes() const {
  size_t sum = 0;
  for (Chunk *chunk = chunks_.first; chunk != nullptr; chunk = chunk->next) {
    sum += server::MallocSize(chunk);
  }
  return sum;
}

}  // namespace bloomkit::valkey
