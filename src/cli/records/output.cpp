#include "records/output.h"

#include "system/descriptor.h"
#include "system/progress.h"

namespace bloomkit::cli {

size_t PrintSome(std::string_view text) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  if (is_terminal) Progress::Erase();
  return Transfer(STDOUT_FILENO, POLLOUT, "standard output",
                  [text] { return write(STDOUT_FILENO, text.data(), text.size()); });
}

void Print(std::string_view text) {
  while (!text.empty()) text.remove_prefix(PrintSome(text));
}

// Every record is copied, at one fixed size, and the next one overwrites whatever was not wanted.
// That avoids branches on lengths and answers, and saves a quarter of the time on short lines.
std::string_view Gather(const RecordBatch &batch, uint8_t wanted, Buffer &room) {
  room.Clear();
  const char *const text = batch.text.data();
  char *end = room.Reserve(batch.text.size());
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    const auto [start, size] = batch.records[i];
    std::memcpy(end, text + start, Buffer::kPaddingBytes);
    if (size > Buffer::kPaddingBytes) std::memcpy(end, text + start, size);
    end += size * static_cast<size_t>(batch.answers[i] == wanted);
  }
  return {room.begin(), end};
}

void PrintRecords(const RecordBatch &batch, uint8_t wanted, Buffer &room) {
  Print(batch.header);
  Print(Gather(batch, wanted, room));
}

}  // namespace bloomkit::cli
