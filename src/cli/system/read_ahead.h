// A ring of slots that a second thread fills, in order, while this one uses those before.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "system/signals.h"

namespace bloomkit::cli {

// Takes a slot that has been filled, and gives the one to fill next.
template <class Slot>
using HandOver = std::function<Slot &(Slot &filled)>;

template <class Slot>
class ReadAhead {
 public:
  // `fill` must never wait for another process, since the destructor waits for it.
  explicit ReadAhead(const std::function<void(Slot &first, const HandOver<Slot> &)> &fill) {
    const SignalsBlocked inherited;  // so that they all go to the main thread
    filler_ = std::async(std::launch::async, [this, fill] {
      const auto close = [](ReadAhead *ring) { ring->Close(); };
      const std::unique_ptr<ReadAhead, decltype(close)> closed_on_any_exit(this, close);
      fill(slots_[0], [this](Slot & /*filled*/) -> Slot & { return NextEmpty(); });
    });
  }
  ~ReadAhead() { Close(); }

  // Valid until the next call, and null at the end. What `fill` threw is thrown here, in its turn.
  Slot *Next() {
    std::unique_lock lock(mutex_);
    released_ = given_;
    changed_.notify_one();
    changed_.wait(lock, [this] { return given_ < filled_ || is_closed_; });
    if (given_ < filled_) return &slots_[given_++ % kSlots];
    filler_.get();
    return nullptr;
  }

 private:
  static constexpr size_t kSlots = 4;
  struct Abandoned {};

  Slot &NextEmpty() {
    std::unique_lock lock(mutex_);
    ++filled_;
    changed_.notify_one();
    changed_.wait(lock, [this] { return filled_ - released_ < kSlots || is_closed_; });
    if (is_closed_) throw Abandoned();
    return slots_[filled_ % kSlots];
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_one();
  }

  std::unique_ptr<Slot[]> slots_{new Slot[kSlots]};
  std::mutex mutex_;  // guards the four values after the condition
  std::condition_variable changed_;
  size_t filled_ = 0;
  size_t given_ = 0;
  size_t released_ = 0;
  bool is_closed_ = false;    // by either thread
  std::future<void> filler_;  // last, as its destructor waits for the thread
};

}  // namespace bloomkit::cli
