// bloomkit beside its peers: bench [SECTION...] [--most-keys N]
#include <bloomkit/bloom.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "race.h"

int main(int argc, char **argv) try {
  const auto &sections = Section::All();
  std::vector<std::string> chosen;
  double most_keys = 1e8;
  CLI::App app("bloomkit beside its peers");
  app.add_option("sections", chosen, "What to run; all by default")->check(CLI::IsMember(sections));
  app.add_option("--most-keys", most_keys, "Leave out larger cells")->check(CLI::Range(1e6, 1e8));
  CLI11_PARSE(app, argc, argv);
  Require(*BENCH_KERNEL == '\0' || BloomKernelSelect(BENCH_KERNEL) == BLOOM_OK,
          "this CPU has the kernel " BENCH_KERNEL);

  std::printf("Kernel %s. Times are medians, in ns for each item unless said.\n",
              BloomKernelName());
  for (const auto &[name, run] : sections) {
    if (!chosen.empty() && std::ranges::count(chosen, name) == 0) continue;
    const auto start = std::chrono::steady_clock::now();
    run(static_cast<size_t>(most_keys));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::fprintf(stderr, "(%s took %.0f s)\n", name.c_str(), taken.count());
  }
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
