#include "call.h"

#include <strings.h>

#include <algorithm>
#include <cctype>

namespace bloomkit::valkey {

std::string_view Call::Text(size_t i) const {
  size_t length = 0;
  const char *const text = server::StringPtrLen(arguments_[i], &length);
  return {text, length};
}

bool Call::IsWord(size_t i, std::string_view word) const {
  return i < size() && Text(i).size() == word.size() &&
         strncasecmp(Text(i).data(), word.data(), word.size()) == 0;
}

bool Call::ReadInteger(size_t i, server::Integer &value) const {
  return server::StringToLongLong(arguments_[i], &value) == server::kOk;
}

void *Call::ScratchBytes(size_t size) const {
  const size_t words = size / sizeof(void *) + 1;
  if (words > stack_.size() - stack_used_) return server::PoolAlloc(context, size);
  return &stack_[std::exchange(stack_used_, stack_used_ + words)];
}

Items Call::ItemsFrom(size_t i) const {
  const std::span items(Scratch<BloomSlice>(size() - i), size() - i);
  for (BloomSlice &item : items) item.data = server::StringPtrLen(arguments_[i++], &item.size);
  return items;
}

Error Call::WrongArity() const {
  const std::string_view name = Text(0);
  char *const lower = Scratch<char>(name.size());
  std::transform(name.begin(), name.end(), lower, [](char c) { return std::tolower(c); });
  return Format("ERR wrong number of arguments for '%.*s' command", static_cast<int>(name.size()),
                lower);
}

Error Call::FindValue(size_t i, server::OpenMode mode, Value *&value) const {
  server::Key *const key = server::OpenKey(context, arguments_[i], mode);
  const bool is_ours = server::ModuleTypeGetType(key) == value_type;
  value = is_ours ? static_cast<Value *>(server::ModuleTypeGetValue(key)) : nullptr;
  const bool is_other = !is_ours && server::KeyType(key) != 0;
  server::CloseKey(key);
  return is_other ? "WRONGTYPE Operation against a key holding the wrong kind of value" : nullptr;
}

Error Call::FindFilter(size_t i, server::OpenMode mode, Filter *&filter) const {
  Value *value = nullptr;
  BLOOMKIT_CHECK(FindValue(i, mode, value));
  filter = value == nullptr ? nullptr : &value->filter;
  if (filter == nullptr || filter->exists()) return nullptr;
  return "ERR the filter is only partly loaded: send its other chunks, or delete it";
}

Error Call::NeedFilter(Filter *&filter) const {
  BLOOMKIT_CHECK(FindFilter(1, server::kRead, filter));
  return filter == nullptr ? kNotFound : nullptr;
}

void Call::Store(Owned<Value> value) const {
  server::Key *const key = server::OpenKey(context, arguments_[1], server::kWrite);
  server::UnlinkKey(key);  // which frees a large filter on another thread
  if (value != nullptr) server::ModuleTypeSetValue(key, value_type, value.release());
  server::CloseKey(key);
  SignalChange();
}

Error Call::CheckRoom(uint64_t bytes) const {
  // The server lets any write go a little past maxmemory, and asking it for the limit is slow.
  constexpr uint64_t kLittle = 256 << 10;
  if (bytes < kLittle || !HasFlag(server::kHasMaxMemory) || IsReplayed()) return nullptr;
  server::Info *const info = server::GetServerInfo(context, "memory");
  const auto field = [&](const char *name) -> uint64_t {
    return server::ServerInfoGetFieldUnsigned(info, name, nullptr);
  };
  const uint64_t limit = field("maxmemory");
  // Eviction can make room, up to the memory of a server with no keys.
  const uint64_t taken = HasFlag(server::kEvicts)
                             ? field("used_memory_startup")
                             : field("used_memory") - field("mem_not_counted_for_evict");
  server::FreeServerInfo(context, info);
  if (taken <= limit && bytes <= limit - taken) return nullptr;
  return Format("OOM the filter needs %llu bytes, which would exceed 'maxmemory'",
                static_cast<unsigned long long>(bytes));
}

void Call::LogAs(const char *command) const {
  server::Replicate(context, command, "v", From(1).data(), size() - 1);
}

Error Call::ReplyOk() const {
  server::ReplyWithSimpleString(context, "OK");
  return nullptr;
}

void Call::ReplyCount(uint64_t count) const {
  server::ReplyWithLongLong(context,
                            static_cast<server::Integer>(std::min<uint64_t>(count, INT64_MAX)));
}

}  // namespace bloomkit::valkey
