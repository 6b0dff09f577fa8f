// The cuckoo filter beside the blocked one.
#include "subjects.h"

namespace {

// Clearing gives a large table's pages back. These keys touch them all again, and are then removed.
void Empty(Ours<Integers> &subject, const Integers &keys) {
  subject.Clear();
  const size_t some = keys.size() / 100;
  subject.Insert(keys, some);
  BloomFilterRemoveManyU64(&subject.filter, keys.data(), some, nullptr);
}

void RemoveAll(BloomFilter &filter, const Integers &keys, size_t batch) {
  BloomStatus status = BLOOM_OK;
  if (batch == 1) {
    for (const uint64_t key : keys) status |= BloomFilterRemoveU64(&filter, key);
  } else {
    status = BloomFilterRemoveManyU64(&filter, keys.data(), keys.size(), nullptr);
  }
  Require(status == BLOOM_OK, "all are removed");
}

void RaceCuckoo(const Workload<Integers> &workload, double rate, size_t batch) {
  const Integers &keys = workload.members;
  const auto count = static_cast<double>(keys.size());
  Ours<Integers> cuckoo(Options(keys.size(), rate, BLOOM_KIND_CUCKOO), batch);
  Ours<Integers> blocked(Options(keys.size(), rate), batch);
  std::vector<uint8_t> results(workload.queries.size());
  const auto insert = [&](Ours<Integers> &subject) { subject.Insert(keys, keys.size()); };
  const auto look_up = [&](const Ours<Integers> &subject) {
    return Contestant{[&] { subject.LookUp(workload.queries, results.size(), results.data()); },
                      static_cast<double>(results.size())};
  };

  const int repetitions = count > 1e7 ? 3 : 9;
  const auto writes = Race({{[&] { insert(cuckoo); }, count, [&] { Empty(cuckoo, keys); }},
                            {[&] { RemoveAll(cuckoo.filter, keys, batch); }, count,
                             [&] { cuckoo.Clear(), insert(cuckoo); }},
                            {[&] { insert(blocked); }, count, [&] { blocked.Clear(); }}},
                           repetitions);
  cuckoo.Clear();
  insert(cuckoo);
  const auto reads = Race({look_up(cuckoo), look_up(blocked)}, repetitions);
  look_up(cuckoo).run();
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i] < workload.is_member[i]) Require(false, "every member is found");
  }

  const auto beside = [](double ours, double theirs) {
    return Time(ours) + " (" + Ratio(ours / theirs) + ")";
  };
  PrintRow({Count(count), Format("%g", rate), batch == 1 ? "single" : "batch",
            Format("%.1f", cuckoo.bits() / count), Format("%.1f", blocked.bits() / count),
            beside(writes[0], writes[2]), beside(writes[1], writes[2]),
            beside(reads[0], reads[1])});
}

void BenchCuckoo(size_t most_keys) {
  PrintTable("Cuckoo filters, and how many times a blocked filter's insert or look-up each takes",
             {"keys", "rate", "calls", "bits a key", "blocked's", "insert", "remove", "look-up"});
  for (size_t count = 10'000; count <= most_keys; count *= 100) {
    const Workload<Integers> &workload = RandomIntegers(count);
    RaceCuckoo(workload, 0.01, SIZE_MAX);
    if (count != 1'000'000) continue;
    RaceCuckoo(workload, 0.01, 1);
    RaceCuckoo(workload, 1e-6, SIZE_MAX);
    RaceCuckoo(workload, 1e-12, SIZE_MAX);
  }
}

const Section kCuckoo("cuckoo", BenchCuckoo);

}  // namespace
