// bloomkit.hpp: ownership, exceptions, and the same bits as the C calls give.
#include <atomic>
#include <bloomkit/bloomkit.hpp>

#include <functional>

extern "C" {
#include "support/support.h"
}

namespace {

using bloomkit::Bitset;
using bloomkit::Filter;
using bloomkit::KeyType;

template <class T>
constexpr bool kMoveOnly =
    std::is_nothrow_move_constructible_v<T> &&std::is_nothrow_move_assignable_v<T> &&
    !std::is_copy_constructible_v<T> && !std::is_copy_assignable_v<T>;
static_assert(kMoveOnly<Bitset> && kMoveOnly<Filter<int>> &&
              kMoveOnly<Filter<int, std::hash<int>>>);

constexpr int kKeys = 10000;  // a batch of several runs, the last one short
constexpr double kRate = 0.01;

// BLOOM_OK if the call throws nothing.
BloomStatus Thrown(const std::function<void()> &call) {
  try {
    call();
  } catch (const bloomkit::Error &error) {
    return error.status();
  } catch (const bloomkit::Overfull &) {
    return BLOOM_OVERFULL;
  }
  return BLOOM_OK;
}
#define assert_throws(expression, status) assert_status(Thrown([&] { (void)(expression); }), status)

std::string Saved(const BloomFilter *bf) {
  std::string bytes(static_cast<size_t>(BloomFilterSavedSize(bf)), 0);
  assert_ok(BloomFilterSaveBuffer(bf, bytes.data(), bytes.size()));
  return bytes;
}

std::string LittleEndian(int64_t value) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

template <class MakeKey>
auto Keys(MakeKey make_key, int first, int count) {
  std::vector<decltype(make_key(0))> keys;
  keys.reserve(static_cast<size_t>(count));
  for (int i = first; i < first + count; ++i) keys.push_back(make_key(i));
  return keys;
}

// Single calls and batches set the bits that C sets for bytes_of(key), and keep the rate.
template <class AnyFilter, class MakeKey, class BytesOf>
void CheckKeys(MakeKey make_key, BytesOf bytes_of) {
  AnyFilter singly(kKeys, kRate), batched(kKeys, kRate), from_c(kKeys, kRate);
  const auto keys = Keys(make_key, -kKeys / 2, kKeys);
  for (const auto &key : keys) {
    assert_ok(singly.set(key));
    const std::string &bytes = bytes_of(key);
    assert_ok(BloomFilterInsertBytes(from_c.handle(), bytes.data(), bytes.size()));
  }
  assert_ok(batched.set(keys));
  assert_true(Saved(singly.handle()) == Saved(from_c.handle()));
  assert_true(Saved(batched.handle()) == Saved(from_c.handle()));

  const auto probes = Keys(make_key, -kKeys / 2, 4 * kKeys);
  std::vector<uint8_t> found(probes.size(), 2);
  batched.test(probes, found);
  for (size_t i = 0; i < probes.size(); ++i) assert_int_equal(found[i], batched.test(probes[i]));
  assert_int_equal(std::count(found.begin(), found.begin() + kKeys, 1), kKeys);
  const auto false_positives = std::count(found.begin() + kKeys, found.end(), 1);
  assert_true(static_cast<double>(false_positives) < 1.25 * kRate * 3 * kKeys);
}

TEST(StringsAreTheirBytes) {
  CheckKeys<Filter<std::string>>(
      [](int i) { return i == 0 ? "" : std::string("\0\xff", 2) + std::to_string(i); },
      std::identity());

  Filter<std::string_view> views;
  Filter<const char *> pointers;
  views.set({"one", "two"});
  pointers.set({"one", "two"});
  assert_true(BloomFilterIsExist(views.handle(), "one") && views.test(std::string("two")));
  assert_true(Saved(views.handle()) == Saved(pointers.handle()));
}

TEST(IntegersAreTheirValues) {
  CheckKeys<Filter<uint64_t>>([](int i) { return static_cast<uint64_t>(i) << 40; },
                              [](uint64_t key) { return LittleEndian(static_cast<int64_t>(key)); });
  CheckKeys<Filter<int64_t>>([](int i) { return int64_t{i}; }, LittleEndian);
  CheckKeys<Filter<int>>([](int i) { return i; }, LittleEndian);

  Filter<char> letters;
  letters.set('\xe9');
  assert_true(BloomFilterIsExistU64(letters.handle(), 0xe9));
}

using Point = std::pair<int, int>;
struct X {
  int operator()(const Point &point) const { return point.first; }
};
struct Y {
  int operator()(const Point &point) { return point.second; }  // not const, on purpose
};

TEST(WeakFunctorsKeepTheRate) {
  CheckKeys<Filter<int, std::hash<int>>>(
      [](int i) { return i * 1024; },
      [](int key) { return LittleEndian(static_cast<int64_t>(std::hash<int>()(key))); });
  // Either functor alone has a few hundred results.
  CheckKeys<Filter<Point, X, Y>>(
      [](int i) { return Point(i / 200, i % 200); },
      [](Point key) { return LittleEndian(key.first) + LittleEndian(key.second); });
}

TEST(FunctorsKeepTheirState) {
  const auto scaled = [factor = 3](int key) { return key * factor; };
  Filter<int, decltype(scaled)> filter(100, kRate, scaled);
  filter.set(5);
  assert_true(BloomFilterIsExistU64(filter.handle(), 15));
}

template <class F>
constexpr bool kTakesTwoLiteralsAsOneKey = requires(F f) {
  f.test({"apple", "pear"});
}
|| requires(F f) { f.prefetch({"apple", "pear"}); }
|| requires(F f) { f.set_is_new({"apple", "pear"}); }
|| requires(F f) { f.remove({"apple", "pear"}); }
|| requires { F::test_in_each({}, {"apple", "pear"}, {}); };

using Names = std::pair<std::string, std::string>;
struct FirstLength {
  size_t operator()(const Names &names) const { return names.first.size(); }
};

TEST(TwoLiteralsAreNotTheEndsOfOneString) {
  static_assert(!kTakesTwoLiteralsAsOneKey<Filter<std::string>> &&
                !kTakesTwoLiteralsAsOneKey<Filter<std::string_view>> &&
                !kTakesTwoLiteralsAsOneKey<Filter<const char *>> &&
                !kTakesTwoLiteralsAsOneKey<Filter<std::string, std::hash<std::string>>>);
  static_assert(kTakesTwoLiteralsAsOneKey<Filter<Names, FirstLength>>);
  Filter<std::string> filter;
  filter.set({"apple", "pear"});
  assert_true(filter.test({"apple"}) && filter.test({"pears", 4}));
}

// In single calls and in batches, as the C calls take that text.
template <class Key>
void CheckType(KeyType type, Key key, const char *same, const char *other) {
  const std::array keys{key};
  std::array<uint8_t, 1> answer{};
  auto filter = Filter<Key>::make_cuckoo(100, 1e-9, type);
  assert_true(filter.key_type() == type);
  filter.prefetch(key);
  assert_true(filter.set_is_new(key));
  assert_true(BloomFilterIsExist(filter.handle(), same) &&
              !BloomFilterIsExist(filter.handle(), other));
  filter.remove(keys, answer);
  assert_true(answer[0] == 1 && !filter.test(key));
  filter.set(keys);
  assert_true(filter.test(key) && filter.remove(key));
  filter.set(key);
  filter.test(keys, answer);
  assert_int_equal(answer[0], 1);
}

TEST(KeyTypesActOnEachFormOfKey) {
  CheckType<std::string>(KeyType::casefold, "Ann@Example.com", "ANN@example.com", "ann");
  CheckType<std::string_view>(KeyType::ipv4, {"10.0.0.12", 8}, " 10.0.0.1", "10.0.0.12");
  CheckType<const char *>(KeyType::hex, "0xAB", "ab", "ac");
  CheckType<std::vector<uint8_t>>(KeyType::hex, {0xab, 0}, "ab00", "ab");
  CheckType<int>(KeyType::text, -5, "-5", "18446744073709551611");
  CheckType<int64_t>(KeyType::casefold, -5, "-5", "5");
  CheckType<int>(KeyType::u64, -5, "18446744073709551611", "5");
  CheckType<uint64_t>(KeyType::text, UINT64_MAX, "18446744073709551615", "-1");

  using Texts = Filter<std::string>;
  for (const Texts &filter :
       {Texts(KeyType::u64), Texts(10, kRate, KeyType::u64),
        Texts::make_window(10, kRate, KeyType::u64), Texts::make_static(kRate, KeyType::u64)}) {
    assert_true(filter.label() == "keys=u64");
  }
  assert_throws(Texts(KeyType{99}), BLOOM_INVALID_OPTIONS);
}

TEST(TextThatDoesNotParseStoresNothing) {
  Filter<std::string> filter(KeyType::u64);
  auto keys = Keys([](int i) { return std::to_string(i); }, 0, kKeys);
  keys.back() = std::string("7\0", 2);
  assert_throws(filter.set(keys), BLOOM_INVALID_KEY);
  assert_throws(filter.set(keys.back()), BLOOM_INVALID_KEY);
  assert_false(filter.test("7"));
  filter.set("7");
  assert_false(filter.test(keys.back()));
}

TEST(FieldsAreJoinedAsInC) {
  assert_true(bloomkit::join_fields({"a", "", "\xfe"}) == "a\xff\xff\xfe\xfe");
  assert_true(bloomkit::join_fields({"a", "b"}) == std::string("a\xff") + "b");
  assert_true(bloomkit::join_fields({"alone"}) == "alone");
  assert_throws(bloomkit::join_fields({}), BLOOM_INVALID_SIZE);
}

// Every third filter has the key.
template <class AnyFilter, class Key, class Make>
void CheckInEach(Key key, Make make) {
  std::vector<AnyFilter> filters;
  for (int i = 0; i < 300; ++i) {
    filters.push_back(make(i));
    if (i % 3 == 0) filters.back().set(key);
  }
  std::vector<uint8_t> results(filters.size(), 2);
  AnyFilter::test_in_each(filters, key, results);
  for (size_t i = 0; i < results.size(); ++i) assert_int_equal(results[i], i % 3 == 0);
  results.pop_back();
  assert_throws(AnyFilter::test_in_each(filters, key, results), BLOOM_BUFFER_TOO_SMALL);
}

TEST(OneKeyIsAskedOfManyFilters) {
  using Texts = Filter<std::string>;
  const auto type = [](int i) { return KeyType{static_cast<uint32_t>(i % 5)}; };
  CheckInEach<Texts>("12", [&](int i) { return Texts(10, kRate, type(i)); });
  CheckInEach<Texts>(std::string("1\0", 2), [](int) { return Texts(10, kRate); });
  for (const int key : {-12, 12}) {
    CheckInEach<Filter<int>>(key, [&](int i) { return Filter<int>(10, kRate, type(i)); });
  }
  CheckInEach<Filter<Point, X, Y>>(Point{1, 2}, [](int) { return Filter<Point, X, Y>(10, kRate); });
  using Scaled = Filter<int, std::function<int(int)>>;
  CheckInEach<Scaled>(5,
                      [](int i) { return Scaled(10, kRate, {[i](int key) { return key * i; }}); });
}

TEST(BareFiltersLieInSpans) {
  namespace bare = bloomkit::bare;
  const std::array hashes{bare::hash("a"), bare::hash(std::vector<uint8_t>{'b'})};
  std::vector<uint8_t> filter(bare::size(hashes.size(), 1e-6));
  bare::build(filter, hashes);
  assert_true(BloomBareIsExist(filter.data(), filter.size(), BloomBareHash("b", 1)));
  assert_true(bare::test(filter, bare::hash("a")) && !bare::test(filter, bare::hash("c")));

  std::vector<std::span<const uint8_t>> filters(300, filter);
  filters.back() = {};
  std::vector<uint8_t> results(filters.size(), 2);
  bare::test_in_each(filters, bare::hash("c"), results);
  assert_true(std::count(results.begin(), results.end(), 0) == 299 && results.back() == 1);
  assert_throws(bare::size(1, 0), BLOOM_INVALID_RATE);
  assert_throws(bare::size(UINT64_MAX, kRate), BLOOM_TOO_LARGE);
}

TEST(BitsetIsExact) {
  Bitset bits(100);
  bits.set(0);
  bits.set(std::vector<uint64_t>{64, 99, 99});
  bits.reset(64);
  assert_int_equal(bits.size(), 100);
  assert_int_equal(bits.count(), 2);
  assert_true(bits.test(0) && !bits.test(64) && !bits.test(100));
  std::vector<uint8_t> found(3);
  bits.test(std::vector<uint64_t>{99, 64, 0}, found);
  assert_true(found == (std::vector<uint8_t>{1, 0, 1}));
}

TEST(FailuresThrow) {
  Bitset bits(10);
  Filter<int> filter(10, kRate);
  std::array<uint8_t, 1> one_result{};
  assert_throws(Bitset(UINT64_MAX), BLOOM_TOO_LARGE);
  assert_throws(bits.set(10), BLOOM_OUT_OF_RANGE);
  assert_throws(bits.reset(10), BLOOM_OUT_OF_RANGE);
  assert_throws(bits.set(std::vector<uint64_t>{1, 10}), BLOOM_OUT_OF_RANGE);
  assert_throws(bits.test(std::vector<uint64_t>{1, 2}, one_result), BLOOM_BUFFER_TOO_SMALL);
  assert_int_equal(bits.count(), 0);
  assert_throws(Filter<int>(10, 1.0), BLOOM_INVALID_RATE);
  assert_throws(Filter<int>(BloomFilterOptions{}), BLOOM_INVALID_OPTIONS);
  assert_throws(filter.test(std::vector{1, 2}, one_result), BLOOM_BUFFER_TOO_SMALL);
  assert_throws(filter.merge(Filter<int>(kKeys, kRate)), BLOOM_INCOMPATIBLE);
  assert_throws(filter.set(std::span<const int>()), BLOOM_OK);
}

TEST(OverfullIsThrownOnceAllIsStored) {
  const auto keys = Keys([](int i) { return i; }, 0, kKeys);
  Filter<int> filter(kKeys / 4, kRate), merged(kKeys / 4, kRate);
  assert_throws(filter.set(keys), BLOOM_OVERFULL);
  assert_throws(filter.set(-1), BLOOM_OVERFULL);
  assert_throws(merged.merge(filter), BLOOM_OVERFULL);
  for (int key = -1; key < kKeys; ++key) assert_true(merged.test(key));

  filter.allow_overfull();
  assert_status(filter.set(-2), BLOOM_OVERFULL);
  assert_status(filter.set(keys), BLOOM_OVERFULL);
}

TEST(OptionsChooseTheKind) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = BLOOM_KIND_COUNTING;
  options.keys = 100;
  Filter<std::string> filter(options);
  filter.set("key");
  assert_ok(BloomFilterRemove(filter.handle(), "key"));
  assert_false(filter.test("key"));
}

template <class AnyFilter, class MakeKey>
void CheckIsNewAndRemove(MakeKey make_key) {
  const auto keys = Keys(make_key, 0, kKeys);
  auto filter = AnyFilter::make_cuckoo(2 * kKeys, 1e-8);
  assert_true(filter.set_is_new(keys.back()));
  assert_false(filter.set_is_new(keys.back()));
  std::vector<uint8_t> results(kKeys);
  assert_ok(filter.set_is_new(keys, results));
  assert_true(std::count(results.begin(), results.end(), 1) == kKeys - 1 && results.back() == 0);

  assert_true(filter.remove(keys[5000]));
  assert_false(filter.remove(keys[5000]));
  filter.remove(keys, results);
  assert_true(std::count(results.begin(), results.end(), 1) == kKeys - 1 && results[5000] == 0);
  assert_false(filter.test(keys[0]));
  assert_throws(AnyFilter(10, kRate).remove(keys[0]), BLOOM_UNSUPPORTED);
}

TEST(EachFormOfKeyIsNewAndIsRemoved) {
  CheckIsNewAndRemove<Filter<int>>([](int i) { return i; });
  CheckIsNewAndRemove<Filter<int64_t>>([](int i) { return int64_t{i}; });
  CheckIsNewAndRemove<Filter<std::string>>([](int i) { return std::to_string(i); });
  CheckIsNewAndRemove<Filter<Point, X, Y>>([](int i) { return Point{i, -i}; });
}

TEST(AStaticFilterAnswersOnceFrozen) {
  auto filter = Filter<int>::make_static(1e-6);
  std::vector<uint8_t> results(2);
  filter.set({1, 2});
  assert_throws(filter.test(std::vector{1, 3}, results), BLOOM_NOT_FROZEN);
  filter.freeze();
  assert_true(filter.test(1) && !filter.test(3));
  assert_throws(filter.set(3), BLOOM_READ_ONLY);
}

TEST(AWindowFilterForgets) {
  auto filter = Filter<int>::make_window(100, 1e-6);
  filter.advance(0);
  filter.set(1);
  filter.advance(100);
  assert_true(filter.test(1));
  filter.advance(200);
  assert_false(filter.test(1));
  assert_throws(filter.advance(0), BLOOM_TIME_WENT_BACK);
}

template <class Set, class Size>
void CheckShared(Size size) {
  const std::filesystem::path path = "wrapper.live";
  std::filesystem::remove(path);
  assert_throws(Set::open_shared(path), BLOOM_IO_ERROR);
  {
    Set writer = Set::open_shared(path, size);
    const Set reader = Set::open_shared(path);
    writer.set(7);
    writer.sync();
    assert_true(reader.test(7) && !reader.test(8));
  }
  std::filesystem::remove(path);
}

TEST(SharedFilesShowEachWrite) {
#if ATOMIC_LLONG_LOCK_FREE != 2
  skip();  // such a CPU cannot share between processes
#endif
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.keys = 100;
  CheckShared<Filter<int>>(&options);
  CheckShared<Bitset>(uint64_t{100});
}

template <class Set>
void CheckLabel(Set set) {
  set.set_label("users");
  assert_throws(set.set_label(std::string("a\0b", 3)), BLOOM_INVALID_LABEL);
  assert_throws(set.set_label("\n"), BLOOM_INVALID_LABEL);
  assert_true(set.label() == "users");
}

TEST(LabelsAreKept) {
  CheckLabel(Bitset(10));
  CheckLabel(Filter<int>(10, kRate));
}

TEST(RanksFollowAMovedBitset) {
  static_assert(kMoveOnly<bloomkit::Ranks> && !std::is_constructible_v<bloomkit::Ranks, Bitset>);
  using Numbers = std::vector<uint64_t>;
  Bitset bits(1000);
  bits.set(Numbers{3, 700});
  const bloomkit::Ranks ranks(bits);
  Bitset moved = std::move(bits);
  assert_true(ranks.rank(700) == 1 && ranks.select(1) == 700);
  Numbers results(2);
  ranks.rank(Numbers{3, 701}, results);
  assert_true((results == Numbers{0, 2}));
  ranks.select(Numbers{0, 2}, results);
  assert_true((results == Numbers{3, BITMAP_NONE}));
  assert_throws(ranks.rank(Numbers(3), results), BLOOM_BUFFER_TOO_SMALL);
  moved.resize(5000);
  moved.set(4000);
  assert_int_equal(ranks.select(2), 4000);
}

TEST(RoaringRoundTrips) {
  Bitset bits(1000);
  bits.set(700);
  for (const Bitset &back : {Bitset::from_roaring(bits.to_roaring(), 701),
                             Bitset::from_roaring64(bits.to_roaring64(), 701)}) {
    assert_true(back.size() == 701 && back.count() == 1 && back.test(700));
  }
  assert_throws(Bitset::from_roaring(bits.to_roaring(), 700), BLOOM_TOO_LARGE);
  assert_throws(Bitset::from_roaring(bits.to_roaring64(), 701), BLOOM_DAMAGED);
}

template <class Set>
void CheckMoves(Set first, Set second) {
  first.set(1);
  second.set(2);
  Set third = std::move(first);
  second = std::move(third);
  Set &same = second;
  second = std::move(same);
  assert_true(second.test(1) && !second.test(2));
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  assert_false(first.test(1) || third.test(1) || third.test(2));
  assert_throws(first.set(1), BLOOM_NULL_ARGUMENT);
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

TEST(MovesLeaveTheSourceEmpty) {
  CheckMoves(Bitset(10), Bitset(10));
  CheckMoves(Filter<int>(), Filter<int>());
}

TEST(FilesRoundTrip) {
  const std::filesystem::path path = u8"wrapper-\u00e9.bloom";
  Filter<Point, X, Y> points(100, kRate);
  points.set({1, 2});
  points.save(path);
  const auto loaded = Filter<Point, X, Y>::load(path);
  assert_true(loaded.test({1, 2}) && !loaded.test({2, 1}));
  assert_throws(Bitset::load(path), BLOOM_WRONG_KIND);

  Bitset bits(70);
  bits.set(69);
  bits.save(path);
  assert_true(BitmapIsEqual(Bitset::load(path).handle(), bits.handle()));
  assert_true(std::filesystem::remove(path));
}

TEST(FileErrorsNameTheFileAndTheCause) {
  std::string message;
  try {
    Filter<int>::load("absent.bloom");
  } catch (const bloomkit::Error &error) {
    assert_status(error.status(), BLOOM_IO_ERROR);
    message = error.what();
  }
  // Windows' ERROR_FILE_NOT_FOUND has the same number.
  const std::string expected = "absent.bloom: " + std::system_category().message(ENOENT);
  assert_string_equal(message.c_str(), expected.c_str());
}

}  // namespace
