#include "bitmap/ranks.h"

namespace bloomkit::core {
namespace {

constexpr size_t kLineWords = kCacheLine / 8;

// The ranks take 3.23% of the bitmap's size, and this keeps the samples within another 0.7%.
constexpr size_t kLinesPerSample = 9;

}  // namespace

uint64_t Ranks::ByteSize() {
  static_cast<void>(Refresh());
  const Locked locked(rebuilding_);
  return sizeof *this + ranks_.size() + samples_.size();
}

// Rank and select return no status, so without memory for the index they read the bitmap itself.
uint64_t Ranks::RankAfterChange(uint64_t position) {
  if (Rebuild() == BLOOM_OK) return loops_.rank(index_, position);
  return bits_.CountRange(0, std::min(position, bits_.size()));
}

uint64_t Ranks::SelectAfterChange(uint64_t number) {
  if (Rebuild() == BLOOM_OK) return loops_.select(index_, number);
  uint64_t position = bits_.Next(true, 0);
  for (; number > 0 && position != BITMAP_NONE; --number) position = bits_.Next(true, position + 1);
  return position;
}

BloomStatus Ranks::Rebuild() {
  const Locked locked(rebuilding_);
  if (IsFresh()) return BLOOM_OK;  // another reader was first
  index_ = {};
  index_.bytes = bits_.bytes();
  index_.size = bits_.size();
  index_.whole_lines = bits_.whole_words() / kLineWords;
  for (size_t i = 0; i < kLineWords; ++i) {
    StoreLittle(&index_.last_line[8 * i], bits_.Word(kLineWords * index_.whole_lines + i));
  }
  BLOOMKIT_TRY(RankLines());
  BLOOMKIT_TRY(TakeSamples());
  indexed_.store(revisions_.Watch(), std::memory_order_release);
  return BLOOM_OK;
}

BloomStatus Ranks::RankLines() {
  const uint64_t sections = DivideUp(index_.ranked_lines(), RankIndex::kSectionLines);
  BLOOMKIT_TRY(
      ranks_.Resize(sections * sizeof(uint64_t) + index_.ranked_lines() * sizeof(uint16_t)));
  index_.section_ranks = reinterpret_cast<uint64_t *>(ranks_.data());
  index_.line_ranks = reinterpret_cast<uint16_t *>(index_.section_ranks + sections);

  for (size_t line = 0; line < index_.whole_lines;) {
    const Bits::Run used =
        bits_.FirstUsed({kLineWords * line, kLineWords * index_.whole_lines}, bits_);
    RankEmptyLines(line, used.begin / kLineWords);
    line = used.end / kLineWords;
    loops_.rank_lines(index_, used.begin / kLineWords, line);
  }
  loops_.rank_lines(index_, index_.whole_lines, index_.lines());
  RankEmptyLines(index_.lines(), index_.ranked_lines());
  return BLOOM_OK;
}

void Ranks::RankEmptyLines(size_t begin, size_t end) {
  std::fill(index_.line_ranks + begin, index_.line_ranks + end,
            static_cast<uint16_t>(index_.count));
  std::fill(index_.section_ranks + DivideUp(begin, RankIndex::kSectionLines),
            index_.section_ranks + DivideUp(end, RankIndex::kSectionLines), index_.count);
}

// Samples are at most 2^13 set bits apart, which keeps a window's ranks within 2^15 of its query.
BloomStatus Ranks::TakeSamples() {
  const uint64_t most = DivideUp(index_.lines(), kLinesPerSample);
  const auto samples = [&] { return DivideUp(index_.count, uint64_t{1} << index_.sample_shift); };
  while (samples() > most) ++index_.sample_shift;
  BLOOMKIT_TRY(samples_.Resize((samples() + 1) * sizeof(uint32_t)));
  index_.samples = reinterpret_cast<uint32_t *>(samples_.data());
  loops_.take_samples(index_);
  return BLOOM_OK;
}

}  // namespace bloomkit::core
