#include "sets/integer_set.h"

#include <bit>

#include "sets/label.h"

namespace bloomkit::cli {
namespace {

// So that one stray number cannot ask for more than 512 MiB.
constexpr uint64_t kMaxBound = uint64_t{1} << 32;

}  // namespace

// Both constructors delegate, so that the destructor frees the bitmap if they throw.
IntegerSet::IntegerSet(const std::string &name, uint32_t type) : IntegerSet(name) {
  Check(BitmapInit(&bitmap_, 0), name);
  type_ = IntegerSet::Interpret(type);
  Check(IntegerSet::RecordType(type_), name);
}

IntegerSet::IntegerSet(const std::string &name, Bitmap adopted) : IntegerSet(name) {
  bitmap_ = adopted;
  bound_ = BitmapCapacity(&bitmap_);
  type_ = KeyTypeIn(BitmapGetLabel(&bitmap_), name);
  if (type_ == BLOOM_KEYS_TEXT) type_ = BLOOM_KEYS_U64;
}

uint32_t IntegerSet::Interpret(uint32_t type) const {
  if (type == BLOOM_KEYS_CASEFOLD || type == BLOOM_KEYS_HEX) {
    throw Error(name(), "a bitmap holds integers, so it takes no " + OptionFor(type));
  }
  return type == BLOOM_KEYS_IPV4 ? type : uint32_t{BLOOM_KEYS_U64};
}

// A live bitmap cannot grow. One that a program made larger than kMaxBound keeps its whole range.
uint64_t IntegerSet::LargestNumber() const {
  return (is_live_ ? bound_ : std::max(bound_, kMaxBound)) - 1;
}

BloomStatus IntegerSet::RecordType(uint32_t type) {
  return BitmapSetLabel(&bitmap_, LabelWithType(BitmapGetLabel(&bitmap_), type).c_str());
}

void IntegerSet::Resize(uint64_t capacity) {
  if (capacity != BitmapCapacity(&bitmap_)) Check(BitmapResize(&bitmap_, capacity), name());
}

// A resize can need address space for the old and the new size at once, so a large bitmap goes
// straight to the full size. Pages that are never written cost no memory.
void IntegerSet::MakeRoom(const RecordBatch &batch) {
  uint64_t bound = bound_;
  for (size_t i = 0; i < batch.count; ++i) bound = std::max(bound, batch.numbers[i] + 1);
  bound_ = bound;
  if (bound <= BitmapCapacity(&bitmap_)) return;
  Resize(bound > kMaxBound / 4 ? kMaxBound : std::bit_ceil(bound));
}

void IntegerSet::Insert(RecordBatch &batch) {
  MakeRoom(batch);
  Check(BitmapSetMany(&bitmap_, batch.numbers.data(), batch.count), name());
}

// Unlike in a filter, removing what is absent harms nothing.
void IntegerSet::Remove(RecordBatch &batch) {
  Test(batch);
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != 0) Check(BitmapUnset(&bitmap_, batch.numbers[i]), name());
  }
}

void IntegerSet::Test(RecordBatch &batch) {
  Check(BitmapTestMany(&bitmap_, batch.numbers.data(), batch.count, batch.answers.data()), name());
}

void IntegerSet::TestAndInsert(RecordBatch &batch) {
  MakeRoom(batch);
  Check(BitmapTestAndSetMany(&bitmap_, batch.numbers.data(), batch.count, batch.answers.data()),
        name());
}

void IntegerSet::Combine(IntegerSet &peer, Operation operation) {
  if (Interpret(peer.type_) != Interpret(type_)) throw MixedTypesError(peer);
  CombineBits(peer, operation);
}

// The result needs only the range in which it can have bits.
void IntegerSet::CombineBits(IntegerSet &peer, Operation operation) {
  if (operation == BitmapOr) bound_ = std::max(bound_, peer.bound_);
  if (operation == BitmapAnd) bound_ = std::min(bound_, peer.bound_);
  Resize(bound_);
  peer.Resize(bound_);
  Check(operation(&bitmap_, &peer.bitmap_), name());
}

void IntegerSet::Describe(Report &report) const {
  const uint64_t keys = BitmapCount(&bitmap_);
  report.AddText("kind", "bitmap");
  if (type_ != BLOOM_KEYS_UNTYPED) report.AddText("key_type", BloomKeyTypeName(type_));
  report.AddSize("size", (bound_ + 7) / 8);
  report.AddShare("fill", keys == 0 ? 0 : static_cast<double>(keys) / static_cast<double>(bound_));
  report.AddCount("estimated_keys", keys);
  report.AddCount("capacity", bound_);
  report.AddNumber("present_rate", 0);
}

void IntegerSet::Save(const std::string &path) {
  if (is_live_) return Check(BitmapSync(&bitmap_), path);
  Resize(bound_);
  if (path != kStandardOutput) return Check(BitmapSave(&bitmap_, path.c_str()), path);
  Check(BitmapSaveStream(&bitmap_, WriteStandardOutput, nullptr), "standard output");
}

}  // namespace bloomkit::cli
