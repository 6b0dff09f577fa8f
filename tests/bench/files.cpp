// Saving, loading and mapping, against the system calls alone. The files go in the working folder.
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "huge_pages.h"
#include "subjects.h"

namespace {

constexpr const char *kOurPath = "bench-filter.tmp";
constexpr const char *kPlainPath = "bench-plain.tmp";

template <class Transfer>
void MoveAll(const char *path, int flags, char *bytes, size_t size, const Transfer &transfer) {
  const int file = open(path, flags, 0666);
  for (size_t done = 0; done < size;) {
    const ssize_t moved = transfer(file, bytes + done, size - done);
    Require(moved > 0, "plain input and output work");
    done += static_cast<size_t>(moved);
  }
  Require(flags == O_RDONLY || fsync(file) == 0, "fsync works");
  close(file);
}

double PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void PrintMilliseconds(const std::string &work, const std::string &against, double ours,
                       double theirs) {
  PrintRow({work, Format("%.0f ms", ours / 1e6), against, Format("%.0f ms", theirs / 1e6),
            Ratio(theirs / ours)});
}

void RaceSaving(const BloomFilter &filter) {
  std::string bytes(BloomFilterSavedSize(&filter), '\0');
  BloomFilterSaveBuffer(&filter, bytes.data(), bytes.size());
  const auto ours = [&] { Require(BloomFilterSave(&filter, kOurPath) == BLOOM_OK, "it is saved"); };
  const auto plain = [&] {
    MoveAll(kPlainPath, O_WRONLY | O_CREAT, bytes.data(), bytes.size(), write);
  };
  const auto times =
      Race({{ours, 1, [] { unlink(kOurPath); }}, {plain, 1, [] { unlink(kPlainPath); }}}, 5);
  PrintMilliseconds("save", "write and fsync", times[0], times[1]);
}

void RaceLoading(size_t size, double table_bytes) {
  BloomFilter loaded{};
  const auto ours = [&] {
    Require(BloomFilterLoad(&loaded, kOurPath) == BLOOM_OK, "it is loaded");
  };
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const double before = PeakResidentBytes();
  ours();
  const double peak = PeakResidentBytes() - before;

  std::unique_ptr<void, void (*)(void *)> memory(nullptr, std::free);
  const auto plain = [&] {
    memory.reset(AllocateHuge(size));
    MoveAll(kPlainPath, O_RDONLY, static_cast<char *>(memory.get()), size, read);
  };
  const auto times =
      Race({{ours, 1, [&] { BloomFilterDestroy(&loaded); }}, {plain, 1, [&] { memory.reset(); }}});
  BloomFilterDestroy(&loaded);
  PrintMilliseconds("load, cached", "read into new huge pages", times[0], times[1]);
  PrintRow({"load, peak memory", Format("%.1f MB", peak / 1e6), "the table",
            Format("%.1f MB", table_bytes / 1e6), Format("%.3fx", table_bytes / peak)});
}

void RaceMapping(const BloomFilter &heap, const Integers &queries) {
  BloomFilter mapped{};
  BloomOpenOptions unchecked{};
  unchecked.struct_size = sizeof unchecked;
  unchecked.flags = BLOOM_FLAG_SKIP_CHECKSUM;
  const auto map = [&](const BloomOpenOptions *options) -> Contestant {
    return {[&, options] {
              Require(BloomFilterMap(&mapped, kOurPath, options) == BLOOM_OK, "it is mapped");
            },
            1, [&] { BloomFilterDestroy(&mapped); }};
  };
  const auto opening = Race({map(&unchecked), map(nullptr)}, 3);
  PrintRow({"map, skipping the checksum", Format("%.3f ms", opening[0] / 1e6), "verifying it",
            Format("%.0f ms", opening[1] / 1e6), ""});

  std::vector<uint8_t> first(queries.size());
  std::vector<uint8_t> second(queries.size());
  const auto look_up = [&](const BloomFilter *filter, uint8_t *results) -> Contestant {
    return {[&, filter, results] {
              BloomFilterIsExistManyU64(filter, queries.data(), queries.size(), results);
            },
            static_cast<double>(queries.size())};
  };
  const auto times = Race({look_up(&mapped, first.data()), look_up(&heap, second.data())});
  Require(first == second, "the mapping answers as the heap does");
  PrintRow({"batch look-up, warm mapping", Time(times[0]) + " ns", "on the heap",
            Time(times[1]) + " ns", Ratio(times[1] / times[0])});
  BloomFilterDestroy(&mapped);
}

}  // namespace

static void BenchFiles(size_t most_keys) {
  BloomFilterOptions options = Options(0);
  options.max_bytes = 10 * most_keys;
  Ours<Integers> ours(options);
  const Workload<Integers> &workload = RandomIntegers(most_keys / 10);
  ours.Insert(workload.members, workload.members.size());
  PrintTable(Format("A file of %.0f MB", ours.bits() / 8e6),
             {"work", "ours", "against", "theirs", "ratio"});
  RaceSaving(ours.filter);
  RaceLoading(BloomFilterSavedSize(&ours.filter), ours.bits() / 8);
  RaceMapping(ours.filter, workload.queries);
  unlink(kOurPath);
  unlink(kPlainPath);
}

const Section kFiles("files", BenchFiles);
