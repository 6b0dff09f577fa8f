// Cuts files into batches of records. Each key is at first the whole record, less its ending.
#pragma once

#include <memory>
#include <vector>

#include "input/stream.h"
#include "records/csv_tokeniser.h"
#include "records/record_batch.h"
#include "records/record_format.h"

namespace bloomkit::cli {

class RecordReader {
 public:
  static constexpr size_t kMaxRecordBytes = size_t{16} << 20;

  RecordReader(const RecordFormat &format, bool has_comments)
      : format_(format), has_comments_(has_comments), csv_(format.separator()) {}

  void Start(const Stream &stream, const std::string &name);

  // Returns false at the file's end. It never waits while it has a whole record.
  bool Next(RecordBatch &batch);

  CsvTokeniser &csv() { return csv_; }  // it knows the cells of the latest batch

 private:
  size_t FindRecordEnds(RecordEnds &ends);
  void Fill(RecordBatch &batch);
  void Give(size_t size, RecordBatch &batch);
  char *MakeRoom();
  void Split(const RecordEnds &ends, size_t count, RecordBatch &batch) const;
  void RequireNoLoneCarriageReturn(const RecordBatch &batch) const;
  void RejectUnfinished(RecordBatch &batch);

  const RecordFormat &format_;
  bool has_comments_;
  CsvTokeniser csv_;
  std::vector<std::shared_ptr<Buffer>> buffers_;  // the first is the one being read into
  std::string name_;
  Stream file_;
  size_t files_ = 0;
  std::string_view unread_;  // in the buffer, and not yet given out
  size_t scanned_ = 0;       // how much of that is known to hold no end
  uint64_t lines_ = 0;
  bool ended_ = true;
  bool has_nuls_ = false;
  bool is_within_bad_line_ = false;  // one too long to hold, which is set aside in pieces
};

}  // namespace bloomkit::cli
