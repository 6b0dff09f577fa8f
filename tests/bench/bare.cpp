// Bare filters against LevelDB's own, alone and in a database.
#include <bloomkit/bare.h>
#include <leveldb/db.h>

#include <array>
#include <memory>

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
  const auto probe = [&](size_t side, const KeySet &asked, size_t &found) -> Contestant {
    return {[&, side] {
              size_t count = 0;
              for (size_t first = 0, filter = 0; first < kKeys; first += each, ++filter) {
                const leveldb::Slice other(&filters[1][filter * their_size], their_size);
                const char *const ours = &filters[0][filter * size];
                for (size_t i = first; i < first + each; ++i) {
                  const leveldb::Slice &key = asked.keys[i];
                  const bool passes = side == 0 ? BloomBareIsExist(ours, size, HashOf(key)) != 0
                                                : theirs.KeyMayMatch(key, other);
                  count += passes ? 1 : 0;
                }
              }
              found = count;
            },
            kKeys};
  };
  const auto probes = Race({probe(0, strangers, hits[0]), probe(1, strangers, hits[1]),
                            probe(0, members, hits[2]), probe(1, members, hits[3])},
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

}  // namespace

static void BenchBare(size_t /*most_keys*/) {
  const std::unique_ptr<const leveldb::FilterPolicy> theirs(leveldb::NewBloomFilterPolicy(10));
  PrintTable("Bare filters at 1% / LevelDB's at 10 bits a key, hashing included",
             {"keys in a filter", "bytes", "rate", "build", "probe, absent", "probe, present"});
  for (size_t each = 10; each <= 100'000; each *= 10) RaceFilters(*theirs, each);
  RaceDatabases(*theirs);
}

const Section kBare("bare", BenchBare);
