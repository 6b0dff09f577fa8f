// Keys in a form that the C API takes, and the buffers in which other keys are put into that form.
#pragma once

#include <algorithm>
#include <array>

#include "key.h"

namespace bloomkit::python {

struct Keys {
  enum Form { kIntegers, kSlices, kTexts, kOffsets32, kOffsets64, kFixed };

  const uint64_t *integers() const { return static_cast<const uint64_t *>(data); }
  const BloomSlice *slices() const { return static_cast<const BloomSlice *>(data); }

  Form form;
  size_t count;
  const void *data;
  bool is_signed = false;  // for integers
  const void *offsets = nullptr;
  size_t width = 0;
};

inline Keys::Form FormOf(Key::Kind kind) {
  if (kind == Key::kNull || kind == Key::kInteger) return Keys::kIntegers;
  return kind == Key::kText ? Keys::kTexts : Keys::kSlices;
}

// One of the C API's batch calls, on the filter or bitmap `object`.
struct BatchCall {
  using Function = BloomStatus (*)(PyObject *object, const Keys &keys, uint8_t *answers);

  BloomStatus operator()(const Keys &keys, uint8_t *answers) const {
    return function(object, keys, answers);
  }

  PyObject *object;
  const Reading &reading;  // the object's, which may change until the call has its turn
  Function function;
  size_t answer_size;  // 0 for none, 1 for a bool, 8 for a number
  // Fails on the keys that `function` would fail on, and changes nothing. If there is one, it sees
  // every key before any is used. Otherwise the keys are used as they come.
  Function check = nullptr;
  uint8_t null_answer = 0;
};

// Consecutive rows of a batch, without their nulls.
struct Run {
  // Enough to keep the library's prefetching busy, and few enough to stay in cache.
  static constexpr size_t kRows = 4096;

  Run() {}  // so that the arrays are not zeroed

  Keys Gathered(Keys::Form form, size_t count, bool is_signed = false) const {
    if (form == Keys::kIntegers) return {form, count, integers.data(), is_signed};
    return {form, count, slices.data()};
  }

  // Makes the call, and writes an answer for each of the run's `rows`.
  BloomStatus Send(const BatchCall &call, const Keys &keys, size_t rows, uint8_t *answers) {
    if (keys.count == rows || call.answer_size == 0) return call(keys, answers);
    if (call.answer_size > 1) return RefuseNull();
    const BloomStatus status = call(keys, packed_answers.data());
    std::fill_n(answers, rows, call.null_answer);
    for (size_t i = 0; i < keys.count; ++i) answers[places[i]] = packed_answers[i];
    return status;
  }

  // Null if there is no memory.
  char *JoinedRoom(size_t size) {
    if (size > joined_size) joined = AllocateArray<char>(joined_size = size + size / 2);
    return joined.get();
  }

  std::array<uint64_t, kRows> integers;
  std::array<BloomSlice, kRows> slices;
  std::array<PyObject *, kRows> owners;  // of the slices, when they come from a list
  std::array<uint16_t, kRows> places;    // each key's row within the run
  std::array<uint8_t, kRows> packed_answers;

  // For keys that must be made from their values.
  std::array<BloomSlice, kRows> fields;  // of compound keys, row by row
  std::array<char, kRows * kLongestText> texts;
  char *text = texts.data();  // where the next key's text goes
  std::unique_ptr<char[]> joined;
  size_t joined_size = 0;
  // Set while keys are only checked. Printing doubles just once makes insert() 1.8 times as fast.
  bool skips_valid_doubles = false;
};

}  // namespace bloomkit::python
