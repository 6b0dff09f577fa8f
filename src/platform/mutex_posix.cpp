#include "platform/mutex.h"

namespace bloomkit::core {

void Mutex::Lock() { pthread_mutex_lock(&lock_); }
void Mutex::Unlock() { pthread_mutex_unlock(&lock_); }

}  // namespace bloomkit::core
