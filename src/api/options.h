// Structs that start with their size, from callers built against older or newer headers.
#pragma once

#include <algorithm>
#include <cstring>

#include "api/handles.h"

namespace bloomkit::core {

// It must end between fields, and not be an uninitialised number.
inline BloomStatus CheckStructSize(uint32_t size) {
  constexpr uint32_t kLargest = 4096;
  const bool plausible = size >= 8 && size <= kLargest && size % sizeof(void *) == 0;
  return plausible ? BLOOM_OK : BLOOM_INVALID_OPTIONS;
}

// Fields that the caller lacks are 0, and those that we lack must be.
template <class Struct>
BloomStatus ReadStruct(const Struct *theirs, Struct &ours) {
  ours = {};
  if (theirs == nullptr) return BLOOM_OK;
  BLOOMKIT_TRY(CheckStructSize(theirs->struct_size));
  const std::span bytes(reinterpret_cast<const uint8_t *>(theirs), theirs->struct_size);
  const size_t shared = std::min(bytes.size(), sizeof ours);
  std::memcpy(&ours, theirs, shared);
  const bool known = std::all_of(bytes.data() + shared, bytes.data() + bytes.size(),
                                 [](uint8_t b) { return b == 0; });
  return known ? BLOOM_OK : BLOOM_INVALID_OPTIONS;
}

// Gives the caller the fields it has room for, and zeroes those that we lack.
template <class Struct, class Fill>
BloomStatus WriteStruct(Struct *theirs, const Fill &fill) {
  BLOOMKIT_TRY(Require(theirs));
  const uint32_t size = theirs->struct_size;
  BLOOMKIT_TRY(CheckStructSize(size));
  Struct ours{};
  BLOOMKIT_TRY(fill(ours));
  ours.struct_size = size;
  std::memset(theirs, 0, size);
  std::memcpy(theirs, &ours, std::min<size_t>(size, sizeof ours));
  return BLOOM_OK;
}

inline constexpr uint32_t kFilterFlags = BLOOM_FLAG_CONCURRENT | BLOOM_FLAG_PREFER_SPEED;

// From the fields that BloomFilterOptions and BloomOpenOptions share.
template <class Options>
BloomStatus ReadSettings(const Options &options, uint32_t known_flags, Settings &settings) {
  if ((options.flags & ~known_flags) != 0) return BLOOM_INVALID_OPTIONS;
  if (options.threads > BLOOM_MAX_THREADS || options.string_hash_count > BLOOM_MAX_STRING_HASHES) {
    return BLOOM_TOO_LARGE;
  }
  BLOOMKIT_TRY(RequireArray(options.string_hashes, options.string_hash_count));
  settings = {.concurrent = (options.flags & BLOOM_FLAG_CONCURRENT) != 0,
              .threads = std::max(options.threads, 1U),
              .hash = options.hash,
              .hash_context = options.hash_context,
              .string_hashes = {options.string_hashes, options.string_hash_count}};
  for (const BloomHash hash : settings.string_hashes) BLOOMKIT_TRY(Require(hash));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
