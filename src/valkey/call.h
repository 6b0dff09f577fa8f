// One call of a command: its arguments, its key and its reply.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "value.h"

namespace bloomkit::valkey {

constexpr Error kNotFound = "ERR not found";
constexpr Error kExists = "ERR item exists";

class Call {
 public:
  Call(server::Context *of, server::String **arguments, int count)
      : context(of), arguments_(arguments, static_cast<size_t>(count)) {}

  server::Context *const context;

  // Argument 0 is the command's name, and 1 its key.
  size_t size() const { return arguments_.size(); }
  server::String *operator[](size_t i) const { return arguments_[i]; }
  std::span<server::String *> From(size_t i) const { return arguments_.subspan(i); }
  std::string_view Text(size_t i) const;
  bool IsWord(size_t i, std::string_view word) const;  // in either case; false past the end
  bool ReadInteger(size_t i, server::Integer &value) const;
  Items ItemsFrom(size_t i) const;
  Error WrongArity() const;

  // Memory that lasts until the command returns.
  template <class T>
  T *Scratch(size_t count) const {
    return static_cast<T *>(ScratchBytes(count * sizeof(T[1])));
  }

  // For the key in argument `i`. The pointer is null if there is no such key. It lasts until the
  // key is replaced or deleted.
  Error FindValue(size_t i, server::OpenMode mode, Value *&value) const;
  Error FindFilter(size_t i, server::OpenMode mode, Filter *&filter) const;
  // Likewise for the command's key, which must exist.
  Error NeedFilter(Filter *&filter) const;
  // Puts the value under the command's key, or with null deletes the key.
  void Store(Owned<Value> value) const;
  // Tells WATCH and client tracking.
  void SignalChange() const { server::SignalModifiedKey(context, arguments_[1]); }

  bool HasFlag(int flags) const { return (server::GetContextFlags(context) & flags) != 0; }
  // The primary has carried such a command out already, so it may not be refused.
  bool IsReplayed() const { return HasFlag(server::kFromPrimary | server::kLoading); }
  // Whether so many more bytes fit in maxmemory.
  Error CheckRoom(uint64_t bytes) const;

  // Sends the call to the replicas and the log, under another command's name.
  void LogAs(const char *command) const;
  Error ReplyOk() const;
  void ReplyCount(uint64_t count) const;

 private:
  void *ScratchBytes(size_t size) const;

  std::span<server::String *> arguments_;
  // Enough for a command with few items, which then allocates nothing.
  mutable std::array<void *, 32> stack_;
  mutable size_t stack_used_ = 0;
};

}  // namespace bloomkit::valkey
