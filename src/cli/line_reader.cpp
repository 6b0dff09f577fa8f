#include "line_reader.h"

#include "encoding.h"
#include "line_feeds.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// Small enough that lines are still in the cache when they are hashed and printed.
constexpr size_t kReadBytes = size_t{256} << 10;

// The longest unfinished line: a mark, a key and a CR.
constexpr size_t kMaxLineBytes = kByteOrderMark.size() + LineReader::kMaxKeyBytes + 1;

// A NUL, or the first byte of any byte-order mark.
bool IsUnusualStart(char byte) { return static_cast<uint8_t>(byte - 1) >= 0xEE; }

}  // namespace

// The buffer is left uninitialised, so that only long lines make much of it take memory.
LineReader::LineReader(const Input &input)
    : input_(input),
      progress_(input.size()),
      buffer_(new char[kMaxLineBytes + kReadBytes + Batch::kPaddingBytes]),
      batch_(new Batch),
      next_(buffer_.get()),
      whole_end_(next_),
      end_(next_) {
  batch_->source = input.name();
}

Batch *LineReader::Next() {
  batch_->first_line = lines_ + 1;
  if (next_ == whole_end_ && !Fill()) return nullptr;
  batch_->text = next_;
  Split();
  return batch_.get();
}

// Reads until the buffer has a whole line. Returns false if there is none left.
bool LineReader::Fill() {
  if (ended_) return false;
  const auto kept = static_cast<size_t>(end_ - next_);
  std::memmove(buffer_.get(), next_, kept);
  batch_->text = whole_end_ = next_ = buffer_.get();
  end_ = next_ + kept;

  while (whole_end_ == next_ && !ended_ && end_ <= next_ + kMaxLineBytes) {
    progress_.Show(bytes_read_);
    const size_t size = input_.Read(end_, kReadBytes);
    const size_t last = std::string_view(end_, size).rfind('\n');
    if (last != std::string_view::npos) whole_end_ = end_ + last + 1;
    end_ += size;
    bytes_read_ += size;
    ended_ = size == 0;
  }
  if (end_ == next_) return false;
  if (lines_ == 0) RequireText({next_, end_});
  if (whole_end_ == next_) {
    if (!ended_) throw TooLongError(next_);
    *end_++ = '\n';
    whole_end_ = end_;
  }
  static_assert(Batch::kPaddingBytes >= kBlockBytes);
  std::memset(end_, 0, Batch::kPaddingBytes);
  return true;
}

void LineReader::Split() {
  std::array<uint32_t, Batch::kMaxKeys> ends;
  const size_t lines = FindLineFeeds({next_, whole_end_}, ends);
  char *const text = next_;
  char *line = text;
  BloomSlice *key = batch_->keys.data();
  for (size_t i = 0; i < lines; ++i) {
    char *const end = text + ends[i];
    if (line < end && (IsUnusualStart(*line) || end[-1] == '\0')) [[unlikely]] {
      line += Inspect({line, end}, lines_ + i);
    }
    auto size = static_cast<size_t>(end - line);
    if (size > 0 && end[-1] == '\r') --size;
    if (size > kMaxKeyBytes) [[unlikely]]
      throw TooLongError(line);
    *key = {line, size};
    key += size > 0 ? 1 : 0;
    line = end + 1;
  }
  next_ = line;
  lines_ += lines;
  batch_->count = static_cast<size_t>(key - batch_->keys.data());
}

// Where files were joined, any line may start with a mark, or begin another encoding.
size_t LineReader::Inspect(std::string_view line, uint64_t number) {
  const std::string fault = DiagnoseLine(line, number == after_hint_);
  if (!fault.empty()) throw batch_->ErrorAt(line.data(), fault);
  if (HintsAtWideText(line)) after_hint_ = number + 1;
  return line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

void LineReader::RequireText(std::string_view head) const {
  const std::string fault = DiagnoseStart(head);
  if (!fault.empty()) throw Error(input_.name(), fault);
}

Error LineReader::TooLongError(const char *line) const {
  return batch_->ErrorAt(line, "longer than the limit of " + SizeText(kMaxKeyBytes));
}

}  // namespace bloomkit::cli
