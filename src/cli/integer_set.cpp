#include "integer_set.h"

#include <bit>

#include "integers.h"

namespace bloomkit::cli {
namespace {

// So that one stray number cannot ask for more than 512 MiB.
constexpr uint64_t kMaxBound = uint64_t{1} << 32;

}  // namespace

IntegerSet::IntegerSet(const std::string &name) : KeySet(name) {
  Check(BitmapInit(&bitmap_, 0), name);
}

void IntegerSet::Resize(uint64_t capacity) {
  if (capacity != BitmapCapacity(&bitmap_)) Check(BitmapResize(&bitmap_, capacity), name());
}

// A larger bitmap, which a program made, keeps its whole range.
void IntegerSet::ParseAndMakeRoom(Batch &batch) {
  const uint64_t most = std::max(bound_, kMaxBound) - 1;
  bound_ = std::max(bound_, ParseIntegers(batch, most, values_.data()));
  if (bound_ > BitmapCapacity(&bitmap_)) Resize(std::bit_ceil(bound_));
}

void IntegerSet::Insert(Batch &batch) {
  ParseAndMakeRoom(batch);
  Check(BitmapSetMany(&bitmap_, values_.data(), batch.count), name());
}

// Unlike in a filter, removing what is absent harms nothing.
void IntegerSet::Remove(Batch &batch) {
  Test(batch);
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != 0) Check(BitmapUnset(&bitmap_, values_[i]), name());
  }
}

void IntegerSet::Test(Batch &batch) {
  ParseIntegers(batch, UINT64_MAX, values_.data());
  Check(BitmapTestMany(&bitmap_, values_.data(), batch.count, batch.answers.data()), name());
}

void IntegerSet::TestAndInsert(Batch &batch) {
  ParseAndMakeRoom(batch);
  Check(BitmapTestAndSetMany(&bitmap_, values_.data(), batch.count, batch.answers.data()), name());
}

void IntegerSet::Rehearse(Batch &batch) {
  TestAndInsert(batch);
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] == 0) Check(BitmapUnset(&bitmap_, values_[i]), name());
  }
}

void IntegerSet::Merge(KeySet &other) {
  auto &peer = Peer<IntegerSet>(other);
  bound_ = std::max(bound_, peer.bound_);
  Resize(bound_);
  peer.Resize(bound_);
  Check(BitmapOr(&bitmap_, &peer.bitmap_), name());
}

void IntegerSet::Describe(Report &report) const {
  const uint64_t keys = BitmapCount(&bitmap_);
  report.AddText("kind", "bitmap");
  report.AddSize("size", (bound_ + 7) / 8);
  report.AddShare("fill", keys == 0 ? 0 : static_cast<double>(keys) / static_cast<double>(bound_));
  report.AddCount("estimated_keys", keys);
  report.AddCount("capacity", bound_);
  report.AddNumber("present_rate", 0);
}

void IntegerSet::Save(const std::string &path) {
  Resize(bound_);
  Store(bitmap_, path, BitmapSave, BitmapSaveStream);
}

}  // namespace bloomkit::cli
