// Our filters and the peers', behind one interface.
#pragma once

#include <bloomkit/bloom.h>

#include <memory>

#include "keys.h"
#include "race.h"

template <class Keys>
class Subject {
 public:
  virtual ~Subject() = default;
  virtual std::string name() const = 0;
  virtual double bits() const = 0;
  virtual void Clear() = 0;
  // These take the first `count` keys.
  virtual void Insert(const Keys &keys, size_t count) = 0;
  virtual void LookUp(const Keys &keys, size_t count, uint8_t *results) const = 0;
  // Makes an empty filter ready for the first `queries` of the workload.
  virtual void Fill(const Workload<Keys> &workload, size_t /*queries*/) {
    Insert(workload.members, workload.members.size());
  }
};

// Through the shared library, in calls of `batch` keys; 1 means the single-key calls.
template <class Keys>
class Ours : public Subject<Keys> {
 public:
  explicit Ours(const BloomFilterOptions &options, size_t batch = SIZE_MAX);
  Ours(const Ours &) = delete;
  Ours &operator=(const Ours &) = delete;
  ~Ours() override { BloomFilterDestroy(&filter); }

  std::string name() const override { return "bloomkit"; }
  double bits() const override { return 8 * static_cast<double>(BloomFilterByteSize(&filter)); }
  void Clear() override;
  void Insert(const Keys &keys, size_t count) override;
  void LookUp(const Keys &keys, size_t count, uint8_t *results) const override;

  BloomFilter filter{};

 private:
  size_t batch_;
};

BloomFilterOptions Options(size_t keys, double rate = 0.01, uint32_t kind = BLOOM_KIND_BLOCKED);

template <class Keys>
std::unique_ptr<Subject<Keys>> MakeLibbloom(size_t keys, double rate);

// Boost.Bloom takes pages from std::allocator, so small ones unless it is given another.
enum class Pages { kStock, kHuge };

// Its bulk calls win where they can overlap cache misses, and a plain inlined loop where not.
enum class Calls { kBulk, kLoop };

template <class Keys>
struct BoostSubject : Subject<Keys> {
  Calls calls = Calls::kBulk;
};

template <class Keys>
using BoostMaker = std::unique_ptr<BoostSubject<Keys>> (*)(size_t keys, double rate, Pages pages);

// The configurations of Boost.Bloom that are worth trying and need at most `most_bits`.
template <class Keys>
std::vector<BoostMaker<Keys>> BoostConfigurations(size_t keys, double rate, double most_bits);

struct Times {
  double insert;
  double look_up;
};

template <class Keys>
struct Entry {
  Subject<Keys> *subject;
  // It may be timed on a sample of the keys, in a table made for all of them.
  size_t sample = SIZE_MAX;
};

// Races inserts into empty filters, then look-ups in full ones, and checks the answers.
template <class Keys>
std::vector<Times> RaceFilters(const Workload<Keys> &workload, double rate,
                               const std::vector<Entry<Keys>> &entries, int repetitions = 7);

template <class Keys>
double MeasureRate(const Subject<Keys> &subject);

inline constexpr size_t kSlowSample = 2'000'000;
// For a blocked table, whose inserts take as long however full it is.
inline constexpr size_t kBlockedSample = 8'000'000;
