// What the command records in a file's label, as words such as "keys=hex".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bloomkit::cli {

// How a record's text becomes a key.
enum class KeyForm { kText, kFolded, kHex, kU64, kIpv4 };

// As a label has it, such as "hex".
const char *NameOf(KeyForm form);

// The option that asks for it, such as "--type hex".
const char *OptionFor(KeyForm form);

// The form that `--type name` asks for. Throws if there is none.
KeyForm ParseKeyType(const std::string &name);

struct Label {
  // Words that another program put there are ignored. An Error names `file`.
  static Label Parse(std::string_view text, const std::string &file);

  static bool HasClock(std::string_view text);

  // Empty for plain text and no clock, so that such files hold nothing that release 1.0 lacks.
  std::string ToString() const;

  KeyForm form = KeyForm::kText;
  std::optional<int64_t> clock_lead;  // see WindowClock
};

}  // namespace bloomkit::cli
