#include "race.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  explicit Collector(size_t contestants) : seconds_(contestants) {}

  bool ReportContext(const Context & /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run> &runs) override {
    for (const Run &run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      seconds_[std::stoul(run.run_name.function_name)].push_back(
          run.real_accumulated_time / static_cast<double>(run.iterations));
    }
  }

  double MedianSeconds(size_t contestant) {
    std::vector<double> &seconds = seconds_[contestant];
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
  }

 private:
  std::vector<std::vector<double>> seconds_;
};

void Measure(benchmark::State &state, const Contestant *contestant) {
  while (state.KeepRunning()) {
    if (contestant->reset) contestant->reset();
    const auto start = std::chrono::steady_clock::now();
    contestant->run();
    benchmark::ClobberMemory();
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

}  // namespace

std::vector<double> Race(const std::vector<Contestant> &contestants, int repetitions) {
  for (size_t i = 0; i < contestants.size(); ++i) {
    benchmark::RegisterBenchmark(std::to_string(i).c_str(), Measure, &contestants[i])
        ->UseManualTime()
        ->MinTime(0.02)
        ->Repetitions(repetitions);
  }
  Collector collector(contestants.size());
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  std::vector<double> times;
  for (size_t i = 0; i < contestants.size(); ++i) {
    times.push_back(collector.MedianSeconds(i) * 1e9 / contestants[i].items);
  }
  return times;
}

void Require(bool condition, const std::string &what) {
  if (condition) return;
  std::fprintf(stderr, "bench: check failed: %s\n", what.c_str());
  std::exit(EXIT_FAILURE);
}

double GeometricMean(const std::vector<double> &ratios) {
  double sum = 0;
  for (const double ratio : ratios) sum += std::log(ratio);
  return std::exp(sum / static_cast<double>(ratios.size()));
}

void PrintTable(const std::string &title, const std::vector<std::string> &columns) {
  std::printf("\n### %s\n\n", title.c_str());
  PrintRow(columns);
  PrintRow(std::vector<std::string>(columns.size(), "---"));
}

void PrintRow(const std::vector<std::string> &cells) {
  for (const std::string &cell : cells) std::printf("| %s ", cell.c_str());
  std::puts("|");
  std::fflush(stdout);
}

std::string Format(const char *format, double value) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

std::string Count(double count) {
  const double exponent = std::floor(std::log10(count) + 1e-9);
  return Format("%.2g", count / std::pow(10, exponent)) + Format("e%.0f", exponent);
}
