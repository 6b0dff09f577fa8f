// The keys that the benchmarks use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

using Integers = std::vector<uint64_t>;

// In Arrow's layout.
struct Strings {
  std::string data;
  std::vector<uint64_t> offsets{0};

  size_t size() const { return offsets.size() - 1; }
  std::string_view operator[](size_t i) const {
    return {data.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  void push_back(std::string_view key) {
    data += key;
    offsets.push_back(data.size());
  }
};

template <class Keys>
struct Workload {
  std::string name;
  Keys members;
  Keys queries;                    // about half of them members, in no order
  std::vector<uint8_t> is_member;  // for each query
};

// A bijection that looks random.
uint64_t Scramble(uint64_t value);

// Each is made once, and kept for the sections that follow.
const Workload<Integers> &RandomIntegers(size_t count);
const Workload<Strings> &DictionaryWords();  // every other word is a member
const Workload<Strings> &Urls(size_t count);

// Keys that are in no workload, to measure rates with.
template <class Keys>
const Keys &Strangers();
