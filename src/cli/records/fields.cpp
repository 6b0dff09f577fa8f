#include "records/fields.h"

#include <utility>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

// Fields as cut(1) has them: no quotes, and every delimiter counts. Input that was plainly meant to
// be split in another way is refused, since its keys would be wrong.
class DelimitedPicker final : public FieldPicker {
 public:
  explicit DelimitedPicker(const RecordFormat &format)
      : number_(ParseInteger<size_t>(format.field).value_or(1)),
        delimiter_(format.separator()),
        may_be_csv_(format.is_text() && (delimiter_ == ',' || delimiter_ == ';')),
        awaits_tab_(!format.delimiter) {}

  void Pick(Batch &batch) override {
    if (batch.count > 0 && std::exchange(awaits_tab_, false) && HasOtherDelimiter(batch.Key(0))) {
      throw batch.ErrorIn(0, "it has no tab to split at; name its delimiter with -d, or use --csv");
    }
    for (size_t i = 0; i < batch.count; ++i) {
      std::string_view rest = batch.Key(i);
      for (size_t field = 1;; ++field) {
        if (may_be_csv_ && rest.starts_with('"')) throw batch.ErrorIn(i, kQuoted);
        const size_t end = rest.find(delimiter_);
        if (field == number_) {
          batch.keys[i] = {rest.data(), std::min(end, rest.size())};
          break;
        }
        if (end == rest.npos) throw batch.ErrorIn(i, Shortfall(field));
        rest.remove_prefix(end + 1);
      }
    }
  }

 private:
  static constexpr const char *kQuoted =
      "a field starts with a quote; use --csv, or --binary if quotes are part of the text";

  static bool HasOtherDelimiter(std::string_view line) {
    return line.find('\t') == line.npos && line.find_first_of(" ,;") != line.npos;
  }

  std::string Shortfall(size_t fields) const {
    return "there is no field " + std::to_string(number_) + ": split at " +
           DelimiterText(delimiter_) + ", it has " + std::to_string(fields) +
           (fields == 1 ? "; name another delimiter with -d" : "");
  }

  size_t number_;
  char delimiter_;
  bool may_be_csv_;
  bool awaits_tab_;  // in the first record, unless -d was given
};

}  // namespace

std::unique_ptr<FieldPicker> MakeFieldPicker(const RecordFormat &format, CsvTokeniser &csv,
                                             bool prints_records) {
  if (format.field.empty()) return nullptr;
  if (format.json) return MakeJsonPicker(format);
  if (format.csv) return MakeCsvPicker(format, csv, prints_records);
  return std::make_unique<DelimitedPicker>(format);
}

}  // namespace bloomkit::cli
