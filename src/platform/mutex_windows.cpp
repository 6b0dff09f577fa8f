#include <windows.h>

#include "platform/mutex.h"

namespace bloomkit::core {

static_assert(sizeof(SRWLOCK) == sizeof(void *));

void Mutex::Lock() { AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK *>(&lock_)); }
void Mutex::Unlock() { ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK *>(&lock_)); }

}  // namespace bloomkit::core
