// A table of fingerprints that grows a bucket at a time, when its owner says so. A bucket has two
// numbers: its *node* in the tree of splits, and its *row* in memory. An *entry* is one stored
// Fingerprint. kernels/fingerprints/buckets.h explains the layout.
#pragma once

#include "kinds/growing/overflow_table.h"
#include "kinds/growing/packed_rows.h"
#include "kinds/growing/row_array.h"

namespace bloomkit::core {

class FingerprintTable {
 public:
  static constexpr uint32_t kFewestBuckets = PackedRows::kRows;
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
  // With no source, the table is empty.
  [[nodiscard]] BloomStatus Open(std::span<const TableEntry, 3> entries, TableSource *source);

  // ---- In a file it is three tables: the slots, their checks and the overflow ----
  static std::array<TableEntry, 3> DescribeEmpty(uint32_t buckets, uint32_t check_width);
  static bool IsSound(std::span<const TableEntry, 3> entries);
  static uint32_t BucketsIn(const TableEntry &slots);
  std::array<TableEntry, 3> Describe() const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;

  uint32_t buckets() const { return buckets_; }
  uint32_t check_width() const { return view_.check_width; }
  uint64_t byte_size() const;
  Survey TakeSurvey() const;
  bool IsEmpty() const;

  // Whether a bucket had to be made to match every key, for lack of memory.
  bool saturated() const { return saturated_; }
  void ForgetSaturation() { saturated_ = false; }

  // ---- Keys. These are FingerprintLoops' calls, except that Add returns the opposite ----
  int Test(Digest digest) const { return calls_.test(view_, digest); }
  int Add(Digest digest) { return 1 - calls_.add(view_, digest); }  // whether the key was new
  void Prefetch(Digest digest) const {
    if (packed_ == nullptr) view_.PrefetchBucket(digest);
  }
  void FindMany(Digests digests, size_t count, uint8_t *found) const {
    calls_.find_many(view_, digests, count, found);
  }
  size_t AddMany(Digests digests, size_t count, uint8_t *found, uint64_t &room) {
    return calls_.add_many(view_, digests, count, found, room);
  }

  // ---- Changing its size ----
  [[nodiscard]] BloomStatus GrowTo(uint32_t buckets);
  [[nodiscard]] BloomStatus Widen(uint32_t check_width);  // keeps the checks that it has
  void Clear(uint32_t buckets);                           // leaves that many, and needs no memory
  void Fill();                                            // makes every key match; it must be empty

  // Moves a table of kFewestBuckets into PackedRows, if memory allows, until it grows or widens.
  // Its answers and its file stay the same. A copy is never packed. Do not call Clear, Fill or
  // Absorb on a packed table.
  void Pack();

  // Adds the entries of `other` that this table lacks, and raises `keys`, the count of this table's
  // keys, by as many. After a failure the table can only be destroyed.
  [[nodiscard]] BloomStatus Absorb(const FingerprintTable &other, uint64_t &keys);

 private:
  BloomStatus Reserve(uint32_t buckets);
  void UpdateView();
  BloomStatus Unpack();
  void CopyRowsFrom(const PackedRows &packed);

  // These three work whether or not the rows are packed.
  uint16_t SlotIn(uint32_t row, uint32_t i) const {
    if (packed_ == nullptr) return SlotAt(view_.Slots(row), i);
    return i < packed_->Length(row) ? SlotAt(packed_->Slots(row), i) : uint16_t{0};
  }
  uint64_t CheckIn(uint32_t row, uint32_t i) const {
    return packed_ == nullptr ? view_.CheckAt(row, i) : packed_->CheckAt(row, i);
  }
  uint32_t Candidates(uint32_t row, uint16_t slot) const;

  void Split(uint32_t node);
  static int SearchFully(const FingerprintView &view, Digest digest, bool adds);
  bool Search(Fingerprint entry, bool adds) const;
  void Append(Fingerprint entry);
  void Put(Fingerprint entry, uint32_t i) const;
  BloomStatus TryPut(Fingerprint entry, uint32_t i) const;
  template <class Visitor>
  void ForEachOf(uint32_t node, const Visitor &visit) const;

  FingerprintView view_{.search_fully = SearchFully, .table = this};
  FingerprintLoops::Calls calls_{};
  const FingerprintLoops &loops_ = ActiveLoops<FingerprintLoops>();

  uint32_t buckets_ = 0;
  RowArray slots_{kCacheLine};
  RowArray checks_{0};
  Owned<PackedRows> packed_;  // if not null, it replaces `slots_` and `checks_`

  // Inserts change these in Search, which is const because look-ups call it too.
  mutable bool saturated_ = false;
  mutable OverflowTable overflow_;
};

}  // namespace bloomkit::core
