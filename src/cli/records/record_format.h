// How the input is cut into records, and where a record has its key.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bloomkit::cli {

struct RecordFormat {
  char terminator() const { return zero_terminated ? '\0' : '\n'; }

  char separator() const { return delimiter.value_or(csv ? ',' : '\t'); }

  // Only text has byte-order marks and CRLF, and only in text is a NUL an error.
  bool is_text() const { return !zero_terminated && !binary; }

  bool has_fields() const { return csv || !fields.empty(); }

  bool zero_terminated = false;
  bool binary = false;
  bool csv = false;
  bool no_header = false;
  bool json = false;
  bool splits_at_blanks = false;
  std::vector<std::string> fields;  // numbers, names or JSON pointers; none for the whole record
  std::optional<char> delimiter;
  std::string bad_records;  // the file for those that have no readable key; else they are errors
};

}  // namespace bloomkit::cli
