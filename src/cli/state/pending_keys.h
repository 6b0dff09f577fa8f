// The keys of lines that have been written, but may still be in the pipe.
#pragma once

#include <memory>
#include <vector>

#include "sets/filter_set.h"

namespace bloomkit::cli {

class PendingKeys {
 public:
  explicit PendingKeys(uint32_t key_type);

  // Changes an answer to 1 if its key is pending, or came earlier in the batch. AddAbsent must
  // follow.
  void MarkRepeats(RecordBatch &batch);

  // Queues the keys whose answer is 0. Their records are to follow the output's first `written`
  // bytes.
  void AddAbsent(const RecordBatch &batch, uint64_t written);

  // Moves to `set` the keys of the lines within the output's first `taken` bytes. Returns whether
  // there were any.
  bool MoveTaken(uint64_t taken, KeySet &set);

  // When it is full, every key must be moved to the set before the next batch.
  bool is_full() const;

 private:
  struct Entry {
    uint64_t line_end;
    uint64_t number;
    std::string_view text;
  };

  void Record(size_t first, size_t end, KeySet &set);

  std::vector<Entry> entries_;
  size_t moved_ = 0;  // how many of them are no longer pending
  Buffer texts_;
  size_t text_bytes_ = 0;
  // The pending keys again, in a filter because the library knows which texts are the same key.
  FilterSet index_;
  bool is_index_stale_ = false;
  std::unique_ptr<RecordBatch> moving_{new RecordBatch};
};

}  // namespace bloomkit::cli
