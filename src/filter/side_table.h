// An exact table for the little that a filter's main table cannot hold: what a counter counts past
// 15, the keys of a full bucket, a key's repeats. It is a hash table with linear probing.
#pragma once

#include "store/tables.h"

namespace bloomkit::core {

class SideTable {
 public:
  // Several entries may share a place, and finding one takes time in proportion to them.
  struct Entry {
    uint64_t place;
    uint64_t tag;
    uint64_t value;  // never 0, which marks a free slot
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint64_t byte_size() const { return storage_.size(); }

  // The first entry at `place` that is wanted, or null. It is valid until the next Add or Erase.
  template <class Wanted>
  const Entry *Find(uint64_t place, const Wanted &wanted) const {
    if (empty()) return nullptr;
    for (size_t i = HomeOf(place); slots()[i].value != 0; i = After(i)) {
      if (slots()[i].place == place && wanted(slots()[i])) return &slots()[i];
    }
    return nullptr;
  }
  template <class Wanted>
  Entry *Find(uint64_t place, const Wanted &wanted) {
    return const_cast<Entry *>(std::as_const(*this).Find(place, wanted));
  }
  const Entry *Find(uint64_t place) const { return Find(place, Any); }
  Entry *Find(uint64_t place) { return Find(place, Any); }
  Entry *FindLeast(uint64_t place);  // by tag, and then by value

  // In no particular order. `visit` must not add or erase.
  template <class Visitor>
  void ForEach(const Visitor &visit) const {
    for (const Entry &entry : std::span(slots(), slot_count_)) {
      if (entry.value != 0) visit(entry);
    }
  }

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
  // BLOOM_DAMAGED unless the entries are in order and the owner finds each one valid.
  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source,
                                 FunctionRef<bool(const Entry &)> is_valid);

 private:
  static bool Any(const Entry & /*entry*/) { return true; }

  Entry *slots() { return reinterpret_cast<Entry *>(storage_.data()); }
  const Entry *slots() const { return reinterpret_cast<const Entry *>(storage_.data()); }
  size_t After(size_t i) const { return i + 1 == slot_count_ ? 0 : i + 1; }

  // The order differs from one size to another. Otherwise a small table that is filled in a larger
  // one's order would get all its first entries in one long run.
  size_t HomeOf(uint64_t place) const {
    uint64_t hash = (place + (uint64_t{slot_count_} << 32)) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return static_cast<size_t>(MultiplyHigh(hash, slot_count_));
  }

  BloomStatus Rebuild(uint64_t entries, const SideTable &from);
  void Place(const Entry &entry);

  Storage storage_;
  uint32_t slot_count_ = 0;
  size_t size_ = 0;
};

}  // namespace bloomkit::core
