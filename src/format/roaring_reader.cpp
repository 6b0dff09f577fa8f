#include <optional>

#include "bitmap/ranges.h"
#include "format/roaring.h"

namespace bloomkit::core::roaring {
namespace {

using Bytes = std::span<const uint8_t>;

uint32_t U16(Bytes bytes, size_t at) { return LoadLittle<uint16_t>(bytes.data() + at); }
uint32_t U32(Bytes bytes, size_t at) { return LoadLittle<uint32_t>(bytes.data() + at); }

struct Container {
  uint64_t base;  // its values' high bits
  Form form;
  uint32_t values;
  Bytes bytes;
};

// ---- Finding the containers ----

std::optional<Header> ReadHeader(Bytes bytes) {
  if (bytes.size() < 8) return {};
  const bool has_flags = U16(bytes, 0) == kRunsCookie;
  if (!has_flags && U32(bytes, 0) != kPlainCookie) return {};
  const Header header{has_flags ? U16(bytes, 2) + 1 : U32(bytes, 4), has_flags};
  if (header.containers > kContainerBits || header.size() > bytes.size()) return {};
  return header;
}

// Visits the containers of the 32-bit bitmap at the start of `bytes`, and takes it off them. False
// if it is malformed, or a visit says so.
template <class Visit>
bool WalkBucket(Bytes &bytes, uint64_t base, const Visit &visit) {
  const std::optional<Header> header = ReadHeader(bytes);
  if (!header) return false;
  size_t at = header->size();
  for (size_t i = 0; i < header->containers; ++i) {
    const size_t key_at = header->keys_at() + 4 * i;
    const uint64_t key = U16(bytes, key_at);
    if (i > 0 && key <= U16(bytes, key_at - 4)) return false;
    if (header->has_offsets() && U32(bytes, header->offsets_at() + 4 * i) != at) return false;
    if (bytes.size() - at < 2) return false;
    const bool is_runs = header->has_flags && (bytes[Header::kFlagsAt + i / 8] >> i % 8 & 1) != 0;
    const Census census{U16(bytes, key_at + 2) + 1, is_runs ? U16(bytes, at) : 0};
    const Form form = is_runs ? Form::kRuns : PlainForm(census.values);
    const size_t size = BytesOf(form, census);
    if (bytes.size() - at < size) return false;
    if (!visit({base + key * kContainerBits, form, census.values, bytes.subspan(at, size)})) {
      return false;
    }
    at += size;
  }
  bytes = bytes.subspan(at);
  return true;
}

bool Walk(Width width, Bytes bytes, FunctionRef<bool(const Container &)> visit) {
  if (width == Width::k32) return WalkBucket(bytes, 0, visit) && bytes.empty();
  if (bytes.size() < 8) return false;
  uint64_t buckets = LoadLittle(bytes.data());
  bytes = bytes.subspan(8);
  for (uint64_t least = 0; buckets > 0; --buckets) {
    if (bytes.size() < 4 || U32(bytes, 0) < least) return false;
    const uint64_t high = U32(bytes, 0);
    bytes = bytes.subspan(4);
    if (!WalkBucket(bytes, high << 32, visit)) return false;
    least = high + 1;
  }
  return bytes.empty();
}

// ---- What is in one ----

bool IsSound(const Container &container) {
  const Bytes bytes = container.bytes;
  switch (container.form) {
    case Form::kArray: {
      unsigned unsorted = 0;
      for (size_t at = 2; at < bytes.size(); at += 2)
        unsorted |= U16(bytes, at) <= U16(bytes, at - 2) ? 1U : 0U;
      return unsorted == 0;
    }
    case Form::kBitset:
      return container.values ==
             ActiveKernel().count(WordOp::kFirst, bytes.data(), bytes.data(), kContainerWords);
    case Form::kRuns: break;
  }
  uint32_t values = 0;
  uint32_t end = 0;
  for (size_t at = 2; at < bytes.size(); at += 4) {
    if (U16(bytes, at) < end) return false;
    values += U16(bytes, at + 2) + 1;
    end = U16(bytes, at) + U16(bytes, at + 2) + 1;
  }
  return end <= kContainerBits && values == container.values;
}

// These two are for a sound container, which is never empty. A bitset counts as starting at 0.
uint64_t Smallest(const Container &container) {
  if (container.form == Form::kBitset) return container.base;
  return container.base + U16(container.bytes, container.form == Form::kRuns ? 2 : 0);
}

uint64_t Largest(const Container &container) {
  const Bytes bytes = container.bytes;
  switch (container.form) {
    case Form::kArray: return container.base + U16(bytes, bytes.size() - 2);
    case Form::kRuns:
      return container.base + U16(bytes, bytes.size() - 4) + U16(bytes, bytes.size() - 2);
    case Form::kBitset: break;
  }
  const Bits view(Storage::Borrow(bytes.data(), bytes.size()), kContainerBits);
  return container.base + view.Previous(true, kContainerBits);
}

void SetRun(uint8_t *words, uint32_t first, uint32_t length) {
  SplitRange(
      first, length,
      [=](size_t word, uint64_t mask) {
        StoreLittle(words + 8 * word, LoadLittle(words + 8 * word) | mask);
      },
      [=](Bits::Run run) { std::fill_n(words + 8 * run.begin, 8 * run.size(), 0xff); });
}

void Unpack(const Container &container, Bits &bits) {
  const Bytes bytes = container.bytes;
  uint8_t *const to = bits.bytes() + container.base / 8;
  switch (container.form) {
    case Form::kArray:
      for (size_t at = 0; at < bytes.size(); at += 2) {
        const uint32_t value = U16(bytes, at);
        to[value / 8] |= Bits::ByteMask(value);
      }
      break;
    case Form::kBitset:
      std::copy_n(bytes.data(),
                  std::min<uint64_t>(kBitsetBytes, Bits::BytesFor(bits.size() - container.base)),
                  to);
      break;
    case Form::kRuns:
      for (size_t at = 2; at < bytes.size(); at += 4) {
        SetRun(to, U16(bytes, at), U16(bytes, at + 2) + 1);
      }
      break;
  }
}

}  // namespace

BloomStatus Read(Width width, Bytes bytes, uint64_t max_capacity, Bits &bits) {
  std::optional<Container> last;
  const auto check = [&](const Container &container) {
    last = container;
    return IsSound(container);
  };
  if (!Walk(width, bytes, check)) return BLOOM_DAMAGED;
  if (last && Largest(*last) >= max_capacity) return BLOOM_TOO_LARGE;
  BLOOMKIT_TRY(bits.Resize(last ? Largest(*last) + 1 : 0));

  // The pages are announced first, so that those which will be huge can start so.
  static_assert(kContainerBits == 2 * kPageBits);
  Walk(width, bytes, [&](const Container &container) {
    bits.WillWrite(Smallest(container));
    bits.WillWrite(Largest(container));
    return true;
  });
  Walk(width, bytes, [&](const Container &container) {
    Unpack(container, bits);
    return true;
  });
  return BLOOM_OK;
}

}  // namespace bloomkit::core::roaring
