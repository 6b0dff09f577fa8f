#include "filter.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <string_view>

namespace bloomkit::valkey {
namespace {

// By this word in its label, the bloomkit command knows a window that counts Unix time in
// milliseconds. The number is how many seconds its clock is ahead.
constexpr char kClockLabel[] = "ahead=0";

// A clock that is ahead only keeps items for longer.
bool CountsUnixTime(const char *label) {
  constexpr char kWord[] = "ahead=";
  const char *const word = std::strstr(label, kWord);
  return word != nullptr && std::isdigit(word[sizeof kWord - 1]) != 0;
}

uint64_t EstimatedItems(const BloomFilterStats &stats) {
  return static_cast<uint64_t>(std::clamp(stats.estimated_keys + 0.5, 0.0, 0x1p62));
}

// A file with no key type does not say whether it holds 7 or "7". So, as in the bloomkit command,
// an item that spells an integer stands for both.
bool IsUntyped(const BloomFilter &filter) {
  return BloomFilterGetKeyType(&filter) == BLOOM_KEYS_UNTYPED;
}

// In its one plain form, with no sign, space or zero to spare.
bool SpellsInteger(BloomSlice item, uint64_t &value) {
  const std::string_view text(static_cast<const char *>(item.data), item.size);
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) return false;
  if (is_negative) value = 0 - value;
  return text == "0" || (digits[0] != '0' && (!is_negative || value > INT64_MAX));
}

void FindIn(const BloomFilter &filter, Items items, uint8_t *found) {
  BloomFilterIsExistManyTexts(&filter, items.data(), items.size(), found);
  if (!IsUntyped(filter)) return;
  for (size_t i = 0; i < items.size(); ++i) {
    uint64_t value = 0;
    if (SpellsInteger(items[i], value) && BloomFilterIsExistU64(&filter, value) != 0) found[i] = 1;
  }
}

}  // namespace

void Filter::NoteChange() {
  static uint32_t latest = 0;  // shared, so that a filter differs from the one that it replaces
  revision_ = ++latest;
}

BloomFilterStats Filter::Survey() const {
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  BloomFilterGetStats(&filter_, &stats);
  return stats;
}

uint64_t Filter::room() const {
  if (extras_.expansion > 0 || extras_.capacity == 0) return UINT64_MAX;
  const uint64_t keys = extras_.capacity - std::min(extras_.capacity, extras_.items);
  return IsUntyped(filter_) ? keys - keys / 2 : keys;  // there an item can be two keys
}

// ---- Making one ----

Error Filter::Create(const BloomFilterOptions &options, const Extras &given) {
  const Charge charge(bytes_);
  NoteChange();
  extras_ = given;
  window_ = options.window;
  kind_ = options.kind;
  BLOOMKIT_CHECK(ErrorOf(BloomFilterInitWithOptions(&filter_, &options)));
  return window_ == 0 ? nullptr : ErrorOf(BloomFilterSetLabel(&filter_, kClockLabel));
}

Error Filter::Load(BloomReader reader, void *context, const Extras *given) {
  const Charge charge(bytes_);
  NoteChange();
  const BloomStatus status = BloomFilterLoadStream(&filter_, reader, context, nullptr);
  if (status == BLOOM_NO_MEMORY) return kNoMemory;
  if (status != BLOOM_OK) return BadData(BloomStatusMessage(status));
  if (char extra = 0; reader(&extra, 1, context) != 0) return BadData("bytes follow the filter");

  const BloomFilterStats stats = Survey();
  window_ = stats.window;
  time_ = stats.time;
  kind_ = stats.kind;
  if (given != nullptr) {
    extras_ = *given;
  } else {
    extras_ = {.items = EstimatedItems(stats), .capacity = stats.capacity};
    if (stats.kind != BLOOM_KIND_GROWING && window_ == 0) extras_.expansion = 0;
  }
  if (window_ == 0) return nullptr;
  // With another clock, its items could all expire at once.
  if (!CountsUnixTime(BloomFilterGetLabel(&filter_)) || std::max(window_, time_) >= kTimeLimit) {
    return "ERR a window must count Unix time in milliseconds, and have the label ahead=0";
  }
  // The library takes the first time that it is given after loading as the time of later inserts.
  return time_ == 0 ? nullptr : ErrorOf(BloomFilterAdvance(&filter_, time_));
}

Error Filter::CopyFrom(const Filter &other) {
  const Charge charge(bytes_);
  NoteChange();
  extras_ = other.extras_;
  window_ = other.window_;
  time_ = other.time_;
  kind_ = other.kind_;
  return ErrorOf(BloomFilterCopy(&filter_, &other.filter_));
}

Error Filter::Merge(const Filter &other, bool keeps_rate) {
  const Charge charge(bytes_);
  const uint64_t before = EstimatedItems(Survey());
  const BloomStatus status = BloomFilterMerge(&filter_, &other.filter_);
  if (status == BLOOM_UNSUPPORTED || status == BLOOM_READ_ONLY) {
    return "ERR windows and static filters cannot be merged";
  }
  if (status == BLOOM_INCOMPATIBLE) {
    return "ERR the filters differ: reserve them with the same arguments, and the same SEED";
  }
  BLOOMKIT_CHECK(ErrorOf(status));
  const BloomFilterStats stats = Survey();
  if (keeps_rate && (status == BLOOM_OVERFULL || (stats.flags & BLOOM_FLAG_OVERFULL) != 0)) {
    return "ERR the result would lose its error rate: reserve each filter for the total count";
  }
  // Only the gain is estimated, so a merge that brings nothing new cannot fill a filter.
  const uint64_t gain = std::max(EstimatedItems(stats), before) - before;
  const uint64_t theirs = other.extras_.items;
  extras_.items = std::max(theirs, extras_.items + std::min(gain, theirs));
  return nullptr;
}

// ---- Items ----

Error Filter::CheckAddable(Items items) const {
  if (kind_ == BLOOM_KIND_STATIC) return "ERR a static filter takes no more items";
  const uint32_t type = BloomFilterGetKeyType(&filter_);
  size_t parsed = 0;
  if (BloomParseKeys(type, items.data(), items.size(), nullptr, &parsed) == BLOOM_OK) {
    return nullptr;
  }
  return Format("ERR item %zu is not of the key type %s", parsed + 1, BloomKeyTypeName(type));
}

Error Filter::Add(Items items, uint8_t *is_new) {
  const Charge charge(bytes_);
  // Unlike plain inserts these are never queued, so the process that saves gets whole tables.
  BLOOMKIT_CHECK(
      ErrorOf(BloomFilterInsertIsNewManyTexts(&filter_, items.data(), items.size(), is_new)));
  auto added = static_cast<uint64_t>(std::count(is_new, is_new + items.size(), 1));
  for (size_t i = 0; IsUntyped(filter_) && i < items.size(); ++i) {
    uint64_t value = 0;
    int is_new_integer = 1;
    if (!SpellsInteger(items[i], value)) continue;
    BloomFilterInsertIsNewU64(&filter_, value, &is_new_integer);
    added += static_cast<uint64_t>(is_new_integer);
    if (is_new_integer == 0) is_new[i] = 0;
  }
  extras_.items += added;
  // The other kinds renew an item that they have already, or count it again.
  if (added > 0 || (kind_ != BLOOM_KIND_GROWING && kind_ != BLOOM_KIND_BLOCKED)) NoteChange();
  return nullptr;
}

// The library sizes each quarter's table when the quarter begins, and otherwise if it jumps over
// some. So this begins one quarter at a time, whether a read or an add moves the time.
Error Filter::MoveTo(uint64_t now) {
  if (window_ == 0) return nullptr;
  const Charge charge(bytes_);
  BloomFilterDestroy(&later_);
  const uint64_t step = std::max<uint64_t>(1, window_ / 4);
  const uint64_t all_expired = time_ == 0 ? 0 : time_ + 2 * window_;  // 0 is a clock not yet set
  while (time_ < now) {
    const uint64_t next = time_ < all_expired ? std::min(now, time_ + step) : now;
    BLOOMKIT_CHECK(ErrorOf(BloomFilterAdvance(&filter_, next)));
    time_ = next;
    NoteChange();
  }
  return nullptr;
}

void Filter::Find(Items items, uint8_t *found) const { FindIn(filter_, items, found); }

// If memory fails here, items are found for longer than they need be.
void Filter::FindInWindow(Items items, uint64_t now, bool is_replica, uint8_t *found) {
  if (time_ == 0 || QuarterOf(now) <= QuarterOf(time_)) return Find(items, found);
  if (!is_replica) {
    MoveTo(now);
    return Find(items, found);
  }
  // A busy primary's next add is about to begin the quarter, which saves the copy.
  if (now - time_ <= std::min<uint64_t>(window_ / 64, 1000)) return Find(items, found);
  // Adds with earlier times may still be on their way, so only a copy moves on.
  const Charge charge(bytes_);
  if (later_.impl == nullptr && BloomFilterCopy(&later_, &filter_) != BLOOM_OK) {
    return Find(items, found);
  }
  BloomFilterAdvance(&later_, now);
  FindIn(later_, items, found);
}

}  // namespace bloomkit::valkey
