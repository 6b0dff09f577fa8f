// How the input is cut into records, and where a record has its key.
#pragma once

#include <optional>
#include <string>

namespace bloomkit::cli {

struct RecordFormat {
  char terminator() const { return zero_terminated ? '\0' : '\n'; }

  char separator() const { return delimiter.value_or(csv ? ',' : '\t'); }

  // Only text has byte-order marks and CRLF, and only in text is a NUL an error.
  bool is_text() const { return !zero_terminated && !binary; }

  bool zero_terminated = false;
  bool binary = false;
  bool csv = false;
  bool no_header = false;
  bool json = false;
  std::string field;  // a number, a name or a JSON pointer; empty for the whole record
  std::optional<char> delimiter;
};

}  // namespace bloomkit::cli
