// Named facts, as a list for people or as a JSON object.
#pragma once

#include <algorithm>

#include "system/text.h"

namespace bloomkit::cli {

// A name is a JSON key; people see it with spaces for its underscores.
class Report {
 public:
  void AddText(const char *name, const std::string &text) {
    Add(name, Printable(text), JsonString(text));
  }

  void AddTrue(const char *name) { Add(name, "yes", "true"); }

  void AddCount(const char *name, uint64_t count) {
    Add(name, CountText(count), std::to_string(count));
  }

  void AddSize(const char *name, uint64_t bytes) {
    Add(name, SizeText(bytes), std::to_string(bytes));
  }

  void AddNumber(const char *name, double number) {
    Add(name, NumberText(number), NumberText(number, kJsonDigits));
  }

  void AddShare(const char *name, double share) {
    Add(name, NumberText(100 * share) + "%", NumberText(share, kJsonDigits));
  }

  std::string ToString(bool json) const { return json ? '{' + members_ + "}\n" : list_; }

 private:
  static constexpr int kJsonDigits = 15;

  void Add(const char *name, const std::string &for_people, const std::string &as_json) {
    constexpr size_t kLabelWidth = 16;
    std::string label = name;
    std::replace(label.begin(), label.end(), '_', ' ');
    label.resize(kLabelWidth, ' ');
    list_ += label + for_people + '\n';
    members_ += (members_.empty() ? "" : ", ") + JsonString(name) + ": " + as_json;
  }

  std::string list_;
  std::string members_;
};

}  // namespace bloomkit::cli
