#include "label.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "error.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

constexpr std::string_view kKeysWord = "keys=";
constexpr std::string_view kClockWord = "clock=";

struct FormNames {
  KeyForm form;
  const char *in_label;
  const char *option;
};

constexpr std::array<FormNames, 5> kForms{{{KeyForm::kText, "text", "--type text"},
                                           {KeyForm::kFolded, "casefold", "-i"},
                                           {KeyForm::kHex, "hex", "--type hex"},
                                           {KeyForm::kU64, "u64", "--type u64"},
                                           {KeyForm::kIpv4, "ipv4", "--type ipv4"}}};

const FormNames &NamesOf(KeyForm form) {
  return *std::find_if(kForms.begin(), kForms.end(),
                       [form](const FormNames &names) { return names.form == form; });
}

KeyForm RecordedForm(std::string_view name, const std::string &file) {
  for (const FormNames &names : kForms) {
    if (names.in_label == name) return names.form;
  }
  throw Error(file, "its label says that the keys are " + Quoted(name) +
                        ", which this release cannot make");
}

}  // namespace

const char *NameOf(KeyForm form) { return NamesOf(form).in_label; }

const char *OptionFor(KeyForm form) { return NamesOf(form).option; }

KeyForm ParseKeyType(const std::string &name) {
  for (const FormNames &names : kForms) {
    if (names.option == "--type " + name) return names.form;
  }
  throw Error("--type", Quoted(name) + " is not text, hex, u64 or ipv4");
}

Label Label::Parse(std::string_view text, const std::string &file) {
  Label label;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.starts_with(kKeysWord)) label.form = RecordedForm(word.substr(kKeysWord.size()), file);
    if (word.starts_with(kClockWord)) {
      int64_t lead = 0;
      const char *const end = word.data() + word.size();
      const auto parsed = std::from_chars(word.data() + kClockWord.size(), end, lead);
      if (parsed.ec == std::errc{} && parsed.ptr == end) label.clock_lead = lead;
    }
  }
  return label;
}

std::string Label::ToString() const {
  std::string text;
  if (form != KeyForm::kText) text.append(kKeysWord).append(NameOf(form));
  if (clock_lead) {
    text.append(text.empty() ? "" : " ").append(kClockWord).append(std::to_string(*clock_lead));
  }
  return text;
}

}  // namespace bloomkit::cli
