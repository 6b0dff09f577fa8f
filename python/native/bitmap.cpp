// The base of bloomkit.Bitmap.
#include "batch.h"
#include "key.h"
#include "methods.h"
#include "types.h"

namespace bloomkit::python {
namespace {

struct Bits {
  static constexpr char kNoun[] = "a Bitmap";
  static inline PyTypeObject *type;

  // The index for rank and select is made when it is first needed, and dropped by any change.
  Bitmap *Writable() {
    if (ranks.impl != nullptr) BitmapRanksDestroy(&ranks);
    return &handle;
  }
  BloomStatus NeedRanks() {
    const BloomStatus status = ranks.impl == nullptr ? BitmapRanksInit(&ranks, &handle) : BLOOM_OK;
    return status == BLOOM_UNSUPPORTED ? kRanksOfShared : status;
  }
  void Adopt(Bitmap made) {
    BitmapDestroy(Writable());
    handle = made;
  }

  PyObject base;
  Bitmap handle;
  BitmapRanks ranks;
  Guard guard;
};

// ---- One value ----
// A negative one is 2^63 or more here, and so past any capacity.

int Contains(PyObject *self, PyObject *object) {
  Key key;
  if (!key.Read(object)) return -1;
  if (key.kind == Key::kNull) return 0;
  Bits &bits = As<Bits>(self);
  int found = 0;
  const BloomStatus status = bits.guard.Run(Access::kRead, Length::kQuick, [&]() -> BloomStatus {
    if (key.kind != Key::kInteger) return kIntegersOnly;
    found = BitmapTest(&bits.handle, key.integer);
    return BLOOM_OK;
  });
  return status == BLOOM_OK || Report(status) ? found : -1;
}

// Runs change(bitmap, value, &was_set), which makes a bit `kTo`, and says whether that changed it.
template <int kTo, class Change>
PyObject *ChangeOne(PyObject *self, PyObject *object, const Change &change) {
  Key key;
  if (!key.Read(object)) return nullptr;
  if (key.kind != Key::kInteger) return Raise(kIntegersOnly);
  Bits &bits = As<Bits>(self);
  int was_set = 0;
  const BloomStatus status = bits.guard.Run(Access::kWrite, Length::kQuick, [&] {
    return change(bits.Writable(), key.integer, &was_set);
  });
  return Failed(status) ? Raise(status) : ToPython(was_set != kTo);
}

PyObject *Add(PyObject *self, PyObject *value) {
  return ChangeOne<1>(self, value, BitmapTestAndSet);
}

PyObject *Discard(PyObject *self, PyObject *value) {
  return ChangeOne<0>(self, value, [](Bitmap *bitmap, uint64_t index, int *was_set) {
    *was_set = BitmapTest(bitmap, index);
    return *was_set == 0 ? BLOOM_OK : BitmapUnset(bitmap, index);
  });
}

// ---- Batches ----

bool AllBelow(const Keys &keys, uint64_t limit) {
  return keys.count == 0 ||
         *std::max_element(keys.integers(), keys.integers() + keys.count) < limit;
}

BloomStatus CheckValues(Bits &bits, const Keys &keys, uint8_t * /*no_answers*/) {
  return AllBelow(keys, BitmapCapacity(&bits.handle)) ? BLOOM_OK : BLOOM_OUT_OF_RANGE;
}

BloomStatus SetValues(Bits &bits, const Keys &keys, uint8_t * /*no_answers*/) {
  return BitmapSetMany(bits.Writable(), keys.integers(), keys.count);
}

BloomStatus SetNewValues(Bits &bits, const Keys &keys, uint8_t *is_new) {
  const size_t count = keys.count;
  const BloomStatus status = BitmapTestAndSetMany(bits.Writable(), keys.integers(), count, is_new);
  for (size_t i = 0; status == BLOOM_OK && i < count; ++i) is_new[i] ^= 1;
  return status;
}

BloomStatus TestValues(Bits &bits, const Keys &keys, uint8_t *found) {
  return BitmapTestMany(&bits.handle, keys.integers(), keys.count, found);
}

BloomStatus RankValues(Bits &bits, const Keys &keys, uint8_t *answers) {
  if (!AllBelow(keys, INT64_MAX)) return BLOOM_OUT_OF_RANGE;
  const BloomStatus status = bits.NeedRanks();
  if (Failed(status)) return status;
  return BitmapRankMany(&bits.ranks, keys.integers(), keys.count,
                        reinterpret_cast<uint64_t *>(answers));
}

BloomStatus SelectValues(Bits &bits, const Keys &keys, uint8_t *answers) {
  const BloomStatus status = bits.NeedRanks();
  if (Failed(status)) return status;
  if (!AllBelow(keys, BitmapRank(&bits.ranks, UINT64_MAX))) return kRankPastTheLast;
  return BitmapSelectMany(&bits.ranks, keys.integers(), keys.count,
                          reinterpret_cast<uint64_t *>(answers));
}

template <auto kFunction>
BloomStatus OnIntegers(PyObject *self, const Keys &keys, uint8_t *answers) {
  return keys.form == Keys::kIntegers ? kFunction(As<Bits>(self), keys, answers) : kIntegersOnly;
}

template <auto kFunction, size_t kAnswerSize, Access kAccess, bool kAllOrNothing = false>
PyObject *OnBatch(PyObject *self, PyObject *arguments) {
  const BatchCall call{self, OnIntegers<kFunction>, kAnswerSize};
  return RunBatch({call, As<Bits>(self).guard, kAccess, kAllOrNothing, OnIntegers<CheckValues>},
                  arguments);
}

// ---- The rest ----

// Rank or select. Either may have to make the index, and so counts as a write.
template <auto kAsk>
PyObject *AskRanks(PyObject *self, PyObject *object) {
  uint64_t number = 0;
  if (!FromPython(object, number)) return nullptr;
  Bits &bits = As<Bits>(self);
  const bool indexed = bits.guard.idle() && bits.ranks.impl != nullptr;
  const auto ask = [&]() -> BloomStatus {
    const BloomStatus status = bits.NeedRanks();
    if (Failed(status)) return status;
    number = kAsk(&bits.ranks, number);
    return number == BITMAP_NONE ? kRankPastTheLast : BloomStatus{BLOOM_OK};
  };
  const BloomStatus status =
      bits.guard.Run(Access::kWrite, indexed ? Length::kQuick : Length::kLong, ask);
  return Failed(status) ? Raise(status) : ToPython(number);
}

// Takes (cursor, an array of uint64 to fill), and returns (the next cursor, how many it wrote).
PyObject *Decode(PyObject *self, PyObject *arguments) {
  unsigned long long start = 0;
  Buffer values;
  if (PyArg_ParseTuple(arguments, "Kw*", &start, static_cast<Py_buffer *>(&values)) == 0) {
    return nullptr;
  }
  Bits &bits = As<Bits>(self);
  uint64_t cursor = start;
  size_t count = 0;
  const BloomStatus status = bits.guard.Run(Access::kRead, Length::kLong, [&] {
    return BitmapDecode(&bits.handle, &cursor, static_cast<uint64_t *>(values.buf),
                        values.size() / sizeof(uint64_t), &count);
  });
  if (Failed(status)) return Raise(status);
  return Py_BuildValue("Nn", ToPython(cursor), static_cast<Py_ssize_t>(count));
}

PyObject *Init(PyObject *self, PyObject *object) {
  uint64_t capacity = 0;
  if (!FromPython(object, capacity)) return nullptr;
  return Construct<Bits>(self, [&](Bitmap *made) { return BitmapInit(made, capacity); });
}

// Takes (path, capacity).
PyObject *OpenShared(PyObject *self, PyObject *arguments) {
  PyObject *name = nullptr;
  unsigned long long capacity = 0;
  Path path;
  if (PyArg_ParseTuple(arguments, "OK", &name, &capacity) == 0 || !path.Read(name)) return nullptr;
  const auto open = [&](Bitmap *made) { return BitmapOpenShared(made, path.c_str(), capacity); };
  return Construct<Bits>(self, open, path.name());
}

// Takes (bytes, max_capacity).
template <auto kParse>
PyObject *FromRoaring(PyObject *self, PyObject *arguments) {
  PyObject *bytes = nullptr;
  unsigned long long max_capacity = 0;
  if (PyArg_ParseTuple(arguments, "OK", &bytes, &max_capacity) == 0) return nullptr;
  return ParseBytes<Bits, kParse>(self, bytes, max_capacity);
}

// As bool, since C's int would be taken for a status.
bool IsSubset(const Bitmap *a, const Bitmap *b) { return BitmapIsSubset(a, b) != 0; }
bool Intersects(const Bitmap *a, const Bitmap *b) { return BitmapIntersects(a, b) != 0; }

// In one step, so that two threads cannot undo each other's growth.
BloomStatus GrowTo(Bitmap *bitmap, uint64_t capacity) {
  return capacity > BitmapCapacity(bitmap) ? BitmapResize(bitmap, capacity) : BLOOM_OK;
}

PyMethodDef methods[] = {
    {"add", Add, METH_O, "add($self, value, /)\n--\n\nAdds a value, and says whether it is new."},
    {"discard", Discard, METH_O,
     "discard($self, value, /)\n--\n\nRemoves a value, and says whether it was there."},
    {"rank", AskRanks<BitmapRank>, METH_O,
     "rank($self, value, /)\n--\n\nHow many values are less than this one.\n\nThe first rank or "
     "select after a change reads the whole bitmap, to index it."},
    {"select", AskRanks<BitmapSelect>, METH_O,
     "select($self, rank, /)\n--\n\nThe value that has this many below it, or IndexError."},

    {"_update", OnBatch<SetValues, 0, Access::kWrite>, METH_VARARGS, nullptr},
    {"_insert", OnBatch<SetValues, 0, Access::kWrite, true>, METH_VARARGS, nullptr},
    {"_insert_new", OnBatch<SetNewValues, 1, Access::kWrite, true>, METH_VARARGS, nullptr},
    {"_contains", OnBatch<TestValues, 1, Access::kRead>, METH_VARARGS, nullptr},
    {"_rank_many", OnBatch<RankValues, 8, Access::kWrite>, METH_VARARGS, nullptr},
    {"_select_many", OnBatch<SelectValues, 8, Access::kWrite>, METH_VARARGS, nullptr},
    {"_decode", Decode, METH_VARARGS, nullptr},

    {"_init", Init, METH_O, nullptr},
    {"_open_shared", OpenShared, METH_VARARGS, nullptr},
    {"_copy_from", CopyFrom<Bits, BitmapCopy>, METH_O, nullptr},
    {"_load", OpenFile<Bits, BitmapLoadWithOptions>, METH_VARARGS, nullptr},
    {"_map", OpenFile<Bits, BitmapMap>, METH_VARARGS, nullptr},
    {"_from_bytes", LoadBytes<Bits, BitmapLoadBuffer>, METH_O, nullptr},
    {"_from_roaring", FromRoaring<BitmapFromRoaring>, METH_VARARGS, nullptr},
    {"_from_roaring64", FromRoaring<BitmapFromRoaring64>, METH_VARARGS, nullptr},
    {"_save", Save<Bits, BitmapSave>, METH_O, nullptr},
    {"_to_bytes", ToBytes<Bits, BitmapSavedSize, BitmapSaveBuffer>, METH_NOARGS, nullptr},
    {"_to_roaring", ToBytes<Bits, BitmapRoaringSize, BitmapToRoaring>, METH_NOARGS, nullptr},
    {"_to_roaring64", ToBytes<Bits, BitmapRoaringSize64, BitmapToRoaring64>, METH_NOARGS, nullptr},

    Forwarded<Bits, BitmapCapacity, Length::kQuick>("_capacity"),
    Forwarded<Bits, BitmapResize>("_resize"),
    Forwarded<Bits, GrowTo>("_grow_to"),
    Forwarded<Bits, BitmapSync>("_sync"),
    Forwarded<Bits, BitmapClear>("_clear"),
    Forwarded<Bits, BitmapNot>("_not"),
    Forwarded<Bits, BitmapCount>("_count"),
    Forwarded<Bits, BitmapCountRange>("_count_range"),
    Forwarded<Bits, BitmapSetRange>("_set_range"),
    Forwarded<Bits, BitmapUnsetRange>("_unset_range"),
    Forwarded<Bits, BitmapNextSet>("_next_set"),
    Forwarded<Bits, BitmapNextClear>("_next_clear"),
    Forwarded<Bits, BitmapPreviousSet>("_previous_set"),
    Forwarded<Bits, BitmapPreviousClear>("_previous_clear"),
    Forwarded<Bits, BitmapAnd>("_and"),
    Forwarded<Bits, BitmapOr>("_or"),
    Forwarded<Bits, BitmapXor>("_xor"),
    Forwarded<Bits, BitmapAndNot>("_and_not"),
    Forwarded<Bits, BitmapAndCount>("_and_count"),
    Forwarded<Bits, IsSubset>("_is_subset"),
    Forwarded<Bits, Intersects>("_intersects"),
    {}};

PyGetSetDef properties[] = {
    {"label", GetLabel<Bits, BitmapGetLabel>, SetLabel<Bits, BitmapSetLabel>,
     "A note that is saved with the bitmap: up to 31 characters of printable ASCII.", nullptr},
    {}};

}  // namespace

bool AddBitmapType(PyObject *module) {
  return AddType<Bits>(module, "bloomkit._native.Bits", methods, properties, Contains);
}

}  // namespace bloomkit::python
