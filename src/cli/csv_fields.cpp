// The key as a column of CSV, as RFC 4180 has it.
#include <csv.h>

#include <cctype>
#include <vector>

#include "fields.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// Splits whole records into cells.
class CsvParser {
 public:
  explicit CsvParser(char delimiter) : delimiter_(delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, size_t{1} << 20);
    // Spaces belong to their cell, and the record's end has been found already.
    const auto never = [](unsigned char) { return 0; };
    csv_set_space_func(&parser_, never);
    csv_set_term_func(&parser_, never);
  }
  CsvParser(const CsvParser &) = delete;
  CsvParser &operator=(const CsvParser &) = delete;
  ~CsvParser() { csv_free(&parser_); }

  // Shows `visit` each cell in turn, which lasts only that long. False if a quote is misplaced.
  template <class Visit>
  bool Split(std::string_view record, Visit visit) {
    // libcsv goes a byte at a time, so it gets the record only from the first cell that has a quote
    // within it, or is malformed.
    for (size_t quote = record.find('"');;) {
      const bool is_quoted = quote == 0;
      size_t end = is_quoted ? record.find('"', 1) : record.find(delimiter_);
      if (is_quoted && end == record.npos) break;
      end = std::min(end + (is_quoted ? 1 : 0), record.size());
      if (is_quoted ? end < record.size() && record[end] != delimiter_ : quote < end) break;
      visit(is_quoted ? record.substr(1, end - 2) : record.substr(0, end));
      if (end == record.size()) return true;
      record.remove_prefix(end + 1);
      if (quote != record.npos) quote = record.starts_with('"') ? 0 : record.find('"');
    }
    const auto on_cell = [](void *cell, size_t size, void *context) {
      (*static_cast<Visit *>(context))(std::string_view(static_cast<const char *>(cell), size));
    };
    const size_t parsed =
        csv_parse(&parser_, record.data(), record.size(), on_cell, nullptr, &visit);
    if (csv_error(&parser_) == CSV_ENOMEM) throw std::bad_alloc();
    return parsed == record.size() && csv_fini(&parser_, on_cell, nullptr, &visit) == 0;
  }

 private:
  char delimiter_;
  csv_parser parser_{};
};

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

// A line end within a cell is the same key whichever way the file was saved.
size_t CopyWithLineFeeds(std::string_view cell, char *to) {
  size_t size = 0;
  for (size_t at = 0; (at = cell.find("\r\n")) != cell.npos; cell.remove_prefix(at + 1)) {
    size += cell.copy(to + size, at);
  }
  return size + cell.copy(to + size, cell.size());
}

constexpr const char *kTitleAdvice = "if a title stands above the header, remove it";
constexpr const char *kMisplacedQuote =
    "a quote is misplaced; a field that holds quotes must be quoted, and have them doubled";

class CsvPicker final : public FieldPicker {
 public:
  CsvPicker(const RecordFormat &format, bool prints_records)
      : format_(format),
        prints_records_(prints_records),
        delimiter_(format.delimiter.value_or(',')),
        parser_(delimiter_) {}

  void StartFile() override { columns_.clear(); }

  void Pick(Batch &batch) override {
    batch.field_bytes.Reset(batch.text.size());
    size_t kept = 0;
    for (size_t i = 0; i < batch.count; ++i) {
      if (IsBlank(batch.Key(i))) continue;
      if (columns_.empty()) [[unlikely]] {
        ReadFirstRow(batch, i);
        if (!format_.no_header) {
          TakeHeader(batch, i);
          continue;
        }
      }
      batch.Keep(i, kept++, KeyOf(batch, i));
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

  std::string_view KeyOf(Batch &batch, size_t i) {
    Buffer &keys = batch.field_bytes;
    std::string_view key;
    size_t cells = 0;
    const bool is_valid = parser_.Split(batch.Key(i), [&](std::string_view cell) {
      if (cells++ == column_) key = keys.Take(CopyWithLineFeeds(cell, keys.end()));
    });
    if (!is_valid) throw batch.ErrorIn(i, kMisplacedQuote);
    if (cells > column_ && cells <= columns_.size()) return key;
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

  void ReadFirstRow(Batch &batch, size_t i) {
    constexpr size_t kMaxColumns = size_t{1} << 20;
    const std::string_view row = batch.Key(i);
    const bool is_valid = parser_.Split(row, [this](std::string_view name) {
      if (columns_.size() <= kMaxColumns) columns_.emplace_back(name);
    });
    const std::string advice = DelimiterAdvice(row);
    if (!is_valid) {
      throw batch.ErrorIn(
          i, advice.empty() ? kMisplacedQuote : "the first row is " + Quoted(row) + "; " + advice);
    }
    if (columns_.size() > kMaxColumns) {
      throw batch.ErrorIn(i, "more columns than the limit of " + CountText(kMaxColumns));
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
    if (const std::optional<size_t> number = FieldNumber(format_.field)) {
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
  CsvParser parser_;
  Columns first_columns_;
  Columns columns_;  // of this file; empty before its first row
  size_t column_ = 0;
};

}  // namespace

std::unique_ptr<FieldPicker> MakeCsvPicker(const RecordFormat &format, bool prints_records) {
  return std::make_unique<CsvPicker>(format, prints_records);
}

}  // namespace bloomkit::cli
