// Boost.Bloom through its bulk calls and in plain loops, in the configurations that compete for
// fastest.
#include "boost_bloom.h"

#include <boost/iterator/iterator_facade.hpp>

namespace {

using boost::bloom::block;
using boost::bloom::fast_multiblock32;
using boost::bloom::fast_multiblock64;

// Reads the same Arrow arrays that we do.
class StringIterator
    : public boost::iterator_facade<StringIterator, std::string_view,
                                    std::random_access_iterator_tag, std::string_view> {
 public:
  StringIterator() = default;
  StringIterator(const Strings &keys, size_t i)
      : data_(keys.data.data()), offset_(&keys.offsets[i]) {}

  std::string_view dereference() const { return {data_ + offset_[0], offset_[1] - offset_[0]}; }
  bool equal(const StringIterator &other) const { return offset_ == other.offset_; }
  ptrdiff_t distance_to(const StringIterator &other) const { return other.offset_ - offset_; }
  void increment() { ++offset_; }
  void decrement() { --offset_; }
  void advance(ptrdiff_t steps) { offset_ += steps; }

 private:
  const char *data_ = nullptr;
  const uint64_t *offset_ = nullptr;
};

// Boost falls back on one key at a time for anything less.
static_assert(std::forward_iterator<StringIterator>);

const uint64_t *At(const Integers &keys, size_t i) { return keys.data() + i; }
StringIterator At(const Strings &keys, size_t i) { return {keys, i}; }

// With a stride of 1, blocks overlap: that saves memory, but they straddle cache lines.
template <class Keys, class Hash, size_t kRounds, size_t kStride, class Subfilter>
class Boost : public BoostSubject<Keys> {
 public:
  using Key = std::remove_cvref_t<decltype(Keys{}[0])>;
  using Filter =
      boost::bloom::filter<Key, kRounds, Subfilter, kStride, Hash, PageAllocator<unsigned char>>;

  Boost(size_t keys, double rate, Pages pages)
      : filter_(keys, rate, Hash{}, PageAllocator<unsigned char>(pages)) {}

  static std::unique_ptr<BoostSubject<Keys>> Make(size_t keys, double rate, Pages pages) {
    return std::make_unique<Boost>(keys, rate, pages);
  }

  std::string name() const override {
    constexpr size_t kBits = Subfilter::k;
    const char *layout = std::is_same_v<Subfilter, fast_multiblock32<kBits>>   ? "fm32"
                         : std::is_same_v<Subfilter, fast_multiblock64<kBits>> ? "fm64"
                                                                               : "block";
    return (kRounds > 1 ? std::to_string(kRounds) + " x " : "") + layout + "/" +
           std::to_string(kBits) + (kStride == 1 ? " stride 1" : "") +
           (std::is_same_v<Hash, Xxh3> ? " XXH3" : "") +
           (this->calls == Calls::kBulk ? ", bulk" : ", loop");
  }

  double bits() const override { return static_cast<double>(filter_.capacity()); }
  void Clear() override { filter_.clear(); }
  void Insert(const Keys &keys, size_t count) override {
    if (this->calls == Calls::kLoop) return InsertInLoop(At(keys, 0), At(keys, count));
    filter_.insert(At(keys, 0), At(keys, count));
  }

  void LookUp(const Keys &keys, size_t count, uint8_t *results) const override {
    if (this->calls == Calls::kLoop) return LookUpInLoop(At(keys, 0), At(keys, count), results);
    filter_.may_contain(At(keys, 0), At(keys, count),
                        [results](const Key &, bool found) mutable { *results++ = found ? 1 : 0; });
  }

 private:
  // As a local variable, the filter keeps its fields in registers.
  template <class Iterator>
  [[gnu::flatten, gnu::noinline]] void InsertInLoop(Iterator key, Iterator end) {
    Filter filter = std::move(filter_);
    for (; key != end; ++key) filter.insert(*key);
    filter_ = std::move(filter);
  }

  template <class Iterator>
  [[gnu::flatten, gnu::noinline]] void LookUpInLoop(Iterator key, Iterator end,
                                                    uint8_t *results) const {
    Filter filter = std::move(filter_);
    for (; key != end; ++key) *results++ = filter.may_contain(*key) ? 1 : 0;
    filter_ = std::move(filter);
  }

  mutable Filter filter_;
};

template <class Keys>
struct Shortlist {
  size_t keys;
  double rate;
  double most_bits;
  std::vector<BoostMaker<Keys>> makers;

  template <class Hash, size_t kRounds, size_t kStride, class... Subfilters>
  void Add() {
    const auto add = [&]<class Candidate>(Candidate * /*type*/) {
      const auto bits = static_cast<double>(Candidate::Filter::capacity_for(keys, rate));
      if (bits <= most_bits) makers.push_back(Candidate::Make);
    };
    (add(static_cast<Boost<Keys, Hash, kRounds, kStride, Subfilters> *>(nullptr)), ...);
  }

  template <class Hash>
  void AddAll() {
    if (rate > 1e-3) {
      return Add<Hash, 1, 0, block<uint64_t, 2>, block<uint64_t, 3>, block<uint64_t, 4>,
                 fast_multiblock32<5>, fast_multiblock32<8>, fast_multiblock64<8>>();
    }
    Add<Hash, 1, 0, fast_multiblock32<12>, fast_multiblock32<16>, fast_multiblock64<8>>();
    Add<Hash, 1, 1, fast_multiblock32<8>, fast_multiblock64<12>, fast_multiblock64<16>>();
    Add<Hash, 2, 0, fast_multiblock64<8>>();
    Add<Hash, 2, 1, fast_multiblock32<8>>();
  }
};

}  // namespace

template <class Keys>
std::vector<BoostMaker<Keys>> BoostConfigurations(size_t keys, double rate, double most_bits) {
  Shortlist<Keys> shortlist{keys, rate, most_bits, {}};
  if constexpr (std::is_same_v<Keys, Strings>) {
    shortlist.template AddAll<boost::hash<std::string_view>>();
    shortlist.template AddAll<Xxh3>();
  } else {
    shortlist.template AddAll<boost::hash<uint64_t>>();
  }
  Require(!shortlist.makers.empty(), "some setting of Boost fits in our memory");
  return shortlist.makers;
}

template std::vector<BoostMaker<Integers>> BoostConfigurations(size_t, double, double);
template std::vector<BoostMaker<Strings>> BoostConfigurations(size_t, double, double);
