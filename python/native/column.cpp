#include "column.h"

#include <bit>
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

auto ViewReader(const Array &array) {
  return [heaps = array.heaps](const uint8_t *item) {
    const auto view = Load<View>(item);
    if (view.size <= View::kLongestInline) {
      return BloomSlice{item + offsetof(View, prefix), view.size};
    }
    return BloomSlice{static_cast<const uint8_t *>(heaps[view.heap]) + view.offset, view.size};
  };
}

template <class RowOf>
Keys GatherKeys(const Array &array, RowOf row_of, size_t count, Run &run) {
  const auto slices = [&](auto read) {
    GatherItems(array, row_of, count, run.slices.data(), read);
    return run.Gathered(Keys::kSlices, count);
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
      return run.Gathered(Keys::kIntegers, count);
    case Array::kFixed:
      return slices([width = array.width](const uint8_t *item) { return BloomSlice{item, width}; });
    case Array::kOffsets32: return slices(OffsetReader<uint32_t>(array));
    case Array::kOffsets64: return slices(OffsetReader<uint64_t>(array));
    case Array::kViews: return slices(ViewReader(array));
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

// The key of gathered item i.
BloomStatus MakeKey(const Array &array, size_t i, Run &run, Key &key) {
  const uint64_t number = run.integers[i];
  switch (array.meaning) {
    case Array::kItself:
    case Array::kText:
      if (array.layout == Array::kSigned || array.layout == Array::kUnsigned) {
        const bool is_negative = array.layout == Array::kSigned && number >> 63 != 0;
        key = {.kind = Key::kInteger, .is_negative = is_negative, .integer = number};
      } else {
        key = {.kind = array.meaning == Array::kText ? Key::kText : Key::kBytes,
               .bytes = run.slices[i]};
      }
      break;
    case Array::kBoolean: key = BooleanKey(number != 0); break;
    case Array::kDecimal: key = DecimalKey(run.slices[i], array.scale, run.text); break;
    case Array::kTime: key = TimeKey(static_cast<int64_t>(number), array.time, run.text); break;
    case Array::kUuid: key = UuidKey(run.slices[i], run.text); break;
    case Array::kFloat:
      if (array.width == sizeof(double))
        return FloatKey(std::bit_cast<double>(number), run.text, key);
      return FloatKey(std::bit_cast<float>(static_cast<uint32_t>(number)), run.text, key);
  }
  return BLOOM_OK;
}

bool IsParsed(const Array &array, Reading reading) {
  return array.meaning == Array::kText && reading == Reading::kParsing;
}

}  // namespace

std::optional<Keys> Column::InPlace(size_t first, size_t count, Reading reading) const {
  const size_t width = values.width;
  if (indexes || values.validity != nullptr || values.stride != static_cast<ptrdiff_t>(width) ||
      IsParsed(values, reading)) {
    return {};
  }
  const uint8_t *const items = values.items + first * width;
  if (values.layout == Array::kFixed) return Keys{Keys::kFixed, count, items, nullptr, width};
  if (width == 0 || reinterpret_cast<uintptr_t>(items) % width != 0) return {};
  if (values.layout == Array::kOffsets32 || values.layout == Array::kOffsets64) {
    return Keys{width == 4 ? Keys::kOffsets32 : Keys::kOffsets64, count, values.heaps[0], items};
  }
  if (width == sizeof(uint64_t)) return Keys{Keys::kIntegers, count, items};
  return {};
}

BloomStatus Column::Gather(size_t first, size_t count, const Array &table, Reading reading,
                           Run &run, Keys &gathered) const {
  if (!indexes && values.validity == nullptr && table.validity == nullptr) {
    const auto consecutive = [first](size_t i) { return first + i; };
    gathered = GatherKeys(values, consecutive, count, run);
  } else {
    uint64_t *const rows = run.integers.data();
    const auto listed = [rows](size_t i) { return rows[i]; };
    std::iota(rows, rows + count, first);
    std::iota(run.places.data(), run.places.data() + count, uint16_t{0});
    count = DropNulls(table, count, run);
    if (indexes) {
      count = GatherKeys(*indexes, listed, DropNulls(*indexes, count, run), run).count;
      if (count > 0 && *std::max_element(rows, rows + count) >= values.size) {
        return kBadDictionaryIndex;
      }
    }
    gathered = GatherKeys(values, listed, DropNulls(values, count, run), run);
  }
  if (IsParsed(values, reading)) gathered.form = Keys::kTexts;
  return BLOOM_OK;
}

BloomStatus Column::ReadKeys(size_t first, size_t count, const Array &table, Run &run,
                             Key *keys) const {
  Keys gathered{};
  BloomStatus status = Gather(first, count, table, Reading::kUntyped, run, gathered);
  const bool has_nulls = gathered.count < count;
  if (has_nulls) std::fill_n(keys, count, Key{});
  for (size_t i = 0; i < gathered.count && !Failed(status); ++i) {
    Key &key = keys[has_nulls ? run.places[i] : i];
    status = MakeKey(values, i, run, key);
    run.KeepText(key);
  }
  return status;
}

}  // namespace bloomkit::python
