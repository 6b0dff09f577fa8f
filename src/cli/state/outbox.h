// Prints for `dedupe --state`. It writes only whole lines, and adds a line's key to the set only
// once the next program in the pipe, the reader, has read the line. So the set may be saved at any
// time.
#pragma once

#include "records/output.h"
#include "state/pending_keys.h"

namespace bloomkit::cli {

class Outbox {
 public:
  Outbox(KeySet &seen, uint32_t key_type, char terminator);

  // Print the batch's new records, or the others.
  void SendNew(RecordBatch &batch);
  void SendRepeats(RecordBatch &batch);

  // Moves the keys of the lines that the reader has taken into the set.
  void RecordTaken();

  // Waits until the reader has taken every line. Throws Stopped if it leaves first.
  void Drain();

  // Likewise, but for a few seconds at most, and only while the reader keeps taking.
  void DrainBriefly();

  // Throws Stopped if the reader has left lines behind.
  void RequireReader() const;

  // Whether the set has gained keys since the last call.
  bool TakeChange() { return std::exchange(changed_, false); }

  // A line that is longer than the pipe goes out in parts. Stopping then would leave a scrap.
  bool is_within_line() const { return is_within_line_; }

 private:
  void WriteHeader(const RecordBatch &batch);
  void WriteRecords(const RecordBatch &batch, uint8_t wanted);
  void WriteWhole(std::string_view lines);

  KeySet &seen_;
  Buffer gathered_;
  PendingKeys pending_;
  uint64_t written_ = 0;
  bool is_within_line_ = false;
  bool changed_ = false;
};

}  // namespace bloomkit::cli
