#include "keys.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <map>
#include <numeric>
#include <random>

#include "race.h"

namespace {

constexpr size_t kMostQueries = size_t{1} << 23;
constexpr size_t kStrangers = 10'000'000;
constexpr uint64_t kFirstStranger = uint64_t{1} << 40;

constexpr size_t kLongestUrl = 96;

// From 35 to 90 bytes, and different for each number. It lasts until the next call.
std::string_view Url(uint64_t number) {
  static constexpr std::array<std::string_view, 8> kParts{
      "news/",       "a/", "products/category/", "2024/11/",
      "en-us/docs/", "u/", "search/results/",    "wiki/"};
  static std::array<char, kLongestUrl + 20> url;
  char *end = url.data();
  const auto add_text = [&](std::string_view text) { end = std::ranges::copy(text, end).out; };
  const auto add_number = [&](uint64_t value) { end = std::to_chars(end, end + 20, value).ptr; };
  uint64_t choices = Scramble(number);
  add_text("https://www.site");
  add_number(choices % 100'000);
  add_text(".example/");
  choices >>= 20;
  for (uint64_t parts = 1 + choices % 3; parts > 0; --parts) add_text(kParts[(choices >>= 8) % 8]);
  add_number(number);
  return {url.data(), end};
}

template <class Keys, class MakeKey>
Keys Range(uint64_t first, size_t count, const MakeKey &key) {
  Keys keys;
  if constexpr (std::is_same_v<Keys, Strings>) {
    keys.data.reserve(count * kLongestUrl);
    keys.offsets.reserve(count + 1);
  } else {
    keys.reserve(count);
  }
  for (size_t i = 0; i < count; ++i) keys.push_back(key(first + i));
  return keys;
}

template <class Keys, class MakeKey>
const Workload<Keys> &Generate(const std::string &name, size_t count, const MakeKey &key) {
  static std::map<size_t, Workload<Keys>> made;
  if (made.contains(count)) return made[count];
  Workload<Keys> &workload = made[count] = {
      name + ", " + Count(static_cast<double>(count)), Range<Keys>(0, count, key), {}, {}};
  for (size_t i = 0; i < std::min(count, kMostQueries); ++i) {
    const uint64_t number = Scramble(~i) % (2 * count);
    workload.queries.push_back(key(number));
    workload.is_member.push_back(number < count ? 1 : 0);
  }
  return workload;
}

Workload<Strings> ReadWords() {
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

}  // namespace

uint64_t Scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

const Workload<Integers> &RandomIntegers(size_t count) {
  return Generate<Integers>("uint64", count, Scramble);
}

const Workload<Strings> &Urls(size_t count) { return Generate<Strings>("URLs", count, Url); }

const Workload<Strings> &DictionaryWords() {
  static const Workload<Strings> words = ReadWords();
  return words;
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
