// A table of fingerprints that grows a bucket at a time. kernels/fingerprints/buckets.h explains
// its layout. Its owner decides when it grows.
#pragma once

#include <atomic>

#include "kinds/growing/overflow_table.h"
#include "kinds/growing/row_array.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

class FingerprintTable {
 public:
  static constexpr uint32_t kFewestBuckets = 224;
  static constexpr uint32_t kMostCheckWidth = 57;

  // The keys that so many buckets are meant to hold. The fullest then have 27 of their 32 slots in
  // use on average, and about one key in 300 overflows.
  static constexpr uint64_t KeysFor(uint32_t buckets) { return uint64_t{buckets} * 37 / 2; }
  static uint32_t BucketsFor(uint64_t keys);

  // What one more key adds to the rate. Splits change nothing: each halves a slot's bucket, and
  // takes one of its bits.
  static double RateOfKey(uint32_t buckets, uint32_t check_width);

  struct Survey {
    uint64_t used_slots = 0;
    double rate = 0;
  };

  FingerprintTable() = default;
  FingerprintTable(const FingerprintTable &) = delete;
  FingerprintTable &operator=(const FingerprintTable &) = delete;

  // ---- One of these follows the constructor ----
  [[nodiscard]] BloomStatus Init(uint32_t buckets, uint32_t check_width);
  [[nodiscard]] BloomStatus CopyFrom(const FingerprintTable &other);
  [[nodiscard]] BloomStatus Read(std::span<const TableEntry, 3> entries, TableSource &source);

  static bool IsSound(std::span<const TableEntry, 3> entries);
  static std::array<TableEntry, 3> Describe(uint32_t buckets,
                                            uint32_t check_width);  // an empty one
  static uint32_t BucketsIn(const TableEntry &first);
  std::array<TableEntry, 3> Describe() const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;

  uint32_t buckets() const { return count_.load(std::memory_order_acquire); }
  uint32_t check_width() const;
  uint64_t byte_size() const;
  Survey TakeSurvey() const;

  // Whether a bucket had to be made to match every key, for lack of memory.
  bool saturated() const { return saturated_.load(std::memory_order_relaxed) > 0; }
  void ForgetSaturation() { saturated_ = 0; }

  // ---- Keys, as in FingerprintLoops ----
  int Test(Digest digest) const {
    return pinned_ ? TestBesideWriters(digest) : calls_->test(view_, digest);
  }
  int Add(Digest digest) { return pinned_ ? AddBesideWriters(digest) : calls_->add(view_, digest); }
  void FindMany(Digests digests, size_t count, uint8_t *found) const;
  size_t AddMany(Digests digests, size_t count, uint8_t *found, uint64_t &room);
  FingerprintView view() const { return ViewOf(buckets()); }

  // ---- Changing its size ----
  [[nodiscard]] BloomStatus Reserve(uint32_t buckets);
  void SplitUpTo(uint32_t buckets);                       // which were reserved
  [[nodiscard]] BloomStatus Widen(uint32_t check_width);  // keeps the checks that it has
  void Reset(uint32_t buckets);                           // empty, with at most that many
  void Fill();                                            // of an empty one

  // From now on any threads may look keys up at any time. Writers must keep out of each other's
  // buckets, and Widen and Reset need all the other writers stopped.
  [[nodiscard]] BloomStatus Pin();

  // Takes the other's keys too, and adds to `keys`, its own count, those that it lacked. After a
  // failure it is fit only to be destroyed.
  [[nodiscard]] BloomStatus Absorb(const FingerprintTable &other, uint64_t &keys);

  // The kernels call this for a full bucket: whether the side table has the key. If it has not, and
  // `may_add`, the key is put there.
  bool operator()(NodeSlot spot, uint64_t check, bool may_add) const;

 private:
  // Another thread may still be reading the narrower ones of a pinned table.
  struct Checks {
    explicit Checks(uint32_t check_width) : width(check_width), rows(CheckRow::BytesFor(width)) {}

    uint32_t width;
    RowArray rows;
    Owned<Checks> narrower;
  };

  FingerprintView ViewOf(uint32_t count) const;
  void Publish(uint32_t count);
  const FingerprintLoops::Calls &CallsFor(const FingerprintView &view) const {
    return view.check_width == 0 ? loops_.plain : loops_.checked;
  }

  int TestBesideWriters(Digest digest) const;
  int AddBesideWriters(Digest digest);
  bool MayHaveMoved(const FingerprintView &view, Digest digest) const;

  BloomStatus GrowTo(uint32_t count);
  void Split(uint32_t node);
  void SplitOverflow(uint32_t node);
  void Append(NodeSlot spot, uint64_t check);
  void SetAside(NodeSlot spot, uint64_t check) const;
  bool Covers(NodeSlot spot, uint64_t check) const;

  // Calls visit(spot, check) for each key's entry.
  template <class Visitor>
  void ForEachEntry(const Visitor &visit) const;
  // Calls visit(spot) for each of our buckets that an entry of a table no larger stands for.
  template <class Visitor>
  void ForEachSpotOf(NodeSlot theirs, const Visitor &visit) const;

  FingerprintView view_;  // for one thread at a time; others make their own with ViewOf
  const FingerprintLoops::Calls *calls_ = nullptr;
  bool pinned_ = false;
  const FingerprintLoops &loops_ = ActiveLoops<FingerprintLoops>();
  Overflow overflow_{*this};

  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> splitting_up_to_ = 0;
  std::atomic<const Checks *> checks_ = nullptr;
  RowArray slots_{kCacheLine};
  Owned<Checks> own_checks_;

  // The kernels reach these through the const operator above.
  mutable OverflowTable side_;
  mutable SpinLock side_lock_;
  mutable std::atomic<uint32_t> saturated_ = 0;
};

}  // namespace bloomkit::core
