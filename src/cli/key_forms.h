// Turns the text of a batch's keys into the keys that a set takes.
#pragma once

#include "batch.h"
#include "label.h"

namespace bloomkit::cli {

struct KeyRules {
  KeyForm form = KeyForm::kText;
  uint64_t largest = UINT64_MAX;  // of an integer or an address
};

class KeyConverter {
 public:
  // Numbers may have spaces around them, so a line of spaces is blank. A field never is.
  KeyConverter(KeyRules rules, bool keys_are_fields)
      : rules_(rules), keys_are_fields_(keys_are_fields) {}

  // Throws at text that is not of the form.
  void Convert(Batch &batch) const;

 private:
  static void FoldCase(Batch &batch);
  void DecodeHex(Batch &batch) const;
  void ParseIntegers(Batch &batch) const;
  void ParseAddresses(Batch &batch) const;
  bool IsBlank(std::string_view trimmed) const { return trimmed.empty() && !keys_are_fields_; }

  KeyRules rules_;
  bool keys_are_fields_;
};

}  // namespace bloomkit::cli
