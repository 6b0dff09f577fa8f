// The base of bloomkit.BloomFilter.
#include "batch.h"
#include "key.h"
#include "methods.h"
#include "types.h"

namespace bloomkit::python {
namespace {

struct Filter {
  static constexpr char kNoun[] = "a BloomFilter";
  static inline PyTypeObject *type;

  BloomFilter *Writable() { return &handle; }
  void Adopt(BloomFilter made) {
    BloomFilterDestroy(&handle);
    handle = made;
    is_parquet = BloomFilterParquetSize(&handle) != 0;
  }

  PyObject base;
  BloomFilter handle;
  bool is_parquet;
  Guard guard;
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
  if (!key.Read(object)) return -1;
  if (key.kind == Key::kNull) return 0;
  Filter &filter = As<Filter>(self);
  int found = 0;
  const BloomStatus status = filter.guard.Run(Access::kRead, Length::kQuick, [&] {
    if (key.kind == Key::kBytes) {
      found = BloomFilterIsExistBytes(&filter.handle, key.bytes.data, key.bytes.size);
    } else if (filter.is_parquet) {
      found = ParquetHolds(&filter.handle, key.integer) ? 1 : 0;
    } else {
      found = BloomFilterIsExistU64(&filter.handle, key.integer);
    }
    return BLOOM_OK;
  });
  return status == BLOOM_OK || Report(status) ? found : -1;
}

// Calls whichever of two functions takes the key.
template <auto kOnInteger, auto kOnBytes, class... Outputs>
BloomStatus WithKey(PyObject *self, PyObject *object, Access access, Outputs... outputs) {
  Key key;
  if (!key.Read(object)) return kRaised;
  if (key.kind == Key::kNull) return kNullRefused;
  Filter &filter = As<Filter>(self);
  return filter.guard.Run(access, Length::kQuick, [&]() -> BloomStatus {
    if (key.kind == Key::kBytes) {
      return kOnBytes(&filter.handle, key.bytes.data, key.bytes.size, outputs...);
    }
    return filter.is_parquet ? kIntegerIntoParquet
                             : kOnInteger(&filter.handle, key.integer, outputs...);
  });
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
  return RunBatch({{self, kFunction, kAnswerSize}, As<Filter>(self).guard, kAccess, kAllOrNothing},
                  arguments);
}

// ---- Making and inspecting ----

// From _options() in _filter.py, which has checked the ranges.
bool ReadOptions(PyObject *tuple, BloomFilterOptions &options) {
  unsigned long long keys = 0;
  unsigned long long max_bytes = 0;
  unsigned long long seed = 0;
  unsigned long long window = 0;
  PyObject *rate = nullptr;
  int prefers_speed = 0;
  options = {};
  if (PyArg_ParseTuple(tuple, "IKOKKIKp", &options.kind, &keys, &rate, &max_bytes, &seed,
                       &options.threads, &window, &prefers_speed) == 0) {
    return false;
  }
  options.struct_size = sizeof options;
  options.keys = keys;
  options.max_bytes = max_bytes;
  options.seed = seed;
  options.window = window;
  if (prefers_speed != 0) options.flags = BLOOM_FLAG_PREFER_SPEED;
  if (rate == Py_None) return true;
  // C would take a rate of 0 for the default.
  return FromPython(rate, options.rate) && (options.rate != 0 || Report(BLOOM_INVALID_RATE));
}

PyObject *Init(PyObject *self, PyObject *tuple) {
  BloomFilterOptions options;
  if (!ReadOptions(tuple, options)) return nullptr;
  return Construct<Filter>(
      self, [&](BloomFilter *made) { return BloomFilterInitWithOptions(made, &options); });
}

// Takes (path, options or None).
PyObject *OpenShared(PyObject *self, PyObject *arguments) {
  PyObject *name = nullptr;
  PyObject *tuple = nullptr;
  Path path;
  BloomFilterOptions options;
  if (PyArg_ParseTuple(arguments, "OO", &name, &tuple) == 0 || !path.Read(name) ||
      (tuple != Py_None && !ReadOptions(tuple, options))) {
    return nullptr;
  }
  const auto open = [&](BloomFilter *made) {
    return BloomFilterOpenShared(made, path.c_str(), tuple == Py_None ? nullptr : &options);
  };
  return Construct<Filter>(self, open, path.name());
}

PyObject *Stats(PyObject *self, PyObject * /*no_arguments*/) {
  Filter &filter = As<Filter>(self);
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  const BloomStatus status = filter.guard.Run(
      Access::kRead, Length::kLong, [&] { return BloomFilterGetStats(&filter.handle, &stats); });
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

    {"_init", Init, METH_O, nullptr},
    {"_open_shared", OpenShared, METH_VARARGS, nullptr},
    {"_copy_from", CopyFrom<Filter, BloomFilterCopy>, METH_O, nullptr},
    {"_load", OpenFile<Filter, BloomFilterLoadWithOptions>, METH_VARARGS, nullptr},
    {"_map", OpenFile<Filter, BloomFilterMap>, METH_VARARGS, nullptr},
    {"_from_bytes", LoadBytes<Filter, BloomFilterLoadBuffer>, METH_O, nullptr},
    {"_from_parquet", ParseBytes<Filter, BloomFilterFromParquet>, METH_O, nullptr},
    {"_save", Save<Filter, BloomFilterSave>, METH_O, nullptr},
    {"_to_bytes", ToBytes<Filter, BloomFilterSavedSize, BloomFilterSaveBuffer>, METH_NOARGS,
     nullptr},
    {"_to_parquet", ToBytes<Filter, BloomFilterParquetSize, BloomFilterToParquet>, METH_NOARGS,
     nullptr},
    {"_stats", Stats, METH_NOARGS, nullptr},

    Forwarded<Filter, BloomFilterByteSize, Length::kQuick>("_byte_size"),
    Forwarded<Filter, BloomFilterAdvance, Length::kQuick>("_advance"),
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

PyGetSetDef properties[] = {
    {"label", GetLabel<Filter, BloomFilterGetLabel>, SetLabel<Filter, BloomFilterSetLabel>,
     "A note that is saved with the filter: up to 31 characters of printable ASCII.", nullptr},
    {}};

}  // namespace

bool AddFilterType(PyObject *module) {
  return AddType<Filter>(module, "bloomkit._native.Filter", methods, properties, Contains);
}

PyObject *Plan(PyObject * /*module*/, PyObject *tuple) {
  BloomFilterOptions options;
  BloomFilterPlan plan{};
  plan.struct_size = sizeof plan;
  if (!ReadOptions(tuple, options) || !Report(BloomFilterGetPlan(&options, &plan))) return nullptr;
  return Py_BuildValue("NNdI", ToPython(plan.byte_size), ToPython(plan.keys), plan.rate,
                       plan.probes);
}

}  // namespace bloomkit::python
