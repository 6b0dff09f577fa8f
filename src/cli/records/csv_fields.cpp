// The key as a column of CSV, as RFC 4180 has it.
#include <cctype>
#include <vector>

#include "records/fields.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

using Columns = std::vector<std::string>;

std::string ListOf(const Columns &columns) {
  constexpr size_t kMostShown = 20;
  std::string list;
  for (size_t i = 0; i < std::min(columns.size(), kMostShown); ++i) {
    list += (i == 0 ? "" : ", ") + Quoted(columns[i]);
  }
  return list + (columns.size() > kMostShown ? ", ..." : "");
}

std::string Simplified(std::string_view name) {
  std::string simple;
  for (const char byte : name) {
    if (byte != ' ') simple += static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  }
  return simple;
}

// A spreadsheet pads a title with empty cells, to the width of its table.
bool IsPaddedTitle(const Columns &columns) {
  return columns.size() > 1 && std::all_of(columns.begin() + 1, columns.end(),
                                           [](const std::string &name) { return name.empty(); });
}

constexpr const char *kTitleAdvice = "if a title stands above the header, remove it";
constexpr const char *kMisplacedQuote =
    "a quote is misplaced; a field that holds quotes must be quoted, and have them doubled";

class CsvPicker final : public FieldPicker {
 public:
  CsvPicker(const RecordFormat &format, CsvTokeniser &csv, bool prints_records)
      : format_(format),
        prints_records_(prints_records),
        delimiter_(format.separator()),
        csv_(csv) {}

  void StartFile() override { columns_.clear(); }

  void Pick(Batch &batch) override {
    batch.field_bytes.Clear();
    size_t kept = 0;
    for (size_t i = 0; i < batch.count; ++i) {
      if (IsBlank(batch.Key(i))) continue;
      const CsvRow row = csv_.Row(batch, i);
      if (columns_.empty()) [[unlikely]] {
        ReadFirstRow(row, batch, i);
        if (!format_.no_header) {
          TakeHeader(batch, i);
          continue;
        }
      }
      batch.Keep(i, kept++, KeyOf(row, batch, i));
    }
    batch.count = kept;
  }

 private:
  // A spreadsheet writes an empty row as its delimiters alone.
  bool IsBlank(std::string_view record) const {
    return std::all_of(record.begin(), record.end(), [this](char byte) {
      return byte == delimiter_ || byte == ' ' || byte == '\t';
    });
  }

  std::string_view KeyOf(const CsvRow &row, Batch &batch, size_t i) {
    const size_t cells = row.size();
    if (row.has_misplaced_quote) throw batch.ErrorIn(i, kMisplacedQuote);
    if (cells > column_ && cells <= columns_.size()) return row.Cell(column_, batch.field_bytes);
    const std::string cause =
        "it has " + std::to_string(cells) + (cells == 1 ? " field" : " fields");
    if (cells <= column_) {
      const std::string column =
          format_.no_header ? "column " + format_.field : Quoted(columns_[column_]);
      throw batch.ErrorIn(i, cause + ", and so no " + column);
    }
    throw batch.ErrorIn(i, cause + ", but the first row's are " + ListOf(columns_) + "; " +
                               kTitleAdvice + ", and if a field holds a delimiter, quote it");
  }

  void ReadFirstRow(const CsvRow &row, Batch &batch, size_t i) {
    constexpr size_t kMaxColumns = size_t{1} << 20;
    const std::string advice = DelimiterAdvice(row.text);
    if (row.has_misplaced_quote) {
      throw batch.ErrorIn(i, advice.empty()
                                 ? kMisplacedQuote
                                 : "the first row is " + Quoted(row.text) + "; " + advice);
    }
    if (row.size() > kMaxColumns) {
      throw batch.ErrorIn(i, "more columns than the limit of " + CountText(kMaxColumns));
    }
    for (size_t column = 0; column < row.size(); ++column) {
      columns_.emplace_back(row.Cell(column, batch.field_bytes));
    }
    const std::string fault = FindColumn(!advice.empty());
    if (!fault.empty()) {
      throw batch.ErrorIn(i, fault + ": the columns found are " + ListOf(columns_) + "; " +
                                 (advice.empty() ? NameAdvice() : advice));
    }
  }

  void TakeHeader(Batch &batch, size_t i) {
    if (first_columns_.empty()) {
      first_columns_ = columns_;
      batch.header = batch.Record(i);
    } else if (prints_records_ && columns_ != first_columns_) {
      throw batch.ErrorIn(i, "its columns are " + ListOf(columns_) +
                                 ", so its rows cannot go under the first file's " +
                                 ListOf(first_columns_));
    }
  }

  // Returns what is wrong, if anything. A column's number would also match a title, or a row with
  // another delimiter, so those are looked for.
  std::string FindColumn(bool has_other_delimiter) {
    if (const std::optional<size_t> number = ParseInteger<size_t>(format_.field)) {
      column_ = *number - 1;
      if (*number > columns_.size()) return "there is no column " + format_.field;
      if (has_other_delimiter && columns_.size() == 1) return "it has no comma";
      const bool is_title = !format_.no_header && IsPaddedTitle(columns_);
      return is_title ? "this does not look like a header" : "";
    }
    const auto found = std::find(columns_.begin(), columns_.end(), format_.field);
    column_ = static_cast<size_t>(found - columns_.begin());
    if (found == columns_.end()) return "there is no column " + Quoted(format_.field);
    if (std::find(found + 1, columns_.end(), format_.field) == columns_.end()) return "";
    return "several columns are called " + Quoted(format_.field) + ", so give -f a number";
  }

  std::string NameAdvice() const {
    const bool has_near_miss = std::any_of(columns_.begin(), columns_.end(), [this](auto &name) {
      return name != format_.field && Simplified(name) == Simplified(format_.field);
    });
    return has_near_miss ? "case and spaces count in a name" : kTitleAdvice;
  }

  std::string DelimiterAdvice(std::string_view header) const {
    const size_t other = header.find_first_of(";\t|");
    if (format_.delimiter || other == header.npos) return "";
    const std::string spelled = header[other] == '\t' ? "\\t" : std::string(1, header[other]);
    return "if " + DelimiterText(header[other]) + " separates them, pass -d '" + spelled + "'";
  }

  const RecordFormat &format_;
  bool prints_records_;
  char delimiter_;
  CsvTokeniser &csv_;
  Columns first_columns_;
  Columns columns_;  // of this file; empty before its first row
  size_t column_ = 0;
};

}  // namespace

std::unique_ptr<FieldPicker> MakeCsvPicker(const RecordFormat &format, CsvTokeniser &csv,
                                           bool prints_records) {
  return std::make_unique<CsvPicker>(format, csv, prints_records);
}

}  // namespace bloomkit::cli
