// How a bitmap's indexes learn that it has changed, at no cost to a run of single writes.
//
// BitmapSet must compare its index with some limit anyway. Watch() sets that limit to 0, so the
// next write takes the slow way, which notes the change and raises the limit again.
#pragma once

#include <atomic>
#include <cstdint>

namespace bloomkit::core {

// For an object that is moved only while no other thread can see it.
struct MovableAtomic : std::atomic<uint64_t> {
  explicit MovableAtomic(uint64_t value) : atomic(value) {}
  MovableAtomic(MovableAtomic &&other) noexcept : atomic(other.Get()) {}
  MovableAtomic &operator=(MovableAtomic &&other) noexcept {
    Put(other.Get());
    return *this;
  }

  uint64_t Get() const { return load(std::memory_order_relaxed); }
  void Put(uint64_t value) { store(value, std::memory_order_relaxed); }
};

// Readers may race each other here, and so may atomic writers: racers store the same values.
class Revisions {
 public:
  // Bits below this may be written in place, with no other check and no call of NoteChange.
  uint64_t direct_bits() const { return direct_bits_.Get(); }
  void AllowDirectWrites(uint64_t bits) { direct_bits_.Put(bits); }

  void NoteChange() {
    if (current() % 2 == 0) current_.Put(current() | 1);
  }

  // Returns a number that current() gives until the next change, and never after it.
  uint64_t Watch() const {
    const uint64_t watched = (current() + 1) / 2 * 2;
    direct_bits_.Put(0);
    current_.Put(watched);
    return watched;
  }
  uint64_t current() const { return current_.Get(); }

 private:
  mutable MovableAtomic direct_bits_{0};
  mutable MovableAtomic current_{1};  // odd while no index is up to date
};

}  // namespace bloomkit::core
