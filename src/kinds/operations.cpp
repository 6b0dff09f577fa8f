#include "kinds/operations.h"

#include <algorithm>

#include "filter/turns.h"
#include "kinds/kinds.h"
#include "platform/threads.h"

namespace bloomkit::core {
namespace {

constexpr double kDefaultRate = 0.01;

constexpr Traits FindTraits(size_t kind) {
  return ForKind(static_cast<Kind>(kind), []<class Class>(Tag<Class>) { return Class::kTraits; });
}

constexpr size_t kKindCount = [] {
  size_t count = 0;
  while (!FindTraits(count).name.empty()) ++count;
  return count;
}();

constexpr auto kAllTraits = [] {
  std::array<Traits, kKindCount> all{};
  for (size_t kind = 0; kind < all.size(); ++kind) all[kind] = FindTraits(kind);
  return all;
}();

const Traits &TraitsOf(Kind kind) { return kAllTraits[static_cast<size_t>(kind)]; }

uint32_t OptionsGiven(const BloomFilterOptions &options) {
  return BitIf(options.keys != 0 || options.rate != 0 || options.key_type != 0, kTakesKeysAndRate) |
         BitIf(options.max_bytes != 0, kTakesMaxBytes) |
         BitIf(options.seed != 0 || options.hash != nullptr, kTakesSeedAndHash) |
         BitIf(options.bits != 0 || options.string_hash_count != 0, kTakesStringHashes) |
         BitIf(options.window != 0, kTakesWindow) |
         BitIf((options.flags & BLOOM_FLAG_PREFER_SPEED) != 0, kTakesPreferSpeed);
}

Blueprint WithoutTables(const Filter &filter) {
  return {filter.kind, filter.hasher.function, filter.hasher.seed, filter.hash_check, filter.rate,
          {}};
}

template <class Complete>
BloomStatus Make(const Blueprint &blueprint, const Settings &settings, Filter *&filter,
                 const Complete &complete) {
  return ForKind(blueprint.kind, [&]<class Class>(Tag<Class>) -> BloomStatus {
    auto *const made = New<Class>(blueprint, settings);
    if (made == nullptr) return BLOOM_NO_MEMORY;
    BloomStatus status = complete(*made);
    if (status == BLOOM_OK && settings.concurrent) status = MakeOwned(made->lock);
    if (status == BLOOM_OK) {
      filter = made;
    } else {
      Delete(made);
    }
    return status;
  });
}

// Whether the functions in this file must lock the filter. A blocked filter locks itself.
bool NeedsLock(const Filter &filter) {
  return filter.lock != nullptr && TraitsOf(filter.kind).grows;
}

template <class Guard>
std::optional<Guard> Lock(const Filter &filter) {
  return NeedsLock(filter) ? filter.TakeLock<Guard>() : std::optional<Guard>();
}

// Calls act(some of the keys, how many came before them) under the filter's lock, if that is
// needed, until all are done. Returns the last status.
template <class Guard, class Action>
BloomStatus InTurns(const Filter &filter, const Keys &keys, const Action &act) {
  if (!NeedsLock(filter)) return act(keys, 0);
  BloomStatus status = BLOOM_OK;
  SplitIntoTurns(keys, [&](const Keys &some, size_t first) {
    const Guard guard(*filter.lock);
    status = act(some, first);
  });
  return status;
}

// Calls `act` with the filter as its kind's class, if that has the ability.
template <Ability kAbility, class Base, class Action>
BloomStatus IfAble(Base &filter, const Action &act) {
  return Visit(filter, [&]<class Class>(Class &kind) -> BloomStatus {
    if constexpr ((Class::kTraits.abilities & kAbility) == 0) {
      return BLOOM_UNSUPPORTED;
    } else if constexpr (std::is_void_v<decltype(act(kind))>) {
      act(kind);
      return BLOOM_OK;
    } else {
      return act(kind);
    }
  });
}

bool IsEmpty(const Filter &filter) {
  const BloomFilterStats stats = Statistics(filter);
  return stats.fill == 0 && stats.estimated_keys == 0;
}

// An untyped filter's keys would be sought under the other's type, and missed. So it must have
// none.
bool HaveSameKeyType(const Filter &a, const Filter &b) {
  if (a.key_type == b.key_type) return true;
  const Filter &untyped = a.key_type == KeyType::kUntyped ? a : b;
  return !HasKeysWord(untyped.label) && IsEmpty(untyped);  // the word may be a later release's type
}

bool MakeSameDigests(const Filter &a, const Filter &b) {
  return a.hasher.function == b.hasher.function && a.hasher.seed == b.hasher.seed &&
         a.hash_check == b.hash_check && HaveSameKeyType(a, b);
}

// Likewise with two filters, if the same key has the same place in both.
template <Ability kAbility, class Base, class Action>
BloomStatus IfAbleAndAlike(Base &a, const Filter &b, const Action &act) {
  if (a.kind != b.kind) return BLOOM_INCOMPATIBLE;
  return IfAble<kAbility>(a, [&]<class Class>(Class &kind) -> BloomStatus {
    const auto &other = As<std::remove_const_t<Class>>(b);
    return MakeSameDigests(a, b) && kind.Matches(other) ? act(kind, other)
                                                        : BloomStatus{BLOOM_INCOMPATIBLE};
  });
}

// Merges or intersects. If `into` is untyped, it takes the key type of `from`.
template <Ability kAbility, class Action>
BloomStatus Combine(Filter &into, const Filter &from, const Action &act) {
  return IfAbleAndAlike<kAbility>(into, from, [&](auto &kind, const auto &other) -> BloomStatus {
    if (from.key_type == into.key_type || from.key_type == KeyType::kUntyped)
      return act(kind, other);
    if (IsShared(into)) return BLOOM_INCOMPATIBLE;  // its label is fixed
    Label label = into.label;
    BLOOMKIT_TRY(AddKeyType(from.key_type, label));
    const BloomStatus status = act(kind, other);
    if (status == BLOOM_OK || status == BLOOM_OVERFULL) {
      into.label = label;
      into.key_type = from.key_type;
    }
    return status;
  });
}

}  // namespace

const char *NameOf(Kind kind) {
  return static_cast<size_t>(kind) < kKindCount ? TraitsOf(kind).name.data() : nullptr;
}

std::optional<Kind> KindNamed(std::string_view name) {
  for (size_t kind = 0; kind < kKindCount; ++kind) {
    if (kAllTraits[kind].name == name) return static_cast<Kind>(kind);
  }
  return {};
}

bool Can(const Filter &filter, Ability ability) {
  return (TraitsOf(filter.kind).abilities & ability) != 0;
}

BloomStatus Plan(const BloomFilterOptions &options, const Settings &settings,
                 Blueprint &blueprint) {
  if (options.kind >= kKindCount || options.key_type >= kKeyTypeNames.size() ||
      options.reserved != 0) {
    return BLOOM_INVALID_OPTIONS;
  }
  blueprint.kind = static_cast<Kind>(options.kind);
  const Traits &traits = TraitsOf(blueprint.kind);
  blueprint.hash = options.hash == nullptr ? HashFunction::kXxh3 : HashFunction::kCaller;
  blueprint.seed = options.seed;
  blueprint.hash_check = settings.HashCheck();
  blueprint.rate = options.rate == 0 ? kDefaultRate : options.rate;
  if (!IsValidRate(blueprint.rate)) return BLOOM_INVALID_RATE;
  if (settings.concurrent && !traits.concurrent) return BLOOM_UNSUPPORTED;
  if ((OptionsGiven(options) & ~traits.options) != 0) return BLOOM_INVALID_OPTIONS;
  return ForKind(blueprint.kind,
                 [&]<class Class>(Tag<Class>) { return Class::Plan(options, blueprint); });
}

BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  return ForKind(blueprint.kind,
                 [&]<class Class>(Tag<Class>) { return Class::Summarize(blueprint, plan); });
}

bool IsSound(const Blueprint &blueprint) {
  const auto too_large = [](const TableEntry &table) { return table.bits > kMaxBits; };
  return std::none_of(blueprint.tables.begin(), blueprint.tables.end(), too_large) &&
         ForKind(blueprint.kind,
                 [&]<class Class>(Tag<Class>) { return Class::IsSound(blueprint); });
}

BloomStatus CheckSettings(const Blueprint &blueprint, const Settings &settings) {
  if (settings.concurrent && !TraitsOf(blueprint.kind).concurrent) return BLOOM_UNSUPPORTED;
  return settings.HashesMatch(blueprint) ? BLOOM_OK : BLOOM_HASH_MISMATCH;
}

BloomStatus MakeEmpty(const Blueprint &blueprint, const Settings &settings, Filter *&filter) {
  return Make(blueprint, settings, filter, [&](auto &made) { return made.Init(blueprint); });
}

BloomStatus MakeStored(const Blueprint &blueprint, const Settings &settings, TableSource &source,
                       Filter *&filter) {
  return Make(blueprint, settings, filter, [&](auto &made) {
    made.borrows = source.borrows();
    made.writable = !made.borrows;
    return made.Read(blueprint, source);
  });
}

BloomStatus MakeCopy(const Filter &from, Filter *&filter) {
  const Settings settings{
      from.concurrent, from.threads, from.hasher.caller_hash, from.hasher.caller_context, {}};
  return Make(WithoutTables(from), settings, filter, [&]<class Class>(Class &made) {
    const auto pausing = Lock<FairLock::Pausing>(from);
    made.label = from.label;
    return made.CopyFrom(As<Class>(from));
  });
}

void Destroy(Filter &filter) {
  Visit(filter, [](auto &kind) { Delete(&kind); });
}

BloomStatus Describe(const Filter &filter, Blueprint &blueprint) {
  const auto reading = Lock<FairLock::Reading>(filter);
  blueprint = WithoutTables(filter);
  return Visit(filter, [&](const auto &kind) { return kind.Describe(blueprint.tables); });
}

BloomStatus WriteTables(const Filter &filter, TableSink &sink) {
  return Visit(filter, [&](const auto &kind) { return kind.Write(sink); });
}

BloomStatus WithFixedSize(const Filter &filter, FunctionRef<BloomStatus(const Filter &)> use) {
  if (!NeedsLock(filter)) return use(filter);
  Filter *copy = nullptr;
  BLOOMKIT_TRY(MakeCopy(filter, copy));
  const BloomStatus status = use(*copy);
  Destroy(*copy);
  return status;
}

uint64_t ByteSize(const Filter &filter) {
  const auto reading = Lock<FairLock::Reading>(filter);
  return Visit(filter, [](const auto &kind) -> uint64_t { return kind.ByteSize(); });
}

BloomFilterStats Statistics(const Filter &filter) {
  const auto pausing = Lock<FairLock::Pausing>(filter);
  BloomFilterStats stats{};
  stats.kind = static_cast<uint32_t>(filter.kind);
  stats.flags = BitIf(filter.concurrent, BLOOM_FLAG_CONCURRENT) |
                BitIf(!filter.writable, BLOOM_FLAG_READ_ONLY) |
                BitIf(filter.hasher.is_callers(), BLOOM_FLAG_OWN_HASH);
  stats.stages = 1;
  stats.byte_size = ByteSize(filter);
  stats.seed = filter.hasher.seed;
  stats.promised_rate = filter.rate;
  Visit(filter, [&](const auto &kind) { kind.Survey(stats); });
  return stats;
}

uint64_t SafeInserts(const Filter &filter) {
  uint64_t inserts = 0;
  IfAble<kQueueInserts>(filter, [&](const auto &kind) { inserts = kind.SafeInserts(); });
  return inserts;
}

BloomStatus TestMany(const Filter &filter, const Keys &keys, uint8_t *results) {
  const auto test = [&](size_t start, size_t count) {
    return InTurns<FairLock::Reading>(filter, keys.Part(start, count),
                                      [&](const Keys &some, size_t first) {
                                        return Visit(filter, [&](const auto &kind) {
                                          return kind.TestMany(some, results + start + first);
                                        });
                                      });
  };
  // Other kinds start their own threads. For those that grow, which cannot fail here, each thread
  // must take the lock for itself.
  if (!TraitsOf(filter.kind).grows) return test(0, keys.count);
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, filter.threads),
                    [&](size_t start, size_t count) { test(start, count); });
  return BLOOM_OK;
}

BloomStatus InsertMany(Filter &filter, const Keys &keys) {
  return InTurns<FairLock::Writing>(filter, keys, [&](const Keys &some, size_t /*first*/) {
    return Visit(filter, [&](auto &kind) { return kind.InsertMany(some); });
  });
}

BloomStatus InsertIsNewMany(Filter &filter, const Keys &keys, uint8_t *is_new) {
  return InTurns<FairLock::Writing>(filter, keys, [&](const Keys &some, size_t first) {
    return Visit(filter, [&](auto &kind) { return kind.InsertIsNewMany(some, is_new + first); });
  });
}

BloomStatus Remove(Filter &filter, Digest digest) {
  return IfAble<kRemove>(filter, [=](auto &kind) { return kind.Remove(digest); });
}

BloomStatus Occurrences(const Filter &filter, Digest digest, uint64_t &at_most) {
  return IfAble<kRemove>(filter, [&](const auto &kind) { at_most = kind.Occurrences(digest); });
}

BloomStatus RemoveMany(Filter &filter, const Keys &keys, uint8_t *removed) {
  return IfAble<kRemove>(filter, [&](auto &kind) { return kind.RemoveMany(keys, removed); });
}

BloomStatus SetLabel(Filter &filter, std::string_view text) {
  const bool frozen = Can(filter, kFreeze) && !filter.borrows;  // read-only in its keys alone
  if (!filter.writable && !frozen) return BLOOM_READ_ONLY;
  if (IsShared(filter)) return BLOOM_UNSUPPORTED;
  Label label;
  BLOOMKIT_TRY(label.Set(text));
  BLOOMKIT_TRY(AddKeyType(filter.key_type, label));
  filter.label = label;
  return BLOOM_OK;
}

BloomStatus Clear(Filter &filter) {
  if (IsShared(filter)) return BLOOM_UNSUPPORTED;  // it would lose other processes' keys
  const auto writing = Lock<FairLock::Writing>(filter);
  Visit(filter, [](auto &kind) { kind.Clear(); });
  return BLOOM_OK;
}

BloomStatus Fill(Filter &filter) {
  const auto writing = Lock<FairLock::Writing>(filter);
  return IfAble<kFill>(filter, [](auto &kind) { kind.Fill(); });
}

BloomStatus Shrink(Filter &filter, double rate) {
  return IfAble<kShrink>(filter, [=](auto &kind) -> BloomStatus {
    return IsValidRate(rate) ? kind.Shrink(rate) : BloomStatus{BLOOM_INVALID_RATE};
  });
}

BloomStatus SetRate(Filter &filter, double rate) {
  const auto writing = Lock<FairLock::Writing>(filter);
  return IfAble<kSetRate>(filter, [=](auto &kind) -> BloomStatus {
    return IsValidRate(rate) ? kind.SetRate(rate) : BloomStatus{BLOOM_INVALID_RATE};
  });
}

BloomStatus Advance(Filter &filter, uint64_t now) {
  const auto writing = Lock<FairLock::Writing>(filter);
  return IfAble<kAdvance>(filter, [=](auto &kind) { return kind.Advance(now); });
}

BloomStatus Freeze(Filter &filter) {
  return IfAble<kFreeze>(filter, [](auto &kind) -> BloomStatus {
    return kind.writable ? kind.Freeze() : BloomStatus{BLOOM_OK};
  });
}

BloomStatus Merge(Filter &into, const Filter &from) {
  return Combine<kMerge>(into, from, [&](auto &kind, const auto &other) {
    const auto writing = Lock<FairLock::Writing>(into);
    return kind.Merge(other);
  });
}

BloomStatus Intersect(Filter &into, const Filter &from) {
  return Combine<kIntersect>(into, from,
                             [](auto &kind, const auto &other) { return kind.Intersect(other); });
}

BloomStatus EstimateUnion(const Filter &a, const Filter &b, double &keys) {
  return IfAbleAndAlike<kEstimateUnion>(a, b,
                                        [&](const auto &kind, const auto &other) -> BloomStatus {
                                          keys = kind.EstimateUnion(other);
                                          return BLOOM_OK;
                                        });
}

// By inclusion and exclusion: the AND of the tables would also count bits that only coincide.
BloomStatus EstimateIntersection(const Filter &a, const Filter &b, double &keys) {
  double in_either = 0;
  double in_a = 0;
  double in_b = 0;
  BLOOMKIT_TRY(EstimateUnion(a, b, in_either));
  BLOOMKIT_TRY(EstimateUnion(a, a, in_a));
  BLOOMKIT_TRY(EstimateUnion(b, b, in_b));
  keys = std::max(0.0, in_a + in_b - in_either);
  return BLOOM_OK;
}

}  // namespace bloomkit::core
