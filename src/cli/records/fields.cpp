#include "records/fields.h"

#include "system/text.h"

namespace bloomkit::cli {
namespace {

bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }

// Fields as cut(1) has them: no quotes, and every delimiter counts. Or with -w, as awk has them.
// Input that was plainly meant to be split in another way is refused, since its keys would be
// wrong.
class DelimitedPicker final : public FieldPicker {
 public:
  explicit DelimitedPicker(const RecordFormat &format)
      : delimiter_(format.separator()),
        splits_at_blanks_(format.splits_at_blanks),
        is_text_(format.is_text()),
        awaits_tab_(!format.delimiter) {
    for (const std::string &field : format.fields) {
      numbers_.push_back(ParseInteger<size_t>(field).value_or(1));
      last_ = std::max(last_, numbers_.back());
    }
    fields_.resize(numbers_.size());
  }

 private:
  bool FindFields(RecordBatch &batch, size_t i) override {
    return splits_at_blanks_ ? FindWords(batch, i) : FindDelimited(batch, i);
  }

  // Returns whether that was the last field that is needed.
  bool Take(size_t number, std::string_view field) {
    for (size_t part = 0; part < numbers_.size(); ++part) {
      if (numbers_[part] == number) fields_[part] = SliceOf(field);
    }
    return number == last_;
  }

  bool FindWords(RecordBatch &batch, size_t i) {
    if (batch.IsComment(i)) return false;
    const std::string_view line = batch.Key(i);
    auto end = line.begin();
    for (size_t found = 0;; ++found) {
      const auto start = std::find_if_not(end, line.end(), IsBlank);
      if (start == line.end()) return found > 0 && batch.Reject(i, Shortfall(found));
      end = std::find_if(start, line.end(), IsBlank);
      if (Take(found + 1, {start, end})) return true;
    }
  }

  bool FindDelimited(RecordBatch &batch, size_t i) {
    std::string_view rest = batch.Key(i);
    if (awaits_tab_ && !batch.IsComment(i)) {
      awaits_tab_ = false;
      if (HasOtherDelimiter(rest)) {
        throw batch.ErrorIn(
            i, "it has no tab to split at; name its delimiter with -d, or use -w or --csv");
      }
    }
    for (size_t number = 1;; ++number) {
      const std::string_view field = rest.substr(0, rest.find(delimiter_));
      if (is_text_ && field.starts_with('"') && IsQuotedCell(field, rest)) {
        return batch.Reject(
            i,
            "a field starts with a quote; use --csv, or --binary if quotes are part of the text");
      }
      if (is_text_ && field.empty() && delimiter_ == ' ') {
        return batch.Reject(
            i, "a spare space makes field " + std::to_string(number) +
                   " empty; use -w to split at runs of blanks, or --binary if each space counts");
      }
      if (Take(number, field)) return true;
      if (field.size() == rest.size()) return batch.Reject(i, Shortfall(number));
      rest.remove_prefix(field.size() + 1);
    }
  }

  // With CSV's usual delimiters, any quoted field is taken for a cell of CSV. With others, only one
  // whose quotes hold a delimiter.
  bool IsQuotedCell(std::string_view field, std::string_view rest) const {
    if (delimiter_ == ' ') return false;  // logs have "GET /a", which is meant to be split
    return delimiter_ == ',' || delimiter_ == ';' || delimiter_ == '|' ||
           (std::count(field.begin(), field.end(), '"') % 2 == 1 &&
            rest.find('"', field.size()) != rest.npos);
  }

  static bool HasOtherDelimiter(std::string_view line) {
    return line.find('\t') == line.npos && line.find_first_of(" ,;|") != line.npos;
  }

  std::string Shortfall(size_t fields) const {
    return "there is no field " + std::to_string(last_) + ": split at " +
           (splits_at_blanks_ ? "blanks" : DelimiterText(delimiter_)) + ", it has " +
           std::to_string(fields) +
           (fields == 1 && !splits_at_blanks_ ? "; name another delimiter with -d, or use -w" : "");
  }

  std::vector<size_t> numbers_;
  size_t last_ = 0;
  char delimiter_;
  bool splits_at_blanks_;
  bool is_text_;
  bool awaits_tab_;  // in the first record, unless -d was given
};

}  // namespace

void FieldPicker::Pick(RecordBatch &batch, const KeyRules &rules) {
  const auto is_empty = [](BloomSlice field) { return field.size == 0; };
  batch.field_bytes.Clear();
  size_t kept = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    if (!FindFields(batch, i)) continue;
    if (fields_.size() > 1 && IsParsed(rules.type)) {
      throw batch.ErrorIn(i, std::string("several fields make no key of the type ") +
                                 BloomKeyTypeName(rules.type) + "; give -f once");
    }
    if (rules.empty != EmptyKey::kText && std::all_of(fields_.begin(), fields_.end(), is_empty)) {
      batch.keyless.push_back(batch.records[i]);
    } else {
      batch.Keep(i, kept++, Join(batch.field_bytes));
    }
  }
  batch.count = kept;
  if (rules.empty == EmptyKey::kNewOnce) batch.absent_keyless = has_met_keyless_ ? 0 : 1;
  has_met_keyless_ = has_met_keyless_ || !batch.keyless.empty();
}

std::string_view FieldPicker::Join(Buffer &room) const {
  if (fields_.size() == 1) return {static_cast<const char *>(fields_[0].data), fields_[0].size};
  size_t size = 0;
  for (const BloomSlice field : fields_) size += field.size + 1;
  // The second try has room for any bytes that need an escape.
  while (BloomJoinFields(fields_.data(), fields_.size(), room.Reserve(size), size, &size) ==
         BLOOM_BUFFER_TOO_SMALL) {
  }
  return room.Take(size);
}

std::unique_ptr<FieldPicker> MakeFieldPicker(const RecordFormat &format, CsvTokeniser &csv,
                                             bool prints_records) {
  if (format.csv) return MakeCsvPicker(format, csv, prints_records);
  if (format.json) return MakeJsonPicker(format);
  return format.fields.empty() ? nullptr : std::make_unique<DelimitedPicker>(format);
}

}  // namespace bloomkit::cli
