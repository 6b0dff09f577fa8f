// Cuts files into batches of records. Each key is at first the whole record, less its ending.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "batch.h"
#include "decoder.h"
#include "record_ends.h"
#include "record_format.h"

namespace bloomkit::cli {

class RecordReader {
 public:
  static constexpr size_t kMaxRecordBytes = size_t{16} << 20;

  explicit RecordReader(const RecordFormat &format) : format_(format) {}

  // Turns to the file at which `stream` stands.
  void Start(Stream &stream, const std::string &name);

  // Returns false at the file's end. It never waits while it has a whole record.
  bool Next(Batch &batch);

 private:
  using Ends = std::array<uint32_t, Batch::kMaxKeys>;

  size_t FindRecordEnds(Ends &ends);
  bool Fill(Batch &batch);
  char *MakeRoom();
  void Split(const Ends &ends, size_t count, Batch &batch) const;
  void RequireNoLoneCarriageReturn(const Batch &batch) const;
  Error UnfinishedError(const Batch &batch) const;

  const RecordFormat &format_;
  std::vector<std::shared_ptr<Buffer>> buffers_;  // the first is the one being read into
  std::string name_;
  std::optional<Decoder> file_;
  size_t files_ = 0;
  std::string_view unread_;  // in the buffer, and not yet given out
  size_t scanned_ = 0;       // how much of that is known to hold no end
  QuoteTracker quotes_;
  uint64_t lines_ = 0;
  bool ended_ = true;
};

}  // namespace bloomkit::cli
