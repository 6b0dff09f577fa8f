// The keys that full buckets had no room for, as entries {node, check, slot}. They are shared out
// among several side tables, so that rebuilding one as it grows is a short pause.
#pragma once

#include <array>

#include "filter/side_table.h"

namespace bloomkit::core {

class OverflowTable {
 public:
  SideTable &Of(uint64_t node) { return parts_[static_cast<size_t>(node) % parts_.size()]; }
  const SideTable &Of(uint64_t node) const {
    return parts_[static_cast<size_t>(node) % parts_.size()];
  }

  uint64_t byte_size() const;
  void Clear() { parts_ = {}; }

  template <class Visitor>
  void ForEach(const Visitor &visit) const {
    for (const SideTable &part : parts_) part.ForEach(visit);
  }

  // As SideTable's. It is stored as one.
  [[nodiscard]] BloomStatus CopyFrom(const OverflowTable &other);
  TableEntry Describe() const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;
  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source,
                                 FunctionRef<bool(const SideTable::Entry &)> is_valid);

 private:
  std::array<SideTable, 16> parts_;
};

}  // namespace bloomkit::core
