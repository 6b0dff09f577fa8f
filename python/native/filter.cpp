// The base of bloomkit.BloomFilter.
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

BloomStatus RefuseInteger() {
  return Refuse(PyExc_TypeError,
                "Parquet stores an integer in 4 or 8 bytes, depending on its column: insert those "
                "bytes, as in array.astype('<i4').view('V4')");
}

// A Parquet filter does not say whether its column is INT64 or INT32, so try both.
bool ParquetHolds(const BloomFilter *handle, uint64_t value) {
  if (BloomFilterIsExistU64(handle, value) != 0) return true;
  if (static_cast<int64_t>(value) < INT32_MIN || static_cast<int64_t>(value) > UINT32_MAX) {
    return false;
  }
  std::array<char, 4> room;
  const BloomSlice bytes = WriteLittleEndian<uint32_t>(value, room.data());
  return BloomFilterIsExistBytes(handle, bytes.data, bytes.size) != 0;
}

// Gives `call` whichever of four functions takes the key, and then the key's arguments.
// `may_spell` says that an integer may become its digits. Only those show its sign, and a branch on
// random signs would take longer than the call.
template <auto kU64, auto kI64, auto kText, auto kBytes, class Call>
auto ByKind(const Key &key, bool may_spell, Call call) {
  if (key.kind == Key::kInteger) {
    const bool is_signed = may_spell && key.is_negative;
    return is_signed ? call(kI64, static_cast<int64_t>(key.integer)) : call(kU64, key.integer);
  }
  const auto *const data = static_cast<const char *>(key.bytes.data);
  return key.kind == Key::kText ? call(kText, data, key.bytes.size)
                                : call(kBytes, data, key.bytes.size);
}

#define BLOOMKIT_EACH_KIND(call) call##U64, call##I64, call##Text, call##Bytes

int Contains(PyObject *self, PyObject *object) {
  const Filter &filter = As<Filter>(self);
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (!key.Read(object, room.data()) || !Turn::Await(self, Access::kRead) ||
      !Report(key.Check(filter.reading)))
    return -1;
  if (key.kind == Key::kNull) return 0;
  if (filter.reading == Reading::kParquet && key.kind == Key::kInteger) {
    return ParquetHolds(&filter.handle, key.integer) ? 1 : 0;
  }
  return ByKind<BLOOMKIT_EACH_KIND(BloomFilterIsExist)>(
      key, filter.reading == Reading::kSpelling,
      [&](auto function, auto... given) { return function(&filter.handle, given...); });
}

// For the calls that return a status. A null gives BLOOM_NOT_FOUND.
template <auto... kFunctions, class... Outputs>
BloomStatus WithKey(PyObject *self, PyObject *object, Access access, Outputs... outputs) {
  Filter &filter = As<Filter>(self);
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (!key.Read(object, room.data()) || !Turn::Await(self, access) ||
      !Report(key.Check(filter.reading)))
    return kRaised;
  if (key.kind == Key::kNull) return BLOOM_NOT_FOUND;
  if (filter.reading == Reading::kParquet && key.kind == Key::kInteger) return RefuseInteger();
  const BloomStatus status = ByKind<kFunctions...>(
      key, filter.reading == Reading::kSpelling,
      [&](auto function, auto... given) { return function(&filter.handle, given..., outputs...); });
  return status == BLOOM_INVALID_KEY ? CheckTexts(filter, &key.bytes, 1) : status;
}

PyObject *Add(PyObject *self, PyObject *key) {
  int is_new = 0;
  const BloomStatus status =
      WithKey<BLOOMKIT_EACH_KIND(BloomFilterInsertIsNew)>(self, key, Access::kWrite, &is_new);
  if (status == BLOOM_NOT_FOUND) return Raise(RefuseNull());
  return Report(status) ? ToPython(is_new != 0) : nullptr;
}

PyObject *Discard(PyObject *self, PyObject *key) {
  const BloomStatus status =
      WithKey<BLOOMKIT_EACH_KIND(BloomFilterRemove)>(self, key, Access::kWrite);
  if (status == BLOOM_NOT_FOUND) return ToPython(false);
  return Failed(status) ? Raise(status) : ToPython(true);
}

PyObject *Occurrences(PyObject *self, PyObject *key) {
  uint64_t at_most = 0;
  const BloomStatus status =
      WithKey<BLOOMKIT_EACH_KIND(BloomFilterOccurrences)>(self, key, Access::kRead, &at_most);
  if (Failed(status)) return Raise(status == BLOOM_NOT_FOUND ? RefuseNull() : status);
  return at_most == BLOOM_UNBOUNDED ? ToPython(HUGE_VAL) : ToPython(at_most);
}

// ---- Batches ----

// Calls whichever of seven functions takes the keys.
template <auto kU64, auto kI64, auto kSlices, auto kTexts, auto kBytes32, auto kBytes, auto kFixed,
          class... Answers>
BloomStatus WithKeys(Filter &filter, const Keys &keys, Answers... answers) {
  BloomFilter *const handle = &filter.handle;
  switch (keys.form) {
    case Keys::kIntegers:
      if (filter.reading == Reading::kParquet && keys.count > 0) return RefuseInteger();
      if (!keys.is_signed) return kU64(handle, keys.integers(), keys.count, answers...);
      return kI64(handle, static_cast<const int64_t *>(keys.data), keys.count, answers...);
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
  call##U64, call##I64, call##Slices, call##Texts, call##Bytes32, call##Bytes, call##Fixed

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

BloomStatus CheckToRemove(PyObject * /*self*/, const Keys & /*keys*/, uint8_t * /*no_answers*/) {
  return BLOOM_OK;  // text that does not parse is just absent
}

BloomStatus CheckToInsert(PyObject *self, const Keys &keys, uint8_t * /*no_answers*/) {
  const Filter &filter = As<Filter>(self);
  if (filter.reading == Reading::kParquet && keys.form == Keys::kIntegers && keys.count > 0)
    return RefuseInteger();
  if (filter.reading != Reading::kParsing || keys.form != Keys::kTexts) return BLOOM_OK;
  return CheckTexts(filter, keys.slices(), keys.count);
}

// ---- Making, combining and inspecting ----

template <auto kMergeOrIntersect>
BloomStatus Combine(BloomFilter *into, const BloomFilter *from) {
  const BloomStatus status = kMergeOrIntersect(into, from);
  const bool is_one_typed = (BloomFilterGetKeyType(into) == BLOOM_KEYS_UNTYPED) !=
                            (BloomFilterGetKeyType(from) == BLOOM_KEYS_UNTYPED);
  if (status != BLOOM_INCOMPATIBLE || !is_one_typed) return status;
  return Refuse(support.error,
                "the two filters need the same options, but only one has a key_type: build the "
                "other with it too; or, if the other holds only str and bytes, set its label to "
                "'keys=text', or if only integers, to 'keys=u64' or 'keys=ipv4'");
}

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

    Batched<Filter, InsertKeys, 0, Access::kWrite>("_update"),
    Batched<Filter, InsertKeys, 0, Access::kWrite, CheckToInsert>("_insert"),
    Batched<Filter, InsertNewKeys, 1, Access::kWrite, CheckToInsert>("_insert_new"),
    Batched<Filter, RemoveKeys, 1, Access::kWrite, CheckToRemove>("_remove_many"),
    Batched<Filter, LookUpKeys, 1, Access::kRead>("_contains"),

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
    Forwarded<Filter, Combine<BloomFilterMerge>>("_merge"),
    Forwarded<Filter, Combine<BloomFilterIntersect>>("_intersect"),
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
  for (size_t i = 0; i < count; ++i) {
    if (!IsA<Filter>(items[i])) return nullptr;
    const Filter &filter = As<Filter>(items[i]);
    if (!Report(key.Check(filter.reading))) return nullptr;
    handles[i] = filter.handle;
  }

  auto *const found = static_cast<uint8_t *>(answers.buf);
  const auto ask = [&](auto function, auto... given) {
    return function(handles.get(), count, given..., found);
  };
  std::fill_n(found, count, 0);
  if (key.kind == Key::kNull) return Py_NewRef(Py_None);
  if (!Report(ByKind<BLOOMKIT_EACH_KIND(BloomFilterIsExistInEach)>(key, true, ask))) return nullptr;
  for (size_t i = 0; key.kind == Key::kInteger && i < count; ++i) {
    if (As<Filter>(items[i]).reading == Reading::kParquet)
      found[i] = ParquetHolds(&handles[i], key.integer);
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
