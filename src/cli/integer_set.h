// Unsigned integers, in an exact bitmap that is as large as the largest of them needs.
#pragma once

#include "key_set.h"

namespace bloomkit::cli {

class IntegerSet final : public KeySet {
 public:
  explicit IntegerSet(const std::string &name);
  IntegerSet(const std::string &name, Bitmap adopted)
      : KeySet(name), bitmap_(adopted), bound_(BitmapCapacity(&bitmap_)) {}
  ~IntegerSet() override { BitmapDestroy(&bitmap_); }

  void Insert(Batch &batch) override;
  void Remove(Batch &batch) override;
  void Test(Batch &batch) override;
  void TestAndInsert(Batch &batch) override;
  void Rehearse(Batch &batch) override;
  void Merge(KeySet &other) override;
  void Describe(Report &report) const override;
  void Save(const std::string &path) override;

  const Bitmap &bitmap() const { return bitmap_; }

 private:
  void ParseAndMakeRoom(Batch &batch);
  void Resize(uint64_t capacity);

  Bitmap bitmap_{};
  uint64_t bound_ = 0;  // the capacity that is needed and saved; the bitmap grows ahead of it
  std::array<uint64_t, Batch::kMaxKeys> values_{};
};

}  // namespace bloomkit::cli
