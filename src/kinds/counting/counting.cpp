#include "kinds/counting/counting.h"

#include <algorithm>

#include "kernels/blocked/one_key.h"

namespace bloomkit::core {
namespace {

constexpr Geometry kGeometry = GeometryOf(BlockLayout::kCounters);
constexpr size_t kBlockWords = kGeometry.bytes() / 8;

// Calls visit(counter) for each that one probe takes in the block.
template <class Visitor>
void ForEachCounter(uint64_t block, uint64_t hash, const Visitor &visit) {
  BLOOMKIT_UNROLL
  for (uint32_t lane = 0; lane < kGeometry.lanes; ++lane) {
    const uint32_t cell = static_cast<uint32_t>(hash) * kSalts[lane] >> 27;
    visit(block * kGeometry.cells() + lane * kGeometry.lane_cells + cell);
  }
}

// Likewise for all of a key's probes.
template <class Visitor>
void ForEachCounter(const Blocks &blocks, Digest digest, const Visitor &visit) {
  for (uint32_t round = 0; round < blocks.rounds; ++round) {
    ForEachCounter(MultiplyHigh(digest.low, blocks.count), digest.low, visit);
    digest.low = NextHash(digest.low, digest.high);
  }
}

}  // namespace

bool CountingFilter::IsSound(const Blueprint &blueprint) {
  const Directory &tables = blueprint.tables;
  const bool has_side = tables.size() == 2 && SideTable::IsSound(tables[1]) && tables[1].bits > 0;
  return blueprint.HasUsualHashAndRate() && (tables.size() == 1 || has_side) &&
         IsFirstTableSound(BlockLayout::kCounters, blueprint);
}

void CountingFilter::StartCounting() {
  counts_ = ExactCounts(table_.bits().size() / kGeometry.cell_bits);
  table_.set_high_counters(&high_counters_);
}

BloomStatus CountingFilter::Init(const Blueprint &blueprint) {
  BLOOMKIT_TRY(SizedFilter::Init(blueprint));
  StartCounting();
  return BLOOM_OK;
}

BloomStatus CountingFilter::Read(const Blueprint &blueprint, TableSource &source) {
  BLOOMKIT_TRY(SizedFilter::Read(blueprint, source));
  StartCounting();
  if (blueprint.tables.size() == 1) return BLOOM_OK;
  return counts_.Read(blueprint.tables[1], source, table_.bits());
}

BloomStatus CountingFilter::CopyFrom(const CountingFilter &other) {
  BLOOMKIT_TRY(SizedFilter::CopyFrom(other));
  StartCounting();
  return counts_.entries().CopyFrom(other.counts_.entries());
}

BloomStatus CountingFilter::Describe(Directory &tables) const {
  BLOOMKIT_TRY(SizedFilter::Describe(tables));
  if (!counts_.entries().empty()) tables.Add(counts_.entries().Describe());
  return BLOOM_OK;
}

BloomStatus CountingFilter::Write(TableSink &sink) const {
  BLOOMKIT_TRY(SizedFilter::Write(sink));
  return counts_.entries().Write(sink);
}

void CountingFilter::Survey(BloomFilterStats &stats) const {
  SizedFilter::Survey(stats);
  const Bits &bits = table_.bits();
  stats.stuck_counters = bits.Count(WordOp::kFullCounters, bits) - counts_.entries().size();
}

void CountingFilter::Clear() {
  SizedFilter::Clear();
  counts_.entries().Clear();
}

void CountingFilter::Fill() {
  SizedFilter::Fill();
  counts_.entries().Clear();
}

void CountingFilter::operator()(uint8_t *block, uint64_t hash, bool adds) const {
  uint8_t *const table = table_.blocks().bytes;
  const uintptr_t offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(table);
  if (offset >= table_.bits().size() / 8) {
    // This is the scratch block that takes a thread's probes outside its share of the table. Its
    // counts mean nothing, and zeroing them spares the next probes this slow call.
    std::fill_n(block, kGeometry.bytes(), 0);
    return;
  }
  const Locked locked(counts_lock_);
  ForEachCounter(offset / kGeometry.bytes(), hash,
                 [&](uint64_t counter) { counts_.Step(table, counter, adds); });
}

BloomStatus CountingFilter::Remove(Digest digest) {
  const Blocks &blocks = table_.blocks();
  const bool present = table_.Test(digest) != 0;
  if (present)
    ForEachCounter(blocks, digest,
                   [&](uint64_t counter) { counts_.Step(blocks.bytes, counter, false); });
  watch_.CountRemovals(1);
  return present ? BLOOM_OK : BLOOM_NOT_FOUND;
}

BloomStatus CountingFilter::RemoveMany(const Keys &keys, uint8_t *removed) {
  std::array<uint8_t, 4096> own;
  bool all = true;
  for (size_t first = 0; first < keys.count; first += own.size()) {
    const size_t count = std::min(own.size(), keys.count - first);
    uint8_t *const answers = removed == nullptr ? own.data() : removed + first;
    table_.RemoveMany(keys.Part(first, count), answers);
    all = all && std::memchr(answers, 0, count) == nullptr;
  }
  watch_.CountRemovals(keys.count);
  return all ? BLOOM_OK : BLOOM_NOT_FOUND;
}

uint64_t CountingFilter::Occurrences(Digest digest) const {
  const Blocks &blocks = table_.blocks();
  uint64_t least = ExactCounts::kStuck;
  ForEachCounter(blocks, digest, [&](uint64_t counter) {
    least = std::min(least, counts_.Get(blocks.bytes, counter));
  });
  return least;
}

BloomStatus CountingFilter::Merge(const CountingFilter &other) {
  Bits &bits = table_.bits();
  counts_.Add(bits.bytes(), 0, other.counts_, other.table_.bits().bytes(), 0, bits.words());
  return watch_.MeasureAfterMerge();
}

BloomStatus CountingFilter::Intersect(const CountingFilter &other) {
  counts_.KeepLeast(table_.bits(), other.counts_, other.table_.bits());
  watch_.Start(watch_.capacity());
  return BLOOM_OK;
}

BloomStatus CountingFilter::Shrink(double new_rate) {
  return ShrinkBy(new_rate, [&](uint64_t blocks) -> BloomStatus {
    ExactCounts folded(blocks * kGeometry.cells());
    BLOOMKIT_TRY(table_.Fold(blocks, [&](uint8_t *bytes, uint64_t to, uint64_t from) {
      folded.Add(bytes, to * kBlockWords, counts_, table_.bits().bytes(), from * kBlockWords,
                 kBlockWords);
    }));
    counts_ = std::move(folded);
    return BLOOM_OK;
  });
}

}  // namespace bloomkit::core
