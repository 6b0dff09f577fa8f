#include "kinds/growing/stages.h"

#include "kinds/blocked/sizing.h"

namespace bloomkit::core {

bool Stage::IsSound(const TableEntry &entry) {
  const bool blocks =
      entry.layout == TableLayout::kMain || entry.layout == TableLayout::kRemixedBlocks;
  return blocks && BlockTable::IsSound(BlockLayout::kBits, entry) && entry.keys <= entry.bits;
}

TableEntry Stage::Describe() const {
  return {.bits = table.bits().size(),
          .capacity = capacity,
          .keys = keys,
          .rounds = table.rounds(),
          .layout = remixed ? TableLayout::kRemixedBlocks : TableLayout::kMain};
}

BloomStatus Stage::CopyTo(Owned<Stage> &copy) const {
  Bits bits;
  BLOOMKIT_TRY(bits.CopyFrom(table.bits()));
  return MakeOwned(
      copy, Stage{{BlockLayout::kBits, std::move(bits), table.rounds()}, capacity, keys, remixed});
}

void Stage::Overfill(Digest digest) {
  table.Insert(ProbeOf(digest));
  keys = std::min(keys + 1, table.bits().size());
}

double Stage::RateWith(uint64_t some_keys, bool wide_hash) const {
  return RateBound(table.design(wide_hash), static_cast<double>(some_keys));
}

double Stage::LimitRateTo(double most, bool wide_hash) {
  if (RateWith(capacity, wide_hash) > most) {
    capacity = std::clamp(CapacityOf(table.design(wide_hash), most), keys, capacity);
  }
  return RateWith(capacity, wide_hash);
}

void Stage::Shrink(double rate, bool wide_hash) {
  if (keys == 0 || room() < keys) return;
  const auto blocks = FewestBlocksByFolding(table.design(wide_hash), keys, rate);
  if (blocks && table.FoldBits(*blocks) == BLOOM_OK) capacity = keys;
}

void Stage::Clear() {
  table.bits().Clear();
  keys = 0;
  remixed = true;
}

uint64_t Stages::byte_size() const {
  uint64_t bytes = 0;
  for (const Owned<Stage> &stage : all()) bytes += stage->table.bits().size() / 8;
  return bytes;
}

BloomStatus Stages::Open(const TableEntry &entry, TableSource *source) {
  Bits bits;
  BLOOMKIT_TRY(source == nullptr ? bits.Resize(entry.bits) : source->Take(entry, bits));
  Owned<Stage> stage;
  BLOOMKIT_TRY(MakeOwned(stage, Stage{{BlockLayout::kBits, std::move(bits), entry.rounds},
                                      entry.capacity,
                                      entry.keys,
                                      entry.layout == TableLayout::kRemixedBlocks}));
  Append(std::move(stage));
  return BLOOM_OK;
}

BloomStatus Stages::CopyFrom(const Stages &other) {
  for (const Owned<Stage> &stage : other.all()) {
    Owned<Stage> copy;
    BLOOMKIT_TRY(stage->CopyTo(copy));
    Append(std::move(copy));
  }
  return BLOOM_OK;
}

void Stages::Truncate(size_t kept) {
  while (size_ > kept) stages_[--size_].reset();
}

// No early exit: that branch would be mispredicted, and would stop the cache misses overlapping.
int Stages::Test(Digest digest) const {
  int found = 0;
  for (const Owned<Stage> &stage : all()) found |= stage->table.Test(stage->ProbeOf(digest));
  return found;
}

void Stages::FindMany(const Keys &keys, uint8_t *found) const {
  std::array<uint8_t, kRunKeys> answers;
  for (const Owned<Stage> &stage : all()) {
    stage->table.TestMany(stage->remixed ? keys.Remixed() : keys, answers.data());
    for (size_t i = 0, count = keys.count; i < count; ++i) found[i] |= answers[i];
  }
}

}  // namespace bloomkit::core
