#include "format/preamble.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "kinds/operations.h"

namespace bloomkit::core {
namespace {

constexpr uint32_t kLatestVersion = 3;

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
  kLabelAt = 72,
  kDirectoryChecksumAt = 112,
  kHeaderBytes = 128,
};

enum EntryField : size_t {
  kBitsAt = 0,
  kCapacityAt = 8,
  kKeysAt = 16,
  kPrecisionAt = 24,
  kLayoutAt = 28,
  kDetailsAt = 32,
  kEntryBytes = 64,
};

constexpr size_t kNameBytes = 16;
constexpr std::string_view kBitmapName = "bitmap";
constexpr std::string_view kLiveBitmapName = "live-bitmap";
constexpr std::string_view kLiveBlockedName = "live-blocked";
constexpr size_t kLabelBytes = BLOOM_MAX_LABEL_BYTES + 1;

struct HashName {
  HashFunction hash;
  std::string_view name;
};

constexpr std::array kHashNames{
    HashName{HashFunction::kXxh3, "xxh3-64"}, HashName{HashFunction::kXxh3Wide, "xxh3-128"},
    HashName{HashFunction::kXxh64, "xxh64"}, HashName{HashFunction::kCaller, "caller"},
    HashName{HashFunction::kStrings, "strings"}};

static_assert(kOneTablePreambleBytes == size_t{kHeaderBytes} + kEntryBytes);

using Encoded = std::array<uint8_t, kHeaderBytes + Directory::kMaxTables * kEntryBytes>;

uint64_t HeaderChecksum(const Encoded &bytes) {
  return XXH3_64bits(bytes.data(), kHeaderChecksumAt);
}

uint64_t DirectoryChecksum(const Encoded &bytes, size_t tables) {
  return XXH3_64bits(&bytes[kHeaderBytes], tables * kEntryBytes);
}

// The oldest that can hold it, so that older readers open all that they can. They refuse a kind
// that is new to them by its name, so such a kind stays in version 1.
uint32_t VersionFor(const Preamble &preamble) {
  if (preamble.live) return preamble.label.empty() ? 1 : 3;
  constexpr std::array kKindsOfVersion1{Kind::kBlocked, Kind::kGrowing, Kind::kCounting,
                                        Kind::kClassic, Kind::kParquet};
  if (const Blueprint *const filter = preamble.filter()) {
    if (std::count(kKindsOfVersion1.begin(), kKindsOfVersion1.end(), filter->kind) == 0) return 1;
  }
  const auto is_main = [](const TableEntry &table) { return table.layout == TableLayout::kMain; };
  const auto tables = preamble.tables();
  return preamble.label.empty() && std::all_of(tables.begin(), tables.end(), is_main) ? 1 : 2;
}

void PutText(std::string_view text, void *field) {
  std::copy(text.begin(), text.end(), static_cast<char *>(field));
}

std::string_view TextAt(const Encoded &bytes, size_t at, size_t room = kNameBytes) {
  const auto *const text = reinterpret_cast<const char *>(&bytes[at]);
  return {text, static_cast<size_t>(std::find(text, text + room, '\0') - text)};
}

bool IsName(std::string_view name) { return name.size() < kNameBytes && IsPrintable(name); }

bool IsLiveName(std::string_view kind) {
  return kind == kLiveBitmapName || kind == kLiveBlockedName;
}

std::string_view KindName(const Preamble &preamble) {
  const Blueprint *const filter = preamble.filter();
  if (filter == nullptr) return preamble.live ? kLiveBitmapName : kBitmapName;
  return preamble.live ? kLiveBlockedName : NameOf(filter->kind);
}

void EncodeFilter(const Blueprint &blueprint, Encoded &bytes) {
  for (const auto &[hash, name] : kHashNames) {
    if (hash == blueprint.hash) PutText(name, &bytes[kHashAt]);
  }
  StoreLittle(&bytes[kSeedAt], blueprint.seed);
  StoreLittle(&bytes[kHashCheckAt], blueprint.hash_check);
  StoreLittle(&bytes[kRateAt], std::bit_cast<uint64_t>(blueprint.rate));
}

void EncodeEntry(const TableEntry &table, uint8_t *entry) {
  StoreLittle(entry + kBitsAt, table.bits);
  StoreLittle(entry + kCapacityAt, table.capacity);
  StoreLittle(entry + kKeysAt, table.keys);
  StoreLittle(entry + kPrecisionAt, table.rounds + table.width);
  StoreLittle(entry + kLayoutAt, static_cast<uint32_t>(table.layout));
  for (size_t i = 0; i < table.details.size(); ++i) {
    StoreLittle(entry + kDetailsAt + 8 * i, table.details[i]);
  }
}

TableEntry DecodeEntry(const uint8_t *entry, std::optional<Kind> kind = {}) {
  TableEntry table{.bits = LoadLittle(entry + kBitsAt),
                   .capacity = LoadLittle(entry + kCapacityAt),
                   .keys = LoadLittle(entry + kKeysAt),
                   .layout = static_cast<TableLayout>(LoadLittle<uint32_t>(entry + kLayoutAt))};
  const bool has_width =
      kind == Kind::kStatic || kind == Kind::kCuckoo || table.layout == TableLayout::kChecks;
  (has_width ? table.width : table.rounds) = LoadLittle<uint32_t>(entry + kPrecisionAt);
  for (size_t i = 0; i < table.details.size(); ++i) {
    table.details[i] = LoadLittle(entry + kDetailsAt + 8 * i);
  }
  return table;
}

Encoded Encode(const Preamble &preamble) {
  const auto tables = preamble.tables();
  Encoded bytes{};
  std::copy(kMagic.begin(), kMagic.end(), bytes.data());
  StoreLittle(&bytes[kVersionAt], VersionFor(preamble));
  StoreLittle(&bytes[kTableCountAt], static_cast<uint32_t>(tables.size()));
  PutText(KindName(preamble), &bytes[kKindAt]);
  if (const Blueprint *const filter = preamble.filter()) EncodeFilter(*filter, bytes);
  PutText(preamble.label.c_str(), &bytes[kLabelAt]);
  for (size_t i = 0; i < tables.size(); ++i) {
    EncodeEntry(tables[i], &bytes[kHeaderBytes + i * kEntryBytes]);
  }
  StoreLittle(&bytes[kDirectoryChecksumAt], DirectoryChecksum(bytes, tables.size()));
  StoreLittle(&bytes[kHeaderChecksumAt], HeaderChecksum(bytes));
  return bytes;
}

// Whether only zeros follow the text that starts at kAt, up to the next field.
template <size_t kAt, size_t kNext>
bool IsPadded(const Encoded &bytes, std::string_view text) {
  uint8_t used = 0;
  for (size_t at = kAt; at < kNext; ++at) used = static_cast<uint8_t>(used + (bytes[at] != 0));
  return used == text.size();
}

// The checksum comes before the version, so that a flipped bit there is not taken for a later one.
BloomStatus ReadHeader(Source &source, Encoded &bytes) {
  std::copy(kMagic.begin(), kMagic.end(), bytes.data());  // for a file that ends within it
  const BloomStatus status = source.Read({bytes.data(), kHeaderBytes});
  if (status == BLOOM_IO_ERROR) return status;
  if (source.position() == 0 || LoadLittle(bytes.data()) != LoadLittle(kMagic.data()))
    return BLOOM_NOT_OUR_FILE;
  const bool intact = status == BLOOM_OK &&
                      LoadLittle(&bytes[kHeaderChecksumAt]) == HeaderChecksum(bytes) &&
                      LoadLittle<uint32_t>(&bytes[kVersionAt]) > 0 &&
                      IsName(TextAt(bytes, kKindAt)) && IsName(TextAt(bytes, kHashAt));
  return intact ? BLOOM_OK : BLOOM_DAMAGED;
}

// For emplace, which with no argument would write zeros over the directory's unused 2.5 kB.
struct BlankBlueprint {
  explicit operator Blueprint() const { return {}; }
};

BloomStatus ReadBitmap(Source &source, Encoded &bytes, TableEntry &table) {
  BLOOMKIT_TRY(source.Read({&bytes[kHeaderBytes], kEntryBytes}));
  table.bits = DecodeEntry(&bytes[kHeaderBytes]).bits;
  const bool sound = table.bits <= kMaxBits && LoadLittle<uint32_t>(&bytes[kTableCountAt]) == 1 &&
                     IsPadded<kHashAt, kLabelAt>(bytes, "") &&
                     table == DecodeEntry(&bytes[kHeaderBytes]);
  return sound ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus ReadFilter(Source &source, Encoded &bytes, std::string_view name,
                       Blueprint &blueprint) {
  const std::string_view hash_name = TextAt(bytes, kHashAt);
  const std::optional<Kind> kind = name == kLiveBlockedName ? Kind::kBlocked : KindNamed(name);
  const auto hash = std::find_if(kHashNames.begin(), kHashNames.end(),
                                 [&](const HashName &known) { return known.name == hash_name; });
  if (!kind || hash == kHashNames.end()) return BLOOM_UNKNOWN_KIND;
  blueprint.kind = *kind;
  blueprint.hash = hash->hash;
  blueprint.seed = LoadLittle(&bytes[kSeedAt]);
  blueprint.hash_check = LoadLittle(&bytes[kHashCheckAt]);
  blueprint.rate = std::bit_cast<double>(LoadLittle(&bytes[kRateAt]));
  if (std::signbit(blueprint.rate)) return BLOOM_DAMAGED;  // -0.0 would pass for 0

  const size_t tables = LoadLittle<uint32_t>(&bytes[kTableCountAt]);
  if (tables > Directory::kMaxTables) return BLOOM_DAMAGED;
  BLOOMKIT_TRY(source.Read({&bytes[kHeaderBytes], tables * kEntryBytes}));
  for (size_t i = 0; i < tables; ++i) {
    blueprint.tables.Add(DecodeEntry(&bytes[kHeaderBytes + i * kEntryBytes], kind));
  }
  return IsPadded<kHashAt, kSeedAt>(bytes, hash_name) && IsSound(blueprint) ? BLOOM_OK
                                                                            : BLOOM_DAMAGED;
}

}  // namespace

std::span<const TableEntry> Preamble::tables() const {
  if (filter() == nullptr) return {std::get_if<TableEntry>(&content), 1};
  return {filter()->tables.begin(), filter()->tables.size()};
}

uint64_t Preamble::size() const { return kHeaderBytes + tables().size() * kEntryBytes; }

uint64_t Preamble::FileSize() const {
  uint64_t total = size() + kChecksumBytes;
  for (const TableEntry &table : tables()) total += table.stored_bytes();
  return total;
}

BloomStatus WritePreamble(const Preamble &preamble, Sink &sink) {
  return sink.Write({Encode(preamble).data(), static_cast<size_t>(preamble.size())});
}

BloomStatus ReadPreamble(Source &source, Preamble &preamble) {
  Encoded bytes;
  BLOOMKIT_TRY(ReadHeader(source, bytes));
  const auto version = LoadLittle<uint32_t>(&bytes[kVersionAt]);
  if (version > kLatestVersion) return BLOOM_NEWER_VERSION;
  const std::string_view kind = TextAt(bytes, kKindAt);
  preamble.live = IsLiveName(kind);
  BLOOMKIT_TRY(
      kind == kBitmapName || kind == kLiveBitmapName
          ? ReadBitmap(source, bytes, preamble.content.emplace<TableEntry>())
          : ReadFilter(source, bytes, kind, preamble.content.emplace<Blueprint>(BlankBlueprint{})));
  const std::string_view label = TextAt(bytes, kLabelAt, kLabelBytes);
  const bool sound = preamble.label.Set(label) == BLOOM_OK && version == VersionFor(preamble) &&
                     IsPadded<kKindAt, kHashAt>(bytes, kind) &&
                     IsPadded<kLabelAt, kDirectoryChecksumAt>(bytes, label) &&
                     LoadLittle(&bytes[kDirectoryChecksumAt]) ==
                         DirectoryChecksum(bytes, preamble.tables().size()) &&
                     source.size().value_or(preamble.FileSize()) == preamble.FileSize();
  return sound ? BLOOM_OK : BLOOM_DAMAGED;
}

BloomStatus ReadFileInfo(Source &source, BloomFileInfo &info) {
  Encoded bytes;
  BLOOMKIT_TRY(ReadHeader(source, bytes));
  info = {};
  info.version = LoadLittle<uint32_t>(&bytes[kVersionAt]);
  PutText(TextAt(bytes, kKindAt), &info.kind);
  PutText(TextAt(bytes, kHashAt), &info.hash);
  // A later version may keep something else there, which is then no label.
  if (Label label; label.Set(TextAt(bytes, kLabelAt, kLabelBytes)) == BLOOM_OK) {
    PutText(label.c_str(), &info.label);
  }
  return BLOOM_OK;
}

BloomStatus ReadFileInfo(const File &file, BloomFileInfo &info) {
  if (!file.is_open()) return BLOOM_IO_ERROR;
  const auto read = [&](void *buffer, size_t size) { return file.Read(buffer, size); };
  Source source(read, {}, false);
  return ReadFileInfo(source, info);
}

bool IsLive(const BloomFileInfo &info) { return IsLiveName(&info.kind[0]); }

bool IsLiveFile(const File &file) {
  BloomFileInfo info;
  return ReadFileInfo(file, info) == BLOOM_OK && IsLive(info);
}

}  // namespace bloomkit::core
