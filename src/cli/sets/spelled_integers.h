// The keys of a batch of text that are integers as a program prints them: 7 or -7, but not 007.
#pragma once

#include <vector>

#include "records/batch.h"

namespace bloomkit::cli {

struct SpelledIntegers {
  SpelledIntegers() = default;

  explicit SpelledIntegers(const Batch &batch) {
    for (size_t i = 0; i < batch.count; ++i) {
      const std::string_view key = batch.Key(i);
      const std::string_view digits = key.substr(key.starts_with('-') ? 1 : 0);
      const bool looks_right = key == "0" || (!digits.empty() && digits[0] >= '1' &&
                                              digits[0] <= '9' && digits.back() >= '0');
      uint64_t value = 0;
      size_t parsed = 0;
      if (looks_right &&
          BloomParseKeys(BLOOM_KEYS_U64, &batch.keys[i], 1, &value, &parsed) == BLOOM_OK) {
        values.push_back(value);
        places.push_back(i);
      }
    }
    answers.resize(size());
  }

  size_t size() const { return values.size(); }

  // Answers 1 in the batch for each integer whose own answer is `present`.
  void MarkPresent(Batch &batch, uint8_t present) const {
    for (size_t i = 0; i < size(); ++i) {
      if (answers[i] == present) batch.answers[places[i]] = 1;
    }
  }

  std::vector<uint64_t> values;
  std::vector<size_t> places;  // in the batch
  std::vector<uint8_t> answers;
};

}  // namespace bloomkit::cli
