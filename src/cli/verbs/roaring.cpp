#include "verbs/roaring.h"

#include "records/output.h"
#include "verbs/target.h"

namespace bloomkit::cli {
namespace {

Error NotRoaringError(const std::string &name) {
  return {name, "not a bitmap in Roaring's portable 32-bit format, or a cut or damaged one"};
}

// No Roaring file is over 513 MiB, so reading stops if an archive expands to far more.
std::string ReadWhole(const Stream &stream, const std::string &name) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  std::string bytes;
  std::string piece(size_t{256} << 10, '\0');
  while (const size_t size = stream(piece.data(), piece.size())) {
    if (bytes.size() + size > kMostBytes) throw NotRoaringError(name);
    bytes.append(piece, 0, size);
  }
  return bytes;
}

Bitmap Parse(const std::string &bytes, const std::string &name) {
  Bitmap bitmap;
  const BloomStatus status =
      BitmapFromRoaring(&bitmap, bytes.data(), bytes.size(), uint64_t{1} << 32);
  if (status == BLOOM_DAMAGED) throw NotRoaringError(name);
  Check(status, name);
  return bitmap;
}

}  // namespace

void AddRoaringFiles(const Inputs &inputs, IntegerSet &set) {
  uint64_t bytes_read = 0;
  for (const Input &input : inputs) {
    input.ForEachFile(bytes_read, [&set](const std::string &name, const Stream &stream) {
      IntegerSet part(name, Parse(ReadWhole(stream, name), name));
      set.CombineBits(part, BitmapOr);
    });
  }
}

void PrintRoaring(const IntegerSet &set) {
  RequireReplaceable(kStandardOutput);
  std::string bytes(static_cast<size_t>(BitmapRoaringSize(&set.bitmap())), '\0');
  if (bytes.empty()) throw Error(set.name(), "--roaring holds no integer over 4294967295");
  Check(BitmapToRoaring(&set.bitmap(), bytes.data(), bytes.size()), set.name());
  Print(bytes);
}

}  // namespace bloomkit::cli
