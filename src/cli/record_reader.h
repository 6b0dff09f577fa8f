// Cuts files into batches of records. Each key is at first the whole record, less its ending.
#pragma once

#include <memory>
#include <optional>

#include "batch.h"
#include "decoder.h"
#include "record_ends.h"
#include "record_format.h"

namespace bloomkit::cli {

class RecordReader {
 public:
  static constexpr size_t kMaxRecordBytes = size_t{16} << 20;

  explicit RecordReader(const RecordFormat &format);

  // Turns to the file at which `stream` stands.
  void Start(Stream &stream, const std::string &name);

  // Valid until the next call, and null at the file's end. It never waits while it has a whole
  // record.
  Batch *Next();

 private:
  using Ends = std::array<uint32_t, Batch::kMaxKeys>;

  size_t FindRecordEnds(Ends &ends);
  bool Fill();
  void Split(const Ends &ends, size_t count);
  void RequireNoLoneCarriageReturn() const;
  Error UnfinishedError() const;

  const RecordFormat &format_;
  std::unique_ptr<char[]> buffer_;
  std::unique_ptr<Batch> batch_;
  std::optional<Decoder> file_;
  size_t files_ = 0;
  std::string_view unread_;  // in the buffer, and not yet given out
  size_t scanned_ = 0;       // how much of that is known to hold no end
  QuoteTracker quotes_;
  uint64_t lines_ = 0;
  bool ended_ = true;
};

}  // namespace bloomkit::cli
