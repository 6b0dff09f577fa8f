#include "bitmap/ranks.h"

namespace bloomkit::core {
namespace {

constexpr size_t kLineWords = kCacheLine / 8;

// The ranks take 3.23% of the bitmap's size, and this keeps the samples within another 0.7%.
constexpr size_t kLinesPerSample = 9;

}  // namespace

Ranks::~Ranks() {
  if (lease_ != nullptr) lease_->Leave();
}

BloomStatus Ranks::Build(const Bits &bits) {
  index_.bytes = bits.bytes();
  index_.size = bits.size();
  index_.whole_lines = bits.whole_words() / kLineWords;
  for (size_t i = 0; i < kLineWords; ++i) {
    StoreLittle(&index_.last_line[8 * i], bits.Word(kLineWords * index_.whole_lines + i));
  }
  BLOOMKIT_TRY(RankLines(bits));
  BLOOMKIT_TRY(TakeSamples());
  lease_ = bits.Lend();
  return lease_ == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

BloomStatus Ranks::RankLines(const Bits &bits) {
  const uint64_t sections = DivideUp(index_.ranked_lines(), RankIndex::kSectionLines);
  BLOOMKIT_TRY(
      ranks_.Resize(sections * sizeof(uint64_t) + index_.ranked_lines() * sizeof(uint16_t)));
  index_.section_ranks = reinterpret_cast<uint64_t *>(ranks_.data());
  index_.line_ranks = reinterpret_cast<uint16_t *>(index_.section_ranks + sections);

  for (size_t line = 0; line < index_.whole_lines;) {
    const Bits::Run used =
        bits.FirstUsed({kLineWords * line, kLineWords * index_.whole_lines}, bits);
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
