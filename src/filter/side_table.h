// An exact table for the little that a filter's main table cannot hold: what a counter counts past
// 15, the keys of a full bucket, a key's repeats. It is a hash table with linear probing.
//
// Whoever picks the keys also picks the places, so the hash has a seed that they cannot know: the
// table's address, which the system randomises.
#pragma once

#include "platform/xxh.h"
#include "store/tables.h"

namespace bloomkit::core {

class SideTable {
 public:
  struct Entry {
    uint64_t place;
    uint64_t tag;
    uint64_t value;  // never 0, which marks a free slot
  };

  // What entries are looked up by. Finding one takes time in proportion to those that share it.
  enum class Key : uint8_t { kPlace, kPlaceAndTag };

  SideTable() = default;
  explicit SideTable(Key key) : key_(key) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint64_t byte_size() const { return storage_.size(); }

  // The first entry at `place` that is wanted, or null. It is valid until the next Add or Erase.
  template <class Wanted>
  const Entry *Find(uint64_t place, const Wanted &wanted) const {
    return Search({place, 0, 0}, wanted);
  }
  template <class Wanted>
  Entry *Find(uint64_t place, const Wanted &wanted) {
    return const_cast<Entry *>(Search({place, 0, 0}, wanted));
  }
  // The one with this place and tag. It is the only way to search by kPlaceAndTag.
  const Entry *Find(const Entry &like) const {
    return Search(like, [&](const Entry &entry) { return entry.tag == like.tag; });
  }
  Entry *Find(const Entry &like) { return const_cast<Entry *>(std::as_const(*this).Find(like)); }
  Entry *FindLeast(uint64_t place);  // by tag, and then by value
  void Prefetch(uint64_t place) const { core::Prefetch(slots() + HomeOf({place, 0, 0})); }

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
  void Clear() { *this = SideTable(key_); }
  [[nodiscard]] BloomStatus CopyFrom(const SideTable &from);

  // It is stored as its entries in ascending order, so that equal contents give equal bytes.
  TableEntry Describe() const;
  static bool IsSound(const TableEntry &entry);
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;
  // BLOOM_DAMAGED unless the entries are in order and the owner finds each one valid.
  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source,
                                 FunctionRef<bool(const Entry &)> is_valid);

 private:
  Entry *slots() { return reinterpret_cast<Entry *>(storage_.data()); }
  const Entry *slots() const { return reinterpret_cast<const Entry *>(storage_.data()); }
  size_t After(size_t i) const { return i + 1 == slot_count_ ? 0 : i + 1; }

  size_t HomeOf(const Entry &entry) const {
    const std::array<uint64_t, 2> key{entry.place, key_ == Key::kPlace ? 0 : entry.tag};
    const uint64_t hash =
        XXH3_64bits_withSeed(&key, sizeof key, reinterpret_cast<uintptr_t>(slots()));
    return static_cast<size_t>(MultiplyHigh(hash, slot_count_));
  }

  template <class Wanted>
  const Entry *Search(const Entry &like, const Wanted &wanted) const {
    if (empty()) return nullptr;
    for (size_t i = HomeOf(like); slots()[i].value != 0; i = After(i)) {
      if (slots()[i].place == like.place && wanted(slots()[i])) return &slots()[i];
    }
    return nullptr;
  }

  std::span<Entry> SortInto(Storage &copy) const;  // empty if memory fails
  BloomStatus Rebuild(uint64_t entries, const SideTable &from);
  void Place(const Entry &entry);

  Storage storage_;
  uint32_t slot_count_ = 0;
  Key key_ = Key::kPlace;
  size_t size_ = 0;
};

}  // namespace bloomkit::core
