#include "column.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

namespace bloomkit::python {
namespace {

// Arrow's string view. A short string starts at `prefix`, and takes the place of what follows.
struct View {
  static constexpr uint32_t kLongestInline = 12;
  uint32_t size, prefix, heap, offset;
};

template <class T>
T Load(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

size_t BitAt(const uint8_t *bits, uint64_t index) {
  return static_cast<size_t>(bits[index / 8] >> index % 8) & 1U;
}

// Here and below, `row_of(i)` is the row of the array that key i comes from.
template <class RowOf, class Output, class Read>
void GatherItems(const Array &array, RowOf row_of, size_t count, Output *output, Read read) {
  const uint8_t *const items = array.items;
  const ptrdiff_t stride = array.stride;
  for (size_t i = 0; i < count; ++i) {
    output[i] = read(items + static_cast<ptrdiff_t>(row_of(i)) * stride);
  }
}

template <class RowOf>
void GatherIntegers(const Array &array, RowOf row_of, size_t count, uint64_t *integers) {
  const auto widen = [&]<class Integer>(Integer) {
    GatherItems(array, row_of, count, integers,
                [](const uint8_t *item) { return static_cast<uint64_t>(Load<Integer>(item)); });
  };
  const bool is_signed = array.layout == Array::kSigned;
  switch (array.width) {
    case 1: return is_signed ? widen(int8_t{}) : widen(uint8_t{});
    case 2: return is_signed ? widen(int16_t{}) : widen(uint16_t{});
    case 4: return is_signed ? widen(int32_t{}) : widen(uint32_t{});
    default: return widen(uint64_t{});
  }
}

template <class Offset>
auto OffsetReader(const Array &array) {
  return [heap = static_cast<const uint8_t *>(array.heaps[0])](const uint8_t *item) {
    const auto [start, end] = Load<std::array<Offset, 2>>(item);
    return BloomSlice{heap + start, static_cast<size_t>(std::max(start, end) - start)};
  };
}

// Sets `status` if a view leads outside the heaps.
auto ViewReader(const Array &array, BloomStatus &status) {
  return [heaps = array.heaps, &status](const uint8_t *item) {
    const auto view = Load<View>(item);
    if (view.size <= View::kLongestInline) {
      return BloomSlice{item + offsetof(View, prefix), view.size};
    }
    const auto *const sizes = static_cast<const uint64_t *>(heaps.back());
    if (view.heap >= heaps.size() - 1 || uint64_t{view.offset} + view.size > sizes[view.heap]) {
      status = RefuseMalformed();
      return BloomSlice{};
    }
    return BloomSlice{static_cast<const uint8_t *>(heaps[view.heap]) + view.offset, view.size};
  };
}

template <class RowOf>
Keys GatherKeys(const Array &array, RowOf row_of, size_t count, Run &run, BloomStatus &status) {
  const auto slices = [&](auto read) {
    GatherItems(array, row_of, count, run.slices.data(), read);
    return run.Gathered(array.meaning == Array::kText ? Keys::kTexts : Keys::kSlices, count);
  };
  switch (array.layout) {
    case Array::kNulls: break;
    case Array::kBits:
      for (size_t i = 0; i < count; ++i) {
        run.integers[i] = BitAt(array.items, array.first_bit + row_of(i));
      }
      return run.Gathered(Keys::kIntegers, count);
    case Array::kSigned:
    case Array::kUnsigned:
      GatherIntegers(array, row_of, count, run.integers.data());
      return run.Gathered(Keys::kIntegers, count, array.layout == Array::kSigned);
    case Array::kFixed:
      return slices([width = array.width](const uint8_t *item) { return BloomSlice{item, width}; });
    case Array::kOffsets32: return slices(OffsetReader<uint32_t>(array));
    case Array::kOffsets64: return slices(OffsetReader<uint64_t>(array));
    case Array::kViews: return slices(ViewReader(array, status));
  }
  return run.Gathered(Keys::kIntegers, 0);
}

// Of the `count` rows that run.integers lists, keeps those that are not null, and says how many.
size_t DropNulls(const Array &array, size_t count, Run &run) {
  if (array.validity == nullptr) return count;
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t row = run.integers[kept] = run.integers[i];
    run.places[kept] = run.places[i];
    kept += BitAt(array.validity, array.first_bit + row);
  }
  return kept;
}

// Calls take(row, key, room) for each key that is not null, until that fails. It may write the
// key's text in the room.
template <class Take>
BloomStatus ForEachKey(const Column &column, size_t first, size_t count, const Array &table,
                       Run &run, Take take) {
  Keys gathered{};
  BloomStatus status = column.Gather(first, count, table, run, gathered);
  // A loop for each meaning, where make(i, room) gives the key of gathered item i.
  const auto each = [&, size = gathered.count](auto make) {
    char *room = run.text;
    for (size_t i = 0; i < size && !Failed(status); ++i) {
      Key key = make(i, room);
      if (key.kind != Key::kNull && !Failed(status))
        status = take(size < count ? run.places[i] : i, key, room);
      room = key.After(room);
    }
    run.text = room;
    return status;
  };
  const Array array = column.values;
  const uint64_t *const numbers = run.integers.data();
  const BloomSlice *const slices = run.slices.data();
  switch (array.meaning) {
    case Array::kBoolean:
      return each([&](size_t i, char *) { return BooleanKey(numbers[i] != 0); });
    case Array::kUuid: return each([&](size_t i, char *room) { return UuidKey(slices[i], room); });
    case Array::kDecimal:
      return each([&](size_t i, char *room) { return DecimalKey(slices[i], array.scale, room); });
    case Array::kTime:
      return each([&](size_t i, char *room) {
        return TimeKey(static_cast<int64_t>(numbers[i]), array.time, room);
      });
    case Array::kFloat:
      return each([&](size_t i, char *room) {
        Key key;
        if (array.width == sizeof(float)) {
          status = FloatKey(std::bit_cast<float>(static_cast<uint32_t>(numbers[i])), room, key);
        } else if (const auto value = std::bit_cast<double>(numbers[i]);
                   !run.skips_valid_doubles || std::abs(value) >= 0x1p53) {
          status = FloatKey(value, room, key);
        }
        return key;
      });
    case Array::kText:
    case Array::kItself: break;
  }
  if (gathered.form != Keys::kIntegers) {
    const Key::Kind kind = array.meaning == Array::kText ? Key::kText : Key::kBytes;
    return each([&](size_t i, char *) {
      // An empty string needs an address too, to tell it from a null or an integer.
      return Key{.kind = kind,
                 .bytes = {slices[i].size == 0 ? "" : slices[i].data, slices[i].size}};
    });
  }
  return each([&](size_t i, char *) {
    const bool is_negative = gathered.is_signed && numbers[i] >> 63 != 0;
    return Key{.kind = Key::kInteger, .is_negative = is_negative, .integer = numbers[i]};
  });
}

}  // namespace

std::optional<Keys> Column::InPlace(size_t first, size_t count, Reading reading) const {
  const size_t width = values.width;
  if (indexes || values.validity != nullptr || values.stride != static_cast<ptrdiff_t>(width) ||
      (values.meaning == Array::kText && reading == Reading::kParsing)) {
    return {};
  }
  const uint8_t *const items = values.items + first * width;
  if (values.layout == Array::kFixed)
    return Keys{.form = Keys::kFixed, .count = count, .data = items, .width = width};
  if (width == 0 || reinterpret_cast<uintptr_t>(items) % width != 0) return {};
  if (values.layout == Array::kOffsets32 || values.layout == Array::kOffsets64) {
    const Keys::Form form = width == 4 ? Keys::kOffsets32 : Keys::kOffsets64;
    return Keys{.form = form, .count = count, .data = values.heaps[0], .offsets = items};
  }
  if (width != sizeof(uint64_t)) return {};
  return Keys{Keys::kIntegers, count, items, values.layout == Array::kSigned};
}

BloomStatus Column::Gather(size_t first, size_t count, const Array &table, Run &run,
                           Keys &gathered) const {
  BloomStatus status = BLOOM_OK;
  if (!indexes && values.validity == nullptr && table.validity == nullptr) {
    const auto consecutive = [first](size_t i) { return first + i; };
    gathered = GatherKeys(values, consecutive, count, run, status);
  } else {
    uint64_t *const rows = run.integers.data();
    const auto listed = [rows](size_t i) { return rows[i]; };
    std::iota(rows, rows + count, first);
    std::iota(run.places.data(), run.places.data() + count, uint16_t{0});
    count = DropNulls(table, count, run);
    if (indexes) {
      count = GatherKeys(*indexes, listed, DropNulls(*indexes, count, run), run, status).count;
      if (count > 0 && *std::max_element(rows, rows + count) >= values.size)
        return RefuseMalformed();
    }
    gathered = GatherKeys(values, listed, DropNulls(values, count, run), run, status);
  }
  return status;
}

BloomStatus Column::GatherValues(size_t first, size_t count, const Array &table, Reading reading,
                                 Run &run, Keys &gathered) const {
  Keys::Form form = Keys::kIntegers;
  size_t kept = 0;
  const auto keep = [&](size_t row, Key &key, char *room) {
    const BloomStatus status = key.Check(reading);
    if (reading == Reading::kSpelling) key.ToText(room);
    if (key.kind != Key::kInteger) form = FormOf(key.kind);
    run.integers[kept] = key.integer;
    run.slices[kept] = {key.bytes.data, key.bytes.size};  // with no address, for an integer
    run.places[kept++] = static_cast<uint16_t>(row);
    return status;
  };
  const BloomStatus status = ForEachKey(*this, first, count, table, run, keep);

  // Floats and decimals may give both integers and text. Then all go as bytes, in one call.
  for (size_t i = 0; form != Keys::kIntegers && i < kept; ++i) {
    if (run.slices[i].data != nullptr) continue;
    run.slices[i] = WriteLittleEndian<uint64_t>(run.integers[i], run.text);
    run.text += sizeof(uint64_t);
  }
  gathered = run.Gathered(form, kept);
  return status;
}

BloomStatus Column::FirstKey(const Array &table, Run &run, Key &first) const {
  return ForEachKey(*this, 0, 1, table, run, [&](size_t, const Key &key, char *) {
    first = key;
    return BLOOM_OK;
  });
}

BloomStatus Column::ReadFields(size_t first, size_t count, const Array &table, Run &run,
                               BloomSlice *fields, size_t width) const {
  return ForEachKey(*this, first, count, table, run, [=](size_t row, Key &key, char *room) {
    fields[row * width] = key.ToText(room);
    return BLOOM_OK;
  });
}

}  // namespace bloomkit::python
