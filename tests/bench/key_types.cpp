// What folding case costs, against a filter with no key type.
#include "subjects.h"

namespace {

void RaceFolding(const Workload<Strings> &workload) {
  BloomFilterOptions options = Options(workload.members.size());
  Ours<Strings> plain(options);
  Ours<Strings> plain_single(options, 1);
  options.key_type = BLOOM_KEYS_CASEFOLD;
  Ours<Strings> folded(options);
  Ours<Strings> folded_single(options, 1);
  // Folding makes members of other words, so the rate is no check here.
  const auto times =
      RaceFilters<Strings>(workload, 1, {{&plain}, {&folded}, {&plain_single}, {&folded_single}});
  const auto print = [&](const char *name, double Times::*time) {
    PrintRow({workload.name + name, Time(times[0].*time), Ratio(times[1].*time / times[0].*time),
              Time(times[2].*time), Ratio(times[3].*time / times[2].*time)});
  };
  print(", insert", &Times::insert);
  print(", look-up", &Times::look_up);
}

void BenchKeyTypes(size_t most_keys) {
  PrintTable("Folding case", {"work", "untyped batch", "casefold's time over it", "untyped single",
                              "casefold's time over it"});
  RaceFolding(DictionaryWords());
  RaceFolding(Urls(most_keys / 100));
}

const Section kKeyTypes("key-types", BenchKeyTypes);

}  // namespace
