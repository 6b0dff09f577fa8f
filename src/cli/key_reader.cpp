#include "key_reader.h"

namespace bloomkit::cli {

KeyReader::KeyReader(const Inputs &inputs, const RecordFormat &format, KeyRules rules,
                     Purpose purpose)
    : next_input_(inputs.begin()),
      end_(inputs.end()),
      records_(format),
      fields_(MakeFieldPicker(format, purpose == Purpose::kPrintRecords)),
      converter_(rules, fields_ != nullptr),
      progress_(TotalSize(inputs)) {}

Batch *KeyReader::Next() {
  if (stream_) progress_.Show(earlier_bytes_ + stream_->position());
  Batch *batch = nullptr;
  while ((batch = records_.Next()) == nullptr) {
    if (!StartNextFile()) return nullptr;
  }
  if (fields_) fields_->Pick(*batch);
  converter_.Convert(*batch);
  return batch;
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
