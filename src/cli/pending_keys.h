// The keys of lines that have been written but may still be in the pipe: a queue, and an exact set.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "key_set.h"

namespace bloomkit::cli {

class PendingKeys {
 public:
  PendingKeys();

  // Queues the batch's key `i`, whose line ends at byte `line_end` of the output. Returns false if
  // it is pending already.
  bool Add(const Batch &batch, size_t i, uint64_t line_end);

  // Moves to `set` the keys of the lines within the output's first `taken` bytes. Returns whether
  // there were any.
  bool MoveTaken(uint64_t taken, KeySet &set);

  // If so, every key must be moved, and Clear called, before the next batch.
  bool is_full() const;
  void Clear();

 private:
  struct Entry {
    uint64_t line_end;
    uint32_t start;  // within `bytes_`
    uint32_t size;
  };

  std::string_view KeyOf(const Entry &entry) const { return {&bytes_[entry.start], entry.size}; }

  std::vector<Entry> entries_;
  size_t moved_ = 0;  // how many of them are no longer pending
  std::string bytes_;
  std::vector<uint16_t> slots_;  // a hash table: each is 0, or an entry's index plus 1
  bool is_numeric_ = false;
  std::unique_ptr<Batch> moving_;
};

}  // namespace bloomkit::cli
