// Makes Routes from a target: a struct with Test, Insert, InsertIsNew and Prefetch on a digest.
// It is private to each file, which may compile it for an instruction set: see
// kernels/isa/prelude.h.
#pragma once

#include "calls/routes.h"

namespace bloomkit::core {
namespace {

template <class Target, class Key>
struct WithXxh3 {
  static BLOOMKIT_INLINE Digest Hash(const Filter &filter, Key key) {
    return {filter.hasher.Xxh3(key), 0};
  }

  static int Test(const Filter &filter, Key key) { return Target::Test(filter, Hash(filter, key)); }
  static BloomStatus Insert(Filter &filter, Key key) {
    return Target::Insert(filter, Hash(filter, key));
  }
  static BloomStatus InsertIsNew(Filter &filter, Key key, int &is_new) {
    return Target::InsertIsNew(filter, Hash(filter, key), is_new);
  }
  static void Prefetch(const Filter &filter, Key key) {
    Target::Prefetch(filter, Hash(filter, key));
  }
};

template <class Key, class Routines>
constexpr KeyCalls<Key> CallsOf() {
  return {Routines::Test, Routines::Insert, Routines::InsertIsNew, Routines::Prefetch};
}

template <class Target>
constexpr Routes MakeRoutes() {
  constexpr auto kDigest = CallsOf<Digest, Target>();
  constexpr auto kInteger = CallsOf<uint64_t, WithXxh3<Target, uint64_t>>();
  constexpr auto kBytes = CallsOf<BloomSlice, WithXxh3<Target, BloomSlice>>();
  constexpr auto kAnyUnsigned = CallsOf<uint64_t, AnyKey<Given::kUnsigned, uint64_t>>();
  constexpr auto kAnySigned = CallsOf<uint64_t, AnyKey<Given::kSigned, uint64_t>>();
  constexpr auto kAnyBytes = CallsOf<BloomSlice, AnyKey<Given::kBytes, BloomSlice>>();
  constexpr auto kAnyText = CallsOf<BloomSlice, AnyKey<Given::kText, BloomSlice>>();
  return {.untyped = {kInteger, kInteger, kBytes, kBytes, kDigest},
          .text = {kAnyUnsigned, kAnySigned, kBytes, kBytes, kDigest},
          .parsed = {kInteger, kInteger, kBytes, kAnyText, kDigest},
          .any = {kAnyUnsigned, kAnySigned, kAnyBytes, kAnyText, kDigest}};
}

}  // namespace
}  // namespace bloomkit::core
