#include "input/signatures.h"

#include <algorithm>

namespace bloomkit::cli {
namespace {

using namespace std::literals;

constexpr Signature kSignatures[] = {
    {"\x1F\x8B\x08", Content::kCompressed, "gzip", MakeGzip},
    {"BZh?1AY&SY", Content::kCompressed, "bzip2", MakeBzip2},
    {"BZh?\x17\x72\x45\x38\x50\x90", Content::kCompressed, "bzip2", MakeBzip2},  // an empty one
    {"\xFD\x37zXZ", Content::kCompressed, "xz", MakeXz},
    {"\x28\xB5\x2F\xFD", Content::kCompressed, "zstd", MakeZstd},
    {"\x04\x22\x4D\x18", Content::kCompressed, "lz4", MakeLz4},
    {"?*M\x18", Content::kCompressed, "zstd or lz4", MakeZstd},  // a frame that both skip
    {"PK\3\4", Content::kArchive, "zip"},
    {"PK\5\6", Content::kArchive, "zip"},  // an empty one
    {"7z\xBC\xAF\x27\x1C", Content::kArchive, "7z"},
    {"\xFF\xFE\0\0"sv, Content::kWideText, "UTF-32LE"},  // before UTF-16LE, which it starts with
    {"\0\0\xFE\xFF"sv, Content::kWideText, "UTF-32BE"},
    {"\xFF\xFE", Content::kWideText, "UTF-16LE"},
    {"\xFE\xFF", Content::kWideText, "UTF-16BE"},
    {"\211BLOOM\r\n", Content::kBloomkit, "bloomkit"},
    {"\x02\x21\x4C\x18", Content::kUnreadable, "legacy lz4"},
    {"\x1F\x9D", Content::kUnreadable, "compress (.Z)"},
    {"LZIP\1", Content::kUnreadable, "lzip"},
    {"PK\7\x08", Content::kUnreadable, "split zip"},
    {"Rar!\x1A\7", Content::kUnreadable, "rar"},
};

// Whether they match, up to the length of the shorter one.
bool Agree(std::string_view magic, std::string_view head) {
  const size_t size = std::min(magic.size(), head.size());
  return std::equal(magic.data(), magic.data() + size, head.data(), [](char wanted, char byte) {
    return wanted == '?' ? byte >= '0' && byte <= '_' : byte == wanted;
  });
}

}  // namespace

const Signature *FindSignature(std::string_view head) {
  for (const Signature &signature : kSignatures) {
    if (head.size() >= signature.magic.size() && Agree(signature.magic, head)) return &signature;
  }
  return nullptr;
}

bool MayBecomeSignature(std::string_view head) {
  return std::any_of(std::begin(kSignatures), std::end(kSignatures),
                     [head](const Signature &signature) {
                       return head.size() < signature.magic.size() && Agree(signature.magic, head);
                     });
}

}  // namespace bloomkit::cli
