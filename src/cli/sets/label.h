// What the command reads in a file's label: words such as "keys=hex".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bloomkit::cli {

inline constexpr std::string_view kClockWord = "ahead=";  // see WindowSet

std::string LabelWithType(const std::string &label, uint32_t type);

// BLOOM_KEYS_UNTYPED if no type has that name.
uint32_t KeyTypeNamed(std::string_view name);

// Throws an Error about `file` if the label names a type that this release lacks.
uint32_t KeyTypeIn(std::string_view label, const std::string &file);

std::optional<int64_t> ClockLeadIn(std::string_view label);

}  // namespace bloomkit::cli
