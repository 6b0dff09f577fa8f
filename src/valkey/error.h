// How failures are passed up to the client.
#pragma once

#include <bloomkit/status.h>

#include <cstdarg>
#include <cstdio>

namespace bloomkit::valkey {

// The text of an error reply, or null for success. Clients match some of RedisBloom's texts, so
// where it has one, ours is the same or starts with it.
using Error = const char *;

#define BLOOMKIT_CHECK(call)                      \
  do {                                            \
    if (const Error error = (call)) return error; \
  } while (false)

constexpr Error kNoMemory = "ERR Insufficient memory to create filter";

// The text lasts until the next call. Only the server's main thread may call this.
[[gnu::format(printf, 1, 2)]] inline const char *Format(const char *format, ...) {
  static char text[256];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

// BLOOM_OVERFULL is no failure: the library did what it was asked.
inline Error ErrorOf(BloomStatus status) {
  if (status == BLOOM_OK || status == BLOOM_OVERFULL) return nullptr;
  return status == BLOOM_NO_MEMORY ? kNoMemory : Format("ERR %s", BloomStatusMessage(status));
}

// For bytes from a client or a dump.
inline Error BadData(const char *cause) { return Format("ERR received bad data: %s", cause); }

}  // namespace bloomkit::valkey
