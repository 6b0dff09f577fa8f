#include "batch.h"

#include "arrow.h"
#include "list.h"
#include "object_key.h"

namespace bloomkit::python {
namespace {

// Fewer rows take less time than getting the GIL back can.
constexpr size_t kRowsWorthReleasingTheGil = 16384;
// Ctrl-C waits for this many rows at most.
constexpr size_t kRowsBetweenSignals = size_t{1} << 22;

// The parts of a batch, in order, with the memory that they lie in.
class Chunks {
 public:
  ~Chunks() {
    while (first_) first_ = std::move(first_->next);  // recursion could overflow the stack
  }

  // From a memoryview and its format, or from two capsules, which own what they hold.
  bool AddArray(PyObject *pair) {
    PyObject *first = nullptr;
    PyObject *second = nullptr;
    if (PyArg_ParseTuple(pair, "OO", &first, &second) == 0) return false;
    return PyMemoryView_Check(first) ? AddBuffer(first, second) : AddCapsules(first, second);
  }

  bool AddBuffer(PyObject *view, PyObject *format) {
    const char *const name = PyUnicode_AsUTF8(format);
    Chunk *const chunk = name == nullptr ? nullptr : Add();
    if (chunk == nullptr || !chunk->buffer.Open(view, PyBUF_RECORDS_RO) ||
        !chunk->table.MakeColumns(1) || !DescribeFormat(name, chunk->table.columns[0].values)) {
      return false;
    }
    const Buffer &buffer = chunk->buffer;
    Array &values = chunk->table.columns[0].values;
    if (values.layout == Array::kBits) values.layout = Array::kUnsigned;  // here a bool is a byte
    if (values.layout != Array::kFixed) values.width = static_cast<size_t>(buffer.itemsize);
    values.size = chunk->table.rows.size = static_cast<size_t>(buffer.shape[0]);
    values.stride = buffer.strides[0];
    values.items = static_cast<const uint8_t *>(buffer.buf);
    return true;
  }

  bool AddCapsules(PyObject *schema_capsule, PyObject *array_capsule) {
    const auto *const schema =
        static_cast<ArrowSchema *>(PyCapsule_GetPointer(schema_capsule, "arrow_schema"));
    if (schema == nullptr) return false;
    const auto *const array =
        static_cast<ArrowArray *>(PyCapsule_GetPointer(array_capsule, "arrow_array"));
    if (array == nullptr) return false;
    if (schema->release == nullptr || array->release == nullptr) {
      PyErr_SetString(PyExc_ValueError, "the Arrow array has been used already");
      return false;
    }
    Chunk *const chunk = Add();
    return chunk != nullptr && DescribeArrow(*schema, *array, chunk->table);
  }

  // Reads until the stream ends, or has given `enough` rows.
  bool AddFromStream(ArrowArrayStream &stream, const ArrowSchema &schema, size_t enough) {
    for (size_t added = 0; added < enough;) {
      Chunk *const chunk = Add();
      if (chunk == nullptr || PyErr_CheckSignals() != 0 || !ReadChunk(stream, chunk->array)) {
        return false;
      }
      if (chunk->array.release == nullptr) break;
      if (!DescribeArrow(schema, chunk->array, chunk->table)) return false;
      added += chunk->table.rows.size;
    }
    return true;
  }

  size_t rows() const {
    size_t rows = 0;
    for (const Chunk *chunk = first_.get(); chunk != nullptr; chunk = chunk->next.get()) {
      rows += chunk->table.rows.size;
    }
    return rows;
  }

  const Table &first_table() const { return first_->table; }

  // Whether some keys might be used before a bad one is met. Not if they all go in one call, which
  // checks its own keys first: leaving out our check then makes a bitmap's insert 1.3 times as
  // fast.
  bool MayFailLate(Reading reading) const {
    for (const Chunk *chunk = first_.get(); chunk != nullptr; chunk = chunk->next.get()) {
      if (chunk->table.MayFailLate()) return true;
    }
    const size_t count = first_table().rows.size;
    return reading == Reading::kParsing && (count < rows() || count > kRowsBetweenSignals ||
                                            !first_table().InPlace(0, count, reading));
  }

  BloomStatus Send(const Turn &turn, const BatchCall &call, Run &run, uint8_t *answers) const {
    const Chunk *chunk = first_.get();
    size_t row = 0;
    BloomStatus worst = BLOOM_OK;
    const auto send_some = [&] {
      for (size_t left = kRowsBetweenSignals; left > 0 && chunk != nullptr && !Failed(worst);) {
        const size_t count = std::min(left, chunk->table.rows.size - row);
        if (count > 0) worst = std::max(worst, chunk->table.Send(row, count, call, run, answers));
        answers += count * call.answer_size;
        left -= count;
        row += count;
        if (row == chunk->table.rows.size) {
          chunk = chunk->next.get();
          row = 0;
        }
      }
      return worst;
    };
    if (rows() < kRowsWorthReleasingTheGil) return send_some();
    while (!Failed(turn.Compute(send_some)) && chunk != nullptr) {
      if (PyErr_CheckSignals() != 0) return kRaised;
    }
    return worst;
  }

 private:
  struct Chunk {
    Table table;
    Owned<ArrowArray> array;
    Buffer buffer;
    std::unique_ptr<Chunk> next;
  };

  Chunk *Add() {
    std::unique_ptr<Chunk> &end = last_ == nullptr ? first_ : last_->next;
    end = Allocate<Chunk>();
    return last_ = end.get();
  }

  std::unique_ptr<Chunk> first_;
  Chunk *last_ = nullptr;
};

// One batch, from its arguments to its result.
class Job {
 public:
  Job(const BatchCall &call, Access access) : call_(call), access_(access) {}

  PyObject *Do(PyObject *arguments) {
    PyObject *source = nullptr;
    if (!run_ ||
        PyArg_ParseTuple(arguments, "O|Ob", &source, &new_answers_, &call_.null_answer) == 0) {
      return nullptr;
    }
    const BloomStatus status = PyList_Check(source)           ? DoList(source)
                               : PyCapsule_CheckExact(source) ? DoStream(source)
                                                              : DoArray(source);
    if (Failed(status)) return Raise(status);
    return PyTuple_Pack(2, answers_ ? answers_.get() : Py_None,
                        status == BLOOM_OVERFULL ? Py_True : Py_False);
  }

 private:
  BloomStatus DoList(PyObject *list) {
    const auto rows = static_cast<size_t>(PyList_GET_SIZE(list));
    if (!MakeAnswers(rows)) return kRaised;
    const Turn turn(call_.object, access_);
    if (!turn) return kRaised;
    if (call_.check != nullptr) {
      const BloomStatus status = SendList(list, rows, Check(), *run_, nullptr);
      if (Failed(status)) return status;
    }
    return SendList(list, rows, call_, *run_, answers());
  }

  BloomStatus DoArray(PyObject *source) {
    Chunks chunks;
    return chunks.AddArray(source) ? DoChunks(chunks) : kRaised;
  }

  BloomStatus DoStream(PyObject *capsule) {
    auto *const stream =
        static_cast<ArrowArrayStream *>(PyCapsule_GetPointer(capsule, "arrow_array_stream"));
    Owned<ArrowSchema> schema;
    if (stream == nullptr || !ReadSchema(*stream, schema)) return kRaised;
    const bool all_at_once = call_.check != nullptr || call_.answer_size > 0;
    for (BloomStatus worst = BLOOM_OK;;) {
      Chunks chunks;
      if (!chunks.AddFromStream(*stream, schema, all_at_once ? SIZE_MAX : 1)) return kRaised;
      worst = std::max(worst, DoChunks(chunks));
      if (all_at_once || chunks.rows() == 0 || Failed(worst)) return worst;
    }
  }

  BloomStatus DoChunks(const Chunks &chunks) {
    if (!MakeAnswers(chunks.rows())) return kRaised;
    const Turn turn(call_.object, access_);
    if (!turn) return kRaised;
    if (call_.check != nullptr && chunks.MayFailLate(call_.reading)) {
      run_->skips_valid_doubles = call_.reading != Reading::kParsing;
      const BloomStatus status = chunks.Send(turn, Check(), *run_, nullptr);
      run_->skips_valid_doubles = false;
      if (Failed(status)) return status;
    }
    return chunks.Send(turn, call_, *run_, answers());
  }

  BatchCall Check() const { return {call_.object, call_.reading, call_.check, 0}; }

  bool MakeAnswers(size_t rows) {
    if (call_.answer_size == 0) return true;
    answers_.reset(PyObject_CallFunction(new_answers_, "n", static_cast<Py_ssize_t>(rows)));
    if (!answers_ || !answer_bytes_.Open(answers_.get(), PyBUF_CONTIG)) return false;
    if (answer_bytes_.size() == rows * call_.answer_size) return true;
    PyErr_SetString(PyExc_ValueError, "there must be room for one answer a key");
    return false;
  }

  uint8_t *answers() const { return static_cast<uint8_t *>(answer_bytes_.buf); }

  BatchCall call_;
  const Access access_;
  const std::unique_ptr<Run> run_ = Allocate<Run>();
  PyObject *new_answers_ = Py_None;
  Ref answers_;
  Buffer answer_bytes_;
};

}  // namespace

PyObject *MakeBatchCall(const BatchCall &call, Access access, PyObject *arguments) {
  return Job(call, access).Do(arguments);
}

PyObject *FirstKey(PyObject * /*module*/, PyObject *source) {
  Chunks chunks;
  const std::unique_ptr<Run> run = Allocate<Run>();
  if (!run || !chunks.AddArray(source)) return nullptr;
  const Table &table = chunks.first_table();
  if (table.width != 1 || table.rows.size == 0) return Raise(BLOOM_OUT_OF_RANGE);
  Key key;
  return Report(table.columns[0].FirstKey(table.rows, *run, key)) ? ToPython(key) : nullptr;
}

}  // namespace bloomkit::python
