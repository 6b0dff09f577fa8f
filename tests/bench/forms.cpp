// The same strings in each of the forms that a batch can take.
#include "subjects.h"

namespace {

// The keys of an Arrow array, as C strings and as slices of them.
struct Pointers {
  explicit Pointers(const Strings &keys) {
    for (size_t i = 0; i < keys.size(); ++i) (text += keys[i]) += '\0';
    for (size_t i = 0; i < keys.size(); ++i) {
      strs.push_back(text.data() + keys.offsets[i] + i);
      slices.push_back({strs.back(), keys[i].size()});
    }
  }

  std::string text;
  std::vector<const char *> strs;
  std::vector<BloomSlice> slices;
};

enum class Pointer { kSlice, kCString };

class OursByPointer : public Ours<Strings> {
 public:
  OursByPointer(const Workload<Strings> &workload, Pointer form)
      : Ours(Options(workload.members.size())),
        members_(workload.members),
        queries_(workload.queries),
        form_(form) {}

  void Insert(const Strings & /*members*/, size_t count) override {
    const BloomStatus status =
        form_ == Pointer::kSlice
            ? BloomFilterInsertManySlices(&filter, members_.slices.data(), count)
            : BloomFilterInsertManyStrings(&filter, members_.strs.data(), count);
    Require(status == BLOOM_OK, "inserts succeed");
  }

  void LookUp(const Strings & /*queries*/, size_t count, uint8_t *results) const override {
    if (form_ == Pointer::kSlice) {
      BloomFilterIsExistManySlices(&filter, queries_.slices.data(), count, results);
    } else {
      BloomFilterIsExistManyStrings(&filter, queries_.strs.data(), count, results);
    }
  }

 private:
  Pointers members_;
  Pointers queries_;
  Pointer form_;
};

void RaceForms(const Workload<Strings> &workload) {
  Ours<Strings> arrow(Options(workload.members.size()));
  OursByPointer slices(workload, Pointer::kSlice);
  OursByPointer strs(workload, Pointer::kCString);
  const auto times = RaceFilters<Strings>(workload, 0.01, {{&arrow}, {&slices}, {&strs}});
  const auto print = [&](const char *name, double Times::*time) {
    PrintRow({workload.name + name, Time(times[0].*time), Ratio(times[1].*time / times[0].*time),
              Ratio(times[2].*time / times[0].*time)});
  };
  print(", insert", &Times::insert);
  print(", look-up", &Times::look_up);
}

void BenchForms(size_t most_keys) {
  PrintTable("Forms of strings",
             {"work", "Arrow", "slices' time over it", "C strings' time over it"});
  RaceForms(DictionaryWords());
  RaceForms(Urls(most_keys / 100));
  RaceForms(Urls(most_keys / 4));
}

const Section kForms("forms", BenchForms);

}  // namespace
