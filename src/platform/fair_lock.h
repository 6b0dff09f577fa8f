// The lock of a concurrent filter. A call holds it through one of four guards:
//
//   guard         shares the filter with          for
//   Reading       Reading and Pausing             look-ups
//   Pausing       Reading                         long reads, which must not hold up look-ups
//   Writing       nobody                          any change
//   WritingPart   WritingPart, of other parts     single inserts into a blocked table
//
// Reading and WritingPart write only to a slot, which is a cache line of their own, so they do not
// slow each other down. Each takes its slot and then reads `state_`, while Writing sets `state_`
// and then reads the slots. These steps are sequentially consistent, so one side sees the other.
//
// A thread that has to wait claims the next turn, and no Writing or Pausing starts ahead of it.
// Other waiters are not queued, because a queue stalls whenever its first thread has no CPU.
//
// Writers that never rest would then alternate, and every call would fetch the filter from another
// core's cache, at up to ten times the cost. So after a few such handovers in a row, a writer
// sleeps for a moment and leaves the lock to the other.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "platform/bytes.h"
#include "platform/compiler.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

class FairLock {
  enum class State : uint8_t { kFree, kPaused, kWriting };

  class SlotGuard {
   public:
    SlotGuard(FairLock &lock, SpinLock &slot) : slot_(slot) { lock.TakeSlot(slot); }
    SlotGuard(const SlotGuard &) = delete;
    SlotGuard &operator=(const SlotGuard &) = delete;
    ~SlotGuard() { slot_.Unlock(); }

   private:
    SpinLock &slot_;
  };

  template <State kState>
  class StateGuard {
   public:
    explicit StateGuard(FairLock &lock) : lock_(lock) {
      lock.TakeState(kState);
      if (kState == State::kWriting) lock.WaitForFreeSlots();
    }
    StateGuard(const StateGuard &) = delete;
    StateGuard &operator=(const StateGuard &) = delete;
    ~StateGuard() { lock_.state_.store(State::kFree, std::memory_order_release); }

   private:
    FairLock &lock_;
  };

 public:
  static constexpr uint32_t kSlots = 32;

  struct Reading : SlotGuard {
    explicit Reading(FairLock &lock) : SlotGuard(lock, lock.SlotOfThisThread()) {}
  };
  // `part` is a slot's number. One lock must not be used for both WritingPart and Reading.
  struct WritingPart : SlotGuard {
    WritingPart(FairLock &lock, uint32_t part) : SlotGuard(lock, lock.UseSlot(part)) {}
  };
  using Pausing = StateGuard<State::kPaused>;
  using Writing = StateGuard<State::kWriting>;

  // Lends a slot that no guard uses, as a plain lock to take while holding a guard.
  SpinLock &SpareSlot(uint32_t slot) { return slots_[slot].lock; }

 private:
  // Threads are told apart by where their stacks lie, since thread-local storage would need the
  // dynamic linker. A mistake costs only time.
  static BLOOMKIT_INLINE uint32_t ThisThread() {
    const char on_stack = 0;
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&on_stack) >> 16);
  }

  // Calls try_enter(whether this thread has claimed the next turn) until it gives true.
  BLOOMKIT_NOINLINE void Wait(FunctionRef<bool(bool)> try_enter) {
    bool is_next = false;
    WaitUntil([&] {
      is_next = is_next || (!next_turn_.IsHeld() && next_turn_.TryLock());
      return try_enter(is_next);
    });
    if (is_next) next_turn_.Unlock();
  }

  // ---- Slots ----

  BLOOMKIT_INLINE SpinLock &UseSlot(uint32_t slot) {
    if ((used_slots_.load() >> slot & 1) == 0) [[unlikely]]
      used_slots_ |= 1U << slot;
    return slots_[slot].lock;
  }

  // Threads get the slots in turn. Past kSlots of them, those that share one wait for each other.
  BLOOMKIT_INLINE SpinLock &SlotOfThisThread() {
    std::atomic<uint8_t> &number = slot_numbers_[ThisThread() * 0x9e3779b9 >> 24];
    if (number == 0) [[unlikely]]
      number = static_cast<uint8_t>(threads_seen_++ % kSlots + 1);
    return UseSlot(number - 1U);
  }

  BLOOMKIT_INLINE bool TrySlot(SpinLock &slot) {
    slot.Lock();
    if (state_ != State::kWriting) return true;
    slot.Unlock();
    return false;
  }

  BLOOMKIT_INLINE void TakeSlot(SpinLock &slot) {
    if (TrySlot(slot)) [[likely]]
      return;
    Wait([this, &slot](bool /*is_next*/) { return state_ != State::kWriting && TrySlot(slot); });
  }

  void WaitForFreeSlots() const {
    for (uint32_t used = used_slots_; used != 0; used &= used - 1) {
      const SpinLock &slot = slots_[static_cast<size_t>(std::countr_zero(used))].lock;
      WaitUntil([&] { return !slot.IsHeld(); });
    }
  }

  // ---- The state ----

  BLOOMKIT_INLINE bool TryState(State wanted, bool is_next) {
    State free = State::kFree;
    return (is_next || !next_turn_.IsHeld()) && state_ == free &&
           state_.compare_exchange_strong(free, wanted);
  }

  BLOOMKIT_INLINE void TakeState(State wanted) {
    const bool waits = !TryState(wanted, false);
    if (waits) [[unlikely]] {
      SleepIfAlternating();
      Wait([this, wanted](bool is_next) { return TryState(wanted, is_next); });
    }
    const uint32_t thread = ThisThread();
    const uint32_t handovers = handovers_.load(std::memory_order_relaxed) + (waits ? 1 : 0);
    handovers_.store(thread == last_holder_ ? 0 : handovers, std::memory_order_relaxed);
    last_holder_ = thread;
  }

  BLOOMKIT_NOINLINE void SleepIfAlternating() {
    constexpr uint32_t kMostHandovers = 3;
    constexpr uint32_t kMicroseconds = 250;
    if (handovers_ < kMostHandovers) return;
    // Each sleeper lengthens the sleep, so that many disturb the holder no more often than one.
    SleepFor(kMicroseconds * std::min(++sleepers_, 64U));
    --sleepers_;
  }

  // The allocator cannot align to a cache line, so padding keeps these apart.
  using Padding = std::array<uint8_t, kCacheLine - sizeof(SpinLock)>;
  struct Slot {
    SpinLock lock;
    Padding padding{};
  };

  std::array<std::atomic<uint8_t>, 256> slot_numbers_{};  // by thread: its slot + 1, or 0 if new
  std::atomic<uint32_t> threads_seen_ = 0;
  [[maybe_unused]] Padding before_slots_{};
  std::array<Slot, kSlots> slots_;
  std::atomic<State> state_ = State::kFree;
  SpinLock next_turn_;
  std::atomic<uint32_t> used_slots_ = 0;  // a bit for each slot that Writing must look at
  uint32_t last_holder_ = 0;
  std::atomic<uint32_t> handovers_ = 0;  // to waiters, since a thread last had two turns in a row
  std::atomic<uint32_t> sleepers_ = 0;
  [[maybe_unused]] Padding after_state_{};
};

}  // namespace bloomkit::core
