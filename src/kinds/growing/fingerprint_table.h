// A table of fingerprints that grows a bucket at a time. kernels/fingerprints/buckets.h explains
// its layout. Its owner decides when it grows.
#pragma once

#include <atomic>

#include "kinds/growing/overflow_table.h"
#include "kinds/growing/row_array.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

// For a reader that takes no lock, but sees afterwards whether a writer announced a change
// meanwhile. ThreadSanitizer knows no fences, and passes over those reads.
inline void StartWrites() {
#ifndef BLOOMKIT_THREAD_SANITIZER
  std::atomic_thread_fence(std::memory_order_release);
#endif
}

inline void FinishReads() {
#ifndef BLOOMKIT_THREAD_SANITIZER
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
}

class FingerprintTable {
 public:
  static constexpr uint32_t kFewestBuckets = 224;
  static constexpr uint32_t kMostCheckWidth = 57;

  // The keys that so many buckets are meant to hold. The fullest then have 27 of their 32 slots in
  // use on average, and about one key in 300 overflows.
  static constexpr uint64_t KeysFor(uint32_t buckets) { return uint64_t{buckets} * 37 / 2; }
  static uint32_t BucketsFor(uint64_t keys);

  struct Survey {
    uint64_t used_slots = 0;
    double rate = 0;
  };

  // ---- One of these follows the constructor ----
  [[nodiscard]] BloomStatus Init(uint32_t buckets, uint32_t check_width);
  [[nodiscard]] BloomStatus CopyFrom(const FingerprintTable &other);
  [[nodiscard]] BloomStatus Read(std::span<const TableEntry, 3> entries, TableSource &source);

  // ---- In a file it is three tables: the slots, their checks and the overflow ----
  static std::array<TableEntry, 3> DescribeEmpty(uint32_t buckets, uint32_t check_width);
  static bool IsSound(std::span<const TableEntry, 3> entries);
  static uint32_t BucketsIn(const TableEntry &slots);
  std::array<TableEntry, 3> Describe() const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;

  uint32_t buckets() const { return count_.load(std::memory_order_acquire); }
  FingerprintView CurrentView() const { return ViewAt(buckets()); }
  uint32_t check_width() const { return CurrentView().check_width; }
  uint64_t byte_size() const;
  Survey TakeSurvey() const;
  bool IsEmpty() const;

  // Whether a bucket had to be made to match every key, for lack of memory.
  bool saturated() const { return saturated_.load(std::memory_order_relaxed); }
  void ForgetSaturation() { saturated_ = false; }

  // ---- Keys, as in FingerprintLoops ----
  int Test(Digest digest) const {
    return pinned_ ? TestBesideWriters(digest) : calls_.test(view_, digest);
  }
  int Add(Digest digest) {  // returns whether the key was new
    return 1 - (pinned_ ? AddBesideWriters(digest) : calls_.add(view_, digest));
  }
  void Prefetch(Digest digest) const { (pinned_ ? CurrentView() : view_).PrefetchBucket(digest); }
  void FindMany(Digests digests, size_t count, uint8_t *found) const;
  size_t AddMany(Digests digests, size_t count, uint8_t *found, uint64_t &room);

  // ---- Changing its size ----
  [[nodiscard]] BloomStatus Reserve(uint32_t buckets);
  void SplitUpTo(uint32_t buckets);                       // which were reserved
  [[nodiscard]] BloomStatus Widen(uint32_t check_width);  // keeps the checks that it has
  void Reset(uint32_t buckets);                           // empty, with at most that many
  void Fill();                                            // makes every key match; it must be empty

  // From now on no memory moves, and any threads may look keys up at any time. Writers must keep
  // out of each other's buckets, and Widen and Reset need all the other writers stopped.
  [[nodiscard]] BloomStatus Pin();

  // Takes the other's keys too, and adds to `keys`, its own count, those that it lacked. After a
  // failure it is fit only to be destroyed.
  [[nodiscard]] BloomStatus Absorb(const FingerprintTable &other, uint64_t &keys);

 private:
  struct Checks {
    explicit Checks(uint32_t check_width) : width(check_width), rows(CheckRow::BytesFor(width)) {}

    uint32_t width;
    RowArray rows;
    Owned<Checks> narrower;  // of a pinned table, since another thread may still be reading them
  };

  FingerprintView ViewAt(uint32_t count) const;
  void Publish(uint32_t count);
  const FingerprintLoops::Calls &CallsFor(const FingerprintView &view) const {
    return view.check_width == 0 ? loops_.plain : loops_.checked;
  }

  int TestBesideWriters(Digest digest) const;
  int AddBesideWriters(Digest digest);
  bool MayHaveMoved(const FingerprintView &view, Digest digest) const;

  BloomStatus GrowTo(uint32_t count);
  void Split(uint32_t node);
  static int SearchFully(const FingerprintView &view, Digest digest, bool adds);
  bool Search(const FingerprintView &view, Fingerprint entry, bool adds) const;
  void Append(Fingerprint entry);
  void Put(const FingerprintView &view, Fingerprint entry, uint32_t i) const;
  template <class Visitor>
  void ForEachOf(uint32_t node, const Visitor &visit) const;

  // These two serve a table that is not pinned. Threads that share one each make their own view.
  FingerprintView view_;
  FingerprintLoops::Calls calls_{};
  bool pinned_ = false;
  const FingerprintLoops &loops_ = ActiveLoops<FingerprintLoops>();

  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> splitting_up_to_ = 0;
  RowArray slots_{kCacheLine};
  Owned<Checks> checks_;
  std::atomic<const Checks *> published_checks_ = nullptr;

  // The kernels change these through SearchFully, which serves look-ups too.
  mutable std::atomic<bool> saturated_ = false;
  mutable SpinLock overflow_lock_;
  mutable OverflowTable overflow_;
};

}  // namespace bloomkit::core
