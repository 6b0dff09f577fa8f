// The example's filter policy in a real database.
#include <leveldb/db.h>

#include <atomic>
#include <memory>
#include <string>

#include "leveldb_policy.hpp"

extern "C" {
#include "support/support.h"
}

namespace {

constexpr int kKeys = 20000;
constexpr const char *kPath = "bare.leveldb";

// Shows that the database does ask the filters.
struct CountingPolicy : BarePolicy {
  using BarePolicy::BarePolicy;

  bool KeyMayMatch(const leveldb::Slice &key, const leveldb::Slice &filter) const override {
    const bool passes = BarePolicy::KeyMayMatch(key, filter);
    ++(passes ? passed : refused);
    return passes;
  }

  mutable std::atomic<int> passed = 0;
  mutable std::atomic<int> refused = 0;
};

std::unique_ptr<leveldb::DB> Open(const BarePolicy &policy) {
  leveldb::Options options;
  options.create_if_missing = true;
  options.filter_policy = &policy;
  options.write_buffer_size = 128 << 10;  // for many tables
  leveldb::DB *db = nullptr;
  assert_true(leveldb::DB::Open(options, kPath, &db).ok());
  return std::unique_ptr<leveldb::DB>(db);
}

// The database has the even ones.
std::string Key(int number) { return "user:" + std::to_string(number); }

void AssertFindsEveryKey(leveldb::DB &db) {
  std::string value;
  for (int i = 0; i < kKeys; ++i) {
    assert_true(db.Get({}, Key(2 * i), &value).ok());
    assert_true(value == std::to_string(i));
  }
}

void FillReopenAndCompact(const CountingPolicy &policy) {
  assert_true(leveldb::DestroyDB(kPath, {}).ok());
  auto db = Open(policy);
  for (int i = 0; i < kKeys; ++i) {
    assert_true(db->Put({}, Key(2 * i), "an older version, so that keys repeat").ok());
    assert_true(db->Put({}, Key(2 * i), std::to_string(i)).ok());
  }
  db.reset();
  db = Open(policy);
  AssertFindsEveryKey(*db);
  db->CompactRange(nullptr, nullptr);
  AssertFindsEveryKey(*db);

  policy.passed = policy.refused = 0;
  std::string value;
  for (int i = 0; i < kKeys; ++i) assert_true(db->Get({}, Key(2 * i + 1), &value).IsNotFound());
  db.reset();
  assert_true(leveldb::DestroyDB(kPath, {}).ok());
}

TEST(EveryKeyIsFoundAndAbsentOnesAreTurnedAway) {
  const CountingPolicy policy(0.01);
  FillReopenAndCompact(policy);
  assert_in_range(policy.passed, kKeys / 400, kKeys / 80);
  assert_true(policy.refused > kKeys * 9 / 10);
}

TEST(ARateThatCannotBeHadLosesNoKey) {
  const CountingPolicy policy(0);
  FillReopenAndCompact(policy);
  assert_int_equal(policy.refused, 0);
}

}  // namespace
