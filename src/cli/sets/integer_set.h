// Unsigned integers, in an exact bitmap that is as large as the largest of them needs.
#pragma once

#include "sets/key_set.h"

namespace bloomkit::cli {

class IntegerSet final : public KeySet {
 public:
  using Operation = BloomStatus (*)(Bitmap *into, const Bitmap *from);

  IntegerSet(const std::string &name, uint32_t type);
  IntegerSet(const std::string &name, Bitmap adopted);
  ~IntegerSet() override { BitmapDestroy(&bitmap_); }

  void Insert(RecordBatch &batch) override;
  void Remove(RecordBatch &batch) override;
  void Test(RecordBatch &batch) override;
  void TestAndInsert(RecordBatch &batch) override;
  void Describe(Report &report) const override;
  void Save(const std::string &path) override;

  void Combine(IntegerSet &peer, Operation operation);
  // As Combine, but whatever their key types.
  void CombineBits(IntegerSet &peer, Operation operation);

  const Bitmap &bitmap() const { return bitmap_; }

 private:
  explicit IntegerSet(const std::string &name) : KeySet(name) {}

  uint32_t Interpret(uint32_t type) const override;
  uint64_t LargestNumber() const override;
  BloomStatus RecordType(uint32_t type) override;
  void MakeRoom(const RecordBatch &batch);
  void Resize(uint64_t capacity);

  Bitmap bitmap_{};
  uint64_t bound_ = 0;  // the capacity that is needed and saved; the bitmap grows ahead of it
};

}  // namespace bloomkit::cli
