// A cuckoo filter's multiset of spots: buckets, and a side table for what they cannot hold.
//
// A spot's first copy goes in the buckets, and so do the few further copies, or "twins", that come
// of keys colliding by chance. The side table counts the other repeats, and the spots that found no
// slot, which are "homeless". Look-ups read it only while there are some of those.
//
// If the side table cannot grow, a 64th of all spots become "stuck": they test present for ever.
#pragma once

#include "filter/side_table.h"
#include "hash/keys.h"
#include "kinds/cuckoo/shape.h"
#include "kinds/cuckoo/spot_stream.h"

namespace bloomkit::core {

class CuckooTable {
 public:
  // What a file keeps of a table besides its bytes.
  struct Tally {
    uint64_t spots = 0;  // distinct ones, wherever they are
    uint64_t twins = 0;
    uint64_t stuck = 0;  // a bit for each 64th
  };

  CuckooTable() = default;
  // The entries of `side` must pass IsSound.
  CuckooTable(CuckooShape shape, uint64_t capacity, Bits bits, SideTable side, Tally tally);

  static bool IsSound(CuckooShape shape, const SideTable::Entry &entry);
  [[nodiscard]] BloomStatus CopyFrom(const CuckooTable &from);

  CuckooShape shape() const { return {buckets_.count, buckets_.width}; }
  uint64_t capacity() const { return capacity_; }
  const Bits &bits() const { return bits_; }
  const SideTable &side() const { return side_; }
  Tally tally() const;
  double fill() const;
  bool IsOverfull() const { return tally_.spots > capacity_ || tally_.stuck != 0; }
  // How many more spots it takes without being overfull.
  uint64_t Room() const { return IsOverfull() ? 0 : capacity_ - tally_.spots; }

  void Prefetch(Digest digest) const {
    PrefetchBuckets(buckets_, loops_->locate(buckets_, digest));
  }
  int Test(Digest digest) const {
    return BucketsHoldEverySpot() ? loops_->test(buckets_, digest) : int{Occurrences(digest) != 0};
  }
  uint64_t Occurrences(Digest digest) const { return Copies(loops_->locate(buckets_, digest)); }
  // Whether it was new, and whether it was found.
  bool Insert(Digest digest);
  bool Remove(Digest digest) { return Subtract(loops_->locate(buckets_, digest)); }

  // These leave the very bytes that single calls would. `is_new` and `removed` may be null.
  void TestMany(const Keys &keys, uint8_t *results) const;
  void InsertMany(const Keys &keys, uint8_t *is_new);
  // Whether all were found.
  bool RemoveMany(const Keys &keys, uint8_t *removed);

  // For these two, `other` has the same shape. Merge needs it to be another table.
  void Merge(const CuckooTable &other);
  double CountSpotsNotIn(const CuckooTable &other) const;

  void Clear();
  void Fill() { tally_.stuck = UINT64_MAX; }

 private:
  bool BucketsHoldEverySpot() const { return (homeless_ | tally_.stuck) == 0; }
  bool BucketsHoldEveryCopy() const { return side_.empty() && tally_.stuck == 0; }
  uint64_t UsedSlots() const { return tally_.spots - homeless_ + tally_.twins; }
  uint64_t StuckBit(const Spot &spot) const;

  SideTable::Entry EntryFor(const Spot &spot, uint64_t copies) const;
  Spot SpotIn(uint64_t bucket, uint64_t print) const;
  Spot SpotOf(const SideTable::Entry &entry) const;

  uint64_t Copies(const Spot &spot) const;
  bool Add(const Spot &spot);
  void AddGroup(const SpotGroup &group, uint8_t *is_new);
  void Place(Spot spot);
  bool SetAside(const Spot &spot, uint64_t copies);
  bool IsStuck(const Spot &spot) const {
    return tally_.stuck != 0 && (tally_.stuck & StuckBit(spot)) != 0;
  }
  bool Subtract(const Spot &spot);
  void HouseTheHomeless();

  template <class Visit>
  void StreamKeys(const Keys &keys, const Visit &visit) const;
  template <class Visit>
  void StreamSlots(const Buckets &into, const Visit &visit) const;

  Buckets buckets_;
  const BucketLoops *loops_ = nullptr;
  Tally tally_;
  uint64_t homeless_ = 0;
  uint64_t capacity_ = 0;
  uint64_t most_twins_ = 0;
  uint64_t removes_since_housing_ = 0;
  Bits bits_;
  SideTable side_;
};

}  // namespace bloomkit::core
