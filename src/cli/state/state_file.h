// The file in which `dedupe --state` keeps its set, and when that is saved.
#pragma once

#include "state/outbox.h"
#include "system/file_lock.h"

namespace bloomkit::cli {

// Runs `print`, which sends lines to `outbox`, and saves `seen` before it, at checkpoints and after
// it. A signal stops `print`, and then the command. `lock` is that of the set's file.
void KeepState(FileLock &lock, KeySet &seen, Outbox &outbox, const std::function<void()> &print);

}  // namespace bloomkit::cli
