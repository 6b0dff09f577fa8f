#include "format/thrift.h"

namespace bloomkit::core {

void ThriftReader::Fail() {
  ok_ = false;
  rest_ = {};
}

void ThriftReader::SkipBytes(uint64_t count) {
  if (count > rest_.size()) return Fail();
  rest_ = rest_.subspan(static_cast<size_t>(count));
}

uint8_t ThriftReader::ReadByte() {
  const uint8_t byte = rest_.empty() ? 0 : rest_[0];
  SkipBytes(1);
  return byte;
}

uint64_t ThriftReader::ReadVarint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = ReadByte();
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  Fail();
  return 0;
}

int64_t ThriftReader::ReadInteger() {
  const uint64_t zigzag = ReadVarint();
  return static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

bool ThriftReader::NextField(Field &field) {
  const uint8_t byte = ReadByte();
  field.type = byte & 0x0f;
  if (field.type == kStop) return false;
  const int step = byte >> 4;
  field.id = step != 0 ? field.id + step : static_cast<int16_t>(ReadInteger());
  return ok_;
}

// NOLINTBEGIN(misc-no-recursion): values nest, to a bounded depth

// A boolean takes a byte in a collection, but none as a field.
void ThriftReader::SkipElement(uint8_t type, int depth) {
  SkipField(type == kTrue || type == kFalse ? uint8_t{kByte} : type, depth);
}

void ThriftReader::SkipField(uint8_t type, int depth) {
  constexpr int kMaxDepth = 32;
  if (++depth > kMaxDepth) return Fail();
  switch (type) {
    case kTrue:
    case kFalse: return;
    case kByte: return SkipBytes(1);
    case kI16:
    case kI32:
    case kI64: ReadVarint(); return;
    case kDouble: return SkipBytes(8);
    case kUuid: return SkipBytes(16);
    case kBinary: return SkipBytes(ReadVarint());
    case kList:
    case kSet: {
      const uint8_t head = ReadByte();
      uint64_t count = head >> 4 == 15 ? ReadVarint() : head >> 4;
      for (; count > 0 && ok_; --count) SkipElement(head & 0x0f, depth);
      return;
    }
    case kMap: {
      uint64_t count = ReadVarint();
      const uint8_t types = count > 0 ? ReadByte() : 0;
      for (; count > 0 && ok_; --count) {
        SkipElement(types >> 4, depth);
        SkipElement(types & 0x0f, depth);
      }
      return;
    }
    case kStruct:
      for (Field field; NextField(field);) SkipField(field.type, depth);
      return;
    default: return Fail();
  }
}

// NOLINTEND(misc-no-recursion)

}  // namespace bloomkit::core
