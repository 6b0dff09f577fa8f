#include "kinds/operations.h"

#include <algorithm>

#include "kinds/kinds.h"

namespace bloomkit::core {
namespace {

constexpr double kDefaultRate = 0.01;

// Its name is empty for a number that is no kind.
Traits TraitsOf(uint32_t kind) {
  if (kind > UINT8_MAX) return {};
  return ForKind(static_cast<Kind>(kind), []<class Class>(Tag<Class>) { return Class::kTraits; });
}

Traits TraitsOf(Kind kind) { return TraitsOf(static_cast<uint32_t>(kind)); }

constexpr uint32_t BitIf(bool set, uint32_t bit) { return set ? bit : 0; }

uint32_t OptionsGiven(const BloomFilterOptions &options) {
  return BitIf(options.keys != 0 || options.rate != 0, kTakesKeysAndRate) |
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
    const BloomStatus status = complete(*made);
    if (status == BLOOM_OK) {
      filter = made;
    } else {
      Delete(made);
    }
    return status;
  });
}

// Calls `act` with both as their kind's class, if the same key has the same place in both.
template <class Class, class Action>
BloomStatus IfMatching(Class &a, const Filter &b, const Action &act) {
  const auto &other = As<std::remove_const_t<Class>>(b);
  const bool same_hash = a.hasher.function == b.hasher.function && a.hasher.seed == b.hasher.seed &&
                         a.hash_check == b.hash_check;
  return same_hash && a.Matches(other) ? act(other) : BloomStatus{BLOOM_INCOMPATIBLE};
}

}  // namespace

// The body of a visitor whose parameter is `Class &kind`: the expression, if Class has `member`.
#define BLOOMKIT_IF_KIND_HAS(member, ...)       \
  if constexpr (requires { &Class::member; }) { \
    return __VA_ARGS__;                         \
  } else {                                      \
    return BLOOM_UNSUPPORTED;                   \
  }

std::string_view NameOf(Kind kind) { return TraitsOf(kind).name; }

std::optional<Kind> KindNamed(std::string_view name) {
  for (uint32_t kind = 0; !TraitsOf(kind).name.empty(); ++kind) {
    if (TraitsOf(kind).name == name) return static_cast<Kind>(kind);
  }
  return {};
}

BloomStatus Plan(const BloomFilterOptions &options, const Settings &settings,
                 Blueprint &blueprint) {
  const Traits traits = TraitsOf(options.kind);
  if (traits.name.empty()) return BLOOM_INVALID_OPTIONS;
  blueprint.kind = static_cast<Kind>(options.kind);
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
    made.writable = !source.borrows();
    return made.Read(blueprint, source);
  });
}

BloomStatus MakeCopy(const Filter &from, Filter *&filter) {
  const Settings settings{
      from.concurrent, from.threads, from.hasher.caller_hash, from.hasher.caller_context, {}};
  return Make(WithoutTables(from), settings, filter, [&]<class Class>(Class &made) {
    made.label = from.label;
    return made.CopyFrom(As<Class>(from));
  });
}

void Destroy(Filter &filter) {
  Visit(filter, [](auto &kind) { Delete(&kind); });
}

BloomStatus Describe(const Filter &filter, Blueprint &blueprint) {
  blueprint = WithoutTables(filter);
  return Visit(filter, [&](const auto &kind) { return kind.Describe(blueprint.tables); });
}

BloomStatus WriteTables(const Filter &filter, TableSink &sink) {
  return Visit(filter, [&](const auto &kind) { return kind.Write(sink); });
}

BloomStatus WithFixedSize(const Filter &filter, FunctionRef<BloomStatus(const Filter &)> use) {
  if (!filter.concurrent || !TraitsOf(filter.kind).grows) return use(filter);
  Filter *copy = nullptr;
  BLOOMKIT_TRY(MakeCopy(filter, copy));
  const BloomStatus status = use(*copy);
  Destroy(*copy);
  return status;
}

uint64_t ByteSize(const Filter &filter) {
  return Visit(filter, [](const auto &kind) -> uint64_t { return kind.ByteSize(); });
}

BloomFilterStats Statistics(const Filter &filter) {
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

int TestDigest(const Filter &filter, Digest digest) {
  return Visit(filter, [=]<class Class>(const Class &kind) -> int {
    if constexpr (Class::kTraits.options & kTakesStringHashes) {
      return 0;
    } else {
      return kind.Test(digest);
    }
  });
}

BloomStatus InsertDigest(Filter &filter, Digest digest) {
  return Visit(filter, [=]<class Class>(Class &kind) -> BloomStatus {
    if constexpr (Class::kTraits.options & kTakesStringHashes) {
      return BLOOM_UNSUPPORTED;
    } else {
      return kind.Insert(digest);
    }
  });
}

BloomStatus InsertDigestIsNew(Filter &filter, Digest digest, int &is_new) {
  return Visit(filter, [&]<class Class>(Class &kind) -> BloomStatus {
    if constexpr (Class::kTraits.options & kTakesStringHashes) {
      return BLOOM_UNSUPPORTED;
    } else {
      return kind.InsertIsNew(digest, is_new);
    }
  });
}

BloomStatus TestMany(const Filter &filter, const Keys &keys, uint8_t *results) {
  return Visit(filter, [&](const auto &kind) { return kind.TestMany(keys, results); });
}

BloomStatus InsertMany(Filter &filter, const Keys &keys) {
  return Visit(filter, [&](auto &kind) { return kind.InsertMany(keys); });
}

BloomStatus InsertIsNewMany(Filter &filter, const Keys &keys, uint8_t *is_new) {
  return Visit(filter, [&](auto &kind) { return kind.InsertIsNewMany(keys, is_new); });
}

BloomStatus Remove(Filter &filter, FunctionRef<Digest()> hash_key) {
  return Visit(filter, [&]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Remove, kind.Remove(hash_key()))
  });
}

BloomStatus Occurrences(const Filter &filter, FunctionRef<Digest()> hash_key, uint64_t &at_most) {
  return Visit(filter, [&]<class Class>(const Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Occurrences, at_most = kind.Occurrences(hash_key()), BLOOM_OK)
  });
}

BloomStatus RemoveMany(Filter &filter, const Keys &keys, uint8_t *removed) {
  return Visit(filter, [&]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Remove, kind.RemoveMany(keys, removed))
  });
}

BloomStatus Clear(Filter &filter) {
  if (IsShared(filter)) return BLOOM_UNSUPPORTED;  // it would lose other processes' keys
  Visit(filter, [](auto &kind) { kind.Clear(); });
  return BLOOM_OK;
}

BloomStatus Fill(Filter &filter) {
  return Visit(filter, []<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Fill, kind.Fill(), BLOOM_OK)
  });
}

BloomStatus Shrink(Filter &filter, double rate) {
  return Visit(filter, [=]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Shrink, IsValidRate(rate) ? kind.Shrink(rate) : BLOOM_INVALID_RATE)
  });
}

BloomStatus SetRate(Filter &filter, double rate) {
  return Visit(filter, [=]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(SetRate, IsValidRate(rate) ? kind.SetRate(rate) : BLOOM_INVALID_RATE)
  });
}

BloomStatus Advance(Filter &filter, uint64_t now) {
  return Visit(filter, [=]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Advance, kind.Advance(now))
  });
}

BloomStatus Freeze(Filter &filter) {
  return Visit(filter, []<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Freeze, kind.writable ? kind.Freeze() : BLOOM_OK)
  });
}

BloomStatus Merge(Filter &into, const Filter &from) {
  if (into.kind != from.kind) return BLOOM_INCOMPATIBLE;
  return Visit(into, [&]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(
        Merge, IfMatching(kind, from, [&](const Class &other) { return kind.Merge(other); }))
  });
}

BloomStatus Intersect(Filter &into, const Filter &from) {
  if (into.kind != from.kind) return BLOOM_INCOMPATIBLE;
  return Visit(into, [&]<class Class>(Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(Intersect, IfMatching(kind, from, [&](const Class &other) {
                           return kind.Intersect(other);
                         }))
  });
}

BloomStatus EstimateUnion(const Filter &a, const Filter &b, double &keys) {
  if (a.kind != b.kind) return BLOOM_INCOMPATIBLE;
  return Visit(a, [&]<class Class>(const Class &kind) -> BloomStatus {
    BLOOMKIT_IF_KIND_HAS(EstimateUnion, IfMatching(kind, b, [&](const Class &other) -> BloomStatus {
                           keys = kind.EstimateUnion(other);
                           return BLOOM_OK;
                         }))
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
