#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

namespace bloomkit::core {

// The system's lock, for long sections: those who wait for it sleep. std::mutex would need the C++
// runtime.
class Mutex {
 public:
  void Lock();
  void Unlock();

 private:
#ifdef _WIN32
  void *lock_ = nullptr;  // an SRWLOCK
#else
  pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
#endif
};

}  // namespace bloomkit::core
