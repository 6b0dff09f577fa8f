// library.h, status.h and hashes.h.
#include <bloomkit/bloom.h>

#include <cstring>

#include "api/options.h"
#include "hash/string_hashes.h"
#include "kernels/kernel.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

uint32_t BloomVersionNumber() { return BLOOM_VERSION_NUMBER; }
const char *BloomVersionString() { return BLOOMKIT_VERSION; }

BloomStatus BloomSetAllocator(const BloomAllocator *allocator) {
  BloomAllocator read;
  BLOOMKIT_TRY(ReadStruct(allocator, read));
  BLOOMKIT_TRY(Require(read.allocate, read.release));
  if (read.reserved != 0) return BLOOM_INVALID_OPTIONS;
  return SetHostAllocator(read);
}

const char *BloomKindName(uint32_t kind) {
  return kind > UINT8_MAX ? nullptr : NameOf(static_cast<Kind>(kind));
}

const char *BloomKernelName() { return ActiveKernel().name; }

const char *BloomKernelAvailable(size_t index) {
  const Kernel *kernel = AvailableKernel(index);
  return kernel == nullptr ? nullptr : kernel->name;
}

BloomStatus BloomKernelSelect(const char *name) {
  if (name == nullptr) return BLOOM_NULL_ARGUMENT;
  for (size_t i = 0; const Kernel *kernel = AvailableKernel(i); ++i) {
    if (std::strcmp(kernel->name, name) == 0) {
      SelectKernel(*kernel);
      return BLOOM_OK;
    }
  }
  return BLOOM_UNSUPPORTED;
}

uint64_t BKDRHash(const char *str) { return MultiplicativeHash(str, 131); }
uint64_t SDBMHash(const char *str) { return MultiplicativeHash(str, 65599); }
uint64_t RSHash(const char *str) { return MultiplicativeHash(str, 63689, 378551); }

const char *BloomStatusMessage(BloomStatus status) {
  switch (status) {
    case BLOOM_OK: return "success";
    case BLOOM_OVERFULL: return "stored, but the filter holds too many keys for its rate";
    case BLOOM_NOT_FOUND: return "the key is not in the filter";
    case BLOOM_NULL_ARGUMENT: return "a NULL pointer or an empty handle";
    case BLOOM_OUT_OF_RANGE: return "an index or range is past the capacity";
    case BLOOM_INVALID_SIZE: return "the size is zero or too small";
    case BLOOM_TOO_LARGE: return "the size is past the library's limit";
    case BLOOM_INVALID_RATE: return "the rate must be at least 1e-18 and less than 1";
    case BLOOM_RATE_UNREACHABLE: return "the rate cannot be met with this memory, hash or content";
    case BLOOM_INVALID_OFFSETS: return "the offsets decrease";
    case BLOOM_INVALID_KEY:
      return "the text is not of the key type, or a classic filter's key holds a NUL byte";
    case BLOOM_INVALID_OPTIONS: return "the options are unknown, malformed or in conflict";
    case BLOOM_NO_MEMORY: return "out of memory";
    case BLOOM_UNSUPPORTED: return "not supported by this kind of filter or this CPU";
    case BLOOM_INCOMPATIBLE:
      return "the two differ in size, seed, hash, kind or key type (the label keys=NAME gives an "
             "untyped filter a type)";
    case BLOOM_READ_ONLY: return "a mapping, a view or a frozen filter is read-only";
    case BLOOM_BUFFER_TOO_SMALL: return "the buffer is too small";
    case BLOOM_IO_ERROR: return "input or output failed";
    case BLOOM_NOT_OUR_FILE: return "not a bloomkit file";
    case BLOOM_DAMAGED: return "the file is damaged or cut short";
    case BLOOM_NEWER_VERSION: return "the file's format needs a newer bloomkit";
    case BLOOM_UNKNOWN_KIND: return "the file's kind or hash is unknown to this bloomkit";
    case BLOOM_WRONG_KIND:
      return "the file holds a bitmap where a filter was asked for, or the reverse";
    case BLOOM_HASH_MISMATCH: return "the hash given is not the one the filter was built with";
    case BLOOM_NOT_FROZEN: return "a static filter must be frozen first";
    case BLOOM_TIME_WENT_BACK: return "the time is before the filter's own";
    case BLOOM_INVALID_LABEL:
      return "a label is at most 31 characters of printable ASCII, its key type's word included";
    case BLOOM_ALREADY_ALLOCATED: return "the library has already allocated memory";
    default: return "unknown status";
  }
}
