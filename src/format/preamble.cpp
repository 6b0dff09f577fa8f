#include "format/preamble.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "bitmap/bits.h"

namespace bloomkit::core {
namespace {

constexpr uint32_t kVersion = 1;

// As in PNG, the first byte and the line ending show up a transfer that treated the file as text.
constexpr std::array<uint8_t, 8> kMagic{0x89, 'B', 'L', 'O', 'O', 'M', '\r', '\n'};

// Where each field starts. Bytes that are in no field are 0.
enum HeaderField : size_t {
  kVersionAt = 8,
  kTableCountAt = 12,
  kKindAt = 16,
  kHashAt = 32,
  kSeedAt = 48,
  kHashCheckAt = 56,
  kRateAt = 64,
  kDirectoryChecksumAt = 112,
  kHeaderChecksumAt = 120,
  kHeaderBytes = 128,
};

enum EntryField : size_t {
  kBitsAt = 0,
  kCapacityAt = 8,
  kKeysAt = 16,
  kRoundsAt = 24,
  kEntryBytes = 64,
};

constexpr size_t kNameBytes = 16;
constexpr std::string_view kBitmapName = "bitmap";

// In the order of Kind and of HashFunction.
using Names = std::array<std::string_view, 5>;
constexpr Names kKindNames{"blocked", "growing", "counting", "classic", "parquet"};
constexpr Names kHashNames{"xxh3-64", "xxh3-128", "xxh64", "caller", "strings"};

using Encoded = std::array<uint8_t, kHeaderBytes + kMaxTables * kEntryBytes>;

uint64_t HeaderChecksum(const Encoded &bytes) {
  return XXH3_64bits(bytes.data(), kHeaderChecksumAt);
}

uint64_t DirectoryChecksum(const Encoded &bytes, size_t tables) {
  return XXH3_64bits(&bytes[kHeaderBytes], tables * kEntryBytes);
}

Encoded Encode(const Preamble &preamble) {
  const Blueprint &blueprint = preamble.blueprint;
  Encoded bytes{};
  std::ranges::copy(kMagic, bytes.data());
  StoreLittle(&bytes[kVersionAt], kVersion);
  StoreLittle(&bytes[kTableCountAt], static_cast<uint32_t>(blueprint.table_count));
  if (preamble.is_bitmap) {
    std::ranges::copy(kBitmapName, &bytes[kKindAt]);
  } else {
    std::ranges::copy(kKindNames[static_cast<size_t>(blueprint.kind)], &bytes[kKindAt]);
    std::ranges::copy(kHashNames[static_cast<size_t>(blueprint.hash)], &bytes[kHashAt]);
  }
  StoreLittle(&bytes[kSeedAt], blueprint.seed);
  StoreLittle(&bytes[kHashCheckAt], blueprint.hash_check);
  StoreLittle(&bytes[kRateAt], std::bit_cast<uint64_t>(blueprint.rate));
  for (size_t i = 0; i < blueprint.table_count; ++i) {
    uint8_t *const entry = &bytes[kHeaderBytes + i * kEntryBytes];
    StoreLittle(entry + kBitsAt, blueprint.shapes[i].bits);
    StoreLittle(entry + kCapacityAt, blueprint.shapes[i].capacity);
    StoreLittle(entry + kKeysAt, blueprint.shapes[i].keys);
    StoreLittle(entry + kRoundsAt, blueprint.shapes[i].rounds);
  }
  StoreLittle(&bytes[kDirectoryChecksumAt], DirectoryChecksum(bytes, blueprint.table_count));
  StoreLittle(&bytes[kHeaderChecksumAt], HeaderChecksum(bytes));
  return bytes;
}

std::string_view NameAt(const Encoded &bytes, size_t at) {
  const auto *const name = reinterpret_cast<const char *>(&bytes[at]);
  return {name, static_cast<size_t>(std::find(name, name + kNameBytes, '\0') - name)};
}

// Callers may print a name that they do not know.
bool IsPrintable(std::string_view name) {
  return name.size() < kNameBytes &&
         std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
}

template <class Enum>
BloomStatus DecodeName(std::string_view name, const Names &names, Enum &value) {
  const auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) return BLOOM_UNKNOWN_KIND;
  value = static_cast<Enum>(index);
  return BLOOM_OK;
}

// The checksum comes before the version, so that a flipped bit there is not taken for news.
BloomStatus ReadHeader(Source &source, Encoded &bytes) {
  const BloomStatus status = source.Read({bytes.data(), kHeaderBytes});
  if (status == BLOOM_IO_ERROR) return status;
  const auto magic = static_cast<size_t>(std::min<uint64_t>(source.position(), kMagic.size()));
  if (magic == 0 || !std::equal(bytes.data(), &bytes[magic], kMagic.data())) {
    return BLOOM_NOT_OUR_FILE;
  }
  const bool intact = status == BLOOM_OK &&
                      LoadLittle(&bytes[kHeaderChecksumAt]) == HeaderChecksum(bytes) &&
                      LoadLittle<uint32_t>(&bytes[kVersionAt]) > 0 &&
                      IsPrintable(NameAt(bytes, kKindAt)) && IsPrintable(NameAt(bytes, kHashAt));
  return intact ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus DecodeHeader(const Encoded &bytes, Preamble &preamble) {
  Blueprint &blueprint = preamble.blueprint;
  if (LoadLittle<uint32_t>(&bytes[kVersionAt]) > kVersion) return BLOOM_NEWER_VERSION;
  preamble.is_bitmap = NameAt(bytes, kKindAt) == kBitmapName;
  if (preamble.is_bitmap) return BLOOM_OK;
  BLOOMKIT_TRY(DecodeName(NameAt(bytes, kKindAt), kKindNames, blueprint.kind));
  BLOOMKIT_TRY(DecodeName(NameAt(bytes, kHashAt), kHashNames, blueprint.hash));
  blueprint.seed = LoadLittle(&bytes[kSeedAt]);
  blueprint.hash_check = LoadLittle(&bytes[kHashCheckAt]);
  blueprint.rate = std::bit_cast<double>(LoadLittle(&bytes[kRateAt]));
  if (std::signbit(blueprint.rate)) return BLOOM_DAMAGED;  // -0.0 would pass for 0
  blueprint.table_count = LoadLittle<uint32_t>(&bytes[kTableCountAt]);
  return blueprint.table_count <= kMaxTables ? BLOOM_OK : BLOOM_DAMAGED;
}

void DecodeDirectory(const Encoded &bytes, Preamble &preamble) {
  for (size_t i = 0; i < preamble.blueprint.table_count; ++i) {
    const uint8_t *const entry = &bytes[kHeaderBytes + i * kEntryBytes];
    TableShape &shape = preamble.blueprint.shapes[i];
    shape.bits = LoadLittle(entry + kBitsAt);
    if (preamble.is_bitmap) return;
    shape.capacity = LoadLittle(entry + kCapacityAt);
    shape.keys = LoadLittle(entry + kKeysAt);
    shape.rounds = LoadLittle<uint32_t>(entry + kRoundsAt);
  }
}

}  // namespace

uint64_t Preamble::size() const { return kHeaderBytes + blueprint.table_count * kEntryBytes; }

uint64_t Preamble::FileSize() const {
  uint64_t total = size() + kChecksumBytes;
  for (const TableShape &shape : blueprint.tables()) total += TableBytes(shape);
  return total;
}

BloomStatus WritePreamble(const Preamble &preamble, Sink &sink) {
  return sink.Write({Encode(preamble).data(), static_cast<size_t>(preamble.size())});
}

BloomStatus ReadPreamble(Source &source, Preamble &preamble) {
  Encoded bytes{};
  BLOOMKIT_TRY(ReadHeader(source, bytes));
  BLOOMKIT_TRY(DecodeHeader(bytes, preamble));
  BLOOMKIT_TRY(source.Read({&bytes[kHeaderBytes], preamble.blueprint.table_count * kEntryBytes}));
  DecodeDirectory(bytes, preamble);
  // Encoding it again checks the directory's checksum, and that every unused byte is 0.
  const bool sound = bytes == Encode(preamble) &&
                     (preamble.is_bitmap ? preamble.blueprint.shapes[0].bits <= kMaxBits
                                         : preamble.blueprint.IsSound());
  if (!sound) return BLOOM_DAMAGED;
  return source.size().value_or(preamble.FileSize()) == preamble.FileSize() ? BLOOM_OK
                                                                            : BLOOM_DAMAGED;
}

BloomStatus ReadFileInfo(Source &source, BloomFileInfo &info) {
  Encoded bytes{};
  BLOOMKIT_TRY(ReadHeader(source, bytes));
  info = {};
  info.version = LoadLittle<uint32_t>(&bytes[kVersionAt]);
  std::ranges::copy(NameAt(bytes, kKindAt), &info.kind[0]);
  std::ranges::copy(NameAt(bytes, kHashAt), &info.hash[0]);
  return BLOOM_OK;
}

}  // namespace bloomkit::core
