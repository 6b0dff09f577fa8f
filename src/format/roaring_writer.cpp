// A header needs the size of every container, and reading the bitmap is most of the work. So one
// pass makes the containers in scratch memory, and they are then copied behind their headers.
#include "format/roaring.h"

namespace bloomkit::core::roaring {
namespace {

constexpr size_t kBucketContainers = size_t{1} << 16;

using ContainerWords = std::array<uint8_t, kBitsetBytes>;

struct SurveyedContainer {
  uint32_t number;  // its values' high bits
  Census census;

  Form form() const {
    const Form plain = PlainForm(census.values);
    return BytesOf(Form::kRuns, census) < BytesOf(plain, census) ? Form::kRuns : plain;
  }
  uint32_t size() const { return BytesOf(form(), census); }
  size_t bucket() const { return number / kBucketContainers; }
};

bool Fits(Width width, const Bits &bits) {
  return width == Width::k64 || bits.Next(true, uint64_t{1} << 32) == BITMAP_NONE;
}

// ---- Finding the containers, and adding up their size ----

// The bitmap's own bytes, or a padded copy in `spare` where they end too soon.
const uint8_t *WordsOf(const Bits &bits, size_t number, ContainerWords &spare) {
  const size_t first = number * kContainerWords;
  if (first + kContainerWords <= bits.whole_words()) return bits.bytes() + 8 * first;
  for (size_t i = 0; i < kContainerWords; ++i) StoreLittle(&spare[8 * i], bits.Word(first + i));
  return spare.data();
}

// Calls visit(container, words, used lines) for each that is not empty, until one fails.
template <class Visit>
BloomStatus Survey(const Bits &bits, ContainerWords &spare, const Visit &visit) {
  const BitmapLoops &loops = ActiveLoops<BitmapLoops>();
  for (size_t next = 0; next < bits.words();) {
    const Bits::Run used = bits.FirstUsed({next, bits.words()}, bits);
    if (used.size() == 0) break;
    const size_t number = used.begin / kContainerWords;
    next = (number + 1) * kContainerWords;
    const uint8_t *const words = WordsOf(bits, number, spare);
    UsedLines lines;
    const SurveyedContainer container{static_cast<uint32_t>(number), loops.census(words, lines)};
    if (container.census.values > 0) BLOOMKIT_TRY(visit(container, words, lines));
  }
  return BLOOM_OK;
}

// The header of each bucket, and the size of everything.
class Outline {
 public:
  explicit Outline(Width width) : width_(width) {}

  void Add(const SurveyedContainer &container) {
    Header &header = headers_[container.bucket()];
    ++header.containers;
    header.has_flags |= container.form() == Form::kRuns;
    container_bytes_ += container.size();
  }

  // Calls visit(bucket, header). The 32-bit form has its one bucket even when that is empty.
  template <class Visit>
  void ForEachBucket(const Visit &visit) const {
    if (width_ == Width::k32) return visit(0, headers_[0]);
    for (uint32_t bucket = 0; bucket < headers_.size(); ++bucket) {
      if (headers_[bucket].containers > 0) visit(bucket, headers_[bucket]);
    }
  }

  uint64_t size() const {
    const bool wide = width_ == Width::k64;
    uint64_t total = container_bytes_ + (wide ? 8 : 0);
    ForEachBucket([&](uint32_t, const Header &header) { total += header.size() + (wide ? 4 : 0); });
    return total;
  }

 private:
  Width width_;
  uint64_t container_bytes_ = 0;
  std::array<Header, (kMaxBits >> 32)> headers_{};
};

// ---- Making a container ----

// Lists the bits that differ from their lower neighbour, which are by turns a run's start and its
// end. A run that ends with the container ends at 65,536, which is 0 in 16 bits.
void ListRuns(const uint8_t *words, uint32_t runs, ContainerWords &spare, uint8_t *to) {
  uint64_t carry = 0;
  for (size_t at = 0; at < kBitsetBytes; at += 8) {
    const uint64_t word = LoadLittle(words + at);
    StoreLittle(&spare[at], word ^ (word << 1 | carry));
    carry = word >> 63;
  }
  StoreLittle(to, static_cast<uint16_t>(runs));
  const size_t edges = ActiveLoops<BitmapLoops>().list_bits(spare.data(), {UINT64_MAX, UINT64_MAX},
                                                            to + 2, 2 * runs);
  if (edges < 2 * runs) StoreLittle(to + 2 + 2 * edges, uint16_t{0});
  for (uint8_t *run = to + 2; run < to + 2 + 4 * runs; run += 4) {
    const int length = LoadLittle<uint16_t>(run + 2) - LoadLittle<uint16_t>(run);
    StoreLittle(run + 2, static_cast<uint16_t>(length - 1));
  }
}

// The containers, each followed by its bytes. A bitset has none: they are in the bitmap.
class Scratch {
 public:
  BloomStatus Add(const SurveyedContainer &container, const uint8_t *words, const UsedLines &lines,
                  ContainerWords &spare) {
    const Form form = container.form();
    const size_t size = sizeof container + (form == Form::kBitset ? 0 : container.size());
    const uint64_t needed = uint64_t{used_} + size + 2 * BitmapLoops::kListSlack;
    if (storage_.size() < needed) BLOOMKIT_TRY(storage_.Resize(2 * needed));
    uint8_t *const to = storage_.data() + used_;
    used_ += size;
    std::memcpy(to, &container, sizeof container);
    if (form == Form::kArray) {
      ActiveLoops<BitmapLoops>().list_bits(words, lines, to + sizeof container,
                                           container.census.values);
    }
    if (form == Form::kRuns) ListRuns(words, container.census.runs, spare, to + sizeof container);
    return BLOOM_OK;
  }

  // Copies the bytes of the next container, in the order that they were added.
  SurveyedContainer Take(const Bits &bits, ContainerWords &spare, uint8_t *to) {
    SurveyedContainer container{};
    std::memcpy(&container, storage_.data() + taken_, sizeof container);
    taken_ += sizeof container;
    if (container.form() == Form::kBitset) {
      std::copy_n(WordsOf(bits, container.number, spare), kBitsetBytes, to);
    } else {
      std::copy_n(storage_.data() + taken_, container.size(), to);
      taken_ += container.size();
    }
    return container;
  }

 private:
  Storage storage_;
  size_t used_ = 0;
  size_t taken_ = 0;
};

// Writes a 32-bit bitmap, whose containers take(to) gives, and returns its size.
template <class Take>
size_t WriteBucket(const Header &header, const Take &take, uint8_t *to) {
  std::fill_n(to, header.keys_at(), 0);
  if (header.has_flags) {
    StoreLittle(to, kRunsCookie);
    StoreLittle(to + 2, static_cast<uint16_t>(header.containers - 1));
  } else {
    StoreLittle(to, kPlainCookie);
    StoreLittle(to + 4, static_cast<uint32_t>(header.containers));
  }
  size_t at = header.size();
  for (size_t i = 0; i < header.containers; ++i) {
    const SurveyedContainer container = take(to + at);
    if (container.form() == Form::kRuns) to[Header::kFlagsAt + i / 8] |= Bits::ByteMask(i);
    uint8_t *const key = to + header.keys_at() + 4 * i;
    StoreLittle(key, static_cast<uint16_t>(container.number));
    StoreLittle(key + 2, static_cast<uint16_t>(container.census.values - 1));
    if (header.has_offsets())
      StoreLittle(to + header.offsets_at() + 4 * i, static_cast<uint32_t>(at));
    at += container.size();
  }
  return at;
}

}  // namespace

uint64_t Size(Width width, const Bits &bits) {
  if (!Fits(width, bits)) return 0;
  ContainerWords spare;
  Outline outline(width);
  Survey(bits, spare, [&](const SurveyedContainer &container, const uint8_t *, const UsedLines &) {
    outline.Add(container);
    return BLOOM_OK;
  });
  return outline.size();
}

BloomStatus Write(Width width, const Bits &bits, std::span<uint8_t> buffer) {
  if (!Fits(width, bits)) return BLOOM_TOO_LARGE;
  ContainerWords spare;
  Outline outline(width);
  Scratch scratch;
  BLOOMKIT_TRY(
      Survey(bits, spare,
             [&](const SurveyedContainer &container, const uint8_t *words, const UsedLines &lines) {
               outline.Add(container);
               return scratch.Add(container, words, lines, spare);
             }));
  if (outline.size() > buffer.size()) return BLOOM_BUFFER_TOO_SMALL;

  const auto take = [&](uint8_t *to) { return scratch.Take(bits, spare, to); };
  uint8_t *next = buffer.data() + (width == Width::k64 ? 8 : 0);
  uint64_t buckets = 0;
  outline.ForEachBucket([&](uint32_t bucket, const Header &header) {
    if (width == Width::k64) StoreLittle(std::exchange(next, next + 4), bucket);
    next += WriteBucket(header, take, next);
    ++buckets;
  });
  if (width == Width::k64) StoreLittle(buffer.data(), buckets);
  return BLOOM_OK;
}

}  // namespace bloomkit::core::roaring
