#include "label.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "error.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

constexpr std::string_view kKeysWord = "keys=";
constexpr std::string_view kClockWord = "ahead=";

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

// The rest of the first word that has this start.
std::optional<std::string_view> ValueOf(std::string_view text, std::string_view start) {
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (word.starts_with(start)) return word.substr(start.size());
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return {};
}

std::optional<int64_t> ClockLead(std::string_view text) {
  const std::string_view digits = ValueOf(text, kClockWord).value_or("");
  int64_t lead = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), lead);
  if (error != std::errc{} || end != digits.data() + digits.size()) return {};
  return lead;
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
  const std::optional<std::string_view> form = ValueOf(text, kKeysWord);
  return {form ? RecordedForm(*form, file) : KeyForm::kText, ClockLead(text)};
}

bool Label::HasClock(std::string_view text) { return ClockLead(text).has_value(); }

std::string Label::ToString() const {
  std::string text;
  if (form != KeyForm::kText) text.append(kKeysWord).append(NameOf(form));
  if (clock_lead) {
    text.append(text.empty() ? "" : " ").append(kClockWord).append(std::to_string(*clock_lead));
  }
  return text;
}

}  // namespace bloomkit::cli
