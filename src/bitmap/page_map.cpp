#include "bitmap/page_map.h"

namespace bloomkit::core {
namespace {

constexpr size_t kRegionPages = kHugePage / kSmallPage;
constexpr size_t kRegionGroups = kRegionPages / PageMap::kGroupPages;
constexpr int kHugeFromPages = kRegionPages / 16;

// The bits of a group that stand for pages below `end`.
uint64_t PagesBelow(size_t end, size_t group) {
  const size_t pages = end - std::min(end, group * PageMap::kGroupPages);
  return pages >= PageMap::kGroupPages ? UINT64_MAX : (uint64_t{1} << pages) - 1;
}

}  // namespace

BloomStatus PageMap::Init(uint64_t bytes, const PageMap &old) {
  pages_ = static_cast<size_t>(DivideUp(bytes, kSmallPage));
  BLOOMKIT_TRY(marks_.Resize(RoundUp(pages_ + 1, kRegionPages) / 8));
  const size_t kept_pages = std::min(pages_, old.pages_);
  for (size_t group = 0; group * kGroupPages < kept_pages; ++group) {
    GroupWord(group).store(old.Group(group) & PagesBelow(kept_pages, group),
                           std::memory_order_relaxed);
  }
  solid_bits_ = 0;
  ExtendSolidBits();
  return BLOOM_OK;
}

void PageMap::UnmarkAll() {
  marks_.Zero();
  solid_bits_ = 0;
}

void PageMap::Mark(size_t page, Storage &storage) {
  MarkAtomically(page, storage);
  ExtendSolidBits();
}

void PageMap::MarkAtomically(size_t page, Storage &storage) {
  GroupWord(page / kGroupPages) |= uint64_t{1} << page % kGroupPages;
  const size_t region = page / kRegionPages;
  const size_t first = region * kRegionGroups;
  int marked = 0;
  for (size_t i = first; i < first + kRegionGroups; ++i) marked += std::popcount(Group(i));
  if (marked < kHugeFromPages) return;
  for (size_t i = first; i < first + kRegionGroups; ++i) GroupWord(i) |= PagesBelow(pages_, i);
  storage.MakeHuge(region * kHugePage);
}

// The loop ends, since the marks have room for one more page than exists, and that is never marked.
void PageMap::ExtendSolidBits() {
  auto group = static_cast<size_t>(solid_bits_ / kPageBits / kGroupPages);
  while (Group(group) == UINT64_MAX) ++group;
  solid_bits_ =
      kPageBits * (group * kGroupPages + static_cast<size_t>(std::countr_one(Group(group))));
}

}  // namespace bloomkit::core
