// The routes of a blocked filter of one round, with the hash and the probe in line. Each file here
// compiles them for one instruction set, as kernels/isa/prelude.h describes.
#pragma once

#include "calls/route_making.h"
#include "kernels/blocked/one_key.h"

namespace bloomkit::core {
namespace {

template <class Isa>
struct ToOneBlock {
  using Probe = BitProber<Isa, BitLayout<Isa>>;

  static BLOOMKIT_INLINE int Test(const Filter &filter, Digest digest) {
    [[maybe_unused]] const RacyReads racy;  // bits are only ever set
    return TestOne<Probe, true>(As<BlockedFilter>(filter).blocks(), digest);
  }

  static BLOOMKIT_INLINE BloomStatus Insert(Filter &filter, Digest digest) {
    auto &blocked = As<BlockedFilter>(filter);
    if (IsQueueDue(filter)) [[unlikely]]
      return OpenQueueAndInsert(filter, digest);
    if (!blocked.CountQuietInsert()) [[unlikely]]
      return blocked.Insert(digest);
    InsertOneIsNew<Probe, true>(blocked.blocks(), digest);
    return BLOOM_OK;
  }

  static BLOOMKIT_INLINE BloomStatus InsertIsNew(Filter &filter, Digest digest, int &is_new) {
    auto &blocked = As<BlockedFilter>(filter);
    if (!blocked.CountQuietInsert()) [[unlikely]]
      return blocked.InsertIsNew(digest, is_new);
    is_new = InsertOneIsNew<Probe, true>(blocked.blocks(), digest);
    return BLOOM_OK;
  }

  static BLOOMKIT_INLINE void Prefetch(const Filter &filter, Digest digest) {
    core::Prefetch(BlockOf<Probe>(As<BlockedFilter>(filter).blocks(), digest.low));
  }
};

}  // namespace
}  // namespace bloomkit::core
