// A ring of slots that a second thread fills, in order, while this one uses those before.
#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "system/signals.h"

namespace bloomkit::cli {

template <class Slot>
class ReadAhead {
 public:
  // `fill` returns false if there is no more. It must never wait for another process, since the
  // destructor waits for it.
  explicit ReadAhead(std::function<bool(Slot &)> fill) : fill_(std::move(fill)) {
    const SignalsBlocked inherited;  // so that they all go to the main thread
    thread_ = std::thread([this] { Run(); });
  }
  ReadAhead(const ReadAhead &) = delete;
  ReadAhead &operator=(const ReadAhead &) = delete;

  ~ReadAhead() {
    Announce([this] { abandoned_ = true; });
    thread_.join();
  }

  // Valid until the next call, and null at the end. What `fill` threw is thrown here, in its turn.
  Slot *Next() {
    Announce([this] { released_ = given_; });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return given_ < filled_ || finished_; });
    if (given_ < filled_) return &slots_[given_++ % kSlots];
    if (error_) std::rethrow_exception(error_);
    return nullptr;
  }

 private:
  static constexpr size_t kSlots = 4;

  template <class Change>
  void Announce(const Change &change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_one();
  }

  bool AwaitRoom() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return filled_ - released_ < kSlots || abandoned_; });
    return !abandoned_;
  }

  void Run() {
    try {
      while (AwaitRoom() && fill_(slots_[filled_ % kSlots])) Announce([this] { ++filled_; });
    } catch (...) {
      error_ = std::current_exception();
    }
    Announce([this] { finished_ = true; });
  }

  std::function<bool(Slot &)> fill_;
  std::unique_ptr<Slot[]> slots_{new Slot[kSlots]};
  std::exception_ptr error_;
  size_t given_ = 0;

  std::mutex mutex_;  // guards the four values after the condition
  std::condition_variable changed_;
  size_t filled_ = 0;
  size_t released_ = 0;
  bool finished_ = false;
  bool abandoned_ = false;

  std::thread thread_;
};

}  // namespace bloomkit::cli
