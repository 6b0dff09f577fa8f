// An exact table for the little that a filter's main table cannot hold: what a counter counts past
// 15, or a key's repeats. It is a hash table with linear probing, from a place and a tag to a
// value.
//
// Whoever picks the keys also picks the places, so the hash has a seed that they cannot know: the
// address of the table's first slots, which the system randomises.
#pragma once

#include <bloomkit/keys.h>

#include "store/tables.h"

namespace bloomkit::core {

// A count that reaches BLOOM_UNBOUNDED stays there.
inline uint64_t AddCounts(uint64_t a, uint64_t b) { return a + std::min(b, BLOOM_UNBOUNDED - a); }

class SideTable {
 public:
  struct Entry {
    uint64_t place;
    uint64_t tag;
    uint64_t value;  // never 0, which marks a free slot
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint64_t byte_size() const { return storage_.size(); }

  // Null if there is none. It is valid until the next Add or Erase.
  const Entry *Find(uint64_t place, uint64_t tag = 0) const;
  Entry *Find(uint64_t place, uint64_t tag = 0) {
    return const_cast<Entry *>(std::as_const(*this).Find(place, tag));
  }

  // In an order that differs from run to run. `visit` must not add or erase.
  template <class Visitor>
  void ForEach(const Visitor &visit) const {
    for (const Entry &entry : std::span(slots(), slot_count_)) {
      if (entry.value != 0) visit(entry);
    }
  }
  // For work whose result must not vary: ascending, unless there is no memory to sort a copy.
  void ForEachInOrder(FunctionRef<void(const Entry &)> visit) const;

  // Add cannot fail while the size is under the `entries` of a Reserve since the last Trim.
  [[nodiscard]] BloomStatus Reserve(size_t entries);
  [[nodiscard]] BloomStatus Add(const Entry &entry);
  void Erase(Entry *entry);
  void Trim();  // gives memory back if most of it is unused
  void Clear() { *this = SideTable(); }
  [[nodiscard]] BloomStatus CopyFrom(const SideTable &from);

  // It is stored as its entries in ascending order, so that equal contents give equal bytes.
  TableEntry Describe() const;
  static bool IsSound(const TableEntry &entry);
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;
  // BLOOM_DAMAGED unless the entries ascend, with no two alike, and the owner finds each one valid.
  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source,
                                 FunctionRef<bool(const Entry &)> is_valid);

 private:
  Entry *slots() { return reinterpret_cast<Entry *>(storage_.data()); }
  const Entry *slots() const { return reinterpret_cast<const Entry *>(storage_.data()); }
  size_t After(size_t i) const { return i + 1 == slot_count_ ? 0 : i + 1; }

  size_t HomeOf(uint64_t place, uint64_t tag) const;

  std::span<Entry> SortInto(Storage &copy) const;  // empty if memory fails
  BloomStatus Rebuild(uint64_t entries, const SideTable &from);
  void Place(const Entry &entry);

  Storage storage_;
  uint32_t slot_count_ = 0;
  uint64_t seed_ = 0;
  size_t size_ = 0;
};

}  // namespace bloomkit::core
