#include "sets/filter_set.h"

#include <cmath>
#include <span>

#include "sets/label.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

std::string Summary(const BloomFilterStats &stats) {
  return std::string(BloomKindName(stats.kind)) + ", for " + CountText(stats.capacity) +
         " keys at rate " + NumberText(stats.promised_rate);
}

bool Grows(uint32_t kind) { return kind == BLOOM_KIND_GROWING || kind == BLOOM_KIND_WINDOW; }
bool CanRemove(uint32_t kind) { return kind == BLOOM_KIND_COUNTING || kind == BLOOM_KIND_CUCKOO; }

bool IsOverfull(const BloomFilterStats &stats) { return (stats.flags & BLOOM_FLAG_OVERFULL) != 0; }

const char *MergeAdvice(uint32_t kind, uint32_t other_kind) {
  for (const uint32_t each : {kind, other_kind}) {
    if (each == BLOOM_KIND_STATIC || each == BLOOM_KIND_WINDOW)
      return "static and window filters never merge";
  }
  return kind == BLOOM_KIND_GROWING && other_kind == kind
             ? "build both with the same --rate"
             : "build both as one kind, with the same --keys and --rate";
}

constexpr const char *kTypeAdvice = "; say which it holds with --type text or --type u64";

// As a program prints one: 7 or -7, but not 007.
bool SpellsInteger(std::string_view text, uint64_t &value) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const std::optional<uint64_t> magnitude = ParseInteger<uint64_t>(digits);
  if (!magnitude || (digits[0] == '0' && text != "0")) return false;
  value = digits == text ? *magnitude : 0 - *magnitude;
  return digits == text || value > INT64_MAX;
}

// Rounds up to two digits, so that the printed rate is one that can be promised.
double RoundedUp(double rate) {
  const double step = std::pow(10, std::floor(std::log10(rate)) - 1);
  return (std::floor(rate / step * (1 + 1e-9)) + 1) * step;
}

// Makes whichever batch call suits the keys, and returns the first failure. Only a filter of text
// tells -1 from 2^64 - 1, so there each run of numbers with one sign gets a call of its own.
template <auto OfTexts, auto OfUnsigned, auto OfSigned, class... Results>
BloomStatus OnKeys(BloomFilter &filter, const RecordBatch &batch, Results... results) {
  if (!batch.is_numeric) return OfTexts(&filter, batch.keys.data(), batch.count, results...);
  if (IsParsed(BloomFilterGetKeyType(&filter)))
    return OfUnsigned(&filter, batch.numbers.data(), batch.count, results...);
  const auto is_negative = [&batch](size_t i) {
    return batch.numbers[i] > INT64_MAX && batch.Key(i).find('-') != std::string_view::npos;
  };
  BloomStatus status = BLOOM_OK;
  for (size_t first = 0, end = 0; first < batch.count; first = end) {
    while (end < batch.count && is_negative(end) == is_negative(first)) ++end;
    const uint64_t *const run = &batch.numbers[first];
    const BloomStatus of_run = is_negative(first)
                                   ? OfSigned(&filter, reinterpret_cast<const int64_t *>(run),
                                              end - first, results + first...)
                                   : OfUnsigned(&filter, run, end - first, results + first...);
    if (status == BLOOM_OK) status = of_run;
  }
  return status;
}

}  // namespace

BloomFilterOptions FilterOptions(uint32_t kind, uint64_t keys, double rate, uint64_t seed) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  options.keys = keys;
  options.rate = rate;
  options.seed = seed;
  return options;
}

// Both constructors delegate, so that the destructor frees the filter if they throw.
FilterSet::FilterSet(const std::string &name, BloomFilterOptions options, uint32_t type)
    : FilterSet(name) {
  options.key_type = type_ = FilterSet::Interpret(type);
  Check(BloomFilterInitWithOptions(&filter_, &options), name);
}

FilterSet::FilterSet(const std::string &name, BloomFilter adopted) : FilterSet(name) {
  filter_ = adopted;
  type_ = KeyTypeIn(BloomFilterGetLabel(&filter_), name);
}

BloomStatus FilterSet::RecordType(uint32_t type) {
  return BloomFilterSetLabel(&filter_, LabelWithType(BloomFilterGetLabel(&filter_), type).c_str());
}

BloomFilterStats FilterSet::Stats() const {
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  Check(BloomFilterGetStats(&filter_, &stats), name());
  return stats;
}

Error FilterSet::OverfullError(const std::string &path) const {
  const BloomFilterStats stats = Stats();
  if (Grows(stats.kind) && stats.present_rate > stats.promised_rate) {
    return {path, "merges have used up its rate of " + NumberText(stats.promised_rate) +
                      "; give it a looser one with 'bloomkit merge --rate', or build it anew"};
  }
  if (Grows(stats.kind))
    return {path,
            "the filter cannot grow: memory has run out, or merges have left no room in its rate"};
  if (is_live_) {
    return {path, "all the keys were added, but they overfill this live filter (" + Summary(stats) +
                      "), whose rate is now " + NumberText(stats.present_rate)};
  }
  return {path, "not written: these keys would overfill the filter (" + Summary(stats) +
                    "); build it with a larger --keys" +
                    (CanRemove(stats.kind) ? "" : ", or without --keys so that it grows")};
}

void FilterSet::CheckInserted(BloomStatus status) {
  // Keys cannot be taken back out of a live filter, so it gets them all, and Save reports the
  // overfill.
  if (status == BLOOM_OVERFULL && !is_live_) throw OverfullError(name());
  if (status != BLOOM_OVERFULL) Check(status, name());
  gained_keys_ = true;
}

// A program may have given an untyped filter 7 or "7", and the shell cannot tell them apart. This
// selects the keys that could be either, and returns how many there are.
size_t FilterSet::FindIntegers(const RecordBatch &batch) {
  if (type_ != BLOOM_KEYS_UNTYPED || asked_type_ != BLOOM_KEYS_UNTYPED || batch.is_numeric)
    return 0;
  Selection &integers = *integers_;
  integers.is_numeric = true;
  integers.count = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    integers.places[integers.count] = static_cast<uint16_t>(i);
    integers.keys[integers.count] = batch.keys[i];
    if (SpellsInteger(batch.Key(i), integers.numbers[integers.count])) ++integers.count;
  }
  return integers.count;
}

// A key is then present if its text or its integer is.
void FilterSet::RepeatOnIntegers(void (FilterSet::*operation)(RecordBatch &), RecordBatch &batch) {
  if (FindIntegers(batch) == 0) return;
  if (!std::exchange(has_warned_of_integers_, true)) {
    Complain(name() +
             ": it has no key type, so a key such as 7 is taken both as text and as an integer, "
             "which can double the rate or the space" +
             kTypeAdvice);
  }
  Selection &integers = *integers_;
  (this->*operation)(integers);
  for (size_t i = 0; i < integers.count; ++i)
    batch.answers[integers.places[i]] |= integers.answers[i];
}

void FilterSet::Insert(RecordBatch &batch) {
  CheckInserted(
      OnKeys<BloomFilterInsertManyTexts, BloomFilterInsertManyU64, BloomFilterInsertManyI64>(
          filter_, batch));
  RepeatOnIntegers(&FilterSet::Insert, batch);
}

// If one key is absent, the list was not all added, so remove nothing: another key of it could be a
// false positive, and removing that would lose real keys.
void FilterSet::Remove(RecordBatch &batch) {
  if (FindIntegers(batch) > 0) {
    throw Error(name() + ": it has no key type, so 7 could be text or an integer" + kTypeAdvice);
  }
  const BloomStatus status =
      OnKeys<BloomFilterRemoveManyTexts, BloomFilterRemoveManyU64, BloomFilterRemoveManyI64>(
          filter_, batch, batch.answers.data());
  if (status != BLOOM_NOT_FOUND) return Check(status, name());
  size_t absent = 0;
  while (batch.answers[absent] != 0) ++absent;
  const std::string_view record = batch.Record(absent);
  throw batch.ErrorIn(absent, Quoted(record.substr(0, record.find_first_of("\r\n\0", 0, 3))) +
                                  " is not in " + name() +
                                  ", so nothing was removed; list only keys that were added, "
                                  "and no more often, or others could be lost");
}

void FilterSet::Test(RecordBatch &batch) {
  Check(OnKeys<BloomFilterIsExistManyTexts, BloomFilterIsExistManyU64, BloomFilterIsExistManyI64>(
            filter_, batch, batch.answers.data()),
        name());
  RepeatOnIntegers(&FilterSet::Test, batch);
}

void FilterSet::TestAndInsert(RecordBatch &batch) {
  CheckInserted(OnKeys<BloomFilterInsertIsNewManyTexts, BloomFilterInsertIsNewManyU64,
                       BloomFilterInsertIsNewManyI64>(filter_, batch, batch.answers.data()));
  for (uint8_t &answer : std::span(batch.answers).first(batch.count)) answer ^= 1;
  RepeatOnIntegers(&FilterSet::TestAndInsert, batch);
}

void FilterSet::TestAndInsertAbsent(RecordBatch &batch) {
  Selection &absent = *absent_;
  absent.is_numeric = batch.is_numeric;
  size_t count = 0;
  for (size_t i = 0, end = batch.count; i < end; ++i) {
    absent.places[count] = static_cast<uint16_t>(i);
    absent.keys[count] = batch.keys[i];
    if (batch.is_numeric) absent.numbers[count] = batch.numbers[i];
    count += batch.answers[i] ^ 1U;
  }
  absent.count = count;
  FilterSet::TestAndInsert(absent);  // which finds the repeats among them
  for (size_t i = 0; i < count; ++i) batch.answers[absent.places[i]] = absent.answers[i];
}

void FilterSet::Clear() { Check(BloomFilterClear(&filter_), name()); }

void FilterSet::Freeze() { Check(BloomFilterFreeze(&filter_), name()); }

void FilterSet::RequireAble(Use use) const {
  const BloomFilterStats stats = Stats();
  if (use == Use::kRemove && !CanRemove(stats.kind)) {
    throw Error(name(), std::string("a ") + BloomKindName(stats.kind) +
                            " filter cannot remove keys; build it with --cuckoo or --counting");
  }
  // At time 0 the program's clock has not started, and keys count from when it does.
  if (stats.kind == BLOOM_KIND_WINDOW && stats.time != 0 &&
      !ClockLeadIn(BloomFilterGetLabel(&filter_))) {
    throw Error(name(),
                "this window filter counts time as its own program does, so keys added here could "
                "expire at once; add them in that program");
  }
}

void FilterSet::RequireNotOverfull(const std::string &path) const {
  if (IsOverfull(Stats())) throw OverfullError(path);
}

void FilterSet::Merge(const FilterSet &peer) {
  if (type_ != peer.type_ && !TakesAnyType() && !peer.TakesAnyType()) throw MixedTypesError(peer);
  const BloomStatus status = BloomFilterMerge(&filter_, &peer.filter_);
  if (status == BLOOM_UNSUPPORTED || status == BLOOM_READ_ONLY || status == BLOOM_INCOMPATIBLE) {
    const BloomFilterStats ours = Stats();
    const BloomFilterStats theirs = peer.Stats();
    throw Error(peer.name(), "this filter (" + Summary(theirs) + ") cannot be merged with " +
                                 name() + " (" + Summary(ours) + "); " +
                                 MergeAdvice(ours.kind, theirs.kind));
  }
  if (status != BLOOM_OVERFULL) Check(status, name());  // SettleRate reports an overfill
  type_ = BloomFilterGetKeyType(&filter_);              // an empty untyped filter takes the other's
  gained_keys_ = true;
}

void FilterSet::SettleRate(double new_rate, const std::string &path) {
  const BloomFilterStats stats = Stats();
  if (new_rate == 0 && !IsOverfull(stats)) return;
  if (stats.kind != BLOOM_KIND_GROWING) {
    if (new_rate == 0) return;  // Save refuses a fixed size that is overfull
    throw Error("--rate", "only growing filters can be given a new rate");
  }
  if (new_rate != 0) {
    const BloomStatus status = BloomFilterSetRate(&filter_, new_rate);
    if (status != BLOOM_RATE_UNREACHABLE) return Check(status, path);
  }
  const double asked = new_rate != 0 ? new_rate : stats.promised_rate;
  const double reached = std::min(RoundedUp(std::max(stats.present_rate, asked)), 1.0);
  std::string message = "not written: the merged filter would have a rate of " +
                        NumberText(reached) + ", not " + NumberText(asked);
  message += reached < 1 ? "; accept that with --rate " + NumberText(reached) + ", or " : "; ";
  message +=
      "put the lists into one filter with 'bloomkit add', which keeps its rate, or build every "
      "part with the same --keys, for the keys of all";
  if (stats.stages >= BLOOM_MAX_MERGED_TABLES) {
    message += "; to merge over " + std::to_string(BLOOM_MAX_MERGED_TABLES) +
               " parts without --keys, build each from a pipe, at its share of the rate";
  }
  throw Error(path, message);
}

void FilterSet::Describe(Report &report) const {
  const BloomFilterStats stats = Stats();
  report.AddText("kind", BloomKindName(stats.kind));
  if (type_ != BLOOM_KEYS_UNTYPED) report.AddText("key_type", BloomKeyTypeName(type_));
  report.AddSize("size", stats.byte_size);
  report.AddShare("fill", stats.fill);
  report.AddCount("estimated_keys", static_cast<uint64_t>(std::round(stats.estimated_keys)));
  report.AddCount("capacity", stats.capacity);
  report.AddNumber("present_rate", stats.present_rate);
  if (stats.promised_rate > 0) report.AddNumber("promised_rate", stats.promised_rate);
  if (stats.kind == BLOOM_KIND_GROWING) report.AddCount("stages", stats.stages);
  if (stats.kind == BLOOM_KIND_WINDOW) {
    report.AddCount("window", stats.window);
    report.AddCount("time", stats.time);
  }
  if (stats.kind == BLOOM_KIND_COUNTING) report.AddCount("stuck_counters", stats.stuck_counters);
}

void FilterSet::Save(const std::string &path) {
  if (is_live_) Check(BloomFilterSync(&filter_), path);
  if (gained_keys_) RequireNotOverfull(path);
  if (is_live_) return;
  if (path != kStandardOutput) return Check(BloomFilterSave(&filter_, path.c_str()), path);
  Check(BloomFilterSaveStream(&filter_, WriteStandardOutput, nullptr), "standard output");
}

}  // namespace bloomkit::cli
