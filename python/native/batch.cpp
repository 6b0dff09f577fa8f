#include "batch.h"

#include <functional>

#include "arrow.h"
#include "list.h"
#include "object_key.h"

namespace bloomkit::python {
namespace {

// Fewer rows take less time than getting the GIL back can.
constexpr size_t kRowsWorthReleasingTheGil = 16384;
// Ctrl-C waits for this many rows at most.
constexpr size_t kRowsBetweenSignals = size_t{1} << 22;

// The parts of a batch that lies in arrays, in order.
struct Chunks {
  // False with an exception set.
  bool Describe(PyObject *tuple) {
    if (!PyTuple_Check(tuple)) return PyErr_BadArgument() != 0;
    const auto count = static_cast<size_t>(PyTuple_GET_SIZE(tuple));
    memory = AllocateArray<Table>(count);
    if (!memory) return Report(BLOOM_NO_MEMORY);
    tables = {memory.get(), count};
    for (size_t i = 0; i < count; ++i) {
      if (!DescribeChunk(PySequence_Fast_ITEMS(tuple)[i], tables[i])) return false;
      rows += tables[i].rows.size;
    }
    return true;
  }

  // Whether some keys might be used before a bad one is met. A single call of the library checks
  // its own keys first, and relying on that makes a bitmap's insert() 1.3 times as fast.
  bool MayFailLate(Reading reading) const {
    if (std::any_of(tables.begin(), tables.end(), std::mem_fn(&Table::MayHoldBadKeys))) return true;
    const bool is_one_call =
        tables.size() == 1 && rows <= kRowsBetweenSignals && tables[0].InPlace(0, rows, reading);
    return reading == Reading::kParsing && !is_one_call;
  }

  BloomStatus Send(const Turn &turn, const BatchCall &call, Run &run, uint8_t *answers) const {
    auto table = tables.begin();
    size_t row = 0;
    BloomStatus worst = BLOOM_OK;
    const auto send_some = [&] {
      for (size_t left = kRowsBetweenSignals;
           left > 0 && table != tables.end() && !Failed(worst);) {
        const size_t count = std::min(left, table->rows.size - row);
        if (count > 0) worst = std::max(worst, table->Send(row, count, call, run, answers));
        answers += count * call.answer_size;
        left -= count;
        row += count;
        if (row == table->rows.size) {
          ++table;
          row = 0;
        }
      }
      return worst;
    };
    if (rows < kRowsWorthReleasingTheGil) return send_some();
    while (!Failed(turn.Compute(send_some)) && table != tables.end()) {
      if (PyErr_CheckSignals() != 0) return kRaised;
    }
    return worst;
  }

  std::unique_ptr<Table[]> memory;
  std::span<Table> tables;
  size_t rows = 0;
};

// Calls new_answers(rows), and opens its array. Null with an exception set.
Ref MakeAnswers(PyObject *new_answers, size_t rows, size_t answer_size, Buffer &bytes) {
  if (answer_size == 0) return Ref(Py_NewRef(Py_None));
  Ref answers(PyObject_CallFunction(new_answers, "n", static_cast<Py_ssize_t>(rows)));
  if (!answers || !bytes.Open(answers.get(), PyBUF_CONTIG)) return nullptr;
  if (bytes.size() == rows * answer_size) return answers;
  return Ref(PyErr_Format(PyExc_ValueError, "there must be room for one answer a key"));
}

}  // namespace

PyObject *MakeBatchCall(BatchCall call, Access access, PyObject *arguments) {
  PyObject *source = nullptr;
  PyObject *new_answers = Py_None;
  const std::unique_ptr<Run> run = Allocate<Run>();
  if (!run || PyArg_ParseTuple(arguments, "O|Ob", &source, &new_answers, &call.null_answer) == 0) {
    return nullptr;
  }
  Chunks chunks;
  const bool is_list = PyList_Check(source);
  if (!is_list && !chunks.Describe(source)) return nullptr;
  const size_t rows = is_list ? static_cast<size_t>(PyList_GET_SIZE(source)) : chunks.rows;
  Buffer answer_bytes;
  const Ref answers = MakeAnswers(new_answers, rows, call.answer_size, answer_bytes);
  if (!answers) return nullptr;

  const Turn turn(call.object, access);
  if (!turn) return nullptr;
  const auto send = [&](const BatchCall &to) {
    auto *const first_answer = static_cast<uint8_t *>(answer_bytes.buf);
    return is_list ? SendList(source, rows, to, *run, first_answer)
                   : chunks.Send(turn, to, *run, first_answer);
  };
  BloomStatus status = BLOOM_OK;
  if (call.check != nullptr && (is_list || chunks.MayFailLate(call.reading))) {
    run->skips_valid_doubles = call.reading != Reading::kParsing;
    status = send({call.object, call.reading, call.check, 0});
    run->skips_valid_doubles = false;
  }
  if (!Failed(status)) status = send(call);
  if (Failed(status)) return Raise(status);
  return PyTuple_Pack(2, answers.get(), status == BLOOM_OVERFULL ? Py_True : Py_False);
}

PyObject *FirstKey(PyObject * /*module*/, PyObject *chunk) {
  Table table;
  const std::unique_ptr<Run> run = Allocate<Run>();
  if (!run || !DescribeChunk(chunk, table)) return nullptr;
  if (table.width != 1 || table.rows.size == 0) return Raise(BLOOM_OUT_OF_RANGE);
  Key key;
  return Report(table.columns[0].FirstKey(table.rows, *run, key)) ? ToPython(key) : nullptr;
}

}  // namespace bloomkit::python
