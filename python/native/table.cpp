#include "table.h"

namespace bloomkit::python {
namespace {

// Whether the table is one column of integers, text or bytes, which need no conversion.
bool IsPlain(const Table &table) {
  const Array::Meaning meaning = table.columns[0].values.meaning;
  return table.width == 1 && (meaning == Array::kItself || meaning == Array::kText);
}

// Gathers the compound keys of `count` rows, apart from those whose fields are all null.
BloomStatus GatherRows(const Table &table, size_t first, size_t count, Reading reading, Run &run,
                       Keys &gathered) {
  const size_t width = table.width;
  const std::span<BloomSlice> fields(run.fields.data(), count * width);
  std::fill(fields.begin(), fields.end(), BloomSlice{});
  for (size_t i = 0; i < width; ++i) {
    const BloomStatus status =
        table.columns[i].ReadFields(first, count, table.rows, run, &fields[i], width);
    if (Failed(status)) return status;
  }
  size_t room = 0;
  for (const BloomSlice field : fields) room += 2 * field.size + 1;  // enough to escape every byte
  char *joined = run.JoinedRoom(room);
  if (joined == nullptr) return BLOOM_NO_MEMORY;

  size_t kept = 0;
  for (size_t row = 0; row < count; ++row) {
    const BloomSlice *const own = &fields[row * width];
    size_t nulls = 0;
    while (nulls < width && own[nulls].data == nullptr) ++nulls;
    if (nulls == width) continue;
    size_t size = 0;
    BloomJoinFields(own, width, joined, room, &size);
    run.slices[kept] = {joined, size};
    run.places[kept++] = static_cast<uint16_t>(row);
    joined += size;
    room -= size;
  }
  gathered = run.Gathered(Keys::kSlices, kept);
  return kept == 0 ? BLOOM_OK : Key{.kind = Key::kBytes, .is_made = true}.Check(reading);
}

}  // namespace

bool Table::MakeColumns(size_t count) {
  if (count == 0 || count > Run::kRows) {
    PyErr_Format(PyExc_ValueError, "a batch has 1 to %zu columns, not %zu", Run::kRows, count);
    return false;
  }
  columns = AllocateArray<Column>(width = count);
  return columns || Report(BLOOM_NO_MEMORY);
}

bool Table::MayHoldBadKeys() const {
  return std::any_of(columns.get(), columns.get() + width,
                     [](const Column &column) { return column.values.may_fail; });
}

std::optional<Keys> Table::InPlace(size_t first, size_t count, Reading reading) const {
  if (!IsPlain(*this) || rows.validity != nullptr) return {};
  return columns[0].InPlace(first, count, reading);
}

BloomStatus Table::Send(size_t first, size_t count, const BatchCall &call, Run &run,
                        uint8_t *answers) const {
  const Reading reading = call.reading;
  if (const std::optional<Keys> keys = InPlace(first, count, reading)) return call(*keys, answers);
  const auto gather = [&](size_t from, size_t size, Keys &keys) {
    if (IsPlain(*this)) return columns[0].Gather(from, size, rows, run, keys);
    run.text = run.texts.data();
    if (width == 1) return columns[0].GatherValues(from, size, rows, reading, run, keys);
    return GatherRows(*this, from, size, reading, run, keys);
  };
  BloomStatus worst = BLOOM_OK;
  for (size_t done = 0, size = 0; done < count && !Failed(worst); done += size) {
    size = std::min(Run::kRows / width, count - done);
    Keys keys{};
    if (const BloomStatus status = gather(first + done, size, keys); Failed(status)) return status;
    worst = std::max(worst, run.Send(call, keys, size, answers + done * call.answer_size));
  }
  return worst;
}

}  // namespace bloomkit::python
