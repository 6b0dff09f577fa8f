// The base of bloomkit.BloomFilter.
#include <cstring>

#include "batch.h"
#include "methods.h"
#include "object_key.h"
#include "types.h"

namespace bloomkit::python {

// From _options() in _filter.py, which has checked the ranges.
template <class Object>
struct Parameter<Object, const BloomFilterOptions *> {
  bool Read(PyObject *tuple) {
    options.struct_size = sizeof options;
    PyObject *rate = nullptr;
    int prefers_speed = 0;
    if (PyArg_ParseTuple(tuple, "IKOKKIKpI", &options.kind, &options.keys, &rate,
                         &options.max_bytes, &options.seed, &options.threads, &options.window,
                         &prefers_speed, &options.key_type) == 0) {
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

  void Changed() {
    switch (BloomFilterGetKeyType(&handle)) {
      case BLOOM_KEYS_UNTYPED:
        reading = BloomFilterParquetSize(&handle) == 0 ? Reading::kUntyped : Reading::kParquet;
        break;
      case BLOOM_KEYS_TEXT:
      case BLOOM_KEYS_CASEFOLD: reading = Reading::kSpelling; break;
      default: reading = Reading::kParsing;
    }
  }
  void Destroy() { BloomFilterDestroy(&handle); }

  PyObject base;
  BloomFilter handle;
  Reading reading;
};

// BLOOM_INVALID_KEY, with `bad_text` set, if the filter cannot parse one of the texts.
BloomStatus CheckTexts(const Filter &filter, const BloomSlice *texts, size_t count) {
  const uint32_t type = BloomFilterGetKeyType(&filter.handle);
  size_t parsed = 0;
  const BloomStatus status = BloomParseKeys(type, texts, count, nullptr, &parsed);
  if (status == BLOOM_INVALID_KEY) {
    bad_text.key_type = type;
    bad_text.size = std::min(texts[parsed].size, sizeof bad_text.text);
    std::copy_n(static_cast<const char *>(texts[parsed].data), bad_text.size, bad_text.text);
  }
  return status;
}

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

// A str's UTF-8 ends in a NUL. With another inside it, it parses no more than "" does.
const char *CString(const Key &key) {
  const auto *const text = static_cast<const char *>(key.bytes.data);
  return std::strlen(text) == key.bytes.size ? text : "";
}

// 1, 0, or -1 with an exception set.
inline int Holds(const Filter &filter, Key key, char *room) {
  if (const BloomStatus status = key.Fit(filter.reading, room); Failed(status)) {
    Raise(status);
    return -1;
  }
  const BloomFilter *const handle = &filter.handle;
  if (key.kind == Key::kBytes)
    return BloomFilterIsExistBytes(handle, key.bytes.data, key.bytes.size);
  if (key.kind != Key::kInteger)
    return key.kind == Key::kNull ? 0 : BloomFilterIsExist(handle, CString(key));
  if (filter.reading == Reading::kParquet) return ParquetHolds(handle, key.integer) ? 1 : 0;
  return BloomFilterIsExistU64(handle, key.integer);
}

// Nearly every call is this case. It has a path of its own, on which the key stays in registers.
bool ReadUsualKey(const Filter &filter, PyObject *object, ObjectKey &key) {
  return filter.reading == Reading::kUntyped && Turn::IsAllIdle() && key.ReadUsual(object);
}

[[gnu::noinline]] int ContainsAny(PyObject *self, PyObject *object) {
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (!key.Read(object, room.data()) || !Turn::Await(self, Access::kRead)) return -1;
  return Holds(As<Filter>(self), key, room.data());
}

int Contains(PyObject *self, PyObject *object) {
  const Filter &filter = As<Filter>(self);
  ObjectKey key;
  if (!ReadUsualKey(filter, object, key)) return ContainsAny(self, object);
  return key.kind == Key::kInteger
             ? BloomFilterIsExistU64(&filter.handle, key.integer)
             : BloomFilterIsExistBytes(&filter.handle, key.bytes.data, key.bytes.size);
}

// Calls whichever of three functions takes the key.
template <auto kOnInteger, auto kOnBytes, auto kOnText, class... Outputs>
[[gnu::noinline]] BloomStatus WithKey(PyObject *self, PyObject *object, Access access,
                                      Outputs... outputs) {
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (!key.Read(object, room.data()) || !Turn::Await(self, access)) return kRaised;
  Filter &filter = As<Filter>(self);
  if (const BloomStatus status = key.Fit(filter.reading, room.data()); Failed(status))
    return status;
  if (key.kind == Key::kBytes) {
    return kOnBytes(&filter.handle, key.bytes.data, key.bytes.size, outputs...);
  }
  if (key.kind == Key::kInteger) {
    if (filter.reading == Reading::kParquet) return kIntegerIntoParquet;
    return kOnInteger(&filter.handle, key.integer, outputs...);
  }
  if (key.kind == Key::kNull) return kNullRefused;
  const BloomStatus status = kOnText(&filter.handle, CString(key), outputs...);
  return status == BLOOM_INVALID_KEY ? CheckTexts(filter, &key.bytes, 1) : status;
}

#define BLOOMKIT_EACH_KIND(call) call##U64, call##Bytes, call

PyObject *Add(PyObject *self, PyObject *object) {
  Filter &filter = As<Filter>(self);
  int is_new = 0;
  BloomStatus status = BLOOM_OK;
  if (ObjectKey key; !ReadUsualKey(filter, object, key)) {
    status =
        WithKey<BLOOMKIT_EACH_KIND(BloomFilterInsertIsNew)>(self, object, Access::kWrite, &is_new);
  } else if (key.kind == Key::kInteger) {
    status = BloomFilterInsertIsNewU64(&filter.handle, key.integer, &is_new);
  } else {
    status = BloomFilterInsertIsNewBytes(&filter.handle, key.bytes.data, key.bytes.size, &is_new);
  }
  return status == BLOOM_OK || Report(status) ? ToPython(is_new != 0) : nullptr;
}

PyObject *Discard(PyObject *self, PyObject *key) {
  const BloomStatus status =
      WithKey<BLOOMKIT_EACH_KIND(BloomFilterRemove)>(self, key, Access::kWrite);
  if (status == BLOOM_NOT_FOUND || status == kNullRefused) return ToPython(false);
  return Failed(status) ? Raise(status) : ToPython(true);
}

PyObject *Occurrences(PyObject *self, PyObject *key) {
  uint64_t at_most = 0;
  const BloomStatus status =
      WithKey<BLOOMKIT_EACH_KIND(BloomFilterOccurrences)>(self, key, Access::kRead, &at_most);
  if (Failed(status)) return Raise(status);
  return at_most == BLOOM_UNBOUNDED ? ToPython(HUGE_VAL) : ToPython(at_most);
}

// ---- Batches ----

// Calls whichever of six functions takes the keys.
template <auto kU64, auto kSlices, auto kTexts, auto kBytes32, auto kBytes, auto kFixed,
          class... Answers>
BloomStatus WithKeys(Filter &filter, const Keys &keys, Answers... answers) {
  BloomFilter *const handle = &filter.handle;
  switch (keys.form) {
    case Keys::kIntegers:
      if (filter.reading == Reading::kParquet && keys.count > 0) return kIntegerIntoParquet;
      return kU64(handle, keys.integers(), keys.count, answers...);
    case Keys::kSlices: return kSlices(handle, keys.slices(), keys.count, answers...);
    case Keys::kTexts: {
      const BloomStatus status = kTexts(handle, keys.slices(), keys.count, answers...);
      return status == BLOOM_INVALID_KEY ? CheckTexts(filter, keys.slices(), keys.count) : status;
    }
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

#define BLOOMKIT_EACH_FORM(call) \
  call##U64, call##Slices, call##Texts, call##Bytes32, call##Bytes, call##Fixed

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
  if (filter.reading != Reading::kParquet || keys.form != Keys::kIntegers) {
    return WithKeys<BLOOMKIT_EACH_FORM(BloomFilterIsExistMany)>(filter, keys, found);
  }
  std::transform(keys.integers(), keys.integers() + keys.count, found,
                 [&](uint64_t value) { return ParquetHolds(&filter.handle, value); });
  return BLOOM_OK;
}

BloomStatus CheckKeys(PyObject *self, const Keys &keys, uint8_t * /*no_answers*/) {
  if (keys.form != Keys::kTexts) return BLOOM_OK;
  return CheckTexts(As<Filter>(self), keys.slices(), keys.count);
}

template <auto kFunction, size_t kAnswerSize, Access kAccess, bool kAllOrNothing,
          decltype(Batch::check) kCheck = nullptr>
PyObject *OnBatch(PyObject *self, PyObject *arguments) {
  const BatchCall call{self, As<Filter>(self).reading, kFunction, kAnswerSize};
  return RunBatch({call, kAccess, kAllOrNothing, kCheck}, arguments);
}

// ---- One key in many filters ----

// As an untyped filter reads the key. The library converts the usual keys for the other types too.
BloomStatus LookUpInEach(const BloomFilter *handles, size_t count, const Key &key, bool is_usual,
                         uint8_t *found) {
  if (key.kind == Key::kInteger)
    return BloomFilterIsExistInEachU64(handles, count, key.integer, found);
  if (key.kind == Key::kText && is_usual)
    return BloomFilterIsExistInEach(handles, count, CString(key), found);
  return BloomFilterIsExistInEachBytes(handles, count, key.bytes.data, key.bytes.size, found);
}

// ---- Making and inspecting ----

BloomStatus FromParquet(BloomFilter *made, Bytes bytes) {
  return BloomFilterFromParquet(made, bytes.data(), bytes.size());
}

const char *KeyTypeName(const BloomFilter *handle) {
  return BloomKeyTypeName(BloomFilterGetKeyType(handle));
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
    {"_insert", OnBatch<InsertKeys, 0, Access::kWrite, true, CheckKeys>, METH_VARARGS, nullptr},
    {"_insert_new", OnBatch<InsertNewKeys, 1, Access::kWrite, true, CheckKeys>, METH_VARARGS,
     nullptr},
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
    Forwarded<Filter, KeyTypeName, Call::kQuick>("_key_type"),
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

PyObject *InEach(PyObject * /*module*/, PyObject *arguments) {
  PyObject *object = nullptr;
  PyObject *filters = nullptr;
  Buffer answers;
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (PyArg_ParseTuple(arguments, "OO!w*", &object, &PyTuple_Type, &filters,
                       static_cast<Py_buffer *>(&answers)) == 0 ||
      !key.Read(object, room.data()) || !Turn::Await(nullptr, Access::kRead, filters)) {
    return nullptr;
  }
  PyObject **const items = PySequence_Fast_ITEMS(filters);
  const size_t count = std::min(static_cast<size_t>(PyTuple_GET_SIZE(filters)), answers.size());
  const std::unique_ptr<BloomFilter[]> handles = AllocateArray<BloomFilter>(count);
  if (!handles) return PyErr_NoMemory();
  PyTypeObject *checked = nullptr;
  for (size_t i = 0; i < count; ++i) {
    if (Py_TYPE(items[i]) != checked && !IsA<Filter>(items[i])) return nullptr;
    checked = Py_TYPE(items[i]);
    handles[i] = As<Filter>(items[i]).handle;
  }

  auto *const found = static_cast<uint8_t *>(answers.buf);
  const bool is_usual =
      !key.is_made && !key.is_negative && (key.kind != Key::kText || *CString(key) != 0);
  if (!Report(LookUpInEach(handles.get(), count, key, is_usual, found))) return nullptr;
  for (size_t i = 0; i < count; ++i) {
    const Filter &filter = As<Filter>(items[i]);
    const bool is_answered =
        filter.reading == Reading::kUntyped || (is_usual && filter.reading != Reading::kParquet);
    if (is_answered && key.kind != Key::kNull && key.kind != Key::kHugeInteger) continue;
    const int holds = Holds(filter, key, room.data());
    if (holds < 0) return nullptr;
    found[i] = static_cast<uint8_t>(holds);
  }
  return Py_NewRef(Py_None);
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
