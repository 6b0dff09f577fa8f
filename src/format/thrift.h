// As much of Thrift's compact protocol as a Parquet filter's header needs: walking the fields of a
// struct, reading an i32 and skipping anything else.
#pragma once

#include <cstdint>
#include <span>

namespace bloomkit::core {

// After malformed or missing input it is no longer ok(), and every read gives 0.
class ThriftReader {
 public:
  enum Type : uint8_t {
    kStop,
    kTrue,
    kFalse,
    kByte,
    kI16,
    kI32,
    kI64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid
  };

  struct Field {
    int64_t id = 0;
    uint8_t type = kStop;
  };

  explicit ThriftReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::span<const uint8_t> rest() const { return rest_; }

  // Moves `field`, which starts as Field{}, on to the struct's next one; false at its end.
  bool NextField(Field &field);
  int64_t ReadInteger();
  void SkipField(uint8_t type, int depth = 0);

 private:
  uint8_t ReadByte();
  uint64_t ReadVarint();
  void SkipBytes(uint64_t count);
  void SkipElement(uint8_t type, int depth);
  void Fail();

  std::span<const uint8_t> rest_;
  bool ok_ = true;
};

}  // namespace bloomkit::core
