#include "output.h"

#include <climits>

#include "progress.h"

namespace bloomkit::cli {

void Output::RequireApartFrom(const FileStatus &file, const std::string &name) {
  if (IsSameFile(file, StatusOf(STDOUT_FILENO))) {
    throw Error(name, "standard output leads into this file too; send it to another");
  }
}

void Output::Write(std::string_view text) const {
  if (is_terminal_ && !text.empty()) Progress::Erase();
  WriteAll(STDOUT_FILENO, name_, text);
}

void Output::Flush() {
  Write(pending_);
  pending_.clear();
}

void Output::WriteLines(const Batch &batch, uint8_t wanted) {
  constexpr size_t kWorthItsOwnWrite = size_t{64} << 10;
  std::string_view run;  // of neighbouring lines
  const auto end_run = [&] {
    if (run.size() < kWorthItsOwnWrite) {
      pending_ += run;
    } else {
      Flush();
      Write(run);
    }
  };
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != wanted) continue;
    const std::string_view line = batch.Line(i);
    if (line.data() == run.data() + run.size()) {
      run = {run.data(), run.size() + line.size()};
    } else {
      end_run();
      run = line;
    }
  }
  end_run();
  Flush();
}

void Output::WriteLinesInSteps(const Batch &batch, uint8_t wanted, size_t &done) {
  done = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != wanted) continue;
    const std::string_view line = batch.Line(i);
    if (pending_.size() + line.size() > PIPE_BUF) {
      Flush();
      done = i;
    }
    pending_ += line;
  }
  Flush();
  done = batch.count;
}

void Output::Sync() const {
  if (S_ISREG(StatusOf(STDOUT_FILENO).st_mode) && fsync(STDOUT_FILENO) != 0 && errno != EINVAL) {
    ThrowErrno(name_);
  }
}

}  // namespace bloomkit::cli
