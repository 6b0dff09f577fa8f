// Makes AsciiLoops from a function that folds one text. See isa/prelude.h for how to include it.
#pragma once

#include "kernels/ascii/loops.h"

namespace bloomkit::core {
namespace {

template <auto kFold>
bool FoldEach(std::span<const BloomSlice> texts, const uint64_t *offsets, uint8_t *folded) {
  bool ascii = true;
  for (size_t i = 0; i < texts.size(); ++i) {
    PrefetchPast(texts[i].data, kKeyBytesAhead);
    ascii &= !kFold(texts[i], folded + offsets[i]).beyond_ascii;
  }
  return ascii;
}

template <auto kFold>
constexpr AsciiLoops MakeAsciiLoops() {
  return {kFold, FoldEach<kFold>};
}

}  // namespace
}  // namespace bloomkit::core
