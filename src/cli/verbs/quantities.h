// The numbers that options take, as people write them. An Error names `option`.
#pragma once

#include <cstdint>
#include <string>

namespace bloomkit::cli {

uint64_t ParseCount(const std::string &option, const std::string &text);  // 5000, 1e9, 2.5M
uint64_t ParseSize(const std::string &option, const std::string &text);   // 4096, 2GiB, 500MB
double ParseRate(const std::string &option, const std::string &text);     // 0.01, 1e-6, 1%

// 90s, 15m, 1.5h or 7d, in milliseconds.
uint64_t ParseDuration(const std::string &option, const std::string &text);

}  // namespace bloomkit::cli
