#include "records/record_reader.h"

#include "system/text.h"

namespace bloomkit::cli {
namespace {

// Small enough to stay in the cache, and large enough that threads seldom wake each other.
constexpr size_t kReadBytes = size_t{512} << 10;

// The longest unfinished record, with a byte-order mark before it and a CR after.
constexpr size_t kMaxUnfinishedBytes = kByteOrderMark.size() + RecordReader::kMaxRecordBytes + 1;

constexpr const char *kNulCauses =
    "it has a NUL byte; use -z if NULs separate the records, iconv if this is UTF-16 without a "
    "byte-order mark, or --binary if the keys hold NULs (a tar file or a document is no list)";

std::string TooLong() {
  return "longer than the limit of " + SizeText(RecordReader::kMaxRecordBytes);
}

}  // namespace

void RecordReader::Start(const Stream &stream, const std::string &name) {
  file_ = Decoded(stream, name, format_.is_text());
  name_ = name;
  ++files_;
  lines_ = 0;
  ended_ = has_nuls_ = false;
}

bool RecordReader::Next(RecordBatch &batch) {
  batch.storage.reset();
  batch.source = name_;
  batch.terminator = format_.terminator();
  batch.first_line = lines_ + 1;
  batch.header = {};
  batch.has_comments = has_comments_;
  batch.sets_aside = !format_.bad_records.empty();
  batch.bad.clear();
  batch.keyless.clear();
  RecordEnds ends;
  size_t count = 0;
  while (is_within_bad_line_ || (count = FindRecordEnds(ends)) == 0) {
    if (!unread_.empty() &&
        (is_within_bad_line_ || ended_ || unread_.size() > kMaxUnfinishedBytes)) {
      RejectUnfinished(batch);
      return true;
    }
    if (ended_) return false;
    Fill(batch);
  }
  Give(ends[count - 1] + 1, batch);
  Split(ends, count, batch);
  // The other records came in one read, so only the first can be too long.
  if (has_nuls_ || (batch.count > 0 && batch.keys[0].size > kMaxRecordBytes)) {
    batch.KeepIf([&](size_t i) {
      if (batch.keys[i].size > kMaxRecordBytes) return batch.Reject(i, TooLong());
      return !has_nuls_ || batch.Key(i).find('\0') == std::string_view::npos ||
             batch.Reject(i, "it has a NUL byte");
    });
  }
  lines_ += format_.csv ? csv_.lines() : count;
  return true;
}

size_t RecordReader::FindRecordEnds(RecordEnds &ends) {
  if (format_.csv) return csv_.FindRowEnds(unread_, ends);
  return FindEnds(unread_, format_.terminator(), scanned_, ends);
}

// Makes the first unread bytes the batch's text.
void RecordReader::Give(size_t size, RecordBatch &batch) {
  batch.storage = buffers_[0];
  batch.text = unread_.substr(0, size);
  unread_.remove_prefix(size);
  scanned_ = 0;
  RequireNoLoneCarriageReturn(batch);
}

// Reads more after the unfinished record, or ends it if the file has ended.
void RecordReader::Fill(RecordBatch &batch) {
  char *const fresh = MakeRoom();
  size_t size = file_(fresh, kReadBytes);
  ended_ = size == 0;
  if (ended_ && (!unread_.empty() || is_within_bad_line_)) fresh[size++] = format_.terminator();
  static_assert(Buffer::kPaddingBytes >= kBlockBytes);
  // No terminator or delimiter is this byte, which is not ASCII.
  std::memset(fresh + size, 0xFF, Buffer::kPaddingBytes);
  batch.text = unread_ = {buffers_[0]->begin(), unread_.size() + size};

  const void *const found = format_.is_text() ? std::memchr(fresh, '\0', size) : nullptr;
  if (found == nullptr) return;
  // In the first line, a NUL says that the whole file is something else.
  const auto *const nul = static_cast<const char *>(found);
  const bool is_in_first_line = lines_ == 0 && std::find(unread_.data(), nul, '\n') == nul;
  if (!batch.sets_aside || is_in_first_line) throw batch.ErrorAt(nul, kNulCauses);
  has_nuls_ = true;
}

// Puts the unfinished record at the start of a buffer that no batch is using, and returns its end.
char *RecordReader::MakeRoom() {
  const size_t needed = unread_.size() + kReadBytes;
  const auto is_free = [](const auto &buffer) { return buffer.use_count() == 1; };
  if (buffers_.empty() || !is_free(buffers_[0]) || !buffers_[0]->CanHold(needed)) {
    auto other =
        std::find_if(buffers_.begin() + (buffers_.empty() ? 0 : 1), buffers_.end(), is_free);
    if (other == buffers_.end()) other = buffers_.insert(other, std::make_shared<Buffer>());
    (*other)->Reserve(needed);
    (*other)->Clear();
    std::iter_swap(buffers_.begin(), other);
  }
  char *const start = buffers_[0]->begin();
  if (!unread_.empty() && unread_.data() != start)
    std::memmove(start, unread_.data(), unread_.size());
  return start + unread_.size();
}

void RecordReader::Split(const RecordEnds &ends, size_t count, RecordBatch &batch) const {
  const char *const text = batch.text.data();
  const bool trims = format_.is_text();
  size_t kept = 0;
  uint32_t start = 0;
  // A later file's byte-order mark is not printed, as it would land in the middle of the output.
  if (trims && files_ > 1 && lines_ == 0 && batch.text.starts_with(kByteOrderMark)) {
    start = kByteOrderMark.size();
  }
  for (size_t i = 0; i < count; ++i) {
    const uint32_t end = ends[i];
    std::string_view key(text + start, end - start);
    if (trims && !key.empty()) {
      // Where files were joined, any line may start with a byte-order mark.
      if (key[0] == kByteOrderMark[0] && key.starts_with(kByteOrderMark)) [[unlikely]] {
        key.remove_prefix(kByteOrderMark.size());
      }
      if (text[end - 1] == '\r') key.remove_suffix(1);
    }
    batch.records[kept] = {start, end + 1 - start};
    batch.keys[kept] = {key.data(), key.size()};
    kept += key.empty() ? 0U : 1U;
    start = end + 1;
  }
  batch.count = kept;
}

void RecordReader::RequireNoLoneCarriageReturn(const RecordBatch &batch) const {
  if (lines_ > 0 || !format_.is_text()) return;
  const std::string_view line = batch.text.substr(0, batch.text.find('\n'));
  if (line.substr(0, line.size() - 1).find('\r') == line.npos) return;
  throw batch.ErrorAt(line.data(),
                      R"(it has a CR with no LF after it; if lines end in CR alone, convert them )"
                      R"(with tr '\r' '\n', and if the keys hold CRs, use --binary)");
}

// Rejects a record that is too long, or whose quote is never closed. Only its first line is set
// aside, since the lines after a stray quote may be good rows.
void RecordReader::RejectUnfinished(RecordBatch &batch) {
  std::string cause = TooLong();
  if (csv_.is_within_quotes()) {
    cause = "a quote is never closed" + (ended_ ? "" : ", or the record is " + cause) +
            "; a field that holds quotes must be quoted, and have them doubled";
  }
  const size_t end = unread_.find(format_.terminator());
  is_within_bad_line_ = end == unread_.npos;
  Give(is_within_bad_line_ ? unread_.size() : end + 1, batch);
  csv_.Restart();
  batch.count = 0;
  batch.records[0] = {0, static_cast<uint32_t>(batch.text.size())};
  // CSV cannot go on without its header, nor within a long row, whose lines might pass for rows.
  if (format_.csv && (lines_ == 0 || !ended_)) throw batch.ErrorIn(0, cause);
  batch.Reject(0, cause);
  lines_ += is_within_bad_line_ ? 0 : 1;
}

}  // namespace bloomkit::cli
