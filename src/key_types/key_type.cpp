#include "key_types/key_type.h"

#include <initializer_list>

namespace bloomkit::core {
namespace {

constexpr std::string_view kTypeWordStart = "keys=";

// The first word that starts so, or an empty one.
std::string_view TypeWordIn(std::string_view text) {
  while (!text.empty()) {
    const std::string_view word(text.data(), std::min(text.find(' '), text.size()));
    if (word.rfind(kTypeWordStart, 0) == 0) return word;  // starts_with needs the C++ runtime
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return {};
}

BloomStatus SetToParts(Label &label, std::initializer_list<std::string_view> parts) {
  std::array<char, 2 * sizeof(Label)> text{};
  char *end = text.data();
  for (const std::string_view part : parts) end = std::copy(part.begin(), part.end(), end);
  return label.Set(text.data());
}

}  // namespace

KeyType KeyTypeIn(const Label &label) {
  std::string_view name = TypeWordIn(label.c_str());
  if (name.empty()) return KeyType::kUntyped;
  name.remove_prefix(kTypeWordStart.size());
  const auto *const known = std::find(kKeyTypeNames.begin(), kKeyTypeNames.end(), name);
  return static_cast<KeyType>(known == kKeyTypeNames.end() ? 0 : known - kKeyTypeNames.begin());
}

bool HasKeysWord(const Label &label) { return !TypeWordIn(label.c_str()).empty(); }

BloomStatus AddKeyType(KeyType type, Label &label) {
  if (type == KeyType::kUntyped || type == KeyTypeIn(label)) return BLOOM_OK;
  if (HasKeysWord(label)) return BLOOM_INCOMPATIBLE;
  return SetToParts(label, {kTypeWordStart, kKeyTypeNames[static_cast<size_t>(type)],
                            label.empty() ? "" : " ", label.c_str()});
}

}  // namespace bloomkit::core
