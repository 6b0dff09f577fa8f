// The base of bloomkit.Bitmap.
#include "batch.h"
#include "methods.h"
#include "object_key.h"
#include "types.h"

namespace bloomkit::python {
namespace {

struct Bits {
  static constexpr char kNoun[] = "a Bitmap";
  static constexpr Reading reading = Reading::kParsing;
  static inline PyTypeObject *type;

  // The index for rank and select is made when it is first needed.
  BloomStatus NeedRanks() {
    const BloomStatus status = ranks.impl == nullptr ? BitmapRanksInit(&ranks, &handle) : BLOOM_OK;
    if (status != BLOOM_UNSUPPORTED) return status;
    return Refuse(support.error,
                  "other processes may change a shared bitmap: ask rank and select of its copy()");
  }
  void Changed() {}
  void Destroy() {
    BitmapRanksDestroy(&ranks);
    BitmapDestroy(&handle);
  }

  PyObject base;
  Bitmap handle;
  BitmapRanks ranks;
};

BloomStatus RefuseNonInteger() { return Refuse(PyExc_TypeError, "a bitmap holds integers only"); }
BloomStatus RefuseRank() { return Refuse(PyExc_IndexError, "no value has that rank"); }

// ---- One value ----
// A negative value is read as 2^63 or more, which is past any capacity.

// False with an exception set.
bool ReadValue(PyObject *self, PyObject *object, Access access, ObjectKey &key) {
  std::array<char, kLongestText> room;
  if (!key.Read(object, room.data()) || !Turn::Await(self, access)) return false;
  if (key.kind == Key::kInteger || key.kind == Key::kNull) return true;
  return Report(key.kind == Key::kHugeInteger ? key.Check(Bits::reading) : RefuseNonInteger());
}

int Contains(PyObject *self, PyObject *object) {
  ObjectKey key;
  if (!ReadValue(self, object, Access::kRead, key)) return -1;
  return key.kind == Key::kNull ? 0 : BitmapTest(&As<Bits>(self).handle, key.integer);
}

PyObject *Add(PyObject *self, PyObject *object) {
  ObjectKey key;
  if (!ReadValue(self, object, Access::kWrite, key)) return nullptr;
  if (key.kind == Key::kNull) return Raise(RefuseNull());
  int was_set = 0;
  const BloomStatus status = BitmapTestAndSet(&As<Bits>(self).handle, key.integer, &was_set);
  return Failed(status) ? Raise(status) : ToPython(was_set == 0);
}

PyObject *Discard(PyObject *self, PyObject *object) {
  ObjectKey key;
  if (!ReadValue(self, object, Access::kWrite, key)) return nullptr;
  Bits &bits = As<Bits>(self);
  if (key.kind == Key::kNull || BitmapTest(&bits.handle, key.integer) == 0) return ToPython(false);
  return Report(BitmapUnset(&bits.handle, key.integer)) ? ToPython(true) : nullptr;
}

// ---- Batches ----

// The limit is under 2^63. There is no branch, so that the compiler takes several values at once.
bool AllBelow(const Keys &keys, uint64_t limit) {
  uint64_t signs = UINT64_MAX;
  for (const uint64_t value : std::span(keys.integers(), keys.count))
    signs &= ~value & (value - limit);
  return signs >> 63 != 0;
}

BloomStatus CheckValues(Bits &bits, const Keys &keys, uint8_t * /*no_answers*/) {
  return AllBelow(keys, BitmapCapacity(&bits.handle)) ? BLOOM_OK : BLOOM_OUT_OF_RANGE;
}

BloomStatus SetValues(Bits &bits, const Keys &keys, uint8_t * /*no_answers*/) {
  return BitmapSetMany(&bits.handle, keys.integers(), keys.count);
}

BloomStatus SetNewValues(Bits &bits, const Keys &keys, uint8_t *is_new) {
  const size_t count = keys.count;
  const BloomStatus status = BitmapTestAndSetMany(&bits.handle, keys.integers(), count, is_new);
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
  if (!AllBelow(keys, BitmapRank(&bits.ranks, UINT64_MAX))) return RefuseRank();
  return BitmapSelectMany(&bits.ranks, keys.integers(), keys.count,
                          reinterpret_cast<uint64_t *>(answers));
}

template <auto kFunction>
BloomStatus OnIntegers(PyObject *self, const Keys &keys, uint8_t *answers) {
  return keys.form == Keys::kIntegers ? kFunction(As<Bits>(self), keys, answers)
                                      : RefuseNonInteger();
}

constexpr BatchCall::Function kCheck = OnIntegers<CheckValues>;

// ---- The rest ----

template <auto kRankOrSelect>
PyObject *AskRanks(PyObject *self, PyObject *object) {
  uint64_t number = 0;
  if (!FromPython(object, number) || !Turn::Await(self, Access::kRead)) return nullptr;
  Bits &bits = As<Bits>(self);
  if (bits.ranks.impl == nullptr) {
    const Turn turn(self, Access::kWrite);
    if (!turn || !Report(turn.Compute([&] { return bits.NeedRanks(); }))) return nullptr;
  }
  number = kRankOrSelect(&bits.ranks, number);
  return number == BITMAP_NONE ? Raise(RefuseRank()) : ToPython(number);
}

// Fills the array with the values from `start` on, and says how many there were.
BloomStatus Decode(const Bitmap *bitmap, uint64_t start, std::span<uint64_t> values,
                   uint64_t *count) {
  size_t written = 0;
  const BloomStatus status = BitmapDecode(bitmap, &start, values.data(), values.size(), &written);
  *count = written;
  return status;
}

template <auto kParse>
BloomStatus FromRoaring(Bitmap *made, Bytes bytes, uint64_t max_capacity) {
  const BloomStatus status = kParse(made, bytes.data(), bytes.size(), max_capacity);
  if (status != BLOOM_TOO_LARGE) return status;
  return Refuse(support.error, "a value is max_capacity or more: pass a larger one, up to 2**40");
}

// As bool, since C's int would be taken for a status.
bool IsSubset(const Bitmap *a, const Bitmap *b) { return BitmapIsSubset(a, b) != 0; }
bool Intersects(const Bitmap *a, const Bitmap *b) { return BitmapIntersects(a, b) != 0; }

PyMethodDef methods[] = {
    {"add", Add, METH_O, "add($self, value, /)\n--\n\nAdds a value, and says whether it is new."},
    {"discard", Discard, METH_O,
     "discard($self, value, /)\n--\n\nRemoves a value, and says whether it was there."},
    {"rank", AskRanks<BitmapRank>, METH_O,
     "rank($self, value, /)\n--\n\nHow many values are less than this one.\n\nThe first rank or "
     "select after a change reads the whole bitmap, to index it."},
    {"select", AskRanks<BitmapSelect>, METH_O,
     "select($self, rank, /)\n--\n\nThe value that has this many below it, or IndexError."},

    Batched<Bits, OnIntegers<SetValues>, 0, Access::kWrite>("_update"),
    Batched<Bits, OnIntegers<SetValues>, 0, Access::kWrite, kCheck>("_insert"),
    Batched<Bits, OnIntegers<SetNewValues>, 1, Access::kWrite, kCheck>("_insert_new"),
    Batched<Bits, OnIntegers<TestValues>, 1, Access::kRead>("_contains"),
    Batched<Bits, OnIntegers<RankValues>, 8, Access::kWrite>("_rank_many"),
    Batched<Bits, OnIntegers<SelectValues>, 8, Access::kWrite>("_select_many"),
    {"_to_bytes", ToBytes<Bits, BitmapSavedSize, BitmapSaveBuffer>, METH_NOARGS, nullptr},
    {"_to_roaring", ToBytes<Bits, BitmapRoaringSize, BitmapToRoaring>, METH_NOARGS, nullptr},
    {"_to_roaring64", ToBytes<Bits, BitmapRoaringSize64, BitmapToRoaring64>, METH_NOARGS, nullptr},

    Forwarded<Bits, BitmapInit, Call::kMakes>("_init"),
    Forwarded<Bits, BitmapOpenShared, Call::kMakes>("_open_shared"),
    Forwarded<Bits, BitmapCopy, Call::kMakes>("_copy_from"),
    Forwarded<Bits, BitmapLoadWithOptions, Call::kMakes>("_load"),
    Forwarded<Bits, BitmapMap, Call::kMakes>("_map"),
    Forwarded<Bits, LoadBytes<Bitmap, BitmapLoadBuffer>, Call::kMakes>("_from_bytes"),
    Forwarded<Bits, FromRoaring<BitmapFromRoaring>, Call::kMakes>("_from_roaring"),
    Forwarded<Bits, FromRoaring<BitmapFromRoaring64>, Call::kMakes>("_from_roaring64"),
    Forwarded<Bits, Save<Bitmap, BitmapSave>>("_save"),
    Forwarded<Bits, Decode>("_decode"),
    Forwarded<Bits, BitmapGetLabel, Call::kQuick>("_label"),
    Forwarded<Bits, BitmapSetLabel, Call::kQuick>("_set_label"),
    Forwarded<Bits, BitmapCapacity, Call::kQuick>("_capacity"),
    Forwarded<Bits, BitmapResize>("_resize"),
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

}  // namespace

bool AddBitmapType(PyObject *module) {
  return AddType<Bits>(module, "bloomkit._native.Bits", methods, Contains);
}

}  // namespace bloomkit::python
