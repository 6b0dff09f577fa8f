// Moving whole filters in and out: as an ordinary bloomkit file, or in chunks.
#include "commands.h"

namespace bloomkit::valkey {
namespace {

// An iterator's low bits are the offset just past its chunk. From BF.SCANDUMP, the bits above are 0
// for the last chunk, and otherwise stand for the filter's revision. It has 53 bits in all, so that
// Lua and JavaScript hold it exactly.
constexpr int kOffsetBits = 38;
constexpr uint64_t kOffsetMask = (uint64_t{1} << kOffsetBits) - 1;

uint64_t RevisionBits(const Filter &filter) {
  return uint64_t{1 + filter.revision() % 0x7fff} << kOffsetBits;
}

// Two iterators that go with an empty chunk.
constexpr server::Integer kEndOfFile = 0;
constexpr server::Integer kAbandon = -1;

void ReplyChunk(const Call &call, uint64_t iterator, std::string_view chunk) {
  server::ReplyWithArray(call.context, 2);
  call.ReplyCount(iterator);
  server::ReplyWithStringBuffer(call.context, chunk.data(), chunk.size());
}

void AbandonUpload(const Call &call, Value &value) {
  value.upload = Upload();
  value.filter.exists() ? call.SignalChange() : call.Store(nullptr);
  server::Replicate(call.context, "BLOOMKIT.LOADCHUNK", "slc", call[1], kAbandon, "");
}

Error FinishUpload(const Call &call, Upload &upload) {
  Owned<Value> loaded = MakeOwned<Value>();
  BLOOMKIT_CHECK(upload.Finish(loaded->filter));
  call.Store(std::move(loaded));
  return nullptr;
}

// Replaces any upload that was under way.
Error TakeFirstChunk(const Call &call, Value *value, std::string_view chunk) {
  Owned<Value> fresh = MakeOwned<Value>();
  BLOOMKIT_CHECK(fresh->upload.Append(chunk));
  if (fresh->upload.is_whole()) return FinishUpload(call, fresh->upload);
  BLOOMKIT_CHECK(call.CheckRoom(fresh->upload.final_size()));
  if (value == nullptr) {
    call.Store(std::move(fresh));
  } else {
    value->upload = std::move(fresh->upload);
    call.SignalChange();
  }
  return nullptr;
}

Error TakeChunk(const Call &call, Value *value, server::Integer iterator, std::string_view chunk) {
  const uint64_t end = static_cast<uint64_t>(iterator) & kOffsetMask;
  if (iterator > 0 && end == chunk.size()) return TakeFirstChunk(call, value, chunk);
  if (value == nullptr && iterator != 1) return kNotFound;
  // RedisBloom's series start with the iterator 1.
  if (value == nullptr || value->upload.size() == 0) {
    return BadData("not bloomkit's, or not the first chunk");
  }
  Upload &upload = value->upload;
  if (iterator != kEndOfFile || !chunk.empty()) {
    if (iterator < 0 || end != upload.size() + chunk.size()) return BadData("a chunk out of order");
    BLOOMKIT_CHECK(upload.Append(chunk));
    call.SignalChange();
    if (!upload.is_whole()) return nullptr;
  }
  const Error error = FinishUpload(call, upload);
  if (error != nullptr) AbandonUpload(call, *value);
  return error;
}

}  // namespace

Error Dump(const Call &call) {
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.NeedFilter(filter));
  const auto size = static_cast<size_t>(BloomFilterSavedSize(filter->library()));
  const Owned<char> bytes = TryBuffer(size);
  if (bytes == nullptr) return "ERR no memory for the dump: use BF.SCANDUMP";
  BLOOMKIT_CHECK(ErrorOf(BloomFilterSaveBuffer(filter->library(), bytes.get(), size)));
  server::ReplyWithStringBuffer(call.context, bytes.get(), size);
  return nullptr;
}

// The bytes count towards maxmemory as an argument, so the server has checked the room for them.
Error Load(const Call &call) {
  if (call.size() > 4) return call.WrongArity();
  const bool replaces = call.size() == 4;
  if (replaces && !call.IsWord(3, "REPLACE")) return "Unknown argument received";
  Value *old = nullptr;
  BLOOMKIT_CHECK(call.FindValue(1, server::kWrite, old));
  if (old != nullptr && !replaces) return kExists;
  Owned<Value> value = MakeOwned<Value>();
  BLOOMKIT_CHECK(LoadFile(call.Text(2), value->filter));
  call.Store(std::move(value));
  call.LogAs("BLOOMKIT.LOAD");
  return call.ReplyOk();
}

Error ScanDump(const Call &call) {
  // Large, since most filters then come in one chunk, which no write can disturb. Also, the library
  // must pass over all the bytes before a chunk, for the file's checksum.
  constexpr size_t kChunkSize = size_t{64} << 20;
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.NeedFilter(filter));
  server::Integer iterator = 0;
  if (!call.ReadInteger(2, iterator)) return "Second argument must be numeric";
  const uint64_t start = static_cast<uint64_t>(iterator) & kOffsetMask;
  const uint64_t revision = static_cast<uint64_t>(iterator) - start;
  if (iterator < 0 || (iterator > 0 && revision == 0)) {
    ReplyChunk(call, 0, "");
    return nullptr;
  }
  struct Scan {
    const Call &call;
    uint64_t size;
    uint64_t revision;
  } scan{call, SeriesSize(*filter), RevisionBits(*filter)};
  if (iterator > 0 &&
      (revision != scan.revision || start % kChunkSize != 0 || start >= scan.size)) {
    return "ERR the filter has changed since the first chunk: scan a COPY of it";
  }
  const auto reply = [](std::string_view chunk, uint64_t end, void *context) {
    const Scan &of = *static_cast<Scan *>(context);
    ReplyChunk(of.call, end == of.size ? end : end | of.revision, chunk);
    return false;
  };
  WriteSeries(*filter, start, kChunkSize, reply, &scan);
  return nullptr;
}

Error LoadChunk(const Call &call) {
  server::Integer iterator = 0;
  if (!call.ReadInteger(2, iterator)) return "ERR Second argument must be numeric";
  Value *value = nullptr;
  BLOOMKIT_CHECK(call.FindValue(1, server::kWrite, value));
  if (iterator == kAbandon && call.Text(3).empty()) {
    if (value != nullptr && value->upload.size() > 0) AbandonUpload(call, *value);
  } else {
    BLOOMKIT_CHECK(TakeChunk(call, value, iterator, call.Text(3)));
    call.LogAs("BLOOMKIT.LOADCHUNK");
  }
  return call.ReplyOk();
}

}  // namespace bloomkit::valkey
