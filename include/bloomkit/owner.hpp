// Part of bloomkit.hpp: exceptions, and ownership of the C handles.
#ifndef BLOOMKIT_OWNER_HPP
#define BLOOMKIT_OWNER_HPP

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "bloom.h"

#ifdef _WIN32  // declared here to spare you the macros of <windows.h>
extern "C" __declspec(dllimport) unsigned long __stdcall GetLastError(void);
#endif

namespace bloomkit {

// A call failed, and changed nothing.
class Error : public std::runtime_error {
 public:
  Error(BloomStatus status, const std::string &what) : runtime_error(what), status_(status) {}
  BloomStatus status() const noexcept { return status_; }

 private:
  BloomStatus status_;
};

// Not an Error: every key of the call was stored, but the filter has lost its promised rate.
class Overfull : public std::runtime_error {
 public:
  Overfull() : runtime_error(BloomStatusMessage(BLOOM_OVERFULL)) {}
};

namespace detail {

[[noreturn]] inline void throw_error(BloomStatus status, std::string_view subject) {
#ifdef _WIN32
  const int reason = static_cast<int>(GetLastError());
#else
  const int reason = errno;
#endif
  const std::string cause = status == BLOOM_IO_ERROR ? std::system_category().message(reason)
                                                     : BloomStatusMessage(status);
  throw Error(status, std::string(subject) + ": " + cause);
}

inline BloomStatus check(BloomStatus status, std::string_view subject = "bloomkit") {
  if (status != BLOOM_OK && status != BLOOM_OVERFULL && status != BLOOM_NOT_FOUND)
    throw_error(status, subject);
  return status;
}

template <class Result>
void check_room(std::size_t count, std::span<Result> results) {
  if (results.size() < count) check(BLOOM_BUFFER_TOO_SMALL);
}

template <class Call, class Handle, class... Rest>
void on_file(Call call, Handle *handle, const std::filesystem::path &path, Rest... rest) {
  const auto utf8 = path.u8string();
  const std::string name(utf8.begin(), utf8.end());
  check(call(handle, name.c_str(), rest...), name);
}

// A NUL would cut the label short without a word.
template <class Call, class Handle>
void set_label(Call call, Handle *handle, const std::string &label) {
  check(label.find('\0') == std::string::npos ? call(handle, label.c_str()) : BLOOM_INVALID_LABEL);
}

inline void destroy(Bitmap *bm) { BitmapDestroy(bm); }
inline void destroy(BitmapRanks *ranks) { BitmapRanksDestroy(ranks); }
inline void destroy(BloomFilter *bf) { BloomFilterDestroy(bf); }

// A move leaves the source empty: it tests false, and writes to it throw.
template <class Handle>
class Owner {
 public:
  Owner() = default;
  Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Owner &operator=(Owner &&other) noexcept {
    Handle old = std::exchange(handle_, std::exchange(other.handle_, {}));
    destroy(&old);
    return *this;
  }
  ~Owner() { destroy(&handle_); }

  Handle *handle() noexcept { return &handle_; }
  const Handle *handle() const noexcept { return &handle_; }

 private:
  Handle handle_{};
};

}  // namespace detail
}  // namespace bloomkit

#endif
