#include "output.h"

#include <climits>

#include "progress.h"

namespace bloomkit::cli {

void Output::RequireApartFrom(const FileStatus &file, const std::string &name) {
  if (IsSameFile(file, StatusOf(STDOUT_FILENO))) {
    throw Error(name, "standard output leads into this file too; send it to another");
  }
}

void Output::HideProgressIfLive(uint64_t input_size) {
  if (input_size == 0 && S_ISFIFO(StatusOf(STDOUT_FILENO).st_mode)) Progress::Disable();
}

void Output::Write(std::string_view text) const {
  if (is_terminal_ && !text.empty()) Progress::Erase();
  WriteAll(STDOUT_FILENO, name_, text);
}

// Every line is copied, at one fixed size, and the next covers what was not wanted of it. That
// spares the branches that no processor can predict.
void Output::WriteLines(const Batch &batch, uint8_t wanted) {
  if (batch.count == 0) return;
  const std::string_view last = batch.Line(batch.count - 1);
  const size_t room = static_cast<size_t>(last.data() - batch.text) + last.size();
  buffer_.resize(std::max(buffer_.size(), room + Batch::kPaddingBytes));
  char *end = buffer_.data();
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    const std::string_view line = batch.Line(i);
    std::memcpy(end, line.data(), Batch::kPaddingBytes);
    if (line.size() > Batch::kPaddingBytes) std::memcpy(end, line.data(), line.size());
    end += line.size() * static_cast<size_t>(batch.answers[i] == wanted);
  }
  if (!widened_) WidenPipe(STDOUT_FILENO);
  widened_ = true;
  Write({buffer_.data(), end});
}

void Output::WriteLinesInSteps(const Batch &batch, uint8_t wanted, size_t &done) const {
  std::string step;
  done = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != wanted) continue;
    const std::string_view line = batch.Line(i);
    if (step.size() + line.size() > PIPE_BUF) {
      Write(step);
      step.clear();
      done = i;
    }
    step += line;
  }
  Write(step);
  done = batch.count;
}

void Output::Sync() const {
  if (S_ISREG(StatusOf(STDOUT_FILENO).st_mode) && fsync(STDOUT_FILENO) != 0 && errno != EINVAL) {
    ThrowErrno(name_);
  }
}

}  // namespace bloomkit::cli
