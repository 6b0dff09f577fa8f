#include "fields.h"

#include <charconv>

#include "text.h"

namespace bloomkit::cli {
namespace {

// Fields as cut(1) has them: no quotes, and every delimiter counts.
class DelimitedPicker final : public FieldPicker {
 public:
  DelimitedPicker(size_t number, char delimiter) : number_(number), delimiter_(delimiter) {}

  void Pick(Batch &batch) override {
    for (size_t i = 0; i < batch.count; ++i) {
      std::string_view rest = batch.Key(i);
      for (size_t field = 1; field < number_; ++field) {
        const size_t end = rest.find(delimiter_);
        if (end == rest.npos) throw batch.ErrorIn(i, Shortfall(field));
        rest.remove_prefix(end + 1);
      }
      batch.keys[i] = {rest.data(), std::min(rest.find(delimiter_), rest.size())};
    }
  }

 private:
  std::string Shortfall(size_t fields) const {
    return "there is no field " + std::to_string(number_) + ": split at " +
           DelimiterText(delimiter_) + ", it has " + std::to_string(fields) +
           (fields == 1 ? "; name another delimiter with -d" : "");
  }

  size_t number_;
  char delimiter_;
};

}  // namespace

std::optional<size_t> FieldNumber(const std::string &field) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc{} || end != field.data() + field.size()) return {};
  return number;
}

std::unique_ptr<FieldPicker> MakeFieldPicker(const RecordFormat &format, bool prints_records) {
  if (format.field.empty()) return nullptr;
  if (format.json) return MakeJsonPicker(format);
  if (format.csv) return MakeCsvPicker(format, prints_records);
  return std::make_unique<DelimitedPicker>(FieldNumber(format.field).value_or(1),
                                           format.delimiter.value_or('\t'));
}

}  // namespace bloomkit::cli
