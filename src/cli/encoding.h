// Recognises input whose bytes are not the keys that its author sees. Each check returns the cause
// and the remedy, or nothing if all is well.
#pragma once

#include <string>
#include <string_view>

namespace bloomkit::cli {

// `head` starts the input, and holds a line feed unless none can be expected any more.
std::string DiagnoseStart(std::string_view head);

// For a line that ends in a NUL, as UTF-16 does when it has been appended to other text.
std::string DiagnoseLine(std::string_view line);

}  // namespace bloomkit::cli
