#include "kinds/classic/classic.h"

#include <algorithm>
#include <cmath>

#include "kinds/blocked/model.h"
#include "platform/visit.h"

namespace bloomkit::core {
namespace {

// A batch's keys as C strings, copied and terminated where they are not.
class CStrings {
 public:
  explicit CStrings(const Keys &keys) : form_(keys.form) {}

  // BLOOM_OK if key i can be a C string, with room made for it.
  BloomStatus Admit(size_t i) {
    if (std::holds_alternative<StringKeys>(form_)) return BLOOM_OK;
    if (std::holds_alternative<DigestKeys>(form_)) return BLOOM_UNSUPPORTED;
    const BloomSlice key = Bytes(i);
    if (key.size > 0 && std::memchr(key.data, 0, key.size) != nullptr) return BLOOM_INVALID_KEY;
    if (key.size < std::max(small_.size(), large_.size())) return BLOOM_OK;
    return large_.Resize(std::max<uint64_t>(key.size + 1, 2 * uint64_t{large_.size()}));
  }

  // Of a key that was admitted; good until the next call.
  const char *operator[](size_t i) {
    if (const auto *strings = std::get_if<StringKeys>(&form_)) return strings->strs[i];
    const BloomSlice key = Bytes(i);
    char *copy = key.size < small_.size() ? small_.data() : reinterpret_cast<char *>(large_.data());
    *std::copy_n(static_cast<const char *>(key.data), key.size, copy) = '\0';
    return copy;
  }

 private:
  BloomSlice Bytes(size_t i) {
    const auto bytes = [&]<class Form>(Form keys) -> BloomSlice {
      if constexpr (std::is_same_v<Form, IntegerKeys>) {
        return {&(integer_ = LittleEndian(keys[i])), sizeof integer_};
      } else if constexpr (requires { keys[i].data; }) {
        return keys[i];
      }
      return {};
    };
    return VisitVariant(form_, bytes);
  }

  KeyForm form_;
  uint64_t integer_ = 0;
  std::array<char, 512> small_;
  Storage large_;
};

}  // namespace

BloomStatus ClassicFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (options.bits == 0 || options.string_hash_count == 0) return BLOOM_INVALID_SIZE;
  if (options.bits > kMaxBits) return BLOOM_TOO_LARGE;
  blueprint.hash = HashFunction::kStrings;
  blueprint.rate = 0;
  blueprint.tables.Add(
      {.bits = options.bits, .rounds = static_cast<uint32_t>(options.string_hash_count)});
  return BLOOM_OK;
}

bool ClassicFilter::IsSound(const Blueprint &blueprint) {
  const TableEntry &table = blueprint.tables[0];
  return blueprint.hash == HashFunction::kStrings && blueprint.seed == 0 && blueprint.rate == 0 &&
         blueprint.tables.size() == 1 && table.bits > 0 && table.rounds > 0 &&
         table.rounds <= BLOOM_MAX_STRING_HASHES &&
         table == TableEntry{.bits = table.bits, .rounds = table.rounds};
}

ClassicFilter::ClassicFilter(const Blueprint &blueprint, const Settings &settings)
    : Filter(blueprint, settings),
      hash_count_(static_cast<uint32_t>(settings.string_hashes.size())) {
  least_batch = 0;  // it must see a whole batch, to refuse it before anything changes
  std::copy_n(settings.string_hashes.begin(), hash_count_, hashes_.begin());
}

BloomStatus ClassicFilter::CopyFrom(const ClassicFilter &other) {
  hash_count_ = other.hash_count_;
  hashes_ = other.hashes_;
  return bits_.CopyFrom(other.bits_);
}

BloomStatus ClassicFilter::Describe(Directory &tables) const {
  tables.Add({.bits = bits_.size(), .rounds = hash_count_});
  return BLOOM_OK;
}

void ClassicFilter::Survey(BloomFilterStats &stats) const {
  stats.fill = static_cast<double>(bits_.Count()) / static_cast<double>(bits_.size());
  stats.estimated_keys = EstimateUnion(*this);
  stats.present_rate = std::pow(stats.fill, hash_count_);
}

bool ClassicFilter::Has(const char *str) const {
  return std::all_of(hashes().begin(), hashes().end(),
                     [&](BloomHash hash) { return bits_.Test(hash(str) % bits_.size()); });
}

BloomStatus ClassicFilter::TestMany(const Keys &keys, uint8_t *results) const {
  CStrings strings(keys);
  for (size_t i = 0; i < keys.count; ++i) {
    const BloomStatus status = strings.Admit(i);
    if (status == BLOOM_UNSUPPORTED) return status;
    results[i] = (status == BLOOM_OK ? Has(strings[i]) : status == BLOOM_NO_MEMORY) ? 1 : 0;
  }
  return BLOOM_OK;
}

BloomStatus ClassicFilter::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  CStrings strings(keys);
  for (size_t i = 0; i < keys.count; ++i) BLOOMKIT_TRY(strings.Admit(i));
  for (size_t i = 0; i < keys.count; ++i) {
    const char *const str = strings[i];
    bool had_all = true;
    for (const BloomHash hash : hashes())
      had_all &= bits_.Change(WordOp::kOr, hash(str) % bits_.size());
    if (is_new != nullptr) is_new[i] = had_all ? 0 : 1;
  }
  return BLOOM_OK;
}

BloomStatus ClassicFilter::Merge(const ClassicFilter &other) {
  bits_.Combine(WordOp::kOr, other.bits_);
  return BLOOM_OK;
}

BloomStatus ClassicFilter::Intersect(const ClassicFilter &other) {
  bits_.Combine(WordOp::kAnd, other.bits_);
  return BLOOM_OK;
}

double ClassicFilter::EstimateUnion(const ClassicFilter &other) const {
  const auto cells = static_cast<double>(bits_.size());
  return KeysForFill(static_cast<double>(bits_.Count(WordOp::kOr, other.bits_)) / cells, cells,
                     hash_count_);
}

}  // namespace bloomkit::core
