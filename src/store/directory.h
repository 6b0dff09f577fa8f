// The list of a file's tables, as docs/format.md lays it out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "platform/bytes.h"

namespace bloomkit::core {

inline constexpr size_t kTableAlignment = 64;

// What a table's bytes hold. The numbers are stored.
enum class TableLayout : uint32_t {
  kMain = 0,  // whatever its kind keeps its keys in
  kSide = 1,  // see filter/side_table.h
  kRemixedBlocks = 2,
  kFingerprints = 3,
  kChecks = 4,
  kSummary = 5,  // this and the next are directory entries alone, with no bytes
  kClock = 6,
};

// A field is 0 where the kind has no use for it.
struct TableEntry {
  uint64_t bits = 0;
  uint64_t capacity = 0;
  uint64_t keys = 0;
  // No table has both of these, and a file has one field for them: its `precision`.
  uint32_t rounds = 0;  // of probes, for each key
  uint32_t width = 0;   // in bits, of each key's fingerprint or check
  TableLayout layout = TableLayout::kMain;
  std::array<uint64_t, 4> details{};

  uint64_t stored_bytes() const { return RoundUp(DivideUp(bits, 8), kTableAlignment); }

  bool operator==(const TableEntry &) const = default;
};

class Directory {
 public:
  static constexpr size_t kMaxTables = 40;

  Directory() {}  // NOLINT(modernize-use-equals-default): it leaves the entries unwritten

  void Add(const TableEntry &entry) { new (&entries_[size_++]) TableEntry(entry); }

  size_t size() const { return size_; }
  // All zero past the last, so that a check may read an entry that a damaged file lacks.
  const TableEntry &operator[](size_t i) const { return i < size_ ? entries_[i] : kNoEntry; }
  std::span<const TableEntry> all() const { return {entries_.data(), size_}; }
  const TableEntry *begin() const { return entries_.data(); }
  const TableEntry *end() const { return begin() + size_; }

 private:
  static constexpr TableEntry kNoEntry{};

  size_t size_ = 0;
  // Zeroing them all would be much of the time that it takes to view a small filter.
  union {
    std::array<TableEntry, kMaxTables> entries_;
  };
};

}  // namespace bloomkit::core
