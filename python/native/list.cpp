#include "list.h"

#include "object_key.h"

namespace bloomkit::python {
namespace {

// The C types that can hold all of a run's integers, as bits.
constexpr unsigned kUint64 = 1, kInt64 = 2;

// Drops from `types` one that cannot hold the key. False, with no change, if none would be left.
bool NarrowTypes(unsigned &types, const Key &key, Reading reading) {
  if (reading != Reading::kSpelling) return true;  // only digits show the sign
  const auto has_top_bit = static_cast<unsigned>(key.integer >> 63);
  const unsigned left = types & ~(has_top_bit * (key.is_negative ? kUint64 : kInt64));
  if (left != 0) types = left;
  return left != 0;
}

// Gathers one run: rows whose keys all suit one call of the C API. It holds a reference to each
// string, as converting a later key runs Python code, which may empty the list.
class RunReader {
 public:
  RunReader(PyObject *list, size_t first, size_t most, Reading reading, Run &run)
      : list_(list), first_(first), most_(most), reading_(reading), run_(run) {}
  RunReader(const RunReader &) = delete;
  RunReader &operator=(const RunReader &) = delete;
  ~RunReader() {
    if (kind_ == Key::kInteger) return;
    for (size_t i = 0; i < count_; ++i) Py_DECREF(run_.owners[i]);
  }

  // False, with an exception set, if the run ends at a bad key.
  bool Read() {
    while (rows_ < most_) {
      if (first_ + most_ > static_cast<size_t>(PyList_GET_SIZE(list_))) {
        PyErr_SetString(PyExc_RuntimeError, "the list shrank while its keys were read");
        return false;
      }
      if (kind_ == Key::kInteger) ReadUsualKeys<Key::kInteger>();
      if (kind_ == Key::kBytes) ReadUsualKeys<Key::kBytes>();
      if (kind_ == Key::kText) ReadUsualKeys<Key::kText>();
      if (rows_ == most_) break;

      ObjectKey key;
      char *const room = &run_.texts[count_ * kLongestText];
      if (!key.ReadAny(items()[rows_], room) || !Report(key.Check(reading_))) return false;
      if (key.kind != Key::kNull) {
        if ((count_ > 0 && key.kind != kind_) || !NarrowTypes(types_, key, reading_)) break;
        kind_ = key.kind;
        Store(key, key.owner.get(), count_++, rows_);
      }
      ++rows_;
    }
    return true;
  }

  size_t rows() const { return rows_; }
  Keys keys() const { return run_.Gathered(FormOf(kind_), count_, types_ == kInt64); }

 private:
  PyObject **items() const { return PySequence_Fast_ITEMS(list_) + first_; }

  // 1.3 to 2 times as fast as the loop in Read. No Python code runs, so the list cannot change.
  template <Key::Kind kKind>
  void ReadUsualKeys() {
    // Prefetching doubles the speed if the objects are scattered in memory, as after sort().
    constexpr size_t kLookahead = 24;
    PyObject **const objects = items();
    const size_t most = most_;
    size_t row = rows_;
    size_t count = count_;
    unsigned types = types_;
    const Reading reading = reading_;
    for (; row < most; ++row) {
      ObjectKey key;
      if (!key.ReadUsual(objects[row]) || key.kind != kKind || !NarrowTypes(types, key, reading))
        break;
#ifdef __GNUC__
      if (row + kLookahead < most) {
        const auto *const ahead = reinterpret_cast<const char *>(objects[row + kLookahead]);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + (kKind == Key::kInteger ? 32 : 64));
      }
#endif
      Store(key, objects[row], count++, row);
    }
    rows_ = row;
    count_ = count;
    types_ = types;
  }

  void Store(const Key &key, PyObject *owner, size_t index, size_t row) {
    run_.places[index] = static_cast<uint16_t>(row);
    if (key.kind == Key::kInteger) {
      run_.integers[index] = key.integer;
    } else {
      run_.slices[index] = key.bytes;
      run_.owners[index] = Py_NewRef(owner);
    }
  }

  PyObject *const list_;
  const size_t first_;
  const size_t most_;
  const Reading reading_;
  Run &run_;
  Key::Kind kind_ = Key::kNull;
  unsigned types_ = kUint64 | kInt64;
  size_t rows_ = 0;
  size_t count_ = 0;
};

}  // namespace

BloomStatus SendList(PyObject *list, size_t rows, const BatchCall &call, Run &run,
                     uint8_t *answers) {
  BloomStatus worst = BLOOM_OK;
  for (size_t first = 0, last_pause = 0; first < rows && !Failed(worst);) {
    if (first - last_pause >= Run::kRows) {
      if (!Ref(PyObject_CallNoArgs(support.pause))) return kRaised;
      last_pause = first;
    }
    RunReader reader(list, first, std::min(Run::kRows, rows - first), call.reading, run);
    const bool complete = reader.Read();
    uint8_t *const run_answers = answers + first * call.answer_size;
    worst = std::max(worst, run.Send(call, reader.keys(), reader.rows(), run_answers));
    if (!complete) return kRaised;
    first += reader.rows();
  }
  return worst;
}

}  // namespace bloomkit::python
