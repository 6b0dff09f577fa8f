// The base of bloomkit.BloomFilter.
#include "batch.h"
#include "key.h"
#include "methods.h"
#include "types.h"

namespace bloomkit::python {

// From None, or from _options() in _filter.py, which has checked the ranges.
template <class Object>
struct Parameter<Object, const BloomFilterOptions *> {
  bool Read(PyObject *tuple) {
    options.struct_size = sizeof options;
    if (tuple == Py_None) return true;
    PyObject *rate = nullptr;
    int prefers_speed = 0;
    if (PyArg_ParseTuple(tuple, "IKOKKIKp", &options.kind, &options.keys, &rate, &options.max_bytes,
                         &options.seed, &options.threads, &options.window, &prefers_speed) == 0) {
      return false;
    }
    if (prefers_speed != 0) options.flags = BLOOM_FLAG_PREFER_SPEED;
    if (rate == Py_None) return true;
    // C would take a rate of 0 for the default.
    return FromPython(rate, options.rate) && (options.rate != 0 || Report(BLOOM_INVALID_RATE));
  }
  const BloomFilterOptions *get() { return &options; }
  BloomFilterOptions options{};
};

namespace {

struct Filter {
  static constexpr char kNoun[] = "a BloomFilter";
  static inline PyTypeObject *type;

  void Changed() { is_parquet = BloomFilterParquetSize(&handle) != 0; }
  void Destroy() { BloomFilterDestroy(&handle); }

  PyObject base;
  BloomFilter handle;
  bool is_parquet;
};

// ---- One key ----

// A Parquet filter does not say whether its column is INT64 or INT32, so try both.
bool ParquetHolds(const BloomFilter *handle, uint64_t value) {
  if (BloomFilterIsExistU64(handle, value) != 0) return true;
  if (static_cast<int64_t>(value) < INT32_MIN || static_cast<int64_t>(value) > UINT32_MAX) {
    return false;
  }
  std::array<uint8_t, 4> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<uint8_t>(value >> 8 * i);
  return BloomFilterIsExistBytes(handle, bytes.data(), bytes.size()) != 0;
}

int Contains(PyObject *self, PyObject *object) {
  Key key;
  if (!key.Read(object) || !Turn::Await(self, Access::kRead)) return -1;
  if (key.kind == Key::kNull) return 0;
  const Filter &filter = As<Filter>(self);
  if (key.kind == Key::kBytes) {
    return BloomFilterIsExistBytes(&filter.handle, key.bytes.data, key.bytes.size);
  }
  if (filter.is_parquet) return ParquetHolds(&filter.handle, key.integer) ? 1 : 0;
  return BloomFilterIsExistU64(&filter.handle, key.integer);
}

// Calls whichever of two functions takes the key.
template <auto kOnInteger, auto kOnBytes, class... Outputs>
BloomStatus WithKey(PyObject *self, PyObject *object, Access access, Outputs... outputs) {
  Key key;
  if (!key.Read(object) || !Turn::Await(self, access)) return kRaised;
  if (key.kind == Key::kNull) return kNullRefused;
  Filter &filter = As<Filter>(self);
  if (key.kind == Key::kBytes) {
    return kOnBytes(&filter.handle, key.bytes.data, key.bytes.size, outputs...);
  }
  if (filter.is_parquet) return kIntegerIntoParquet;
  return kOnInteger(&filter.handle, key.integer, outputs...);
}

PyObject *Add(PyObject *self, PyObject *key) {
  int is_new = 0;
  const BloomStatus status = WithKey<BloomFilterInsertIsNewU64, BloomFilterInsertIsNewBytes>(
      self, key, Access::kWrite, &is_new);
  return status == BLOOM_OK || Report(status) ? ToPython(is_new != 0) : nullptr;
}

PyObject *Discard(PyObject *self, PyObject *key) {
  const BloomStatus status =
      WithKey<BloomFilterRemoveU64, BloomFilterRemoveBytes>(self, key, Access::kWrite);
  if (status == BLOOM_NOT_FOUND || status == kNullRefused) return ToPython(false);
  return Failed(status) ? Raise(status) : ToPython(true);
}

PyObject *Occurrences(PyObject *self, PyObject *key) {
  uint64_t at_most = 0;
  const BloomStatus status = WithKey<BloomFilterOccurrencesU64, BloomFilterOccurrencesBytes>(
      self, key, Access::kRead, &at_most);
  if (Failed(status)) return Raise(status);
  return at_most == BLOOM_UNBOUNDED ? ToPython(HUGE_VAL) : ToPython(at_most);
}

// ---- Batches ----

// Calls whichever of five functions takes the keys.
template <auto kU64, auto kSlices, auto kBytes32, auto kBytes, auto kFixed, class... Answers>
BloomStatus WithKeys(Filter &filter, const Keys &keys, Answers... answers) {
  BloomFilter *const handle = &filter.handle;
  switch (keys.form) {
    case Keys::kIntegers:
      if (filter.is_parquet && keys.count > 0) return kIntegerIntoParquet;
      return kU64(handle, keys.integers(), keys.count, answers...);
    case Keys::kSlices:
      return kSlices(handle, static_cast<const BloomSlice *>(keys.data), keys.count, answers...);
    case Keys::kOffsets32:
      return kBytes32(handle, keys.data, static_cast<const uint32_t *>(keys.offsets), keys.count,
                      answers...);
    case Keys::kOffsets64:
      return kBytes(handle, keys.data, static_cast<const uint64_t *>(keys.offsets), keys.count,
                    answers...);
    case Keys::kFixed: break;
  }
  return kFixed(handle, keys.data, keys.width, keys.count, answers...);
}

#define BLOOMKIT_EACH_FORM(call) call##U64, call##Slices, call##Bytes32, call##Bytes, call##Fixed

BloomStatus InsertKeys(PyObject *self, const Keys &keys, uint8_t * /*no_answers*/) {
  return WithKeys<BLOOMKIT_EACH_FORM(BloomFilterInsertMany)>(As<Filter>(self), keys);
}

BloomStatus InsertNewKeys(PyObject *self, const Keys &keys, uint8_t *is_new) {
  return WithKeys<BLOOMKIT_EACH_FORM(BloomFilterInsertIsNewMany)>(As<Filter>(self), keys, is_new);
}

BloomStatus RemoveKeys(PyObject *self, const Keys &keys, uint8_t *removed) {
  const BloomStatus status =
      WithKeys<BLOOMKIT_EACH_FORM(BloomFilterRemoveMany)>(As<Filter>(self), keys, removed);
  return status == BLOOM_NOT_FOUND ? BLOOM_OK : status;
}

BloomStatus LookUpKeys(PyObject *self, const Keys &keys, uint8_t *found) {
  Filter &filter = As<Filter>(self);
  if (!filter.is_parquet || keys.form != Keys::kIntegers) {
    return WithKeys<BLOOMKIT_EACH_FORM(BloomFilterIsExistMany)>(filter, keys, found);
  }
  std::transform(keys.integers(), keys.integers() + keys.count, found,
                 [&](uint64_t value) { return ParquetHolds(&filter.handle, value); });
  return BLOOM_OK;
}

template <auto kFunction, size_t kAnswerSize, Access kAccess, bool kAllOrNothing>
PyObject *OnBatch(PyObject *self, PyObject *arguments) {
  return RunBatch({{self, kFunction, kAnswerSize}, kAccess, kAllOrNothing}, arguments);
}

// ---- Making and inspecting ----

BloomStatus FromParquet(BloomFilter *made, Bytes bytes) {
  return BloomFilterFromParquet(made, bytes.data(), bytes.size());
}

PyObject *Stats(PyObject *self, PyObject * /*no_arguments*/) {
  const Turn turn(self, Access::kRead);
  if (!turn) return nullptr;
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  const BloomStatus status =
      turn.Compute([&] { return BloomFilterGetStats(&As<Filter>(self).handle, &stats); });
  if (Failed(status)) return Raise(status);
  const auto has = [&](uint32_t flag) { return ToPython((stats.flags & flag) != 0); };
  return Py_BuildValue("INNddddNNNNNNN", stats.kind, ToPython(stats.byte_size),
                       ToPython(stats.capacity), stats.promised_rate, stats.present_rate,
                       stats.estimated_keys, stats.fill, ToPython(stats.seed),
                       ToPython(stats.stuck_counters), ToPython(stats.window), ToPython(stats.time),
                       has(BLOOM_FLAG_OVERFULL), has(BLOOM_FLAG_READ_ONLY), has(BLOOM_FLAG_SHARED));
}

PyMethodDef methods[] = {
    {"add", Add, METH_O,
     "add($self, key, /)\n--\n\nInserts a key, and says whether it tested absent before."},
    {"discard", Discard, METH_O,
     "discard($self, key, /)\n--\n\nUndoes one insert into a counting or cuckoo filter, and says "
     "whether the key was there.\n\nRemoving a key that was never inserted can lose other keys."},
    {"count", Occurrences, METH_O,
     "count($self, key, /)\n--\n\nAn upper bound on how often a counting or cuckoo filter holds "
     "the key; it may be math.inf."},

    {"_update", OnBatch<InsertKeys, 0, Access::kWrite, false>, METH_VARARGS, nullptr},
    {"_insert", OnBatch<InsertKeys, 0, Access::kWrite, true>, METH_VARARGS, nullptr},
    {"_insert_new", OnBatch<InsertNewKeys, 1, Access::kWrite, true>, METH_VARARGS, nullptr},
    {"_remove_many", OnBatch<RemoveKeys, 1, Access::kWrite, true>, METH_VARARGS, nullptr},
    {"_contains", OnBatch<LookUpKeys, 1, Access::kRead, false>, METH_VARARGS, nullptr},

    {"_to_bytes", ToBytes<Filter, BloomFilterSavedSize, BloomFilterSaveBuffer>, METH_NOARGS,
     nullptr},
    {"_to_parquet", ToBytes<Filter, BloomFilterParquetSize, BloomFilterToParquet>, METH_NOARGS,
     nullptr},
    {"_stats", Stats, METH_NOARGS, nullptr},

    Forwarded<Filter, BloomFilterInitWithOptions, Call::kMakes>("_init"),
    Forwarded<Filter, BloomFilterOpenShared, Call::kMakes>("_open_shared"),
    Forwarded<Filter, BloomFilterCopy, Call::kMakes>("_copy_from"),
    Forwarded<Filter, BloomFilterLoadWithOptions, Call::kMakes>("_load"),
    Forwarded<Filter, BloomFilterMap, Call::kMakes>("_map"),
    Forwarded<Filter, LoadBytes<BloomFilter, BloomFilterLoadBuffer>, Call::kMakes>("_from_bytes"),
    Forwarded<Filter, FromParquet, Call::kMakes>("_from_parquet"),
    Forwarded<Filter, Save<BloomFilter, BloomFilterSave>>("_save"),
    Forwarded<Filter, BloomFilterGetLabel, Call::kQuick>("_label"),
    Forwarded<Filter, BloomFilterSetLabel, Call::kQuick>("_set_label"),
    Forwarded<Filter, BloomFilterByteSize, Call::kQuick>("_byte_size"),
    Forwarded<Filter, BloomFilterAdvance, Call::kQuick>("_advance"),
    Forwarded<Filter, BloomFilterClear>("_clear"),
    Forwarded<Filter, BloomFilterFreeze>("_freeze"),
    Forwarded<Filter, BloomFilterSync>("_sync"),
    Forwarded<Filter, BloomFilterSetRate>("_set_rate"),
    Forwarded<Filter, BloomFilterShrink>("_shrink"),
    Forwarded<Filter, BloomFilterMerge>("_merge"),
    Forwarded<Filter, BloomFilterIntersect>("_intersect"),
    Forwarded<Filter, BloomFilterEstimateUnion>("_estimate_union"),
    Forwarded<Filter, BloomFilterEstimateIntersection>("_estimate_intersection"),
    {}};

}  // namespace

bool AddFilterType(PyObject *module) {
  return AddType<Filter>(module, "bloomkit._native.Filter", methods, Contains);
}

PyObject *Plan(PyObject * /*module*/, PyObject *tuple) {
  Parameter<Filter, const BloomFilterOptions *> options;
  BloomFilterPlan plan{};
  plan.struct_size = sizeof plan;
  if (!options.Read(tuple) || !Report(BloomFilterGetPlan(options.get(), &plan))) return nullptr;
  return Py_BuildValue("NNdI", ToPython(plan.byte_size), ToPython(plan.keys), plan.rate,
                       plan.probes);
}

}  // namespace bloomkit::python
