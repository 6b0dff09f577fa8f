// Timing contestants side by side, and printing tables of the results.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

struct Contestant {
  std::function<void()> run;
  double items;                           // in one run
  std::function<void()> reset = nullptr;  // before each run, untimed
};

// Each contestant's median time for one item, in nanoseconds, over interleaved repetitions. A
// race stops early, after three if it has taken a second, or after two if it has taken four.
std::vector<double> Race(const std::vector<Contestant> &contestants, int repetitions = 7);

// Ends the run if the sides of a race did not do the same work.
void Require(bool condition, const std::string &what);

double GeometricMean(const std::vector<double> &ratios);

// Markdown, a row at a time.
void PrintTable(const std::string &title, const std::vector<std::string> &columns);
void PrintRow(const std::vector<std::string> &cells);
std::string Format(const char *format, double value);
inline std::string Time(double nanoseconds) { return Format("%.2f", nanoseconds); }
inline std::string Ratio(double ratio) { return Format("%.2fx", ratio); }
std::string Count(double count);  // as 1e6 or 3e5

// A part of the benchmark, which a file adds by defining one of these. They run in the order of
// their names, and none has a table for more than `most_keys`.
struct Section {
  using Run = void (*)(size_t most_keys);

  Section(const char *name, Run run) noexcept { All()[name] = run; }

  static std::map<std::string, Run> &All() {
    static std::map<std::string, Run> all;
    return all;
  }
};
