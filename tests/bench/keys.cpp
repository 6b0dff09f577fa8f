#include "keys.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <random>

#include "race.h"

namespace {

constexpr size_t kMostQueries = size_t{1} << 25;
constexpr size_t kStrangers = 20'000'000;
constexpr uint64_t kFirstStranger = uint64_t{1} << 40;

// From 35 to 90 bytes, and different for each number.
std::string Url(uint64_t number) {
  static constexpr std::array<std::string_view, 8> kParts{
      "news/",       "a/", "products/category/", "2024/11/",
      "en-us/docs/", "u/", "search/results/",    "wiki/"};
  uint64_t choices = Scramble(number);
  std::string url;
  url.reserve(96);
  url += "https://www.site";
  url += std::to_string(choices % 100'000);
  url += ".example/";
  choices >>= 20;
  for (uint64_t parts = 1 + choices % 3; parts > 0; --parts) url += kParts[(choices >>= 8) % 8];
  return url += std::to_string(number);
}

template <class Keys, class MakeKey>
Keys Range(uint64_t first, size_t count, const MakeKey &key) {
  Keys keys;
  for (size_t i = 0; i < count; ++i) keys.push_back(key(first + i));
  return keys;
}

template <class Keys, class MakeKey>
Workload<Keys> Generate(const std::string &name, size_t count, const MakeKey &key) {
  Workload<Keys> workload{
      name + ", " + Count(static_cast<double>(count)), Range<Keys>(0, count, key), {}, {}};
  for (size_t i = 0; i < std::min(count, kMostQueries); ++i) {
    const uint64_t number = Scramble(~i) % (2 * count);
    workload.queries.push_back(key(number));
    workload.is_member.push_back(number < count ? 1 : 0);
  }
  return workload;
}

}  // namespace

uint64_t Scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Workload<Integers> RandomIntegers(size_t count) {
  return Generate<Integers>("uint64", count, Scramble);
}

Workload<Strings> Urls(size_t count) { return Generate<Strings>("URLs", count, Url); }

Workload<Strings> DictionaryWords() {
  std::ifstream file("/usr/share/dict/american-english-insane");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word);) words.push_back(word);
  Require(!words.empty(), "wamerican-insane is installed");
  Workload<Strings> workload{"words", {}, {}, {}};
  for (size_t i = 0; i < words.size(); i += 2) workload.members.push_back(words[i]);
  std::vector<size_t> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(1));
  for (const size_t i : order) {
    workload.queries.push_back(words[i]);
    workload.is_member.push_back(i % 2 == 0 ? 1 : 0);
  }
  return workload;
}

template <>
const Integers &Strangers() {
  static const auto keys = Range<Integers>(kFirstStranger, kStrangers, Scramble);
  return keys;
}

template <>
const Strings &Strangers() {
  static const auto keys =
      Range<Strings>(kFirstStranger, kStrangers, [](uint64_t i) { return std::to_string(i); });
  return keys;
}
