// Recognises input whose bytes are not the keys that its author sees. Each check returns the cause
// and the remedy, or nothing if all is well.
#pragma once

#include <string>
#include <string_view>

namespace bloomkit::cli {

// `head` starts the input, and holds a line feed unless none can be expected any more.
std::string DiagnoseStart(std::string_view head);

// These two find UTF-16 that was appended to other text. Only a line that starts with a mark, or
// starts or ends with a NUL, can show it.
bool HintsAtWideText(std::string_view line);
std::string DiagnoseLine(std::string_view line, bool follows_hint);

}  // namespace bloomkit::cli
