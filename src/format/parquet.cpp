#include "format/parquet.h"

#include <algorithm>

#include "format/thrift.h"
#include "kinds/parquet/parquet.h"

namespace bloomkit::core {
namespace {

// Field 1 is the bitset's size. Fields 2 to 4 are unions that name the algorithm, the hash and the
// compression, and in each the only member so far is number 1.
constexpr int64_t kSizeField = 1;
constexpr int64_t kLastField = 4;

// A union has exactly one member.
BloomStatus ReadUnion(ThriftReader &thrift) {
  ThriftReader::Field field;
  if (!thrift.NextField(field)) return BLOOM_DAMAGED;
  const ThriftReader::Field member = field;
  thrift.SkipField(member.type);
  if (thrift.NextField(field)) return BLOOM_DAMAGED;
  if (member.id != 1) return BLOOM_UNKNOWN_KIND;
  return member.type == ThriftReader::kStruct ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus FindBitset(std::span<const uint8_t> bytes, std::span<const uint8_t> &bitset) {
  ThriftReader thrift(bytes);
  int64_t size = 0;
  std::array<BloomStatus, kLastField - kSizeField> unions{};
  unions.fill(BLOOM_DAMAGED);  // each is required
  for (ThriftReader::Field field; thrift.NextField(field);) {
    if (field.id == kSizeField && field.type == ThriftReader::kI32) {
      size = thrift.ReadInteger();
    } else if (field.id > kSizeField && field.id <= kLastField &&
               field.type == ThriftReader::kStruct) {
      const BloomStatus status = ReadUnion(thrift);
      if (status == BLOOM_DAMAGED) return status;
      unions[static_cast<size_t>(field.id - kSizeField - 1)] = status;
    } else {
      thrift.SkipField(field.type);
    }
  }
  if (!thrift.ok() || std::count(unions.begin(), unions.end(), BLOOM_DAMAGED) > 0)
    return BLOOM_DAMAGED;
  for (const BloomStatus status : unions) BLOOMKIT_TRY(status);
  constexpr int64_t kBlockBytes = GeometryOf(BlockLayout::kParquet).bytes();
  if (size < kBlockBytes || size > INT32_MAX ||
      static_cast<uint64_t>(size) > thrift.rest().size()) {
    return BLOOM_DAMAGED;
  }
  // parquet-java writes sizes that are not whole blocks, and never uses the rest.
  bitset = thrift.rest().first(static_cast<size_t>(size - size % kBlockBytes));
  return BLOOM_OK;
}

struct Header {
  std::array<uint8_t, 19> bytes{};
  size_t size = 0;

  explicit Header(uint64_t bitset_bytes) {
    constexpr uint8_t kNextField = 1 << 4;
    bytes[size++] = kNextField | ThriftReader::kI32;
    uint64_t zigzag = 2 * bitset_bytes;
    for (; zigzag >= 0x80; zigzag >>= 7) bytes[size++] = static_cast<uint8_t>(zigzag | 0x80);
    bytes[size++] = static_cast<uint8_t>(zigzag);
    for (int64_t field = kSizeField; field < kLastField; ++field) {
      bytes[size++] = kNextField | ThriftReader::kStruct;  // the union
      bytes[size++] = kNextField | ThriftReader::kStruct;  // its member, which is empty
      size += 2;                                           // a stop for each
    }
    ++size;
  }
};

}  // namespace

BloomStatus OpenParquet(std::span<const uint8_t> bytes, bool copies, Filter *&filter) {
  std::span<const uint8_t> bitset;
  BLOOMKIT_TRY(FindBitset(bytes, bitset));
  Bits view(Storage::Borrow(bitset.data(), bitset.size()), uint64_t{8} * bitset.size());
  Bits copy;
  if (copies) BLOOMKIT_TRY(copy.CopyFrom(view));
  filter = New<ParquetFilter>(std::move(copies ? copy : view));
  return filter == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

uint64_t ParquetSize(const Filter &filter) {
  if (filter.kind != Kind::kParquet) return 0;
  const uint64_t bytes = As<ParquetFilter>(filter).ByteSize();
  return bytes <= INT32_MAX ? Header(bytes).size + bytes : 0;
}

BloomStatus WriteParquet(const Filter &filter, std::span<uint8_t> buffer) {
  const uint64_t size = ParquetSize(filter);
  if (size == 0) return BLOOM_UNSUPPORTED;
  if (buffer.size() < size) return BLOOM_BUFFER_TOO_SMALL;
  const Bits &bits = As<ParquetFilter>(filter).bitset();
  const Header header(bits.size() / 8);
  std::copy_n(bits.bytes(), bits.size() / 8,
              std::copy_n(header.bytes.data(), header.size, buffer.data()));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
