#include "calls/routes.h"

#include "calls/insert_queue.h"
#include "calls/route_making.h"
#include "kinds/kinds.h"
#include "kinds/operations.h"

namespace bloomkit::core {
namespace {

template <class Class>
struct ToKind {
  static BLOOMKIT_INLINE int Test(const Filter &filter, Digest digest) {
    return As<Class>(filter).Test(digest);
  }
  static BLOOMKIT_INLINE BloomStatus Insert(Filter &filter, Digest digest) {
    if (IsQueueDue(filter)) [[unlikely]]
      return OpenQueueAndInsert(filter, digest);
    return As<Class>(filter).Insert(digest);
  }
  static BLOOMKIT_INLINE BloomStatus InsertIsNew(Filter &filter, Digest digest, int &is_new) {
    return As<Class>(filter).InsertIsNew(digest, is_new);
  }
  static BLOOMKIT_INLINE void Prefetch(const Filter &filter, Digest digest) {
    As<Class>(filter).Prefetch(digest);
  }
};

// For a filter that has a lock. Even a prefetch takes it, to find the tables.
template <class Class>
struct ToLockedKind {
  static int Test(const Filter &filter, Digest digest) {
    const FairLock::Reading reading(*filter.lock);
    return As<Class>(filter).Test(digest);
  }
  static BloomStatus Insert(Filter &filter, Digest digest) {
    const FairLock::Writing writing(*filter.lock);
    return As<Class>(filter).Insert(digest);
  }
  static BloomStatus InsertIsNew(Filter &filter, Digest digest, int &is_new) {
    const FairLock::Writing writing(*filter.lock);
    return As<Class>(filter).InsertIsNew(digest, is_new);
  }
  static void Prefetch(const Filter &filter, Digest digest) {
    const FairLock::Reading reading(*filter.lock);
    As<Class>(filter).Prefetch(digest);
  }
};

template <class Target>
constexpr Routes kRoutes = MakeRoutes<Target>();

// A classic filter's functions make no digest, so it takes each key as a batch of one.
template <class Key>
struct AsBatch {
  static Keys BatchOfOne(const Filter &filter, const Key &key) {
    if constexpr (std::is_same_v<Key, uint64_t>) {
      return {IntegerKeys{&key}, filter.hasher, 1};
    } else if constexpr (std::is_same_v<Key, BloomSlice>) {
      return {SliceKeys{&key}, filter.hasher, 1};
    } else {
      return {DigestKeys{nullptr}, filter.hasher, 1};  // which it refuses unread
    }
  }

  static int Test(const Filter &filter, Key key) {
    uint8_t found = 0;
    TestMany(filter, BatchOfOne(filter, key), &found);
    return found;
  }
  static BloomStatus Insert(Filter &filter, Key key) {
    return InsertMany(filter, BatchOfOne(filter, key));
  }
  static BloomStatus InsertIsNew(Filter &filter, Key key, int &is_new) {
    uint8_t fresh = 0;
    BLOOMKIT_TRY(InsertIsNewMany(filter, BatchOfOne(filter, key), &fresh));
    is_new = fresh;
    return BLOOM_OK;
  }
  static void Prefetch(const Filter & /*filter*/, Key /*key*/) {}
};

template <class Key>
constexpr KeyCalls<Key> kAsBatch = CallsOf<Key, AsBatch<Key>>();
constexpr Route kClassicRoute{kAsBatch<uint64_t>, kAsBatch<uint64_t>, kAsBatch<BloomSlice>,
                              kAsBatch<BloomSlice>, kAsBatch<Digest>};

}  // namespace

const Route &DirectRoute(const Filter &filter) {
  if (filter.kind == Kind::kBlocked && As<BlockedFilter>(filter).blocks().rounds == 1) {
    return ActiveLoops<BlockedRoutes>().For(filter);
  }
  return *Visit(filter, []<class Class>(const Class &kind) {
    if constexpr (std::is_same_v<Class, ClassicFilter>) {
      return &kClassicRoute;
    } else {
      if constexpr (Class::kTraits.grows) {
        if (kind.lock != nullptr) return &kRoutes<ToLockedKind<Class>>.For(kind);
      }
      return &kRoutes<ToKind<Class>>.For(kind);
    }
  });
}

void ChooseRoute(Filter &filter) {
  filter.key_type = filter.hasher.makes_digests() ? KeyTypeIn(filter.label) : KeyType::kUntyped;
  filter.current_route.store(&DirectRoute(filter), std::memory_order_release);
  ScheduleQueue(filter);
}

template <Given kGiven, class Key>
int AnyKey<kGiven, Key>::Test(const Filter &filter, Key key) {
  Digest digest{};
  const BloomStatus status = DigestOf<kGiven>(filter, key, digest);
  if (status == BLOOM_OK) return filter.route().digest.test(filter, digest);
  return status == BLOOM_NO_MEMORY ? 1 : 0;  // without the memory to tell, "present" is safe
}

template <Given kGiven, class Key>
BloomStatus AnyKey<kGiven, Key>::Insert(Filter &filter, Key key) {
  Digest digest{};
  BLOOMKIT_TRY(DigestOf<kGiven>(filter, key, digest));
  return filter.route().digest.insert(filter, digest);
}

template <Given kGiven, class Key>
BloomStatus AnyKey<kGiven, Key>::InsertIsNew(Filter &filter, Key key, int &is_new) {
  Digest digest{};
  BLOOMKIT_TRY(DigestOf<kGiven>(filter, key, digest));
  return filter.route().digest.insert_is_new(filter, digest, is_new);
}

template <Given kGiven, class Key>
void AnyKey<kGiven, Key>::Prefetch(const Filter &filter, Key key) {
  Digest digest{};
  if (DigestOf<kGiven>(filter, key, digest) == BLOOM_OK)
    filter.route().digest.prefetch(filter, digest);
}

template struct AnyKey<Given::kUnsigned, uint64_t>;
template struct AnyKey<Given::kSigned, uint64_t>;
template struct AnyKey<Given::kBytes, BloomSlice>;
template struct AnyKey<Given::kText, BloomSlice>;

}  // namespace bloomkit::core
