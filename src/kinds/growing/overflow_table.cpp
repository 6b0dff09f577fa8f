#include "kinds/growing/overflow_table.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

constexpr uint32_t kNodesInList = 16;
constexpr size_t kShortestRun = 32;  // the entries after the last whole run are simply scanned

using StoredEntry = std::array<uint64_t, 3>;

}  // namespace

// One allocation, in which the entries follow these fields.
struct OverflowTable::List {
  size_t size;
  size_t capacity;
  // Entries differ in how many bits they have. A search tries only the lengths that occur.
  uint64_t check_lengths;  // bit n is set if some check has n bits
  uint32_t slot_ends;      // bit n is set if it is the lowest set bit of some slot

  static size_t BytesFor(size_t capacity) { return sizeof(List) + capacity * sizeof(Fingerprint); }
  Fingerprint *begin() { return reinterpret_cast<Fingerprint *>(this + 1); }
  Fingerprint *end() { return begin() + size; }

  // Whether the run has an entry with just this check, and this slot or the start of it.
  bool RunHas(std::span<const Fingerprint> run, Fingerprint wanted) const {
    const auto first =
        std::lower_bound(run.begin(), run.end(), Fingerprint{wanted.node, 0, wanted.check});
    if (first == run.end() || first->node != wanted.node || first->check != wanted.check)
      return false;
    const uint32_t slot = wanted.slot;
    for (uint32_t ends = slot_ends & (slot | -slot); ends != 0; ends &= ends - 1) {
      const uint32_t last = ends & -ends;
      wanted.slot = static_cast<uint16_t>((slot & -last) | last);
      if (std::binary_search(first, run.end(), wanted)) return true;
    }
    return false;
  }
};

std::span<OverflowTable::List *> OverflowTable::lists() const {
  return {reinterpret_cast<List **>(const_cast<uint8_t *>(directory_.data())),
          directory_.size() / sizeof(void *)};
}

OverflowTable::List *OverflowTable::ListOf(uint32_t node) const {
  return node / kNodesInList < lists().size() ? lists()[node / kNodesInList] : nullptr;
}

void OverflowTable::Replace(List *&list, List *by) {
  if (list != nullptr) list_bytes_ -= List::BytesFor(list->capacity);
  if (by != nullptr) list_bytes_ += List::BytesFor(by->capacity);
  Deallocate(std::exchange(list, by));
}

void OverflowTable::Clear() {
  for (List *&list : lists()) Replace(list, nullptr);
  directory_ = {};
  size_ = 0;
}

bool OverflowTable::Covers(Fingerprint wanted) const {
  List *const list = ListOf(wanted.node);
  if (list == nullptr) return false;
  const size_t in_runs = list->size / kShortestRun * kShortestRun;
  for (const Fingerprint &entry : std::span(list->begin() + in_runs, list->end())) {
    if (SlotCovers(entry.slot, wanted.slot) && entry.node == wanted.node &&
        CheckCovers(entry.check, wanted.check)) {
      return true;
    }
  }
  const auto length = static_cast<int>(std::bit_width(wanted.check));
  for (size_t end = in_runs; end > 0; end &= end - 1) {
    const std::span run(list->begin() + (end & (end - 1)), list->begin() + end);
    for (uint64_t lengths = list->check_lengths; lengths != 0; lengths &= lengths - 1) {
      const int cut = length - std::countr_zero(lengths);
      if (cut >= 0 && list->RunHas(run, {wanted.node, wanted.slot, wanted.check >> cut}))
        return true;
    }
  }
  return false;
}

BloomStatus OverflowTable::Add(Fingerprint entry) {
  const size_t index = entry.node / kNodesInList;
  if (index >= lists().size()) {
    BLOOMKIT_TRY(directory_.Resize((index + index / 4) * sizeof(void *), Density::kGradual));
  }
  List *&list = lists()[index];
  if (list == nullptr || list->size == list->capacity) {
    const size_t capacity = list == nullptr ? 4 : 2 * list->capacity;
    auto *const larger = static_cast<List *>(AllocateZeroed(List::BytesFor(capacity)));
    if (larger == nullptr) return BLOOM_NO_MEMORY;
    if (list != nullptr) std::memcpy(larger, list, List::BytesFor(list->size));
    larger->capacity = capacity;
    Replace(list, larger);
  }
  list->check_lengths |= uint64_t{1} << std::bit_width(entry.check);
  list->slot_ends |= entry.slot & -entry.slot;
  Fingerprint *const unfinished_run = list->begin() + list->size / kShortestRun * kShortestRun;
  Fingerprint *place = list->end();
  for (; place > unfinished_run && entry < place[-1]; --place) *place = place[-1];
  *place = entry;
  const size_t size = ++list->size;
  if (size % (2 * kShortestRun) == 0) std::sort(list->begin() + (size & (size - 1)), list->end());
  ++size_;
  return BLOOM_OK;
}

void OverflowTable::ForEachOf(uint32_t node, Visit visit) const {
  List *const list = ListOf(node);
  if (list == nullptr) return;
  for (const Fingerprint &entry : *list) {
    if (entry.node == node) visit(entry);
  }
}

// Erasing moves the bounds of the runs, so the whole list is sorted first, which suits any bounds.
void OverflowTable::TakeAllOf(uint32_t node, Visit visit) {
  List *const list = ListOf(node);
  if (list == nullptr) return;
  if (list->size > kShortestRun) std::sort(list->begin(), list->end());
  size_t kept = 0;
  for (const Fingerprint &entry : *list) {
    entry.node == node ? visit(entry) : void(list->begin()[kept++] = entry);
  }
  size_ -= std::exchange(list->size, kept) - kept;
  if (kept == 0) Replace(lists()[node / kNodesInList], nullptr);
}

TableEntry OverflowTable::Describe() const {
  return {.bits = 8 * sizeof(StoredEntry) * size_, .layout = TableLayout::kSide};
}

BloomStatus OverflowTable::Write(TableSink &sink) const {
  if (size_ == 0) return BLOOM_OK;
  Storage sorted;
  Storage stored;
  BLOOMKIT_TRY(sorted.Resize(size_ * sizeof(Fingerprint)));
  BLOOMKIT_TRY(stored.Resize(size_ * sizeof(StoredEntry)));
  auto *next = reinterpret_cast<StoredEntry *>(stored.data());
  auto *const copy = reinterpret_cast<Fingerprint *>(sorted.data());
  for (List *const list : lists()) {
    if (list == nullptr) continue;
    std::sort(copy, std::copy(list->begin(), list->end(), copy));
    for (const Fingerprint &entry : std::span(copy, list->size)) {
      *next++ = {LittleEndian<uint64_t>(entry.node), LittleEndian(entry.check),
                 LittleEndian<uint64_t>(entry.slot)};
    }
  }
  return sink.Put({stored.data(), stored.size()});
}

BloomStatus OverflowTable::Read(const TableEntry &entry, TableSource &source,
                                FunctionRef<bool(Fingerprint)> is_valid) {
  Storage stored;
  BLOOMKIT_TRY(source.Take(entry, stored));
  Fingerprint previous{};
  for (size_t at = 0; at < stored.size(); at += sizeof(StoredEntry)) {
    const uint64_t node = LoadLittle(stored.data() + at);
    const uint64_t slot = LoadLittle(stored.data() + at + 16);
    const Fingerprint next{static_cast<uint32_t>(node), static_cast<uint16_t>(slot),
                           LoadLittle(stored.data() + at + 8)};
    const bool in_range = node <= UINT32_MAX && slot > 0 && slot <= UINT16_MAX;
    if (!in_range || next < previous || !is_valid(next)) return BLOOM_DAMAGED;
    BLOOMKIT_TRY(Add(previous = next));
  }
  return BLOOM_OK;
}

BloomStatus OverflowTable::CopyFrom(const OverflowTable &other) {
  for (List *const list : other.lists()) {
    if (list == nullptr) continue;
    for (const Fingerprint &entry : *list) BLOOMKIT_TRY(Add(entry));
  }
  return BLOOM_OK;
}

}  // namespace bloomkit::core
