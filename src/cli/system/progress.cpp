#include "system/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

constexpr double kSecondsBetweenUpdates = 0.1;

bool enabled = isatty(STDERR_FILENO) != 0;
int columns_drawn = 0;

// A line that wrapped could not be drawn over.
size_t UsableColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1U : 79;
}

std::string Bar(double share) {
  constexpr size_t kWidth = 24;
  std::string bar(static_cast<size_t>(share * kWidth), '#');
  bar.resize(kWidth, '-');
  return '[' + bar + "] " + std::to_string(static_cast<int>(share * 100)) + "%  ";
}

std::string TimeLeftText(double seconds) {
  const uint64_t whole = static_cast<uint64_t>(seconds) + 1;
  if (whole < 60) return std::to_string(whole) + "s";
  if (whole < 3600) return std::to_string(whole / 60) + "m " + std::to_string(whole % 60) + "s";
  return std::to_string(whole / 3600) + "h " + std::to_string(whole / 60 % 60) + "m";
}

}  // namespace

void Progress::Show(uint64_t done_bytes) {
  if (!enabled || done_bytes == 0) return;
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (elapsed < next_update_) return;
  next_update_ = elapsed + kSecondsBetweenUpdates;

  const auto done = static_cast<double>(done_bytes);
  const auto total = static_cast<double>(total_);
  const double speed = done / elapsed;
  std::string line = SizeText(done_bytes) + "  " + SizeText(static_cast<uint64_t>(speed)) + "/s";
  if (done <= total) {
    line = Bar(done / total) + line + "  " + TimeLeftText((total - done) / speed) + " left";
  }
  line = line.substr(0, UsableColumns());
  std::fprintf(stderr, "\r%-*s", columns_drawn, line.c_str());
  columns_drawn = static_cast<int>(line.size());
}

void Progress::Erase() {
  if (columns_drawn > 0) std::fprintf(stderr, "\r%*s\r", columns_drawn, "");
  columns_drawn = 0;
}

void Progress::Disable() { enabled = false; }

}  // namespace bloomkit::cli
