#include "records/key_reader.h"

namespace bloomkit::cli {

KeyReader::KeyReader(const Inputs &inputs, const RecordFormat &format, KeyRules rules,
                     Purpose purpose)
    : next_input_(inputs.begin()),
      end_(inputs.end()),
      records_(format),
      fields_(MakeFieldPicker(format, records_.csv(), purpose == Purpose::kPrintRecords)),
      format_(format),
      rules_(rules),
      purpose_(purpose),
      progress_(TotalSize(inputs)) {
  if (!format.bad_records.empty() && purpose != Purpose::kPreview)
    bad_records_.emplace(format.bad_records);
  constexpr uint64_t kWorthAThread = uint64_t{1} << 20;
  if (TotalSize(inputs) > kWorthAThread) {
    ahead_.emplace([this](RecordBatch &batch) { return Fill(batch); });
  } else {
    only_batch_.reset(new RecordBatch);
  }
}

RecordBatch *KeyReader::Next() {
  RecordBatch *const batch = ahead_ ? ahead_->Next() : only_batch_.get();
  if (batch == nullptr || (!ahead_ && !Fill(*batch))) {
    if (fields_ && purpose_ != Purpose::kPreview) fields_->Finish(rules_);
    if (bad_records_) bad_records_->RequireSomeReadable();
    return nullptr;
  }
  if (bad_records_) bad_records_->Take(*batch);
  progress_.Show(batch->input_bytes);
  return batch;
}

bool KeyReader::Fill(RecordBatch &batch) {
  batch.has_comments = IsParsed(rules_.type) && !format_.csv && !format_.json &&
                       format_.delimiter != ';' && format_.delimiter != '#';
  while (!records_.Next(batch)) {
    if (!StartNextFile()) return false;
  }
  batch.input_bytes = earlier_bytes_ + stream_->position();
  if (fields_) fields_->Pick(batch, rules_);
  ParseKeys(batch, rules_, format_);
  return true;
}

bool KeyReader::StartNextFile() {
  for (;;) {
    if (stream_) {
      if (const std::optional<std::string> name = stream_->NextFile()) {
        records_.Start(*stream_, *name);
        if (fields_) fields_->StartFile();
        return true;
      }
      earlier_bytes_ += stream_->position();
      stream_.reset();
    }
    if (next_input_ == end_) return false;
    stream_ = next_input_++->Open();
  }
}

}  // namespace bloomkit::cli
