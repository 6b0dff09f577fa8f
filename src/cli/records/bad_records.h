// The file of --bad-records. It is only ever appended to, so that a restart loses none.
#pragma once

#include <string>

#include "records/record_batch.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

class BadRecords {
 public:
  explicit BadRecords(std::string path);
  BadRecords(const BadRecords &) = delete;
  BadRecords &operator=(const BadRecords &) = delete;
  ~BadRecords();  // says how many there were, however the run ends

  void Take(RecordBatch &batch);
  // If every record was bad, the fault is in the options or the file's form, and not in the
  // records.
  void RequireSomeReadable() const;

 private:
  std::string path_;
  Descriptor file_;
  uint64_t count_ = 0;
  uint64_t lines_ = 0;  // a quote that is left open can make one record of many rows
  std::string example_;
  bool has_met_good_ = false;
};

}  // namespace bloomkit::cli
