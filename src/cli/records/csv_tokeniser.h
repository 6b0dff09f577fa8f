// Finds the rows and cells of CSV, as RFC 4180 has them, in one pass that can stop anywhere.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "records/record_batch.h"
#include "records/record_ends.h"

namespace bloomkit::cli {

struct CsvRow {
  size_t size() const { return delimiters.size() + 1; }

  // The cell's text: in place, or in `room` if it has doubled quotes.
  std::string_view Cell(size_t i, Buffer &room) const;

  std::string_view text;                 // without a byte-order mark or a line ending
  size_t start;                          // of `text`, within its batch's
  std::span<const uint32_t> delimiters;  // likewise
  bool has_misplaced_quote;
};

class CsvTokeniser {
 public:
  explicit CsvTokeniser(char delimiter) : delimiter_(delimiter) {}

  // Stores where the rows of `text` end, and returns how many there are. The next call's text must
  // start with the next row, or with the same bytes again if no row ended.
  size_t FindRowEnds(std::string_view text, RecordEnds &ends);

  // Record `i` of the batch that those ends made. Rows must be asked for in order.
  CsvRow Row(const RecordBatch &batch, size_t i);

  void Restart() { scan_ = {}; }  // for text that starts with another row

  size_t lines() const { return lines_; }  // in the rows that were last found
  bool is_within_quotes() const { return scan_.is_quoted; }

 private:
  struct Scan {
    size_t next = 0;  // the first byte that has not been looked at
    size_t cell_start = 0;
    size_t quote_end = 0;  // just past the cell's latest closing quote, or 0
    size_t line_feeds = 0;
    bool is_quoted = false;
    bool has_misplaced_quote = false;
  };

  static void TakeQuote(std::string_view text, size_t at, Scan &scan);
  static void EndCell(std::string_view text, size_t at, Scan &scan);

  char delimiter_;
  Scan scan_;
  size_t lines_ = 0;
  std::vector<uint32_t> delimiters_;   // offsets of the delimiters outside quotes
  std::vector<uint32_t> faulty_rows_;  // ends of the rows with a misplaced quote
  size_t next_delimiter_ = 0;          // the first after the latest Row
};

}  // namespace bloomkit::cli
