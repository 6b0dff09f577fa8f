#include "records/key_reader.h"

#include "records/fields.h"
#include "records/record_reader.h"
#include "system/progress.h"
#include "system/read_ahead.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

// The file of --bad-records. It is only ever appended to, so that a restart loses none.
class BadRecords {
 public:
  explicit BadRecords(const std::string &path)
      : path_(path), file_(OpenPath(path, O_WRONLY | O_CREAT | O_APPEND)) {}

  // Says how many there were, however the run ends.
  ~BadRecords() {
    if (count_ == 0) return;
    Complain(CountText(count_) + (count_ == 1 ? " record" : " records") + " set aside in " + path_ +
             (lines_ > count_ ? ", " + CountText(lines_) + " lines in all" : "") + ", such as " +
             example_);
  }

  void Take(RecordBatch &batch) {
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

  // Then the fault is in the options or the file's form, and not in the records.
  bool were_all_bad() const { return count_ > 0 && !has_met_good_; }

 private:
  std::string path_;
  Descriptor file_;
  uint64_t count_ = 0;
  uint64_t lines_ = 0;  // a quote that is left open can make one record of many rows
  std::string example_;
  bool has_met_good_ = false;
};

void CutIntoBatches(const Inputs &inputs, RecordReader &records, FieldPicker *fields,
                    RecordBatch *batch, const HandOver<RecordBatch> &hand_over) {
  uint64_t bytes_read = 0;
  const auto read_file = [&](const std::string &name, const Stream &stream) {
    records.Start(stream, name);
    if (fields != nullptr) fields->StartFile();
    for (; records.Next(*batch); batch = &hand_over(*batch)) batch->input_bytes = bytes_read;
  };
  for (const Input &input : inputs) input.ForEachFile(bytes_read, read_file);
}

}  // namespace

void ReadKeys(const Inputs &inputs, const RecordFormat &format, const KeyRules &rules,
              Purpose purpose, const std::function<void(RecordBatch &)> &use) try {
  const bool has_comments = IsParsed(rules.type) && !format.csv && !format.json &&
                            format.delimiter != ';' && format.delimiter != '#';
  RecordReader records(format, has_comments);
  const auto fields = MakeFieldPicker(format, records.csv(), purpose == Purpose::kPrintRecords);
  const auto find_keys = [&](RecordBatch &batch) {
    if (fields) fields->Pick(batch, rules);
    ParseKeys(batch, rules, format);
  };
  // Unpacking keeps the reading thread busy, so keys are then found on this one, which saves a
  // quarter of the time on gzipped JSON. CSV's cells are known only while they are being read.
  const bool finds_keys_late = !format.csv && inputs[0].IsPacked();
  const auto fill = [&](RecordBatch &first, const HandOver<RecordBatch> &hand_over) {
    CutIntoBatches(inputs, records, fields.get(), &first, [&](RecordBatch &batch) -> RecordBatch & {
      if (!finds_keys_late) find_keys(batch);
      return hand_over(batch);
    });
  };

  std::optional<BadRecords> bad_records;
  if (!format.bad_records.empty() && purpose != Purpose::kPreview)
    bad_records.emplace(format.bad_records);
  Progress progress(TotalSize(inputs));
  const auto take = [&](RecordBatch &batch) -> RecordBatch & {
    if (finds_keys_late) find_keys(batch);
    if (bad_records) bad_records->Take(batch);
    progress.Show(batch.input_bytes);
    use(batch);
    return batch;
  };

  constexpr uint64_t kWorthAThread = uint64_t{256} << 10;
  if (TotalSize(inputs) > kWorthAThread) {
    for (ReadAhead<RecordBatch> ahead(fill); RecordBatch *const batch = ahead.Next();) take(*batch);
  } else {
    fill(*std::unique_ptr<RecordBatch>(new RecordBatch), take);
  }
  if (fields && purpose != Purpose::kPreview) fields->Finish(rules);
  if (bad_records && bad_records->were_all_bad()) throw Error("no record has a readable key");
} catch (const EnoughKeys &) {
  return;  // what is left of the input stays unread, and so unchecked
}

}  // namespace bloomkit::cli
