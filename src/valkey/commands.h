// The commands. Each either replies and returns null, or returns the error to reply with.
#pragma once

#include "call.h"

namespace bloomkit::valkey {

// item_commands.cpp
Error Add(const Call &call);
Error AddMany(const Call &call);
Error Insert(const Call &call);
Error AddAt(const Call &call);
Error Exists(const Call &call);
Error ExistsMany(const Call &call);

// filter_commands.cpp
Error Reserve(const Call &call);
Error Merge(const Call &call);
Error Card(const Call &call);
Error Info(const Call &call);
Error Debug(const Call &call);

// file_commands.cpp
Error Dump(const Call &call);
Error Load(const Call &call);
Error ScanDump(const Call &call);
Error LoadChunk(const Call &call);

}  // namespace bloomkit::valkey
