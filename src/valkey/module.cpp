// The Valkey and Redis module: its entry point, and the table of its commands. docs/valkey.md is
// its manual.
//
//   *_commands.cpp  the commands
//   recipe.h        the options that make a filter
//   call.h          a command's arguments, key and reply
//   value.h         what a key holds, and how the server saves it
//   series.h        a filter as chunks of bytes
//   filter.h        the library's filter, with its count and its clock
//   memory.h        the server's allocator
//   server.h        the server's API
#include <array>
#include <cstring>

#include "commands.h"
#include "recipe.h"

namespace bloomkit::valkey {
namespace {

template <Error (*command)(const Call &)>
int Run(server::Context *context, server::String **arguments, int count) {
  if (const Error error = command(Call(context, arguments, count))) {
    server::ReplyWithError(context, error);
  }
  return server::kOk;
}

constexpr uint32_t kReads = server::kKeyReadOnly | server::kKeyAccess;
constexpr uint32_t kInserts = server::kKeyReadWrite | server::kKeyInsert;
constexpr uint32_t kUpdates = server::kKeyReadWrite | server::kKeyUpdate;

struct Command {
  const char *name;
  server::Handler *handler;
  int arity;  // with the name; if negative, at least that many
  uint32_t key_flags;
  bool is_fast;
  const char *summary;
};

// These go after the prefix, which is BF unless the module is given another.
constexpr Command kCommands[] = {
    {"add", Run<Add>, 3, kInserts, true, "Adds an item, and says whether it is new."},
    {"madd", Run<AddMany>, -3, kInserts, true, "Adds items, and says which are new."},
    {"insert", Run<Insert>, -4, kInserts, false, "Adds items, with options for a new filter."},
    {"exists", Run<Exists>, 3, kReads, true, "Says whether an item may have been added."},
    {"mexists", Run<ExistsMany>, -3, kReads, true, "Says which items may have been added."},
    {"reserve", Run<Reserve>, -4, kInserts, true, "Makes an empty filter."},
    {"merge", Run<Merge>, -3, kUpdates, false, "Adds the items of other filters."},
    {"card", Run<Card>, 2, kReads, true, "Counts the items that were new."},
    {"info", Run<Info>, -2, kReads, true, "Gives a filter's capacity, size and count."},
    {"debug", Run<Debug>, 2, kReads, false, "Gives a filter's kind, seed and present rate."},
    {"dump", Run<Dump>, 2, kReads, false, "Gives a filter as a bloomkit file."},
    {"load", Run<Load>, -3, kUpdates, false, "Makes a filter from a bloomkit file."},
    {"scandump", Run<ScanDump>, 3, kReads, false, "Gives the next chunk of a filter."},
    {"loadchunk", Run<LoadChunk>, 4, kUpdates, false, "Takes the next chunk of a filter."},
};

// Writes go to the replicas and the log as these, after the prefix BLOOMKIT, so a log still loads
// when the other prefix changes. Logs must load in every later release: a new meaning takes a new
// name. They are in the ACL category @dangerous, as RESTORE is, since ADDAT takes any time and
// ignores the capacity.
constexpr char kForReplay[] = "For replication and the append-only file.";
constexpr Command kLoggedCommands[] = {
    {"reserve", Run<Reserve>, -4, kInserts, false, kForReplay},
    {"addat", Run<AddAt>, -3, kUpdates, false, kForReplay},
    {"merge", Run<Merge>, -3, kUpdates, false, kForReplay},
    {"load", Run<Load>, -3, kUpdates, false, kForReplay},
    {"loadchunk", Run<LoadChunk>, 4, kUpdates, false, kForReplay},
};

// `category` is an ACL category, besides those that follow from the command's flags.
bool Register(server::Context *context, const char *prefix, const Command &command,
              const char *category) {
  const bool reads = command.key_flags == kReads;
  const bool has_sources = command.handler == Run<Merge>;
  const char *const flags = reads ? (command.is_fast ? "readonly fast" : "readonly")
                                  : (command.is_fast ? "write deny-oom fast" : "write deny-oom");
  const char *const name = Format("%s.%s", prefix, command.name);
  if (server::CreateCommand(context, name, command.handler, flags, 1, has_sources ? -1 : 1, 1) !=
      server::kOk) {
    return false;
  }
  server::Command *const made = server::GetCommand(context, name);

  constexpr int kByIndex = server::KeySpec::kByIndex;
  std::array<server::KeySpec, 3> keys{};
  keys[0] = {.flags = command.key_flags, .search = kByIndex, .first = 1};
  if (has_sources) keys[1] = {.flags = kReads, .search = kByIndex, .first = 2, .more = -1};
  const server::CommandInfo::Version version;
  const server::CommandInfo info{.version = &version,
                                 .summary = command.summary,
                                 .arity = command.arity,
                                 .key_specs = keys.data()};
  if (server::SetCommandInfo(made, &info) != server::kOk) return false;
  return server::SetCommandACLCategories == nullptr ||
         server::SetCommandACLCategories(
             made, Format("%s %s %s", reads ? "read" : "write", command.is_fast ? "fast" : "slow",
                          category)) == server::kOk;
}

Error ReadArguments(const Call &call, const char *&prefix) {
  constexpr Error kUsage = "the arguments are PREFIX name, ERROR_RATE rate and INITIAL_SIZE items";
  if (call.size() % 2 != 0) return kUsage;
  for (size_t i = 0; i < call.size(); i += 2) {
    if (call.IsWord(i, "PREFIX")) {
      prefix = call.Text(i + 1).data();  // the server ends its strings with a NUL
      constexpr size_t kLongest = 64;
      if (*prefix == '\0' || std::strlen(prefix) > kLongest) {
        return "a PREFIX has 1 to 64 characters";
      }
    } else if (call.IsWord(i, "ERROR_RATE")) {
      BLOOMKIT_CHECK(default_recipe.ReadRate(call, i + 1));
    } else if (call.IsWord(i, "INITIAL_SIZE")) {
      BLOOMKIT_CHECK(default_recipe.ReadCapacity(call, i + 1));
    } else {
      return kUsage;
    }
  }
  return nullptr;
}

Error Start(const Call &call) {
  if (value_type != nullptr) return "it is loaded already";
  BLOOMKIT_CHECK(ErrorOf(LendMemoryToLibrary()));
  const char *prefix = "bf";
  BLOOMKIT_CHECK(ReadArguments(call, prefix));
  // Programs look for RedisBloom's name and category, which are left to it under another prefix.
  const bool stands_in = strcasecmp(prefix, "bf") == 0;
  const char *const name = stands_in ? "bf" : "bloomkit";
  const char *const category = stands_in ? "bloom" : "bloomkit";
  constexpr Error kTaken = "another module has these commands: give this one another PREFIX";
  if (server::IsModuleNameBusy(name) != 0) return kTaken;
  server::SetModuleAttribs(call.context, name, BLOOM_VERSION_NUMBER, 1);
  int options =
      server::kHandlesIoErrors | server::kSignalsChangesItself | server::kHandlesAsyncLoading;
  if (server::is_valkey) {
    options |= server::kLogsOnlyKnownCommands | server::kHandlesAtomicSlotMigration;
  }
  server::SetModuleOptions(call.context, options);
  if (server::AddACLCategory != nullptr) server::AddACLCategory(call.context, category);
  for (const Command &command : kCommands) {
    if (!Register(call.context, prefix, command, category)) return kTaken;
  }
  for (const Command &command : kLoggedCommands) {
    if (!Register(call.context, "bloomkit", command, "dangerous")) {
      return "the PREFIX cannot be BLOOMKIT";
    }
  }
  return RegisterValueType(call.context) ? nullptr : "another module has the type bloomkit-";
}

}  // namespace
}  // namespace bloomkit::valkey

extern "C" [[gnu::visibility("default")]] int RedisModule_OnLoad(
    bloomkit::server::Context *context, bloomkit::server::String **arguments, int count) {
  using namespace bloomkit;
  const valkey::Error error = server::FindCalls(context)
                                  ? valkey::Start(valkey::Call(context, arguments, count))
                                  : "it needs Valkey, or Redis 7.0 or later";
  if (error != nullptr) server::Log(context, "warning", "bloomkit cannot load: %s", error);
  return error == nullptr ? server::kOk : server::kFailed;
}
