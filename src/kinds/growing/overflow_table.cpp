#include "kinds/growing/overflow_table.h"

namespace bloomkit::core {

uint64_t OverflowTable::byte_size() const {
  uint64_t bytes = 0;
  for (const SideTable &part : parts_) bytes += part.byte_size();
  return bytes;
}

BloomStatus OverflowTable::CopyFrom(const OverflowTable &other) {
  for (size_t i = 0; i < parts_.size(); ++i) BLOOMKIT_TRY(parts_[i].CopyFrom(other.parts_[i]));
  return BLOOM_OK;
}

TableEntry OverflowTable::Describe() const {
  TableEntry all = SideTable().Describe();
  for (const SideTable &part : parts_) all.bits += part.Describe().bits;
  return all;
}

BloomStatus OverflowTable::Write(TableSink &sink) const {
  SideTable all;
  BloomStatus status = BLOOM_OK;
  ForEach([&](const SideTable::Entry &entry) {
    if (status == BLOOM_OK) status = all.Add(entry);
  });
  return status == BLOOM_OK ? all.Write(sink) : status;
}

BloomStatus OverflowTable::Read(const TableEntry &entry, TableSource &source,
                                FunctionRef<bool(const SideTable::Entry &)> is_valid) {
  SideTable all;
  BloomStatus status = all.Read(entry, source, is_valid);
  all.ForEach([&](const SideTable::Entry &next) {
    if (status == BLOOM_OK) status = Of(next.place).Add(next);
  });
  return status;
}

}  // namespace bloomkit::core
