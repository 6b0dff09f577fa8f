// The part of the server's module API that this module uses. The servers' packages have no header
// for it: a module asks for each call by name. Valkey and Redis both know the RedisModule_ names.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomkit::server {

struct Context;
struct String;
struct Key;
struct Type;
struct Io;
struct Command;
struct Info;

using Integer = long long;
using Handler = int(Context *, String **, int);

constexpr int kOk = 0;
constexpr int kFailed = 1;

enum OpenMode { kRead = 1, kWrite = 2 };

enum ContextFlag {
  kIsReplica = 1 << 3,
  kHasMaxMemory = 1 << 8,
  kEvicts = 1 << 9,
  kFromPrimary = 1 << 12,
  kLoading = 1 << 13,
  kSpeaksResp3 = 1 << 22,
};

enum ModuleOption {
  kHandlesIoErrors = 1 << 0,
  kSignalsChangesItself = 1 << 1,
  kHandlesAsyncLoading = 1 << 2,
  // Valkey's alone. Redis may give these bits other meanings.
  kLogsOnlyKnownCommands = 1 << 4,
  kHandlesAtomicSlotMigration = 1 << 5,
};

enum KeyFlag : uint32_t {
  kKeyReadOnly = 1 << 0,
  kKeyReadWrite = 1 << 1,
  kKeyAccess = 1 << 4,
  kKeyUpdate = 1 << 5,
  kKeyInsert = 1 << 6,
};

// Where a command's keys are: from argument `first`, and `more` further ones (-1 for all).
struct KeySpec {
  const char *notes = nullptr;
  uint64_t flags = 0;
  int search = 0;  // kByIndex, or 0 to end a list
  alignas(void *) int first = 0;
  alignas(void *) int unused_by_index = 0;
  alignas(void *) int find = kByRange;
  int more = 0;
  int step = 1;
  int limit = 0;

  static constexpr int kByIndex = 2;
  static constexpr int kByRange = 2;
};

struct CommandInfo {
  struct Version {
    int number = 1;
    size_t history_entry_size = 0;  // no history and no arguments are given
    size_t key_spec_size = sizeof(KeySpec);
    size_t argument_size = 0;
  };
  const Version *version;
  const char *summary;
  const char *complexity = nullptr;
  const char *since = nullptr;
  const void *history = nullptr;
  const char *tips = nullptr;
  int arity;
  const KeySpec *key_specs;
  const void *arguments = nullptr;
};

struct TypeMethods {
  uint64_t version = 3;
  void *(*rdb_load)(Io *, int encoding);
  void (*rdb_save)(Io *, void *value);
  void (*aof_rewrite)(Io *, String *key, void *value);
  size_t (*mem_usage)(const void *value);
  void (*digest)() = nullptr;
  void (*free)(void *value);
  void (*aux_load)() = nullptr;
  void (*aux_save)() = nullptr;
  int aux_save_triggers = 0;
  size_t (*free_effort)(String *key, const void *value);
  void (*unlink)() = nullptr;
  void *(*copy)(String *from, String *to, const void *value);
  void (*defrag)() = nullptr;
};

// Every server from Redis 7.0 on has these.
#define BLOOMKIT_SERVER_CALLS(CALL)                                                         \
  CALL(SetModuleAttribs, void(Context *, const char *name, int version, int api_version))   \
  CALL(IsModuleNameBusy, int(const char *name))                                             \
  CALL(SetModuleOptions, void(Context *, int options))                                      \
  CALL(CreateDataType, Type *(Context *, const char *name, int encoding, TypeMethods *))    \
  CALL(CreateCommand, int(Context *, const char *, Handler *, const char *, int, int, int)) \
  CALL(GetCommand, Command *(Context *, const char *name))                                  \
  CALL(SetCommandInfo, int(Command *, const CommandInfo *))                                 \
  CALL(Log, void(Context *, const char *level, const char *format, ...))                    \
  CALL(Calloc, void *(size_t count, size_t size))                                           \
  CALL(TryAlloc, void *(size_t size))                                                       \
  CALL(PoolAlloc, void *(Context *, size_t size))                                           \
  CALL(Free, void(void *))                                                                  \
  CALL(MallocSize, size_t(void *))                                                          \
  CALL(GetContextFlags, int(Context *))                                                     \
  CALL(GetServerInfo, Info *(Context *, const char *section))                               \
  CALL(ServerInfoGetFieldUnsigned, unsigned long long(Info *, const char *, int *error))    \
  CALL(FreeServerInfo, void(Context *, Info *))                                             \
  CALL(Milliseconds, Integer())                                                             \
  CALL(GetRandomBytes, void(void *, size_t size))                                           \
  CALL(StringPtrLen, const char *(const String *, size_t *size))                            \
  CALL(StringToLongLong, int(const String *, Integer *))                                    \
  CALL(StringToDouble, int(const String *, double *))                                       \
  CALL(OpenKey, Key *(Context *, String * name, int mode))                                  \
  CALL(CloseKey, void(Key *))                                                               \
  CALL(KeyType, int(Key *))                                                                 \
  CALL(UnlinkKey, int(Key *))                                                               \
  CALL(ModuleTypeGetType, Type *(Key *))                                                    \
  CALL(ModuleTypeGetValue, void *(Key *))                                                   \
  CALL(ModuleTypeSetValue, int(Key *, Type *, void *value))                                 \
  CALL(SignalModifiedKey, int(Context *, String * name))                                    \
  CALL(Replicate, int(Context *, const char *command, const char *format, ...))             \
  CALL(ReplyWithError, int(Context *, const char *))                                        \
  CALL(ReplyWithSimpleString, int(Context *, const char *))                                 \
  CALL(ReplyWithStringBuffer, int(Context *, const char *, size_t size))                    \
  CALL(ReplyWithLongLong, int(Context *, Integer))                                          \
  CALL(ReplyWithBool, int(Context *, int))                                                  \
  CALL(ReplyWithNull, int(Context *))                                                       \
  CALL(ReplyWithArray, int(Context *, long size))                                           \
  CALL(ReplyWithMap, int(Context *, long size))                                             \
  CALL(SaveStringBuffer, void(Io *, const char *, size_t size))                             \
  CALL(LoadStringBuffer, char *(Io *, size_t * size))                                       \
  CALL(LogIOError, void(Io *, const char *level, const char *format, ...))                  \
  CALL(EmitAOF, void(Io *, const char *command, const char *format, ...))

// These are null in Redis 7.0.
#define BLOOMKIT_LATER_SERVER_CALLS(CALL)                \
  CALL(AddACLCategory, int(Context *, const char *name)) \
  CALL(SetCommandACLCategories, int(Command *, const char *categories))

template <class Signature>
using Pointer = Signature *;

#define BLOOMKIT_DECLARE(name, signature) inline Pointer<signature> name = nullptr;
BLOOMKIT_SERVER_CALLS(BLOOMKIT_DECLARE)
BLOOMKIT_LATER_SERVER_CALLS(BLOOMKIT_DECLARE)
#undef BLOOMKIT_DECLARE

inline bool is_valkey = false;

// Fills in the calls, through the function that a context starts with. False if one is missing.
inline bool FindCalls(Context *context) {
  const auto find = *reinterpret_cast<int (**)(const char *name, void *pointer)>(context);
  int status = kOk;
#define BLOOMKIT_FIND(name, signature) status |= find("RedisModule_" #name, &(name));
  BLOOMKIT_SERVER_CALLS(BLOOMKIT_FIND)
  const bool has_all = status == kOk;
  BLOOMKIT_LATER_SERVER_CALLS(BLOOMKIT_FIND)
#undef BLOOMKIT_FIND
  void *unused = nullptr;
  is_valkey = find("ValkeyModule_Free", &unused) == kOk;
  return has_all;
}

}  // namespace bloomkit::server
