// A filter as a series of chunks: the one form in which it goes to an RDB file, to a rewritten log
// and to BF.SCANDUMP. Joined, the chunks are a header of eight little-endian 64-bit words, and then
// an ordinary bloomkit file. Stored series must open in every later release.
//
//   word  holds
//   0     the bytes 89 42 4b 53 52 56 0d 0a, which are "\x89BKSRV\r\n"
//   1     the version: 1
//   2     the size of the whole series
//   3-5   the items, capacity and expansion of `Extras`
//   6     1 if adds renew an item, or else 0
//   7     XXH3-64 of the words before
#pragma once

#include <string_view>

#include "filter.h"

namespace bloomkit::valkey {

// `end` is the offset just past the chunk. It returns whether to go on.
using ChunkWriter = bool (*)(std::string_view chunk, uint64_t end, void *context);

uint64_t SeriesSize(const Filter &filter);

// Writes the series from offset `start` on, in chunks of `chunk_size` and a last shorter one.
void WriteSeries(const Filter &filter, uint64_t start, size_t chunk_size, ChunkWriter write,
                 void *context);

Error LoadFile(std::string_view bytes, Filter &filter);

// The chunks that have come so far, of a series or of an ordinary file.
class Upload {
 public:
  Upload() = default;
  Upload &operator=(Upload &&other) noexcept {
    std::swap(chunks_, other.chunks_);
    return *this;
  }
  ~Upload();

  // A failure changes nothing.
  Error Append(std::string_view chunk);
  // Makes the filter, and leaves the upload empty, even after a failure.
  Error Finish(Filter &filter);
  void Write(ChunkWriter write, void *context) const;

  uint64_t size() const { return chunks_.size; }
  // 0 for an ordinary file, whose sender says when it has ended.
  uint64_t final_size() const { return chunks_.final_size; }
  bool is_whole() const { return size() > 0 && size() == final_size(); }
  size_t bytes() const;

 private:
  struct Chunk {
    Chunk *next;
    std::string_view unread;  // the bytes lie just after this struct
  };
  struct Chunks {
    Chunk *first = nullptr;
    Chunk *last = nullptr;
    uint64_t size = 0;
    uint64_t final_size = 0;
  };

  void DropFirst();
  static int64_t Read(void *buffer, size_t size, void *upload);

  Chunks chunks_;
};

}  // namespace bloomkit::valkey
