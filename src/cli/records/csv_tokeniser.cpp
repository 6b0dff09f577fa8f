#include "records/csv_tokeniser.h"

#include <utility>

namespace bloomkit::cli {

std::string_view CsvRow::Cell(size_t i, Buffer &room) const {
  const size_t first = i == 0 ? 0 : delimiters[i - 1] + 1 - start;
  const size_t end = i == delimiters.size() ? text.size() : delimiters[i] - start;
  std::string_view cell = text.substr(first, end - first);
  if (!cell.starts_with('"')) return cell;
  cell = cell.substr(1, cell.size() - 2);
  if (cell.find('"') == cell.npos) return cell;
  char *const copy = room.Reserve(cell.size());
  size_t size = 0;
  for (size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2U : 1U) copy[size++] = cell[at];
  return room.Take(size);
}

// A doubled quote closes the cell and opens it again. After a misplaced quote no other opens, so a
// faulty row ends with the line that shows the fault.
inline void CsvTokeniser::TakeQuote(std::string_view text, size_t at, Scan &scan) {
  if (scan.is_quoted) {
    scan.is_quoted = false;
    scan.quote_end = at + 1;
    return;
  }
  const auto follows_mark = [&, start = scan.cell_start] {
    return text.substr(start, at - start) == kByteOrderMark &&
           (start == 0 || text[start - 1] == '\n');
  };
  if (at != scan.cell_start && at != scan.quote_end && !follows_mark()) {
    scan.has_misplaced_quote = true;
  }
  scan.is_quoted = !scan.has_misplaced_quote;
}

inline void CsvTokeniser::EndCell(std::string_view text, size_t at, Scan &scan) {
  if (scan.quote_end != 0 && scan.quote_end != at &&
      text.substr(scan.quote_end, at + 1 - scan.quote_end) != "\r\n") {
    scan.has_misplaced_quote = true;
  }
  scan.cell_start = at + 1;
  scan.quote_end = 0;
}

size_t CsvTokeniser::FindRowEnds(std::string_view text, RecordEnds &ends) {
  Scan scan = scan_;
  if (scan.next == 0) {
    delimiters_.clear();
    faulty_rows_.clear();
    next_delimiter_ = 0;
  }
  size_t count = 0;
  for (; scan.next < text.size() && count + kBlockBytes < ends.size(); scan.next += kBlockBytes) {
    const char *const block = text.data() + scan.next;
    uint64_t marks = MatchMask(block, '"') | MatchMask(block, '\n') | MatchMask(block, delimiter_);
    for (; marks != 0; marks &= marks - 1) {
      const size_t at = scan.next + static_cast<size_t>(std::countr_zero(marks));
      if (text[at] == '"') {
        TakeQuote(text, at, scan);
        continue;
      }
      scan.line_feeds += text[at] == '\n' ? 1U : 0U;
      if (scan.is_quoted) continue;
      EndCell(text, at, scan);
      const auto offset = static_cast<uint32_t>(at);
      if (text[at] == delimiter_) {
        delimiters_.push_back(offset);
        continue;
      }
      if (std::exchange(scan.has_misplaced_quote, false)) faulty_rows_.push_back(offset);
      ends[count++] = offset;
      lines_ = scan.line_feeds;
    }
  }
  scan.next = text.size();
  scan_ = count == 0 ? scan : Scan();
  return count;
}

CsvRow CsvTokeniser::Row(const RecordBatch &batch, size_t i) {
  const std::string_view text = batch.Key(i);
  const auto start = static_cast<size_t>(text.data() - batch.text.data());
  const auto skip_to = [this](size_t offset) {
    while (next_delimiter_ < delimiters_.size() && delimiters_[next_delimiter_] < offset) {
      ++next_delimiter_;
    }
    return delimiters_.data() + next_delimiter_;
  };
  const uint32_t *const first = skip_to(start);
  const uint32_t end = batch.records[i].start + batch.records[i].size - 1;
  return {text, start, std::span(first, skip_to(start + text.size())),
          std::binary_search(faulty_rows_.begin(), faulty_rows_.end(), end)};
}

}  // namespace bloomkit::cli
