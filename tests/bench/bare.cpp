// Bare filters against LevelDB's own, alone and in a database; and the cost of a view.
#include <bloomkit/bloom.h>
#include <leveldb/db.h>

#include <array>
#include <memory>
#include <span>

#include "../../docs/examples/cpp/leveldb_policy.hpp"
#include "keys.h"
#include "race.h"

namespace {

constexpr size_t kKeyBytes = 24;
constexpr double kRate = 0.01;

// The same length for all, as in LevelDB's own benchmark, and in no order.
struct KeySet {
  KeySet(size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) {
      bytes += "user" + std::to_string(Scramble(i) | uint64_t{1} << 63 | uint64_t{1} << 62);
    }
    for (size_t i = 0; i < count; ++i) keys.emplace_back(&bytes[i * kKeyBytes], kKeyBytes);
  }

  std::string bytes;
  std::vector<leveldb::Slice> keys;
};

uint64_t HashOf(const leveldb::Slice &key) { return BloomBareHash(key.data(), key.size()); }

// Asks the filters, which lie end to end, about `each` keys apiece.
template <class Ask>
size_t CountPasses(const std::string &filters, size_t each, const KeySet &asked, Ask ask) {
  const std::span keys(asked.keys);
  const size_t size = filters.size() / (keys.size() / each);
  leveldb::Slice filter(filters.data(), size);
  size_t passes = 0;
  for (size_t first = 0; first < keys.size();
       first += each, filter = {filter.data() + size, size}) {
    for (const leveldb::Slice &key : keys.subspan(first, each))
      passes += ask(key, filter) ? 1U : 0U;
  }
  return passes;
}

// 100,000 keys in filters of `each`. Both sides reuse their buffers, and ours is sized once.
void RaceFilters(const leveldb::FilterPolicy &theirs, size_t each) {
  constexpr size_t kKeys = 100'000;
  static const KeySet members(0, kKeys);
  static const KeySet strangers(kKeys, kKeys);
  const size_t size = BloomBareSize(each, kRate);
  std::array<std::string, 2> filters{std::string(kKeys / each * size, 0)};
  std::vector<uint64_t> hashes(each);
  const auto build_ours = [&] {
    for (size_t first = 0, at = 0; first < kKeys; first += each, at += size) {
      for (size_t i = 0; i < each; ++i) hashes[i] = HashOf(members.keys[first + i]);
      BloomBareBuild(&filters[0][at], size, hashes.data(), each);
    }
  };
  const auto build_theirs = [&] {
    filters[1].clear();
    for (size_t first = 0; first < kKeys; first += each) {
      theirs.CreateFilter(&members.keys[first], static_cast<int>(each), &filters[1]);
    }
  };
  const auto builds = Race({{build_ours, kKeys}, {build_theirs, kKeys}}, 5);

  const size_t their_size = filters[1].size() / (kKeys / each);
  std::array<size_t, 4> hits{};
  const auto ask_ours = [](const leveldb::Slice &key, const leveldb::Slice &filter) {
    return BloomBareIsExist(filter.data(), filter.size(), HashOf(key)) != 0;
  };
  const auto ask_theirs = [&](const leveldb::Slice &key, const leveldb::Slice &filter) {
    return theirs.KeyMayMatch(key, filter);
  };
  const auto probes =
      Race({{[&] { hits[0] = CountPasses(filters[0], each, strangers, ask_ours); }, kKeys},
            {[&] { hits[1] = CountPasses(filters[1], each, strangers, ask_theirs); }, kKeys},
            {[&] { hits[2] = CountPasses(filters[0], each, members, ask_ours); }, kKeys},
            {[&] { hits[3] = CountPasses(filters[1], each, members, ask_theirs); }, kKeys}},
           5);
  Require(hits[2] == kKeys && hits[3] == kKeys, "both find every key");

  const auto rate = [&](size_t side) {
    return Format("%.2f%%", 100.0 * static_cast<double>(hits[side]) / kKeys);
  };
  const auto times = [](double a, double b) {
    return Time(a) + " / " + Time(b) + ", " + Ratio(b / a);
  };
  PrintRow({std::to_string(each), std::to_string(size) + " / " + std::to_string(their_size),
            rate(0) + " / " + rate(1), times(builds[0], builds[1]), times(probes[0], probes[1]),
            times(probes[2], probes[3])});
}

class Database {
 public:
  Database(const char *path, const leveldb::FilterPolicy *policy, const KeySet &members)
      : path_(path) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.filter_policy = policy;
    leveldb::DestroyDB(path, options);
    leveldb::DB *db = nullptr;
    Require(leveldb::DB::Open(options, path, &db).ok(), "the database opens");
    db_.reset(db);
    const std::string value(100, 'v');
    for (const leveldb::Slice &key : members.keys)
      Require(db->Put({}, key, value).ok(), "a key is stored");
    db->CompactRange(nullptr, nullptr);
  }
  Database(const Database &) = delete;
  Database &operator=(const Database &) = delete;
  ~Database() {
    db_.reset();
    leveldb::DestroyDB(path_, {});
  }

  Contestant AskFor(const KeySet &absent) const {
    return {[&] {
              std::string value;
              size_t missing = 0;
              for (const leveldb::Slice &key : absent.keys)
                missing += db_->Get({}, key, &value).IsNotFound() ? 1U : 0U;
              Require(missing == absent.keys.size(), "absent keys are not found");
            },
            static_cast<double>(absent.keys.size())};
  }

 private:
  const char *path_;
  std::unique_ptr<leveldb::DB> db_;
};

void RaceDatabases(const leveldb::FilterPolicy &theirs) {
  constexpr size_t kKeys = 300'000;
  const KeySet members(0, kKeys);
  const KeySet absent(kKeys, 50'000);
  const BarePolicy ours(kRate);
  const std::array<Database, 3> databases{{{"bare.leveldb", &ours, members},
                                           {"own.leveldb", &theirs, members},
                                           {"none.leveldb", nullptr, members}}};
  const auto times =
      Race({databases[0].AskFor(absent), databases[1].AskFor(absent), databases[2].AskFor(absent)});
  PrintTable("LevelDB: Get of an absent key, among 300,000",
             {"bare filters", "its own filters", "no filter", "ratio"});
  PrintRow({Time(times[0]), Time(times[1]), Time(times[2]), Ratio(times[1] / times[0])});
}

void TimeViews(const char *name, uint32_t kind) {
  constexpr uint64_t kKeys = 1000;
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  options.keys = kKeys;
  BloomFilter bf;
  Require(BloomFilterInitWithOptions(&bf, &options) == BLOOM_OK, "the filter is made");
  for (uint64_t key = 0; key < kKeys; ++key) BloomFilterInsertU64(&bf, key);
  if (kind == BLOOM_KIND_STATIC) BloomFilterFreeze(&bf);
  std::vector<uint8_t> bytes(BloomFilterSavedSize(&bf));
  BloomFilterSaveBuffer(&bf, bytes.data(), bytes.size());
  BloomFilterDestroy(&bf);

  const auto view = [&](uint32_t flags) -> Contestant {
    return {[&, flags] {
              BloomOpenOptions open{};
              open.struct_size = sizeof open;
              open.flags = flags;
              int found = 0;
              for (uint64_t key = 0; key < kKeys; ++key) {
                BloomFilterView(&bf, bytes.data(), bytes.size(), &open);
                found += BloomFilterIsExistU64(&bf, key);
                BloomFilterDestroy(&bf);
              }
              Require(found == int{kKeys}, "a view finds its keys");
            },
            kKeys};
  };
  const auto times = Race({view(BLOOM_FLAG_SKIP_CHECKSUM), view(0)}, 5);
  PrintRow({name, std::to_string(bytes.size()), Time(times[0]), Time(times[1])});
}

}  // namespace

static void BenchBare(size_t /*most_keys*/) {
  const std::unique_ptr<const leveldb::FilterPolicy> theirs(leveldb::NewBloomFilterPolicy(10));
  PrintTable("Bare filters at 1% / LevelDB's at 10 bits a key, hashing included",
             {"keys in a filter", "bytes", "rate", "build", "probe, absent", "probe, present"});
  for (size_t each = 10; each <= 100'000; each *= 10) RaceFilters(*theirs, each);
  RaceDatabases(*theirs);
  PrintTable("View a filter of 1,000 keys, probe it once and close it",
             {"kind", "bytes", "checksum skipped", "checksum verified"});
  TimeViews("blocked", BLOOM_KIND_BLOCKED);
  TimeViews("static", BLOOM_KIND_STATIC);
}

const Section kBare("bare", BenchBare);
