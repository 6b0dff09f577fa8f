// Making, merging and describing filters.
#include <algorithm>
#include <array>
#include <cinttypes>

#include "commands.h"
#include "recipe.h"

namespace bloomkit::valkey {

Error Reserve(const Call &call) {
  Recipe recipe;
  BLOOMKIT_CHECK(recipe.ReadRate(call, 2));
  BLOOMKIT_CHECK(recipe.ReadCapacity(call, 3));
  for (size_t i = 4; i < call.size();) BLOOMKIT_CHECK(recipe.ReadOption(call, i));
  if (recipe.is_fixed && recipe.is_growing) return "Nonscaling filters cannot expand";
  BLOOMKIT_CHECK(recipe.CheckOptions());

  Filter *old = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kWrite, old));
  if (old != nullptr) return kExists;
  Owned<Value> value = MakeOwned<Value>();
  BLOOMKIT_CHECK(recipe.Make(call, value->filter));
  call.Store(std::move(value));
  recipe.Log(call);
  return call.ReplyOk();
}

// Works on a copy, so that a failure changes nothing.
Error Merge(const Call &call) {
  Filter *into = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kWrite, into));
  Owned<Value> value = MakeOwned<Value>();
  Filter &result = value->filter;
  for (size_t i = into == nullptr ? 2 : 1; i < call.size(); ++i) {
    Filter *part = into;
    if (i > 1) BLOOMKIT_CHECK(call.FindFilter(i, server::kRead, part));
    if (part == nullptr) return kNotFound;
    BLOOMKIT_CHECK(call.CheckRoom(part->bytes()));
    BLOOMKIT_CHECK(result.exists() ? result.Merge(*part, !call.IsReplayed())
                                   : result.CopyFrom(*part));
  }
  if (into == nullptr) {
    call.Store(std::move(value));
  } else {
    *into = std::move(result);  // the key keeps its time to live
    call.SignalChange();
  }
  call.LogAs("BLOOMKIT.MERGE");
  return call.ReplyOk();
}

Error Card(const Call &call) {
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kRead, filter));
  call.ReplyCount(filter == nullptr ? 0 : filter->extras().items);
  return nullptr;
}

// Clients parse exactly these five fields, so our own figures are in BF.DEBUG.
Error Info(const Call &call) {
  if (call.size() > 3) return call.WrongArity();
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.NeedFilter(filter));
  const Extras &extras = filter->extras();
  const bool grows = extras.expansion > 0;
  struct Field {
    const char *option;
    const char *title;
    std::optional<uint64_t> value;
  };
  const std::array<Field, 5> fields{{
      {"CAPACITY", "Capacity", std::max(extras.capacity, grows ? extras.items : 0)},
      {"SIZE", "Size", filter->bytes()},
      {"FILTERS", "Number of filters", 1},
      {"ITEMS", "Number of items inserted", extras.items},
      {"EXPANSION", "Expansion rate", grows ? std::optional(extras.expansion) : std::nullopt},
  }};
  std::span<const Field> shown = fields;
  if (call.size() == 3) {
    const auto asked = std::find_if(shown.begin(), shown.end(), [&](const Field &field) {
      return call.IsWord(2, field.option);
    });
    if (asked == shown.end()) return "Invalid information value";
    shown = {asked, 1};
  }
  // RESP2 gets a single field without its title.
  const bool has_titles = shown.size() > 1 || call.HasFlag(server::kSpeaksResp3);
  (has_titles ? server::ReplyWithMap : server::ReplyWithArray)(call.context,
                                                               static_cast<long>(shown.size()));
  for (const Field &field : shown) {
    if (has_titles) server::ReplyWithSimpleString(call.context, field.title);
    field.value ? call.ReplyCount(*field.value) : void(server::ReplyWithNull(call.context));
  }
  return nullptr;
}

// Two lines of name:value, as RedisBloom's has for a filter that has not grown.
Error Debug(const Call &call) {
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.NeedFilter(filter));
  const auto reply = [&](std::string_view line) {
    server::ReplyWithStringBuffer(call.context, line.data(), line.size());
  };
  const BloomFilterStats stats = filter->Survey();
  server::ReplyWithArray(call.context, 2);
  reply(Format("size:%" PRIu64, filter->extras().items));
  reply(Format("kind:%s keys:%s seed:%" PRIu64 " bytes:%" PRIu64 " rate:%g present_rate:%g"
               " overfull:%d window:%" PRIu64 " renews:%d time:%" PRIu64,
               BloomKindName(stats.kind),
               BloomKeyTypeName(BloomFilterGetKeyType(filter->library())), stats.seed,
               stats.byte_size, stats.promised_rate, stats.present_rate,
               (stats.flags & BLOOM_FLAG_OVERFULL) != 0 ? 1 : 0, stats.window,
               filter->extras().renews ? 1 : 0, stats.time));
  return nullptr;
}

}  // namespace bloomkit::valkey
