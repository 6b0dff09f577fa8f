#include "records/key_reader.h"

#include "records/bad_records.h"
#include "records/fields.h"
#include "records/record_reader.h"
#include "system/progress.h"
#include "system/read_ahead.h"

namespace bloomkit::cli {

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
    RecordBatch *batch = &first;
    uint64_t bytes_read = 0;
    const auto read_file = [&](const std::string &name, const Stream &stream) {
      records.Start(stream, name);
      if (fields) fields->StartFile();
      for (; records.Next(*batch); batch = &hand_over(*batch)) {
        batch->input_bytes = bytes_read;
        if (!finds_keys_late) find_keys(*batch);
      }
    };
    for (const Input &input : inputs) input.ForEachFile(bytes_read, read_file);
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
  if (bad_records) bad_records->RequireSomeReadable();
} catch (const EnoughKeys &) {
  return;  // what is left of the input stays unread, and so unchecked
}

}  // namespace bloomkit::cli
