#include "filter/side_table.h"

#include <algorithm>
#include <tuple>

#include "platform/xxh.h"

namespace bloomkit::core {
namespace {

using Entry = SideTable::Entry;

constexpr uint64_t kEntryBits = 3 * 64;
constexpr uint64_t kFewestSlots = 8;

bool Precedes(const Entry &a, const Entry &b) {
  return std::tie(a.place, a.tag) < std::tie(b.place, b.tag);
}

}  // namespace

size_t SideTable::HomeOf(uint64_t place, uint64_t tag) const {
  const std::array key{place, tag};
  return static_cast<size_t>(
      MultiplyHigh(XXH3_64bits_withSeed(&key, sizeof key, seed_), slot_count_));
}

// A new table is half full, and is rebuilt at three quarters. With the same seed the entries keep
// their order, so rebuilding reads and writes straight through.
BloomStatus SideTable::Rebuild(uint64_t entries, const SideTable &from) {
  const uint64_t slot_count = std::max(kFewestSlots, 2 * entries);
  if (slot_count > UINT32_MAX) return BLOOM_NO_MEMORY;
  SideTable fresh;
  BLOOMKIT_TRY(fresh.storage_.Resize(slot_count * sizeof(Entry)));
  fresh.slot_count_ = static_cast<uint32_t>(slot_count);
  fresh.seed_ = from.seed_ != 0 ? from.seed_ : reinterpret_cast<uintptr_t>(fresh.slots());
  from.ForEach([&](const Entry &entry) { fresh.Place(entry); });
  *this = std::move(fresh);
  return BLOOM_OK;
}

void SideTable::Place(const Entry &entry) {
  size_t i = HomeOf(entry.place, entry.tag);
  while (slots()[i].value != 0) i = After(i);
  slots()[i] = entry;
  ++size_;
}

const Entry *SideTable::Find(uint64_t place, uint64_t tag) const {
  if (empty()) return nullptr;
  for (size_t i = HomeOf(place, tag); slots()[i].value != 0; i = After(i)) {
    if (slots()[i].place == place && slots()[i].tag == tag) return &slots()[i];
  }
  return nullptr;
}

std::span<Entry> SideTable::SortInto(Storage &copy) const {
  if (empty() || copy.Resize(size_ * sizeof(Entry)) != BLOOM_OK) return {};
  const std::span sorted(reinterpret_cast<Entry *>(copy.data()), size_);
  size_t copied = 0;
  ForEach([&](const Entry &entry) { sorted[copied++] = entry; });
  std::sort(sorted.begin(), sorted.end(), Precedes);
  return sorted;
}

void SideTable::ForEachInOrder(FunctionRef<void(const Entry &)> visit) const {
  Storage copy;
  const std::span sorted = SortInto(copy);
  if (sorted.empty()) ForEach(visit);
  for (const Entry &entry : sorted) visit(entry);
}

BloomStatus SideTable::Reserve(size_t entries) {
  return entries <= slot_count_ / 4 * 3 ? BLOOM_OK : Rebuild(entries, *this);
}

BloomStatus SideTable::Add(const Entry &entry) {
  BLOOMKIT_TRY(Reserve(size_ + 1));
  Place(entry);
  return BLOOM_OK;
}

// Moves back each later entry of the run that the hole would cut off from its home.
void SideTable::Erase(Entry *entry) {
  auto hole = static_cast<size_t>(entry - slots());
  const auto distance = [&](size_t from, size_t to) {
    return to >= from ? to - from : slot_count_ - (from - to);
  };
  for (size_t i = After(hole); slots()[i].value != 0; i = After(i)) {
    if (distance(HomeOf(slots()[i].place, slots()[i].tag), i) < distance(hole, i)) continue;
    slots()[hole] = slots()[i];
    hole = i;
  }
  slots()[hole] = {};
  --size_;
}

void SideTable::Trim() {
  // If that fails, the larger table still serves.
  if (slot_count_ > 8 * kFewestSlots && size_ < slot_count_ / 8) Rebuild(size_, *this);
}

BloomStatus SideTable::CopyFrom(const SideTable &from) {
  if (!from.empty()) return Rebuild(from.size_, from);
  Clear();
  return BLOOM_OK;
}

TableEntry SideTable::Describe() const {
  return {.bits = size_ * kEntryBits, .layout = TableLayout::kSide};
}

bool SideTable::IsSound(const TableEntry &entry) {
  return entry.bits % kEntryBits == 0 &&
         entry == TableEntry{.bits = entry.bits, .layout = TableLayout::kSide};
}

BloomStatus SideTable::Write(TableSink &sink) const {
  if (empty()) return BLOOM_OK;
  Storage scratch;
  const std::span sorted = SortInto(scratch);
  if (sorted.empty()) return BLOOM_NO_MEMORY;
  for (Entry &entry : sorted) {
    entry = {LittleEndian(entry.place), LittleEndian(entry.tag), LittleEndian(entry.value)};
  }
  return sink.Put({scratch.data(), scratch.size()});
}

BloomStatus SideTable::Read(const TableEntry &entry, TableSource &source,
                            FunctionRef<bool(const Entry &)> is_valid) {
  Storage stored;
  BLOOMKIT_TRY(source.Take(entry, stored));
  BLOOMKIT_TRY(Reserve(stored.size() / sizeof(Entry)));
  Entry previous{};
  for (size_t at = 0; at < stored.size(); at += sizeof(Entry)) {
    const uint8_t *const bytes = stored.data() + at;
    const Entry next{LoadLittle(bytes), LoadLittle(bytes + 8), LoadLittle(bytes + 16)};
    if (next.value == 0 || (at > 0 && !Precedes(previous, next)) || !is_valid(next))
      return BLOOM_DAMAGED;
    Place(previous = next);
  }
  return BLOOM_OK;
}

}  // namespace bloomkit::core
