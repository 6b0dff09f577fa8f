#include "column.h"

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

// Here and below, `row_of(i)` is the row of the array that key i comes from.
template <class RowOf, class Output, class Read>
void Gather(const Array &array, RowOf row_of, size_t count, Output *output, Read read) {
  const uint8_t *const items = array.items;
  const ptrdiff_t stride = array.stride;
  for (size_t i = 0; i < count; ++i) {
    output[i] = read(items + static_cast<ptrdiff_t>(row_of(i)) * stride);
  }
}

template <class RowOf>
void GatherIntegers(const Array &array, RowOf row_of, size_t count, uint64_t *integers) {
  const auto widen = [&]<class Integer>(Integer) {
    Gather(array, row_of, count, integers,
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
    Gather(array, row_of, count, run.slices.data(), read);
    return run.Gathered(Keys::kSlices, count);
  };
  switch (array.layout) {
    case Array::kNulls: break;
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
  if (array.layout == Array::kNulls) return 0;
  if (array.validity == nullptr) return count;
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bit = array.first_validity_bit + run.integers[i];
    run.integers[kept] = run.integers[i];
    run.places[kept] = run.places[i];
    kept += static_cast<size_t>(array.validity[bit / 8] >> bit % 8) & 1U;
  }
  return kept;
}

// The keys of `count` rows from `first`; nothing if a dictionary's index is out of range.
std::optional<Keys> GatherRun(const Column &column, size_t first, size_t count, Run &run) {
  const Array &values = column.values;
  if (!column.indexes && values.validity == nullptr) {
    const auto consecutive = [first](size_t i) { return first + i; };
    return GatherKeys(values, consecutive, count, run);
  }
  uint64_t *const rows = run.integers.data();
  const auto listed = [rows](size_t i) { return rows[i]; };
  std::iota(rows, rows + count, first);
  std::iota(run.places.data(), run.places.data() + count, uint16_t{0});
  if (column.indexes) {
    count = DropNulls(*column.indexes, count, run);
    GatherIntegers(*column.indexes, listed, count, rows);
    if (count > 0 && *std::max_element(rows, rows + count) >= values.size) return {};
  }
  return GatherKeys(values, listed, DropNulls(values, count, run), run);
}

}  // namespace

std::optional<Keys> Column::InPlace(size_t first, size_t count) const {
  const size_t width = values.width;
  if (indexes || values.validity != nullptr || values.stride != static_cast<ptrdiff_t>(width)) {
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

BloomStatus Column::Send(size_t first, size_t count, const BatchCall &call, Run &run,
                         uint8_t *answers) const {
  if (const std::optional<Keys> keys = InPlace(first, count)) return call(*keys, answers);
  BloomStatus worst = BLOOM_OK;
  for (size_t done = 0; done < count && !Failed(worst); done += Run::kRows) {
    const size_t rows = std::min(Run::kRows, count - done);
    const std::optional<Keys> keys = GatherRun(*this, first + done, rows, run);
    if (!keys) return kBadDictionaryIndex;
    worst = std::max(worst, run.Send(call, *keys, rows, answers + done * call.answer_size));
  }
  return worst;
}

}  // namespace bloomkit::python
