// The key as a member of each line's JSON value. The only file that includes simdjson.
#include <simdjson.h>

#include <charconv>
#include <cmath>

#include "records/fields.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

static_assert(Buffer::kPaddingBytes >= simdjson::SIMDJSON_PADDING);

constexpr size_t kMaxNumberBytes = 32;

std::string NamesIn(element record) {
  constexpr size_t kMostShown = 20;
  simdjson::dom::object object;
  if (record.get(object) != simdjson::SUCCESS) return "the line is not a JSON object";
  std::string names;
  size_t count = 0;
  for (const auto member : object) {
    if (++count > kMostShown) return "it has " + names + ", ...";
    names += (names.empty() ? "" : ", ") + Quoted(member.key);
  }
  return "it has " + (names.empty() ? "none" : names);
}

std::string Cause(simdjson::error_code error) {
  if (error == simdjson::NUMBER_ERROR) return "a number is malformed, or an integer past 64 bits";
  if (error != simdjson::TAPE_ERROR) return simdjson::error_message(error);
  return "it may be cut, or hold NaN, a comment or a stray comma; if the file is one array, "
         "convert it with jq -c '.[]'";
}

class JsonPicker final : public FieldPicker {
 public:
  explicit JsonPicker(const RecordFormat &format) : field_(format.field) {}

  void Pick(Batch &batch) override {
    batch.field_bytes.Clear();
    size_t kept = 0;
    for (size_t i = 0; i < batch.count; ++i) {
      const std::string_view line = batch.Key(i);
      element record;
      const auto error = parser_.parse(line.data(), line.size(), false).get(record);
      if (error == simdjson::EMPTY) continue;  // only spaces
      if (error == simdjson::MEMALLOC) throw std::bad_alloc();
      if (error != simdjson::SUCCESS) {
        throw batch.ErrorIn(i, Quoted(line) + " is not one JSON value: " + Cause(error));
      }
      batch.Keep(i, kept++, KeyOf(record, batch, i));
    }
    batch.count = kept;
  }

 private:
  std::string_view KeyOf(element record, Batch &batch, size_t i) const {
    Buffer &keys = batch.field_bytes;
    element value;
    const auto error = (field_[0] == '/' ? record.at_pointer(field_) : record[field_]).get(value);
    if (error != simdjson::SUCCESS) {
      throw batch.ErrorIn(i, "there is no field " + Quoted(field_) + "; " + NamesIn(record));
    }
    switch (value.type()) {
      case element_type::STRING: return keys.Copy(value.get_string().value_unsafe());
      case element_type::INT64: return Decimal(value.get_int64().value_unsafe(), keys);
      case element_type::UINT64: return Decimal(value.get_uint64().value_unsafe(), keys);
      case element_type::DOUBLE: return Fraction(value, keys);
      case element_type::BOOL: return keys.Copy(simdjson::minify(value));
      default:
        throw batch.ErrorIn(i, "the field " + Quoted(field_) + " is " +
                                   Quoted(simdjson::minify(value)) +
                                   ", but a key is a string, a number, true or false");
    }
  }

  template <class Integer>
  static std::string_view Decimal(Integer number, Buffer &keys) {
    char *const start = keys.Reserve(kMaxNumberBytes);
    const char *const end = std::to_chars(start, start + kMaxNumberBytes, number).ptr;
    return keys.Take(static_cast<size_t>(end - start));
  }

  // 7.0 and 7e0 are the key 7, as programs that have only one type of number write them.
  static std::string_view Fraction(element value, Buffer &keys) {
    const double number = value.get_double().value_unsafe();
    if (std::abs(number) < 0x1p63 && number == std::trunc(number)) {
      return Decimal(static_cast<int64_t>(number), keys);
    }
    return keys.Copy(simdjson::minify(value));
  }

  std::string_view field_;
  simdjson::dom::parser parser_;
};

}  // namespace

std::unique_ptr<FieldPicker> MakeJsonPicker(const RecordFormat &format) {
  return std::make_unique<JsonPicker>(format);
}

}  // namespace bloomkit::cli
