#include "input/signatures.h"

#include <algorithm>
#include <array>

namespace bloomkit::cli {
namespace {

using namespace std::literals;

constexpr std::array<Signature, 15> kSignatures{{
    {"\x1F\x8B\x08", Content::kGzip, "gzip"},
    {"BZh#1AY&SY", Content::kBzip2, "bzip2"},
    {"BZh#\x17\x72\x45\x38\x50\x90", Content::kBzip2, "bzip2"},  // of an empty file
    {"\xFD\x37zXZ", Content::kXz, "xz"},
    {"\x28\xB5\x2F\xFD", Content::kZstd, "zstd"},
    {"\x50\x2A\x4D\x18", Content::kZstd, "zstd"},  // a skippable frame, as pzstd writes first
    {"\x04\x22\x4D\x18", Content::kLz4, "lz4"},
    {"PK\x03\x04", Content::kZip, "zip"},
    {"PK\x05\x06", Content::kEmptyZip, "zip"},
    {"7z\xBC\xAF\x27\x1C", Content::k7z, "7z"},
    {"\xFF\xFE\0\0"sv, Content::kWideText, "UTF-32LE"},  // before UTF-16LE, which it starts with
    {"\0\0\xFE\xFF"sv, Content::kWideText, "UTF-32BE"},
    {"\xFF\xFE", Content::kWideText, "UTF-16LE"},
    {"\xFE\xFF", Content::kWideText, "UTF-16BE"},
    {"\x89"
     "BLOOM\r\n",
     Content::kBloomkit, "bloomkit"},
}};

// As far as the shorter goes.
bool Agree(std::string_view magic, std::string_view head) {
  const size_t size = std::min(magic.size(), head.size());
  return std::equal(magic.data(), magic.data() + size, head.data(), [](char wanted, char byte) {
    return wanted == '#' ? byte >= '0' && byte <= '9' : byte == wanted;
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
  return std::any_of(kSignatures.begin(), kSignatures.end(), [head](const Signature &signature) {
    return head.size() < signature.magic.size() && Agree(signature.magic, head);
  });
}

}  // namespace bloomkit::cli
