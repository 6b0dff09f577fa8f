#include "key_types/conversion.h"

#include <charconv>

#include "key_types/case_folding.h"
#include "key_types/parsing.h"
#include "platform/storage.h"
#include "platform/visit.h"

namespace bloomkit::core {
namespace {

constexpr size_t kMostDigits = 20;        // or 19 and a minus sign
constexpr size_t kLongestOnStack = 1024;  // a longer text is converted on the heap
constexpr size_t kMostConvertedBytes = kLongestOnStack * kMostFoldedBytes;
constexpr size_t kRefused = SIZE_MAX;

// The one place where an integer is spelt. Returns the size of its text.
size_t Spell(uint64_t value, bool is_signed, uint8_t *bytes) {
  char *const text = reinterpret_cast<char *>(bytes);
  char *const end = text + kMostDigits;
  const auto result = is_signed ? std::to_chars(text, end, static_cast<int64_t>(value))
                                : std::to_chars(text, end, value);
  return static_cast<size_t>(result.ptr - text);
}

// Writes the bytes that the type makes of a text, and returns how many, or kRefused.
BLOOMKIT_INLINE size_t Convert(KeyType type, BloomSlice text, uint8_t *bytes) {
  if (type == KeyType::kCasefold) return FoldAscii(text, bytes) ? text.size : FoldCase(text, bytes);
  if (type == KeyType::kHex) {
    const size_t size = DecodeHex(text, bytes);
    return size > 0 ? size : kRefused;
  }
  uint64_t value = 0;
  if (ParseTexts(type, {&text, 1}, &value) == 0) return kRefused;
  StoreLittle(bytes, value);
  return sizeof value;
}

// Converted keys end to end, as in Arrow's layout, which is hashed a vector of keys at a time.
class PackedBuffer {
 public:
  // Converts keys from `first` until it is full, or one is too long for it or does not parse.
  // Returns how many it took.
  template <class Form>
  size_t Fill(KeyType type, Form keys, size_t first, size_t most) {
    most = std::min(most, kMostKeys);
    if constexpr (requires { keys.offsets; }) {
      if (const size_t count = FoldTogether(keys, first, most); count > 0) return count;
    }
    size_t count = 0;
    for (size_t used = 0; count < most && used <= bytes_.size() - kMostConvertedBytes; ++count) {
      const auto key = keys[first + count];
      size_t size = kRefused;
      if constexpr (std::is_same_v<Form, IntegerKeys>) {
        size = Spell(key, keys.are_signed, &bytes_[used]);
      } else if (key.size <= kLongestOnStack) {
        PrefetchPast(key.data, kKeyBytesAhead);
        size = Convert(type, key, &bytes_[used]);
      }
      if (size == kRefused) break;
      offsets_[count + 1] = used += size;
    }
    return count;
  }

  ArrowKeys<uint64_t> keys(size_t count) const { return {bytes_.data(), offsets_.data(), count}; }

 private:
  static constexpr size_t kMostKeys = 256;

  // Keys in Arrow's layout are bytes, so they are only ever folded. If all are ASCII they are
  // folded as one text, which makes a batch of words more than twice as fast. Otherwise it takes
  // none.
  template <class Offset>
  size_t FoldTogether(ArrowKeys<Offset> keys, size_t first, size_t count) {
    const Offset *const offsets = keys.offsets + first;
    while (offsets[count] - offsets[0] > bytes_.size()) count /= 2;
    for (size_t i = 1; i <= count; ++i) offsets_[i] = offsets[i] - offsets[0];
    const BloomSlice all{keys[first].data, static_cast<size_t>(offsets_[count])};
    return FoldAscii(all, bytes_.data()) ? count : 0;
  }

  std::array<uint64_t, kMostKeys + 1> offsets_{};
  std::array<uint8_t, 3 * kMostConvertedBytes> bytes_;
};

template <class Form>
BloomStatus HashAll(PackedBuffer &buffer, KeyType type, const Keys &batch, Form keys,
                    uint64_t *lows, uint64_t *highs, size_t &hashed) {
  while (hashed < batch.count) {
    const size_t count = buffer.Fill(type, keys, batch.first + hashed, batch.count - hashed);
    Keys{buffer.keys(count), batch.hasher, count}.Hash(0, count, lows + hashed, highs + hashed);
    hashed += count;
    if constexpr (!std::is_same_v<Form, IntegerKeys>) {
      if (count > 0) continue;
      Digest digest{};  // of a key that the buffer would not take
      BLOOMKIT_TRY(HashConverted(type, batch.hasher, keys[batch.first + hashed], digest));
      if (batch.hasher.wide()) highs[hashed] = digest.high;
      lows[hashed++] = digest.low;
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
  std::array<uint8_t, kMostConvertedBytes> small;
  Storage large;
  if (text.size > kLongestOnStack)
    BLOOMKIT_TRY(large.Resize(uint64_t{text.size} * kMostFoldedBytes));
  uint8_t *const bytes = text.size > kLongestOnStack ? large.data() : small.data();
  const size_t size = Convert(type, text, bytes);
  if (size == kRefused) return BLOOM_INVALID_KEY;
  use({bytes, size});
  return BLOOM_OK;
}

BLOOMKIT_FLATTEN BLOOMKIT_NOINLINE BloomStatus HashConverted(KeyType type, const KeyHasher &hasher,
                                                             BloomSlice key, Digest &digest) {
  return WithKeyBytes(type, key, [&](BloomSlice bytes) { digest = hasher(bytes); });
}

Digest HashDigits(const KeyHasher &hasher, uint64_t key, bool is_signed) {
  std::array<uint8_t, kMostDigits> digits;
  return hasher(BloomSlice{digits.data(), Spell(key, is_signed, digits.data())});
}

bool MayFailToConvert(KeyType type, const Keys &keys) {
  return VisitVariant(keys.form, [&](auto form) {
    bool any_long = false;
    if constexpr (requires { form[0].data; }) {
      if (type != KeyType::kCasefold) return true;
      for (size_t i = 0; i < keys.count; ++i)
        any_long |= form[keys.first + i].size > kLongestOnStack;
    }
    return any_long;
  });
}

BloomStatus HashConverted(KeyType type, const Keys &keys, uint64_t *lows, uint64_t *highs,
                          size_t &hashed) {
  PackedBuffer buffer;  // out here, so that the stack never holds two
  hashed = 0;
  return VisitVariant(keys.form, [&]<class Form>(Form form) -> BloomStatus {
    if constexpr (std::is_same_v<Form, DigestKeys> || std::is_same_v<Form, Digests>) {
      return BLOOM_UNSUPPORTED;  // no type converts a digest
    } else {
      return HashAll(buffer, type, keys, form, lows, highs, hashed);
    }
  });
}

}  // namespace bloomkit::core
