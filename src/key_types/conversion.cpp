#include "key_types/conversion.h"

#include <charconv>

#include "key_types/case_folding.h"
#include "key_types/parsing.h"
#include "platform/storage.h"
#include "platform/visit.h"

namespace bloomkit::core {
namespace {

constexpr size_t kMostDigits = 20;

uint8_t *PutDigits(uint64_t value, uint8_t *bytes) {
  char *const text = reinterpret_cast<char *>(bytes);
  return bytes + (std::to_chars(text, text + kMostDigits, value).ptr - text);
}

// Converts some of a batch's keys side by side, so that they are hashed in vectors. Each call does
// the first keys of `keys`, and returns how many. It leaves to HashConverted a key that is too
// long, or that does not parse.
class GroupHasher {
 public:
  static constexpr size_t kMostKeys = VectorHashes::kMostKeys;

  GroupHasher(KeyType type, const KeyHasher &hasher) : type_(type), hasher_(hasher) {}

  size_t Hash(std::span<const uint64_t> keys, uint64_t *lows, uint64_t *highs) {
    for (size_t i = 0; i < keys.size(); ++i) {
      offsets_[i + 1] = static_cast<uint64_t>(PutDigits(keys[i], At(i)) - bytes_.data());
    }
    return HashPacked(keys.size(), lows, highs);
  }

  size_t Hash(std::span<const BloomSlice> keys, uint64_t *lows, uint64_t *highs) {
    if (type_ == KeyType::kCasefold) return HashPacked(Fold(keys), lows, highs);
    if (type_ == KeyType::kHex) return HashPacked(Decode(keys), lows, highs);
    std::array<uint64_t, kMostKeys> values;
    const size_t parsed = ParseTexts(type_, keys, values.data());
    Keys{IntegerKeys{values.data()}, hasher_, parsed}.Hash(0, parsed, lows, highs);
    return parsed;
  }

 private:
  uint8_t *At(size_t key) { return bytes_.data() + offsets_[key]; }
  size_t RoomAt(size_t key) const { return bytes_.size() - static_cast<size_t>(offsets_[key]); }

  size_t HashPacked(size_t count, uint64_t *lows, uint64_t *highs) {
    const ArrowKeys<uint64_t> packed{bytes_.data(), offsets_.data(), count};
    Keys{packed, hasher_, count}.Hash(0, count, lows, highs);
    return count;
  }

  size_t Decode(std::span<const BloomSlice> keys) {
    size_t count = 0;
    for (; count < keys.size() && keys[count].size / 2 <= RoomAt(count); ++count) {
      const size_t size = DecodeHex(keys[count], At(count));
      if (size == 0) break;
      offsets_[count + 1] = offsets_[count] + size;
    }
    return count;
  }

  size_t Fold(std::span<const BloomSlice> keys) {
    size_t count = 0;
    for (; count < keys.size() && keys[count].size <= RoomAt(count); ++count) {
      std::copy_n(static_cast<const uint8_t *>(keys[count].data), keys[count].size, At(count));
      offsets_[count + 1] = offsets_[count] + keys[count].size;
    }
    if (FoldAscii({bytes_.data(), static_cast<size_t>(offsets_[count])}, bytes_.data()))
      return count;
    for (count = 0; count < keys.size() && keys[count].size <= RoomAt(count) / kMostFoldedBytes;
         ++count) {
      offsets_[count + 1] = offsets_[count] + FoldCase(keys[count], At(count));
    }
    return count;
  }

  KeyType type_;
  const KeyHasher &hasher_;
  std::array<uint64_t, kMostKeys + 1> offsets_{};
  std::array<uint8_t, 8192> bytes_;
};

}  // namespace

BloomStatus WithKeyBytes(KeyType type, BloomSlice text, FunctionRef<void(BloomSlice)> use) {
  if (!Converts(type, Given::kText)) {
    use(text);
    return BLOOM_OK;
  }
  std::array<uint8_t, 2048> small;
  Storage large;
  uint8_t *bytes = small.data();
  if (text.size > small.size() / kMostFoldedBytes) {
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

BloomStatus HashConverted(KeyType type, const KeyHasher &hasher, BloomSlice key, Digest &digest) {
  return WithKeyBytes(type, key, [&](BloomSlice bytes) { digest = hasher(bytes); });
}

BloomStatus HashConverted(KeyType /*type*/, const KeyHasher &hasher, uint64_t key, Digest &digest) {
  std::array<uint8_t, kMostDigits> digits;
  const auto size = static_cast<size_t>(PutDigits(key, digits.data()) - digits.data());
  digest = hasher(BloomSlice{digits.data(), size});
  return BLOOM_OK;
}

BloomStatus HashConverted(KeyType type, const Keys &keys, uint64_t *lows, uint64_t *highs,
                          size_t &hashed) {
  GroupHasher group(type, keys.hasher);
  std::array<BloomSlice, GroupHasher::kMostKeys> slices;
  const auto *const integers = std::get_if<IntegerKeys>(&keys.form);
  for (hashed = 0; hashed < keys.count;) {
    const size_t first = keys.first + hashed;
    const size_t count = std::min(slices.size(), keys.count - hashed);
    if (integers != nullptr) {
      hashed += group.Hash({integers->values + first, count}, lows + hashed, highs + hashed);
      continue;
    }
    VisitVariant(keys.form, [&](auto form) {
      if constexpr (requires { form[0].data; }) {
        for (size_t i = 0; i < count; ++i) slices[i] = form[first + i];
      }
      return 0;
    });
    for (std::span rest(slices.data(), count); !rest.empty();) {
      size_t done = group.Hash(rest, lows + hashed, highs + hashed);
      if (done == 0) {
        Digest digest{};
        BLOOMKIT_TRY(HashConverted(type, keys.hasher, rest[done++], digest));
        lows[hashed] = digest.low;
        if (keys.hasher.wide()) highs[hashed] = digest.high;
      }
      hashed += done;
      rest = rest.subspan(done);
    }
  }
  return BLOOM_OK;
}

}  // namespace bloomkit::core
