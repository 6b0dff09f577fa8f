#include "race.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

double Median(std::vector<double> &values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// A short run is repeated, so that its data is back in cache after the other contestants' turns.
double TakeTurn(const Contestant &contestant) {
  std::vector<double> times;
  const auto end = Clock::now() + 10ms;
  do {
    if (contestant.reset) contestant.reset();
    const auto start = Clock::now();
    contestant.run();
    benchmark::ClobberMemory();
    times.push_back(std::chrono::duration<double, std::nano>(Clock::now() - start).count());
  } while (Clock::now() < end);
  return Median(times) / contestant.items;
}

}  // namespace

std::vector<double> Race(const std::vector<Contestant> &contestants, int repetitions) {
  std::vector<std::vector<double>> turns(contestants.size());
  const auto start = Clock::now();
  for (int round = 1; round <= repetitions; ++round) {
    for (size_t i = 0; i < contestants.size(); ++i) turns[i].push_back(TakeTurn(contestants[i]));
    // Long runs vary least.
    const auto taken = Clock::now() - start;
    if ((round >= 2 && taken > 4s) || (round >= 3 && taken > 1s)) break;
  }
  std::vector<double> times(turns.size());
  std::ranges::transform(turns, times.begin(), Median);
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
