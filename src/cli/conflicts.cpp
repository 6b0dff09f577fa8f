#include "conflicts.h"

#include <algorithm>

#include "fields.h"

namespace bloomkit::cli {
namespace {

auto Dashes(const std::vector<std::string> &paths) {
  return std::count(paths.begin(), paths.end(), "-");
}

const char *InFiles(const Options &options) {
  if (options.file == "-" || options.state == "-" || Dashes(options.files) > 0) {
    return "only KEYS and -o take -; a filter can be read from /dev/stdin";
  }
  return Dashes(options.inputs) > 1 ? "standard input can be read only once" : nullptr;
}

const char *InGivenKeys(const Options &options) {
  if (options.given_keys.empty()) return nullptr;
  if (!options.inputs.empty()) return "-e stands in place of KEYS, so give only one of them";
  if (options.format.csv) return "-e gives a key by itself, so it takes no --csv";
  for (const std::string &key : options.given_keys) {
    if (key.find(options.format.terminator()) != key.npos) {
      return "a key that holds a line feed needs -z; for several keys, repeat -e";
    }
  }
  return nullptr;
}

const char *InFormat(const RecordFormat &format) {
  if (format.csv && format.json) return "choose one of --csv and --jsonl";
  if (format.csv && !format.is_text())
    return "--csv is text in lines, so it takes no -z or --binary";
  if (format.json && format.delimiter) return "--jsonl takes no -d";
  if (format.field.empty()) {
    const bool needs_field = format.csv || format.json || format.delimiter;
    return needs_field ? "--csv, --jsonl and -d need -f, to say which field is the key" : nullptr;
  }
  if (format.json) return nullptr;
  const std::optional<size_t> number = FieldNumber(format.field);
  if (number == size_t{0}) return "fields are numbered from 1";
  if (!number && !format.csv) return "-f takes one number, or a name with --csv or --jsonl";
  if (format.delimiter == format.terminator()) return "the delimiter cannot be a line feed";
  return format.csv && format.delimiter == '"' ? "CSV's delimiter cannot be its quote" : nullptr;
}

const char *InHeader(const RecordFormat &format) {
  if (!format.no_header) return nullptr;
  if (!format.csv) return "--no-header is only for --csv";
  return FieldNumber(format.field) ? nullptr : "without a header, -f takes the column's number";
}

const char *InKind(const Options &options) {
  if (options.ignore_case && options.form.value_or(KeyForm::kText) != KeyForm::kText) {
    return "-i is only for text, so it takes no --type";
  }
  if (options.integers && options.window != 0) {
    return "a bitmap cannot forget; for --window on integers, use --type u64";
  }
  const int kinds = int{options.is_static} + int{options.cuckoo} + int{options.counting};
  if (kinds > 1) return "choose one kind of filter";
  if (options.is_static && options.keys != 0 && !options.output.empty()) {
    return "--static is exactly as large as its keys need, so it takes no --keys";
  }
  if (options.integers && (options.keys != 0 || options.rate != 0 || kinds > 0)) {
    return "--ints is exact and sizes itself, so it takes no --keys, --rate or kind of filter";
  }
  return nullptr;
}

const char *InRoaring(const Options &options) {
  if (!options.roaring || options.output.empty()) return nullptr;
  if (!options.integers) return "--roaring makes a bitmap, so it needs --ints";
  if (!options.format.field.empty() || !options.given_keys.empty()) {
    return "--roaring reads whole files, so it takes no -e or -f";
  }
  return nullptr;
}

}  // namespace

std::string FindConflict(const Options &options) {
  for (const char *const conflict :
       {InFiles(options), InGivenKeys(options), InFormat(options.format), InHeader(options.format),
        InKind(options), InRoaring(options)}) {
    if (conflict != nullptr) return conflict;
  }
  return {};
}

}  // namespace bloomkit::cli
