#include "records/bad_records.h"

#include "system/text.h"

namespace bloomkit::cli {

BadRecords::BadRecords(std::string path)
    : path_(std::move(path)), file_(OpenPath(path_, O_WRONLY | O_CREAT | O_APPEND)) {}

BadRecords::~BadRecords() {
  if (count_ == 0) return;
  Complain(CountText(count_) + (count_ == 1 ? " record" : " records") + " set aside in " + path_ +
           (lines_ > count_ ? ", " + CountText(lines_) + " lines in all" : "") + ", such as " +
           example_);
}

void BadRecords::Take(RecordBatch &batch) {
  has_met_good_ = has_met_good_ || batch.count > 0 || !batch.keyless.empty();
  if (batch.bad.empty()) return;
  if (example_.empty()) example_ = batch.fault;
  std::sort(batch.bad.begin(), batch.bad.end());
  std::string records;
  uint64_t count = 0;
  for (const RecordBatch::Span record : batch.bad) {
    records += batch.text.substr(record.start, record.size);
    count += records.back() == batch.terminator ? 1U : 0U;  // a long one comes in pieces
  }
  WriteAll(file_.number(), path_, records);
  count_ += count;
  lines_ += static_cast<uint64_t>(std::count(records.begin(), records.end(), batch.terminator));
}

void BadRecords::RequireSomeReadable() const {
  if (count_ > 0 && !has_met_good_) throw Error("no record has a readable key");
}

}  // namespace bloomkit::cli
