#include "calls/converted_batches.h"

#include <algorithm>

#include "key_types/conversion.h"
#include "kinds/operations.h"
#include "platform/threads.h"

namespace bloomkit::core {
namespace {

// So many keys' digests stay in the cache.
constexpr size_t kPart = 4096;

// The digests of a batch, or of a part of one.
class Converted {
 public:
  explicit Converted(const Filter &filter) : filter_(filter) {}

  // BLOOM_INVALID_KEY means that it has left out the texts that do not parse, and done the others.
  BloomStatus Hash(const Keys &keys) {
    const uint64_t words = uint64_t{keys.count} * (filter_.hasher.wide() ? 2 : 1);
    if (8 * words > words_.size()) BLOOMKIT_TRY(words_.Resize(8 * words));
    lows_ = reinterpret_cast<uint64_t *>(words_.data());
    highs_ = lows_ + (words - keys.count);
    given_ = keys.count;
    kept_ = 0;
    for (size_t at = 0; at < given_; ++at) {
      size_t hashed = 0;
      const BloomStatus status = HashConverted(filter_.key_type, keys.Part(at, given_ - at),
                                               lows_ + kept_, highs_ + kept_, hashed);
      if (status == BLOOM_INVALID_KEY && kept_ == at) {
        left_out_ = {};
        BLOOMKIT_TRY(left_out_.Resize(given_));
      }
      kept_ += hashed;
      at += hashed;
      if (status == BLOOM_INVALID_KEY) left_out_.data()[at] = 1;
      if (status == BLOOM_NO_MEMORY) return status;
    }
    return kept_ == given_ ? BLOOM_OK : BLOOM_INVALID_KEY;
  }

  Keys digests() const {
    return {Digests{lows_, filter_.hasher.wide() ? highs_ : nullptr}, filter_.hasher, kept_};
  }

  // Moves the digests' answers to their keys' places, and answers 0 for the keys left out.
  void Spread(uint8_t *answers) const {
    for (size_t at = given_, from = kept_; at > from; --at) {
      answers[at - 1] = left_out_.data()[at - 1] != 0 ? 0 : answers[--from];
    }
  }

 private:
  const Filter &filter_;
  Storage words_;
  Storage left_out_;  // a byte for each key, once there is such a key
  uint64_t *lows_ = nullptr;
  uint64_t *highs_ = nullptr;
  size_t given_ = 0;
  size_t kept_ = 0;
};

BloomStatus TestInParts(const Filter &filter, const Keys &keys, uint8_t *results) {
  Converted converted(filter);
  BloomStatus status = BLOOM_OK;
  for (size_t first = 0; first < keys.count; first += kPart) {
    if (converted.Hash(keys.Part(first, std::min(kPart, keys.count - first))) == BLOOM_NO_MEMORY) {
      std::fill(results + first, results + keys.count, 1);  // safe, if the status is ignored
      return BLOOM_NO_MEMORY;
    }
    status = TestMany(filter, converted.digests(), results + first);
    converted.Spread(results + first);
  }
  return status;
}

// Calls insert(digests, first key) on each part. A failure must change nothing, so if one could
// come half-way, or the kind lists every key anyway, the whole batch is one part.
BloomStatus InsertInParts(const Filter &filter, const Keys &keys,
                          FunctionRef<BloomStatus(const Keys &, size_t)> insert) {
  const bool whole =
      keys.count <= kPart || Can(filter, kFreeze) || MayFailToConvert(filter.key_type, keys);
  const size_t part = whole ? keys.count : kPart;
  Converted converted(filter);
  BloomStatus status = BLOOM_OK;
  for (size_t first = 0; first < keys.count; first += part) {
    BLOOMKIT_TRY(converted.Hash(keys.Part(first, std::min(part, keys.count - first))));
    status = insert(converted.digests(), first);
  }
  return status;
}

}  // namespace

BloomStatus TestConverted(const Filter &filter, const Keys &keys, uint8_t *results) {
  std::atomic<BloomStatus> failure = BLOOM_OK;
  SplitAmongThreads(
      keys.count, UsefulThreads(keys.count, filter.threads), [&](size_t first, size_t count) {
        const BloomStatus status = TestInParts(filter, keys.Part(first, count), results + first);
        if (status != BLOOM_OK) failure = status;
      });
  return failure;
}

BloomStatus InsertConverted(Filter &filter, const Keys &keys) {
  return InsertInParts(filter, keys, [&](const Keys &digests, size_t /*first*/) {
    return InsertMany(filter, digests);
  });
}

BloomStatus InsertConvertedIsNew(Filter &filter, const Keys &keys, uint8_t *is_new) {
  return InsertInParts(filter, keys, [&](const Keys &digests, size_t first) {
    return InsertIsNewMany(filter, digests, is_new + first);
  });
}

BloomStatus RemoveConverted(Filter &filter, const Keys &keys, uint8_t *removed) {
  if (!Can(filter, kRemove)) return BLOOM_UNSUPPORTED;
  Converted converted(filter);
  const BloomStatus hashed = converted.Hash(keys);
  if (hashed == BLOOM_NO_MEMORY) return hashed;
  const BloomStatus status = RemoveMany(filter, converted.digests(), removed);
  if (removed != nullptr) converted.Spread(removed);
  return hashed == BLOOM_OK ? status : BLOOM_NOT_FOUND;
}

}  // namespace bloomkit::core
