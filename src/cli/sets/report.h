// Named facts, as a list for people or as a JSON object.
#pragma once

#include <cstdint>
#include <string>

namespace bloomkit::cli {

// A name is a JSON key; people see it with spaces for its underscores.
class Report {
 public:
  void AddText(const std::string &name, const std::string &text);
  void AddTrue(const std::string &name);
  void AddCount(const std::string &name, uint64_t count);
  void AddSize(const std::string &name, uint64_t bytes);
  void AddNumber(const std::string &name, double number);
  void AddShare(const std::string &name, double share);

  std::string ToString(bool json) const { return json ? '{' + members_ + "}\n" : list_; }

 private:
  void Add(const std::string &name, const std::string &for_people, const std::string &as_json);

  std::string list_;
  std::string members_;
};

}  // namespace bloomkit::cli
