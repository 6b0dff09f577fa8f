#include "sets/report.h"

#include "system/text.h"

namespace bloomkit::cli {
namespace {

constexpr int kJsonDigits = 15;

}  // namespace

void Report::AddText(const std::string &name, const std::string &text) {
  Add(name, Printable(text), JsonString(text));
}

void Report::AddTrue(const std::string &name) { Add(name, "yes", "true"); }

void Report::AddCount(const std::string &name, uint64_t count) {
  Add(name, CountText(count), std::to_string(count));
}

void Report::AddSize(const std::string &name, uint64_t bytes) {
  Add(name, SizeText(bytes), std::to_string(bytes));
}

void Report::AddNumber(const std::string &name, double number) {
  Add(name, NumberText(number), NumberText(number, kJsonDigits));
}

void Report::AddShare(const std::string &name, double share) {
  Add(name, NumberText(100 * share) + "%", NumberText(share, kJsonDigits));
}

void Report::Add(const std::string &name, const std::string &for_people,
                 const std::string &as_json) {
  constexpr size_t kLabelWidth = 16;
  std::string label;
  for (const char letter : name) label += letter == '_' ? ' ' : letter;
  label.resize(kLabelWidth, ' ');
  list_ += label + for_people + '\n';
  members_ += (members_.empty() ? "" : ", ") + JsonString(name) + ": " + as_json;
}

}  // namespace bloomkit::cli
