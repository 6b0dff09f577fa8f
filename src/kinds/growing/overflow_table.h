// The fingerprints that full buckets had no room for.
//
// Sixteen adjacent nodes share a sorted list, which seldom has more than a few entries. But whoever
// picks the keys can send them all to one bucket. So a long list is kept as several sorted runs,
// one for each bit of its size, which makes both adding and searching take logarithmic time. See
// Bentley and Saxe's "logarithmic method", 1980.
#pragma once

#include "kernels/fingerprints/buckets.h"
#include "store/tables.h"

namespace bloomkit::core {

class OverflowTable {
 public:
  using Visit = FunctionRef<void(Fingerprint)>;

  ~OverflowTable() { Clear(); }

  uint64_t byte_size() const { return directory_.size() + list_bytes_; }
  void Clear();

  // Whether one entry matches every key that `wanted` matches.
  bool Covers(Fingerprint wanted) const;
  [[nodiscard]] BloomStatus Add(Fingerprint entry);
  void ForEachOf(uint32_t node, Visit visit) const;
  // Visits the node's entries in ascending order and erases them. `visit` may add to its children.
  void TakeAllOf(uint32_t node, Visit visit);

  // In a file it is a side table, of entries {node, check, slot}.
  TableEntry Describe() const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;
  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source,
                                 FunctionRef<bool(Fingerprint)> is_valid);
  [[nodiscard]] BloomStatus CopyFrom(const OverflowTable &other);

 private:
  struct List;

  std::span<List *> lists() const;
  List *ListOf(uint32_t node) const;
  void Replace(List *&list, List *by);

  Storage directory_;  // a pointer for each list, or null
  uint64_t size_ = 0;
  uint64_t list_bytes_ = 0;
};

}  // namespace bloomkit::core
