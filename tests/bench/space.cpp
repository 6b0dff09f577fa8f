// Every kind at 1%, side by side: its memory against its speed.
#include <algorithm>
#include <deque>

#include "subjects.h"

namespace {

// A filter that is made afresh for each run, so that growing and freezing count as inserting.
class Candidate {
 public:
  Candidate(const char *name, const BloomFilterOptions &options, const Workload<Integers> &workload)
      : name_(name), options_(options), workload_(workload), found_(workload.queries.size()) {}
  Candidate(const Candidate &) = delete;
  Candidate &operator=(const Candidate &) = delete;
  ~Candidate() { BloomFilterDestroy(&filter_); }

  Contestant Inserting() {
    return {[this] { InsertAll(); }, keys(), [this] { Start(); }};
  }

  Contestant LookingUp() {
    const auto look_up = [this] {
      BloomFilterIsExistManyU64(&filter_, workload_.queries.data(), found_.size(), found_.data());
    };
    return {look_up, static_cast<double>(found_.size())};
  }

  const std::string &name() const { return name_; }
  double bits_a_key() const {
    return 8 * static_cast<double>(BloomFilterByteSize(&filter_)) / keys();
  }

  void CheckAnswers() const {
    Require(
        std::equal(found_.begin(), found_.end(), workload_.is_member.begin(), std::greater_equal()),
        name_ + " misses no key");
  }

 private:
  double keys() const { return static_cast<double>(workload_.members.size()); }

  // A window is timed on a steady stream, so it gets one window's keys beforehand.
  void Start() {
    BloomFilterDestroy(&filter_);
    Require(BloomFilterInitWithOptions(&filter_, &options_) == BLOOM_OK, name_ + " is made");
    now_ = 0;
    if (options_.window > 0) InsertAll();
  }

  void InsertAll() {
    const size_t parts = std::max<size_t>(1, options_.window);
    const size_t count = workload_.members.size() / parts;
    for (size_t part = 0; part < parts; ++part) {
      if (options_.window > 0) BloomFilterAdvance(&filter_, ++now_);
      Require(
          BloomFilterInsertManyU64(&filter_, &workload_.members[part * count], count) == BLOOM_OK,
          name_ + " keeps its rate");
    }
    if (options_.kind == BLOOM_KIND_STATIC) {
      Require(BloomFilterFreeze(&filter_) == BLOOM_OK, "it freezes");
    }
  }

  std::string name_;
  BloomFilterOptions options_;
  const Workload<Integers> &workload_;
  std::vector<uint8_t> found_;
  BloomFilter filter_{};
  uint64_t now_ = 0;
};

void RaceAllKinds(const Workload<Integers> &workload) {
  const size_t keys = workload.members.size();
  BloomFilterOptions window = Options(0, 0.01, BLOOM_KIND_WINDOW);
  window.window = 4;
  std::deque<Candidate> all;
  all.emplace_back("blocked", Options(keys), workload);
  all.emplace_back("growing, no guess", Options(0, 0.01, BLOOM_KIND_GROWING), workload);
  all.emplace_back("growing, right guess", Options(keys, 0.01, BLOOM_KIND_GROWING), workload);
  all.emplace_back("window", window, workload);
  all.emplace_back("static", Options(0, 0.01, BLOOM_KIND_STATIC), workload);
  all.emplace_back("cuckoo", Options(keys, 0.01, BLOOM_KIND_CUCKOO), workload);
  all.emplace_back("counting", Options(keys, 0.01, BLOOM_KIND_COUNTING), workload);
  all.emplace_back("Parquet", Options(keys, 0.01, BLOOM_KIND_PARQUET), workload);
  std::vector<Contestant> inserts;
  std::vector<Contestant> look_ups;
  for (Candidate &candidate : all) {
    inserts.push_back(candidate.Inserting());
    look_ups.push_back(candidate.LookingUp());
  }
  const std::vector<double> insert = Race(inserts, 5);
  const std::vector<double> look_up = Race(look_ups, 5);
  PrintTable("Every kind at 1%, in batches of " + workload.name,
             {"kind", "bits a key", "insert, ns", "look-up, ns"});
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].CheckAnswers();
    PrintRow(
        {all[i].name(), Format("%.1f", all[i].bits_a_key()), Time(insert[i]), Time(look_up[i])});
  }
}

void BenchSpace(size_t most_keys) {
  for (size_t count = 1'000'000; count <= std::min<size_t>(most_keys, 10'000'000); count *= 10) {
    RaceAllKinds(RandomIntegers(count));
  }
}

const Section kSpace("space", BenchSpace);

}  // namespace
