#include "recipe.h"

namespace bloomkit::valkey {
namespace {

// RedisBloom's limits.
constexpr server::Integer kMostCapacity = 1 << 30;
constexpr server::Integer kMostExpansion = 1 << 15;

Error ReadKeyType(const Call &call, size_t i, uint32_t &type) {
  for (type = BLOOM_KEYS_TEXT; BloomKeyTypeName(type) != nullptr; ++type) {
    if (call.IsWord(i, BloomKeyTypeName(type))) return nullptr;
  }
  return "ERR KEYS needs a key type: text, casefold, hex, u64 or ipv4";
}

Error ReadSeed(const Call &call, size_t i, std::optional<uint64_t> &seed) {
  constexpr Error kBad = "ERR SEED needs an integer of 64 bits";
  if (i == call.size()) return kBad;
  const BloomSlice text{call.Text(i).data(), call.Text(i).size()};
  size_t parsed = 0;
  return BloomParseKeys(BLOOM_KEYS_U64, &text, 1, &seed.emplace(), &parsed) == BLOOM_OK ? nullptr
                                                                                        : kBad;
}

}  // namespace

Error Recipe::ReadRate(const Call &call, size_t i) {
  if (server::StringToDouble(call[i], &rate) != server::kOk) return "ERR bad error rate";
  if (rate <= 0 || rate >= 1) return "ERR error rate must be in the range (0.000000, 1.000000)";
  return rate < BLOOM_MIN_RATE ? "ERR error rate must be at least 1e-18" : nullptr;
}

Error Recipe::ReadCapacity(const Call &call, size_t i) {
  server::Integer number = 0;
  if (!call.ReadInteger(i, number)) return "ERR bad capacity";
  if (number < 1 || number > kMostCapacity) {
    return "ERR capacity must be in the range [1, 1073741824]";
  }
  extras.capacity = static_cast<uint64_t>(number);
  return nullptr;
}

Error Recipe::ReadOption(const Call &call, size_t &i) {
  const size_t name = i++;
  server::Integer number = 0;
  if (call.IsWord(name, "NONSCALING")) {
    is_fixed = true;
  } else if (call.IsWord(name, "NORENEW")) {
    extras.renews = false;
  } else if (call.IsWord(name, "EXPANSION")) {
    if (i == call.size()) return "ERR no expansion";
    if (!call.ReadInteger(i++, number)) return "ERR bad expansion";
    if (number < 0 || number > kMostExpansion) {
      return "ERR expansion must be in the range [0, 32768]";
    }
    (number == 0 ? is_fixed : is_growing) = true;
    extras.expansion = static_cast<uint64_t>(number);
  } else if (call.IsWord(name, "WINDOW")) {
    if (i == call.size() || !call.ReadInteger(i++, number) || number < 1 ||
        static_cast<uint64_t>(number) >= kTimeLimit) {
      return "ERR WINDOW needs a number of milliseconds, from 1 to 2^60 - 1";
    }
    window = static_cast<uint64_t>(number);
  } else if (call.IsWord(name, "KEYS")) {
    return ReadKeyType(call, i++, key_type);
  } else if (call.IsWord(name, "SEED")) {
    return ReadSeed(call, i++, seed);
  } else {
    return "Unknown argument received";
  }
  return nullptr;
}

Error Recipe::CheckOptions() const {
  if (window > 0 && is_fixed) return "ERR a filter with a WINDOW cannot be NONSCALING";
  return window == 0 && !extras.renews ? "ERR NORENEW needs a WINDOW" : nullptr;
}

Error Recipe::Make(const Call &call, Filter &filter) {
  if (!seed) server::GetRandomBytes(&seed.emplace(), sizeof *seed);
  if (is_fixed) extras.expansion = 0;
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = is_fixed ? BLOOM_KIND_BLOCKED : BLOOM_KIND_GROWING;
  if (window > 0) options.kind = BLOOM_KIND_WINDOW;
  options.keys = extras.capacity;
  options.rate = rate;
  options.seed = *seed;
  options.window = window;
  options.key_type = key_type;

  // Planning takes most of the time of making a small filter, so it is not done twice for those.
  constexpr uint64_t kFewItems = 10'000;
  if (options.keys > kFewItems) {
    BloomFilterPlan plan{};
    plan.struct_size = sizeof plan;
    BLOOMKIT_CHECK(ErrorOf(BloomFilterGetPlan(&options, &plan)));
    BLOOMKIT_CHECK(call.CheckRoom(plan.byte_size));
  }
  return filter.Create(options, extras);
}

// The server ignores the arguments that a shorter format leaves over.
void Recipe::Log(const Call &call) const {
  const char *const format = window == 0     ? "sclclcccl"
                             : extras.renews ? "sclclccclcl"
                                             : "sclclccclclc";
  server::Replicate(call.context, "BLOOMKIT.RESERVE", format, call[1], Format("%.17g", rate),
                    static_cast<server::Integer>(extras.capacity), "EXPANSION",
                    static_cast<server::Integer>(extras.expansion), "KEYS",
                    BloomKeyTypeName(key_type), "SEED",
                    static_cast<server::Integer>(seed.value_or(0)), "WINDOW",
                    static_cast<server::Integer>(window), "NORENEW");
}

}  // namespace bloomkit::valkey
