#include "filter/classic_filter.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {
namespace {

// A batch's keys as C strings, copied and terminated where they are not.
class CStrings {
 public:
  explicit CStrings(const KeyBatch &batch) : form_(batch.form) {}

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
    return std::visit(bytes, form_);
  }

  KeyForm form_;
  uint64_t integer_ = 0;
  std::array<char, 512> small_;
  Storage large_;
};

}  // namespace

ClassicFilter::ClassicFilter(const Blueprint &blueprint, const Settings &settings,
                             std::span<Bits> tables)
    : Filter(blueprint, settings, tables[0].writable()),
      bits_(std::move(tables[0])),
      hash_count_(blueprint.shapes[0].rounds) {
  std::ranges::copy(settings.string_hashes, hashes_.begin());
}

bool ClassicFilter::Test(const char *str) const {
  return std::ranges::all_of(hashes(),
                             [&](BloomHash hash) { return bits_.Test(hash(str) % bits_.size()); });
}

bool ClassicFilter::InsertIsNew(const char *str) {
  bool is_new = false;
  for (const BloomHash hash : hashes()) {
    const uint64_t index = hash(str) % bits_.size();
    is_new |= !bits_.Test(index);
    bits_.Set(index);
  }
  return is_new;
}

void ClassicFilter::TestMany(const KeyBatch &batch, uint8_t *results) const {
  CStrings strings(batch);
  for (size_t i = 0; i < batch.count; ++i) {
    const BloomStatus status = strings.Admit(i);
    results[i] = (status == BLOOM_OK ? Test(strings[i]) : status == BLOOM_NO_MEMORY) ? 1 : 0;
  }
}

BloomStatus ClassicFilter::InsertMany(const KeyBatch &batch, uint8_t *is_new) {
  CStrings strings(batch);
  for (size_t i = 0; i < batch.count; ++i) BLOOMKIT_TRY(strings.Admit(i));
  for (size_t i = 0; i < batch.count; ++i) {
    const bool fresh = InsertIsNew(strings[i]);
    if (is_new != nullptr) is_new[i] = fresh ? 1 : 0;
  }
  return BLOOM_OK;
}

BloomStatus ClassicFilter::Merge(const Bits &other) {
  bits_.Combine(WordOp::kOr, other);
  return BLOOM_OK;
}

double ClassicFilter::EstimateKeysWith(const Bits &other) const {
  const auto cells = static_cast<double>(bits_.size());
  return KeysForFill(static_cast<double>(bits_.Count(WordOp::kOr, other)) / cells, cells,
                     hash_count_);
}

Survey ClassicFilter::TakeSurvey(size_t /*table*/) const {
  const uint64_t used = bits_.Count();
  return {
      .cells = bits_.size(),
      .used_cells = used,
      .keys = EstimateKeysWith(bits_),
      .rate = std::pow(static_cast<double>(used) / static_cast<double>(bits_.size()), hash_count_)};
}

}  // namespace bloomkit::core
