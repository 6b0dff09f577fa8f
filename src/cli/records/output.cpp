#include "records/output.h"

#include "system/progress.h"

namespace bloomkit::cli {

void Output::HideProgressIfLive(uint64_t input_size) {
  if (input_size == 0 && S_ISFIFO(StatusOf(STDOUT_FILENO).st_mode)) Progress::Disable();
}

void Output::Write(std::string_view text) const {
  while (!text.empty()) text.remove_prefix(WriteSome(text));
}

size_t Output::WriteSome(std::string_view text) const {
  if (is_terminal_) Progress::Erase();
  return Transfer(STDOUT_FILENO, POLLOUT, name_,
                  [text] { return write(STDOUT_FILENO, text.data(), text.size()); });
}

// Every record is copied, at one fixed size, and the next one overwrites whatever was not wanted.
// That avoids branches on lengths and answers, and saves a quarter of the time on short lines.
std::string_view Output::Gather(const RecordBatch &batch, uint8_t wanted) {
  buffer_.resize(std::max(buffer_.size(), batch.text.size() + Buffer::kPaddingBytes));
  const char *const text = batch.text.data();
  char *end = buffer_.data();
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    const auto [start, size] = batch.records[i];
    std::memcpy(end, text + start, Buffer::kPaddingBytes);
    if (size > Buffer::kPaddingBytes) std::memcpy(end, text + start, size);
    end += size * static_cast<size_t>(batch.answers[i] == wanted);
  }
  return {buffer_.data(), end};
}

void Output::WriteRecords(const RecordBatch &batch, uint8_t wanted) {
  if (!std::exchange(widened_, true)) WidenPipe(STDOUT_FILENO);
  Write(batch.header);
  Write(Gather(batch, wanted));
}

void Output::Sync() const {
  if (S_ISREG(StatusOf(STDOUT_FILENO).st_mode) && fsync(STDOUT_FILENO) != 0 && errno != EINVAL) {
    ThrowErrno(name_);
  }
}

}  // namespace bloomkit::cli
