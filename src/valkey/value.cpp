#include "value.h"

namespace bloomkit::valkey {
namespace {

// In an RDB file or a DUMP, a value is strings: the chunks of its filter's series, those of its
// upload, and an empty one.
constexpr int kEncoding = 1;

void WriteChunks(const void *stored, ChunkWriter write, void *context) {
  constexpr size_t kChunkSize = size_t{1} << 20;
  const Value &value = *static_cast<const Value *>(stored);
  if (value.filter.exists()) WriteSeries(value.filter, 0, kChunkSize, write, context);
  value.upload.Write(write, context);
}

void Save(server::Io *io, void *value) {
  const auto save = [](std::string_view chunk, uint64_t /*end*/, void *to) {
    server::SaveStringBuffer(static_cast<server::Io *>(to), chunk.data(), chunk.size());
    return true;
  };
  WriteChunks(value, save, io);
  save("", 0, io);
}

Error ReadChunks(server::Io *io, Value &value) {
  for (;;) {
    size_t size = 0;
    const Owned<char> chunk(server::LoadStringBuffer(io, &size));
    if (chunk == nullptr) return BadData("cut short");
    if (size == 0) break;
    BLOOMKIT_CHECK(value.upload.Append({chunk.get(), size}));
    if (!value.upload.is_whole()) continue;
    if (value.filter.exists()) return BadData("two filters");
    BLOOMKIT_CHECK(value.upload.Finish(value.filter));
  }
  return value.filter.exists() || value.upload.size() > 0 ? nullptr : BadData("no filter");
}

void *Load(server::Io *io, int encoding) {
  Owned<Value> value = MakeOwned<Value>();
  const Error error = encoding == kEncoding ? ReadChunks(io, *value)
                                            : BadData(BloomStatusMessage(BLOOM_NEWER_VERSION));
  if (error == nullptr) return value.release();
  server::LogIOError(io, "warning", "%s", error);
  return nullptr;
}

void Rewrite(server::Io *io, server::String *key, void *value) {
  struct Target {
    server::Io *io;
    server::String *key;
  } target{io, key};
  const auto emit = [](std::string_view chunk, uint64_t end, void *context) {
    const Target &to = *static_cast<Target *>(context);
    server::EmitAOF(to.io, "BLOOMKIT.LOADCHUNK", "slb", to.key, static_cast<server::Integer>(end),
                    chunk.data(), chunk.size());
    return true;
  };
  WriteChunks(value, emit, &target);
}

void *Copy(server::String * /*from*/, server::String * /*to*/, const void *stored) {
  const Value &value = *static_cast<const Value *>(stored);
  Owned<Value> copy = MakeOwned<Value>();
  if (value.filter.exists() && copy->filter.CopyFrom(value.filter) != nullptr) return nullptr;
  const auto append = [](std::string_view chunk, uint64_t /*end*/, void *upload) {
    return static_cast<Upload *>(upload)->Append(chunk) == nullptr;
  };
  value.upload.Write(append, &copy->upload);
  return copy->upload.size() == value.upload.size() ? copy.release() : nullptr;
}

size_t MemoryUsage(const void *stored) {
  const Value &value = *static_cast<const Value *>(stored);
  return server::MallocSize(const_cast<void *>(stored)) + value.filter.bytes() +
         value.upload.bytes();
}

// The server frees a value on another thread if this is over 64, which is from 16 MiB. A smaller
// one takes under a millisecond, and eviction works better if it sees the memory come back at once.
size_t FreeEffort(server::String * /*key*/, const void *value) {
  return 1 + MemoryUsage(value) / (256 << 10);
}

}  // namespace

bool RegisterValueType(server::Context *context) {
  server::TypeMethods methods{.rdb_load = Load,
                              .rdb_save = Save,
                              .aof_rewrite = Rewrite,
                              .mem_usage = MemoryUsage,
                              .free = [](void *value) { Deleter()(static_cast<Value *>(value)); },
                              .free_effort = FreeEffort,
                              .copy = Copy};
  // The name must have nine characters.
  value_type = server::CreateDataType(context, "bloomkit-", kEncoding, &methods);
  return value_type != nullptr;
}

}  // namespace bloomkit::valkey
