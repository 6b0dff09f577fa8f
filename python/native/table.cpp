#include "table.h"

namespace bloomkit::python {
namespace {

// Whether the library can take its one column's integers or bytes as they are.
bool IsPlain(const Table &table, Reading reading) {
  if (table.width != 1 || table.rows.validity != nullptr) return false;
  const Array &values = table.columns[0].values;
  return (values.meaning == Array::kItself || values.meaning == Array::kText) &&
         !(reading == Reading::kSpelling && values.layout == Array::kSigned);
}

// run.row_keys has one column after another. This puts each row's compound key in the first.
BloomStatus JoinRows(size_t width, size_t count, Run &run) {
  size_t room = 0;
  for (size_t column = 0; column < width; ++column) {
    for (size_t row = 0; row < count; ++row) {
      Key &key = run.row_keys[column * count + row];
      const BloomSlice field = run.slices[row * width + column] = key.AsField(run.text);
      run.KeepText(key);
      room += 2 * field.size + 1;  // enough to escape every byte
    }
  }
  char *joined = run.JoinedRoom(room);
  if (joined == nullptr) return BLOOM_NO_MEMORY;
  for (size_t row = 0; row < count; ++row) {
    size_t nulls = 0;
    while (nulls < width && run.row_keys[nulls * count + row].kind == Key::kNull) ++nulls;
    if (nulls == width) continue;
    size_t size = 0;
    BloomJoinFields(&run.slices[row * width], width, joined, room, &size);
    run.row_keys[row] = {.kind = Key::kBytes, .is_made = true, .bytes = {joined, size}};
    joined += size;
    room -= size;
  }
  return BLOOM_OK;
}

// A column of floats or decimals may have both integers and text. Then all go as bytes.
void TurnIntoBytes(Key &key, Reading reading, char *room) {
  if (reading == Reading::kSpelling) return key.Spell(room);
  for (size_t i = 0; i < sizeof key.integer; ++i) room[i] = static_cast<char>(key.integer >> 8 * i);
  key.bytes = {room, sizeof key.integer};
}

// From the first `rows` of run.row_keys to the form that the C API takes.
BloomStatus Pack(size_t rows, Reading reading, Run &run, Keys &packed) {
  Keys::Form form = Keys::kIntegers;
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    Key &key = run.row_keys[row];
    if (key.kind == Key::kNull) continue;
    if (const BloomStatus status = key.Fit(reading, run.text); Failed(status)) return status;
    run.KeepText(key);
    if (key.kind != Key::kInteger) form = FormOf(key.kind);
    run.integers[count] = key.integer;
    run.places[count++] = static_cast<uint16_t>(row);
  }
  for (size_t i = 0; form != Keys::kIntegers && i < count; ++i) {
    Key &key = run.row_keys[run.places[i]];
    if (key.kind == Key::kInteger) TurnIntoBytes(key, reading, run.text);
    run.KeepText(key);
    run.slices[i] = key.bytes;
  }
  packed = run.Gathered(form, count);
  return BLOOM_OK;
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

bool Table::MayFailLate() const {
  return std::any_of(columns.get(), columns.get() + width, [](const Column &column) {
    return column.values.meaning == Array::kFloat || column.values.meaning == Array::kDecimal;
  });
}

std::optional<Keys> Table::InPlace(size_t first, size_t count, Reading reading) const {
  return IsPlain(*this, reading) ? columns[0].InPlace(first, count, reading) : std::nullopt;
}

BloomStatus Table::ReadKeys(size_t first, size_t count, Run &run) const {
  run.text = run.texts.data();
  for (size_t column = 0; column < width; ++column) {
    Key *const keys = &run.row_keys[column * count];
    const BloomStatus status = columns[column].ReadKeys(first, count, rows, run, keys);
    if (Failed(status)) return status;
  }
  return width == 1 ? BLOOM_OK : JoinRows(width, count, run);
}

BloomStatus Table::Send(size_t first, size_t count, const BatchCall &call, Run &run,
                        uint8_t *answers) const {
  const Reading reading = call.reading;
  if (const std::optional<Keys> keys = InPlace(first, count, reading)) return call(*keys, answers);
  const auto gather = [&](size_t from, size_t size, Keys &keys) {
    if (IsPlain(*this, reading)) return columns[0].Gather(from, size, rows, reading, run, keys);
    const BloomStatus status = ReadKeys(from, size, run);
    return Failed(status) ? status : Pack(size, reading, run, keys);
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
