// Bare filters as LevelDB's filter policy. The policy must outlive the database:
//
//   const BarePolicy policy(0.01);
//   leveldb::Options options;
//   options.filter_policy = &policy;
//
// LevelDB's own build leaves out type information, so a file that derives from its classes links
// only if it is compiled without that too:
//
//   c++ -std=c++20 -fno-rtti program.cpp $(pkg-config --cflags --libs bloom) -lleveldb
#pragma once

#include <bloomkit/bloom.h>
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

#include <string>
#include <vector>

class BarePolicy : public leveldb::FilterPolicy {
 public:
  explicit BarePolicy(double rate) : rate_(rate) {}

  // LevelDB keeps this with each table, and ignores filters that have another name.
  const char *Name() const override { return "bloomkit.Bare"; }

  // Appends a filter of the keys to `filters`.
  void CreateFilter(const leveldb::Slice *keys, int count, std::string *filters) const override {
    std::vector<uint64_t> hashes(static_cast<size_t>(count));
    for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = Hash(keys[i]);
    const size_t start = filters->size();
    // A rate that cannot be had gives a size of 0, which LevelDB may take for a filter of no keys.
    // One byte lets every key pass.
    const size_t size = BloomBareSize(hashes.size(), rate_);
    filters->resize(start + (size > 0 ? size : 1));
    BloomBareBuild(filters->data() + start, filters->size() - start, hashes.data(), hashes.size());
  }

  bool KeyMayMatch(const leveldb::Slice &key, const leveldb::Slice &filter) const override {
    return BloomBareIsExist(filter.data(), filter.size(), Hash(key)) != 0;
  }

 private:
  static uint64_t Hash(const leveldb::Slice &key) { return BloomBareHash(key.data(), key.size()); }

  double rate_;
};
