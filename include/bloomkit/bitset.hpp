// Part of bloomkit.hpp: the bitmap, and its index for rank and select.
#ifndef BLOOMKIT_BITSET_HPP
#define BLOOMKIT_BITSET_HPP

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "owner.hpp"

namespace bloomkit {

// An exact set of the integers below size(). Past that, set and reset throw and test is false.
class Bitset : public detail::Owner<Bitmap> {
 public:
  explicit Bitset(std::uint64_t size) { detail::check(BitmapInit(handle(), size)); }

  static Bitset load(const std::filesystem::path &path) {
    Bitset loaded;
    detail::on_file(BitmapLoad, loaded.handle(), path);
    return loaded;
  }
  void save(const std::filesystem::path &path) const {
    detail::on_file(BitmapSave, handle(), path);
  }

  // A live file that other processes may change too: see shared.h. With no size, it must exist.
  static Bitset open_shared(const std::filesystem::path &path, std::uint64_t size = 0) {
    Bitset opened;
    detail::on_file(BitmapOpenShared, opened.handle(), path, size);
    return opened;
  }
  void sync() const { detail::check(BitmapSync(handle())); }

  // Roaring's portable format, in its 32-bit or 64-bit form: see roaring.h. A set that is read has
  // the size of its largest value + 1, which may be `max_size` at most.
  static Bitset from_roaring(std::span<const std::uint8_t> bytes, std::uint64_t max_size) {
    return read(BitmapFromRoaring, bytes, max_size);
  }
  static Bitset from_roaring64(std::span<const std::uint8_t> bytes, std::uint64_t max_size) {
    return read(BitmapFromRoaring64, bytes, max_size);
  }
  [[nodiscard]] std::vector<std::uint8_t> to_roaring() const {
    return write(BitmapRoaringSize, BitmapToRoaring);
  }
  [[nodiscard]] std::vector<std::uint8_t> to_roaring64() const {
    return write(BitmapRoaringSize64, BitmapToRoaring64);
  }

  // A short note of your own, which is saved with it: see file.h.
  void set_label(const std::string &label) { detail::set_label(BitmapSetLabel, handle(), label); }
  [[nodiscard]] std::string label() const { return BitmapGetLabel(handle()); }

  void resize(std::uint64_t size) { detail::check(BitmapResize(handle(), size)); }

  void set(std::uint64_t index) { detail::check(BitmapSet(handle(), index)); }
  void reset(std::uint64_t index) { detail::check(BitmapUnset(handle(), index)); }
  [[nodiscard]] bool test(std::uint64_t index) const { return BitmapTest(handle(), index) != 0; }
  [[nodiscard]] std::uint64_t count() const { return BitmapCount(handle()); }
  [[nodiscard]] std::uint64_t size() const { return BitmapCapacity(handle()); }

  void set(std::span<const std::uint64_t> indexes) {
    detail::check(BitmapSetMany(handle(), indexes.data(), indexes.size()));
  }
  void test(std::span<const std::uint64_t> indexes, std::span<std::uint8_t> results) const {
    detail::check_room(indexes.size(), results);
    detail::check(BitmapTestMany(handle(), indexes.data(), indexes.size(), results.data()));
  }

 private:
  Bitset() = default;

  static Bitset read(decltype(BitmapFromRoaring) *from, std::span<const std::uint8_t> bytes,
                     std::uint64_t max_size) {
    Bitset made;
    detail::check(from(made.handle(), bytes.data(), bytes.size(), max_size));
    return made;
  }

  std::vector<std::uint8_t> write(decltype(BitmapRoaringSize) *measure,
                                  decltype(BitmapToRoaring) *to) const {
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(measure(handle())));
    detail::check(to(handle(), bytes.data(), bytes.size()));
    return bytes;
  }
};

// Rank and select. It follows its Bitset through changes and moves: see ranks.h.
class Ranks : public detail::Owner<BitmapRanks> {
 public:
  explicit Ranks(const Bitset &bits) { detail::check(BitmapRanksInit(handle(), bits.handle())); }
  explicit Ranks(const Bitset &&) = delete;  // it would be gone before the first query

  // How many set bits lie below `index`.
  [[nodiscard]] std::uint64_t rank(std::uint64_t index) const {
    return BitmapRank(handle(), index);
  }
  // Where set bit `number` is, counting from 0; BITMAP_NONE past the last.
  [[nodiscard]] std::uint64_t select(std::uint64_t number) const {
    return BitmapSelect(handle(), number);
  }

  void rank(std::span<const std::uint64_t> indexes, std::span<std::uint64_t> results) const {
    detail::check_room(indexes.size(), results);
    detail::check(BitmapRankMany(handle(), indexes.data(), indexes.size(), results.data()));
  }
  void select(std::span<const std::uint64_t> numbers, std::span<std::uint64_t> results) const {
    detail::check_room(numbers.size(), results);
    detail::check(BitmapSelectMany(handle(), numbers.data(), numbers.size(), results.data()));
  }
};

}  // namespace bloomkit

#endif
