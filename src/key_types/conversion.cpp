#include "key_types/conversion.h"

#include <charconv>

#include "kernels/ascii/loops.h"
#include "key_types/case_folding.h"
#include "key_types/parsing.h"
#include "platform/storage.h"
#include "platform/visit.h"

namespace bloomkit::core {
namespace {

constexpr size_t kMostDigits = 20;          // or 19 and a minus sign
constexpr size_t kMostBytesOnStack = 1024;  // a longer text is converted on the heap

// The one place where an integer is spelt. Returns the end of its text.
uint8_t *PutDigits(uint64_t value, bool is_signed, uint8_t *bytes) {
  char *const text = reinterpret_cast<char *>(bytes);
  char *const end = text + kMostDigits;
  const auto result = is_signed ? std::to_chars(text, end, static_cast<int64_t>(value))
                                : std::to_chars(text, end, value);
  return bytes + (result.ptr - text);
}

const uint8_t *FindBeyondAscii(const uint8_t *at, const uint8_t *end) {
  while (end - at >= 8 && (LoadLittle(at) & 0x8080808080808080) == 0) at += 8;
  return std::find_if(at, end, [](uint8_t byte) { return byte >= 0x80; });
}

// Where the digests of some keys go. Only a 128-bit hash writes `highs`.
struct DigestsOut {
  uint64_t *lows;
  uint64_t *highs;

  DigestsOut From(size_t key) const { return {lows + key, highs + key}; }
};

BloomStatus HashOne(KeyType type, const KeyHasher &hasher, BloomSlice key, DigestsOut out) {
  Digest digest{};
  BLOOMKIT_TRY(HashAnyText(type, hasher, key, digest));
  if (hasher.wide()) *out.highs = digest.high;
  *out.lows = digest.low;
  return BLOOM_OK;
}

// Converts some of a batch's keys into one buffer, so that they are hashed in vectors. Each call
// does the first of its keys, and returns how many. It stops before one that is too long for the
// buffer, or that does not parse.
class GroupHasher {
 public:
  static constexpr size_t kMostKeys = 256;

  GroupHasher(KeyType type, const KeyHasher &hasher) : type_(type), hasher_(hasher) {}

  size_t Hash(std::span<const uint64_t> keys, bool are_signed, DigestsOut out) {
    for (size_t i = 0; i < keys.size(); ++i) {
      offsets_[i + 1] =
          static_cast<uint64_t>(PutDigits(keys[i], are_signed, At(i)) - bytes_.data());
    }
    return HashBuffer(keys.size(), out);
  }

  size_t Hash(std::span<const BloomSlice> keys, DigestsOut out) {
    if (type_ == KeyType::kCasefold) return HashFolded(keys, out);
    if (type_ == KeyType::kHex) return HashBuffer(Decode(keys), out);
    uint64_t *const values = offsets_.data() + 1;  // integers need no offsets
    const size_t parsed = ParseTexts(type_, keys, values);
    Keys{IntegerKeys{values}, hasher_, parsed}.Hash(0, parsed, out.lows, out.highs);
    return parsed;
  }

  // Keys in Arrow's layout, which only casefold converts. They are folded all in one go.
  template <class Offset>
  size_t Hash(const void *data, std::span<const Offset> offsets, DigestsOut out) {
    const uint64_t first = offsets.front();
    while (offsets.back() - first > kRoom) offsets = offsets.first((offsets.size() + 1) / 2);
    for (size_t i = 0; i < offsets.size(); ++i) offsets_[i] = offsets[i] - first;
    const BloomSlice all{static_cast<const uint8_t *>(data) + first,
                         static_cast<size_t>(offsets.back() - first)};
    return FinishFolding(!ascii_.fold(all, bytes_.data()).beyond_ascii, offsets.size() - 1, out);
  }

 private:
  static constexpr size_t kRoom = 8192;

  uint8_t *At(size_t key) { return bytes_.data() + offsets_[key]; }

  size_t HashBuffer(size_t count, DigestsOut out) {
    const ArrowKeys<uint64_t> keys{bytes_.data(), offsets_.data(), count};
    Keys{keys, hasher_, count}.Hash(0, count, out.lows, out.highs);
    return count;
  }

  size_t Decode(std::span<const BloomSlice> keys) {
    size_t count = 0;
    for (; count < keys.size() && keys[count].size / 2 <= kRoom - offsets_[count]; ++count) {
      const size_t size = DecodeHex(keys[count], At(count));
      if (size == 0) break;
      offsets_[count + 1] = offsets_[count] + size;
    }
    return count;
  }

  size_t HashFolded(std::span<const BloomSlice> keys, DigestsOut out) {
    size_t count = 0;
    for (uint64_t end = 0; count < keys.size() && keys[count].size <= kRoom - end; ++count) {
      offsets_[count + 1] = end += keys[count].size;
    }
    return FinishFolding(ascii_.fold_each(keys.first(count), offsets_.data(), bytes_.data()), count,
                         out);
  }

  // The buffer's keys have had A to Z folded. Any that have other letters are done again in full.
  size_t FinishFolding(bool all_ascii, size_t count, DigestsOut out) {
    HashBuffer(count, out);
    if (all_ascii) return count;
    const uint64_t *const offsets = offsets_.data();
    for (const uint8_t *at = FindBeyondAscii(At(0), At(count)); at != At(count);) {
      const auto offset = static_cast<uint64_t>(at - At(0));
      const auto key =
          static_cast<size_t>(std::upper_bound(offsets, offsets + count, offset) - offsets - 1);
      const BloomSlice text{At(key), static_cast<size_t>(At(key + 1) - At(key))};
      if (HashOne(type_, hasher_, text, out.From(key)) != BLOOM_OK) return key;
      at = FindBeyondAscii(At(key + 1), At(count));
    }
    return count;
  }

  KeyType type_;
  const KeyHasher &hasher_;
  const AsciiLoops &ascii_ = ActiveLoops<AsciiLoops>();
  std::array<uint64_t, kMostKeys + 1> offsets_{};
  alignas(kCacheLine) std::array<uint8_t, kRoom + AsciiLoops::kSpareBytes> bytes_;
};

template <class Form>
size_t HashGroup(GroupHasher &group, Form keys, size_t first, size_t count, DigestsOut out) {
  if constexpr (std::is_same_v<Form, IntegerKeys>) {
    return group.Hash({keys.values + first, count}, keys.are_signed, out);
  } else if constexpr (std::is_same_v<Form, SliceKeys>) {
    return group.Hash({keys.slices + first, count}, out);
  } else if constexpr (requires { keys.offsets; }) {
    return group.Hash(keys.data, std::span(keys.offsets + first, count + 1), out);
  } else {
    std::array<BloomSlice, 64> slices;
    count = std::min(count, slices.size());
    for (size_t i = 0; i < count; ++i) slices[i] = keys[first + i];
    return group.Hash({slices.data(), count}, out);
  }
}

template <class Form>
BloomStatus HashAll(GroupHasher &group, KeyType type, const Keys &batch, Form keys, DigestsOut out,
                    size_t &hashed) {
  for (size_t most = GroupHasher::kMostKeys; hashed < batch.count;) {
    const size_t done = HashGroup(group, keys, batch.first + hashed,
                                  std::min(most, batch.count - hashed), out.From(hashed));
    hashed += done;
    most = std::min(2 * done + 1, GroupHasher::kMostKeys);  // long keys come in runs
    if constexpr (!std::is_same_v<Form, IntegerKeys>) {
      if (done > 0) continue;
      BLOOMKIT_TRY(HashOne(type, batch.hasher, keys[batch.first + hashed], out.From(hashed)));
      ++hashed;
    }
  }
  return BLOOM_OK;
}

}  // namespace

BloomStatus WithKeyBytes(KeyType type, BloomSlice text, FunctionRef<void(BloomSlice)> use) {
  if (!Converts(type, Given::kText)) {
    use(text);
    return BLOOM_OK;
  }
  std::array<uint8_t, kMostBytesOnStack * kMostFoldedBytes> small;
  Storage large;
  uint8_t *bytes = small.data();
  if (text.size > kMostBytesOnStack) {
    BLOOMKIT_TRY(large.Resize(uint64_t{text.size} * kMostFoldedBytes));
    bytes = large.data();
  }
  size_t size = 0;
  if (uint64_t value = 0; type == KeyType::kCasefold) {
    size = FoldCase(text, bytes);
  } else if (type == KeyType::kHex) {
    size = DecodeHex(text, bytes);
  } else if (ParseTexts(type, {&text, 1}, &value) == 1) {
    StoreLittle(bytes, value);
    size = sizeof value;
  }
  if (size == 0 && type != KeyType::kCasefold) return BLOOM_INVALID_KEY;
  use({bytes, size});
  return BLOOM_OK;
}

BloomStatus HashAnyText(KeyType type, const KeyHasher &hasher, BloomSlice key, Digest &digest) {
  return WithKeyBytes(type, key, [&](BloomSlice bytes) { digest = hasher(bytes); });
}

Digest HashDigits(const KeyHasher &hasher, uint64_t key, bool is_signed) {
  std::array<uint8_t, kMostDigits> digits;
  const auto size = static_cast<size_t>(PutDigits(key, is_signed, digits.data()) - digits.data());
  return hasher(BloomSlice{digits.data(), size});
}

bool MayFailToConvert(KeyType type, const Keys &keys) {
  return VisitVariant(keys.form, [&](auto form) {
    bool any_long = false;
    if constexpr (requires { form[0].data; }) {
      if (type != KeyType::kCasefold) return true;
      for (size_t i = 0; i < keys.count; ++i)
        any_long |= form[keys.first + i].size > kMostBytesOnStack;
    }
    return any_long;
  });
}

BloomStatus HashConverted(KeyType type, const Keys &keys, uint64_t *lows, uint64_t *highs,
                          size_t &hashed) {
  GroupHasher group(type, keys.hasher);  // out here, so that the stack never holds two
  hashed = 0;
  return VisitVariant(keys.form, [&]<class Form>(Form form) -> BloomStatus {
    if constexpr (std::is_same_v<Form, DigestKeys> || std::is_same_v<Form, Digests>) {
      return BLOOM_UNSUPPORTED;  // no type converts a digest
    } else {
      return HashAll(group, type, keys, form, {lows, highs}, hashed);
    }
  });
}

}  // namespace bloomkit::core
