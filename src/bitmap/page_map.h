// Which pages of a large bitmap may hold a bit, so that a sparse set costs what it holds.
//
// Pages that are not marked are all zero, and scans skip them. The bitmap starts on small pages,
// since one bit on a huge page would cost 2 MiB. Once a sixteenth of the pages in such a region are
// marked, all are, and the region moves to a huge page, where random access is much faster.
#pragma once

#include "platform/bytes.h"
#include "platform/storage.h"

namespace bloomkit::core {

inline constexpr uint64_t kPageBits = 8 * kSmallPage;
inline constexpr size_t kPageWords = kSmallPage / 8;

class PageMap {
 public:
  static constexpr size_t kGroupPages = 64;

  // The default map keeps no marks, and has every page.
  bool keeps_marks() const { return pages_ != 0; }

  // Becomes the map for `bytes` of storage, with the marks that `old` has for them.
  [[nodiscard]] BloomStatus Init(uint64_t bytes, const PageMap &old);
  void UnmarkAll();

  // Every page below this bit is marked. It spares dense bitmaps a look at the marks.
  uint64_t solid_bits() const { return solid_bits_; }

  bool HasBit(uint64_t index) const {
    if (index < solid_bits_) [[likely]]
      return true;
    return Has(static_cast<size_t>(index / kPageBits));
  }
  bool Has(size_t page) const { return (Group(page / kGroupPages) >> page % kGroupPages & 1) != 0; }

  // A bit for each of kGroupPages pages.
  uint64_t Group(size_t group) const {
    return keeps_marks() ? GroupWord(group).load(std::memory_order_relaxed) : UINT64_MAX;
  }

  // Before a write to a page that it does not have yet.
  void Mark(size_t page, Storage &storage);
  // The same for threads that race. It leaves solid_bits() as it is.
  void MarkAtomically(size_t page, Storage &storage);

 private:
  std::atomic<uint64_t> &GroupWord(size_t group) const {
    return AtomicWord(marks_.data() + 8 * group);
  }
  void ExtendSolidBits();

  uint64_t solid_bits_ = UINT64_MAX;
  size_t pages_ = 0;
  Storage marks_;
};

}  // namespace bloomkit::core
