// The key as columns of CSV: which ones they are, and whether each row has them.
#include <cctype>
#include <numeric>

#include "records/fields.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

using Columns = std::vector<std::string>;

std::string Simplified(std::string_view name) {
  std::string simple;
  for (const char byte : name) {
    if (byte != ' ') simple += static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  }
  return simple;
}

Columns CellsOf(const CsvRow &row, Buffer &room) {
  Columns cells;
  for (size_t column = 0; column < row.size(); ++column) cells.emplace_back(row.Cell(column, room));
  return cells;
}

// A list under "word" may well hold "word", and a table under "0,1" the row "1,0".
bool CouldBeData(const Columns &names) {
  return names.size() == 1 || std::all_of(names.begin(), names.end(), [](const std::string &name) {
           return name.find_first_not_of("0123456789") == name.npos;
         });
}

// A spreadsheet pads a title with empty cells, to the width of its table.
bool IsPaddedTitle(const Columns &columns) {
  return columns.size() > 1 && std::all_of(columns.begin() + 1, columns.end(),
                                           [](const std::string &name) { return name.empty(); });
}

bool HasSpacesAfterDelimiters(const Columns &columns) {
  return columns.size() > 1 &&
         std::all_of(columns.begin() + 1, columns.end(),
                     [](const std::string &name) { return name.starts_with(' '); });
}

// The first semicolon, tab or bar that is outside quotes, or else 0.
char OtherDelimiterIn(std::string_view row) {
  bool is_quoted = false;
  for (const char byte : row) {
    if (byte == '"') is_quoted = !is_quoted;
    if (!is_quoted && (byte == ';' || byte == '\t' || byte == '|')) return byte;
  }
  return 0;
}

constexpr std::string_view kByName = "name=";
constexpr std::string_view kByNumber = "number=";
constexpr const char *kTitleAdvice = "if a title stands above the header, remove it";
constexpr const char *kMisplacedQuote =
    "a quote is misplaced; a field that holds quotes must be quoted, and have them doubled";

class CsvPicker final : public FieldPicker {
 public:
  CsvPicker(const RecordFormat &format, CsvTokeniser &csv, bool prints_records)
      : format_(format), csv_(csv), prints_records_(prints_records) {}

  void StartFile() override { columns_.clear(); }

 private:
  bool FindFields(RecordBatch &batch, size_t i) override {
    const CsvRow row = csv_.Row(batch, i);
    if (IsBlank(row, batch.field_bytes)) return false;
    if (columns_.empty() || RepeatsHeader(row, batch)) [[unlikely]] {
      ReadFirstRow(row, batch, i);
      if (!format_.no_header) return false;
    }
    if (row.has_misplaced_quote) return batch.Reject(i, kMisplacedQuote);
    if (row.size() <= last_ || row.size() > columns_.size())
      return batch.Reject(i, Misfit(row.size()));
    for (size_t part = 0; part < chosen_.size(); ++part) {
      fields_[part] = SliceOf(row.Cell(chosen_[part], batch.field_bytes));
    }
    return true;
  }

  // A spreadsheet writes an empty row as its delimiters alone, or with quotes between them.
  bool IsBlank(const CsvRow &row, Buffer &room) const {
    const auto is_filler = [delimiter = format_.separator()](char byte) {
      return byte == delimiter || byte == '"' || byte == ' ' || byte == '\t';
    };
    if (!std::all_of(row.text.begin(), row.text.end(), is_filler) || row.has_misplaced_quote)
      return false;
    for (size_t column = 0; column < row.size(); ++column) {
      if (row.Cell(column, room).find_first_not_of(" \t") != std::string_view::npos) return false;
    }
    return true;
  }

  // Where files were joined, as by cat, the header's names come again, perhaps in another order.
  bool RepeatsHeader(const CsvRow &row, RecordBatch &batch) const {
    // Quotes may make it longer or shorter. Most rows are ruled out by their length alone.
    const size_t quotes = 2 * sorted_names_.size();
    if (row.text.size() > header_bytes_ + quotes || row.text.size() + quotes < header_bytes_ ||
        row.has_misplaced_quote)
      return false;
    const std::string_view first = row.Cell(0, batch.field_bytes);
    if (!std::binary_search(sorted_names_.begin(), sorted_names_.end(), first)) return false;
    Columns cells = CellsOf(row, batch.field_bytes);
    std::sort(cells.begin(), cells.end());
    return cells == sorted_names_;
  }

  std::string Misfit(size_t cells) const {
    const std::string start =
        "it has " + std::to_string(cells) + (cells == 1 ? " field" : " fields");
    if (cells <= last_) {
      return start + ", and so no " +
             (format_.no_header ? "column " + std::to_string(last_ + 1) : Quoted(columns_[last_]));
    }
    return start + ", but the first row's are " + QuotedList(columns_) + "; " + kTitleAdvice +
           ", and if a field holds a delimiter, quote it";
  }

  void ReadFirstRow(const CsvRow &row, RecordBatch &batch, size_t i) try {
    constexpr size_t kMaxColumns = size_t{1} << 20;
    other_delimiter_ = format_.delimiter ? '\0' : OtherDelimiterIn(row.text);
    if (row.has_misplaced_quote) {
      throw Error(other_delimiter_ == 0
                      ? kMisplacedQuote
                      : "the first row is " + Quoted(row.text) + "; " + Advice(""));
    }
    if (row.size() > kMaxColumns)
      throw Error("more columns than the limit of " + CountText(kMaxColumns));
    columns_ = CellsOf(row, batch.field_bytes);
    ChooseColumns();
    if (format_.no_header) return;
    header_bytes_ = row.text.size();
    sorted_names_ = CouldBeData(columns_) ? Columns() : columns_;
    std::sort(sorted_names_.begin(), sorted_names_.end());
    if (first_columns_.empty()) {
      first_columns_ = columns_;
      batch.header = batch.Record(i);
    } else if (prints_records_ && columns_ != first_columns_) {
      throw Error("its columns are " + QuotedList(columns_) +
                  ", so its rows cannot go under the first header's " + QuotedList(first_columns_));
    }
  } catch (const Error &error) {
    throw batch.ErrorIn(i, error.what());
  }

  void ChooseColumns() {
    chosen_.clear();
    for (const std::string &field : format_.fields) chosen_.push_back(ColumnFor(field));
    if (chosen_.empty()) {
      RequireSoundFirstRow();
      chosen_.resize(columns_.size());
      std::iota(chosen_.begin(), chosen_.end(), 0);
    }
    last_ = *std::max_element(chosen_.begin(), chosen_.end());
    fields_.resize(chosen_.size());
  }

  size_t ColumnFor(const std::string &field) const {
    const std::optional<size_t> number = ParseInteger<size_t>(field);
    if (const std::optional<size_t> column = ColumnNamed(field)) {
      // A field with a leading zero, such as the month 03, is always a name.
      if (!number || field[0] == '0' || *number > columns_.size() || *number == *column + 1)
        return *column;
      throw Error(Quoted(field) +
                  " is one column's name and another's number; say which, with -f " +
                  std::string(kByName) + field + " or -f " + std::string(kByNumber) + field);
    }
    if (field.starts_with(kByName)) {
      if (const auto column = ColumnNamed(field.substr(kByName.size()))) return *column;
    }
    const size_t place =
        ParseInteger<size_t>(field.substr(field.starts_with(kByNumber) ? kByNumber.size() : 0))
            .value_or(0);
    if (place == 0 || place > columns_.size())
      throw Mismatch("there is no column " + Quoted(field), field);
    RequireSoundFirstRow();
    return place - 1;
  }

  std::optional<size_t> ColumnNamed(const std::string &name) const {
    const auto found = std::find(columns_.begin(), columns_.end(), name);
    if (format_.no_header || found == columns_.end()) return {};
    if (std::find(found + 1, columns_.end(), name) != columns_.end()) {
      throw Error("several columns are called " + Quoted(name) + ", so give -f " +
                  std::string(kByNumber) + 'N');
    }
    return static_cast<size_t>(found - columns_.begin());
  }

  // A name would not be found in a title or in a row with another delimiter, but a number would, so
  // the first row is checked.
  void RequireSoundFirstRow() const {
    if (other_delimiter_ != 0) throw Mismatch("its delimiter is in doubt", "");
    if (!format_.delimiter && HasSpacesAfterDelimiters(columns_)) {
      throw Error(
          "a space follows each comma, and would be part of the key; remove those, or keep them "
          "with -d ,");
    }
    if (!format_.no_header && IsPaddedTitle(columns_))
      throw Mismatch("this does not look like a header", "");
  }

  Error Mismatch(const std::string &fault, const std::string &field) const {
    return {fault, "the columns found are " + QuotedList(columns_) + "; " + Advice(field)};
  }

  std::string Advice(const std::string &field) const {
    if (other_delimiter_ != 0) {
      const std::string spelled =
          other_delimiter_ == '\t' ? "\\t" : std::string(1, other_delimiter_);
      return "if " + DelimiterText(other_delimiter_) + " separates them, pass -d '" + spelled +
             "', and otherwise -d ,";
    }
    const bool has_near_miss = std::any_of(columns_.begin(), columns_.end(), [&field](auto &name) {
      return !field.empty() && Simplified(name) == Simplified(field);
    });
    return has_near_miss ? "case and spaces count in a name" : kTitleAdvice;
  }

  const RecordFormat &format_;
  CsvTokeniser &csv_;
  bool prints_records_;
  Columns first_columns_;
  Columns columns_;       // of this file; empty before its first row
  Columns sorted_names_;  // the same, unless a row of data could have them too
  size_t header_bytes_ = 0;
  char other_delimiter_ = 0;    // in that row, unless -d was given
  std::vector<size_t> chosen_;  // the key's columns
  size_t last_ = 0;             // the greatest of them
};

}  // namespace

std::unique_ptr<FieldPicker> MakeCsvPicker(const RecordFormat &format, CsvTokeniser &csv,
                                           bool prints_records) {
  return std::make_unique<CsvPicker>(format, csv, prints_records);
}

}  // namespace bloomkit::cli
