#include "input/codecs.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace bloomkit::cli {
namespace {

void RequireMemory(bool has_it) {
  if (!has_it) throw std::bad_alloc();
}

// zlib, libbz2 and liblzma name their streams' fields alike. Returns what `step` does.
template <class State, class Step>
auto Run(State &state, std::string_view &packed, std::span<char> &room, const Step &step) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char *>(packed.data()));
  state.next_out = reinterpret_cast<decltype(state.next_out)>(room.data());
  state.avail_in = static_cast<unsigned>(packed.size());
  state.avail_out = static_cast<unsigned>(room.size());
  const auto status = step();
  packed.remove_prefix(packed.size() - state.avail_in);
  room = room.last(state.avail_out);
  return status;
}

class Gzip final : public Codec {
 public:
  Gzip() { RequireMemory(inflateInit2(&state_, MAX_WBITS + kExpectGzip) == Z_OK); }
  ~Gzip() override { inflateEnd(&state_); }

  bool Unpack(std::string_view &packed, std::span<char> &room) override {
    const int status = Run(state_, packed, room, [this] { return inflate(&state_, Z_NO_FLUSH); });
    RequireMemory(status != Z_MEM_ERROR);
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    if (status != Z_STREAM_END) throw CodecError(state_.msg ? state_.msg : zError(status));
    return true;
  }

 private:
  static constexpr int kExpectGzip = 16;
  z_stream state_{};
};

class Bzip2 final : public Codec {
 public:
  Bzip2() { RequireMemory(BZ2_bzDecompressInit(&state_, 0, 0) == BZ_OK); }
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

  bool Unpack(std::string_view &packed, std::span<char> &room) override {
    const int status = Run(state_, packed, room, [this] { return BZ2_bzDecompress(&state_); });
    RequireMemory(status != BZ_MEM_ERROR);
    if (status == BZ_OK) return false;
    if (status != BZ_STREAM_END) throw CodecError("invalid data");
    return true;
  }

 private:
  bz_stream state_{};
};

class Xz final : public Codec {
 public:
  Xz() { RequireMemory(lzma_stream_decoder(&state_, UINT64_MAX, 0) == LZMA_OK); }
  ~Xz() override { lzma_end(&state_); }

  bool Unpack(std::string_view &packed, std::span<char> &room) override {
    const auto status = Run(state_, packed, room, [this] { return lzma_code(&state_, LZMA_RUN); });
    RequireMemory(status != LZMA_MEM_ERROR);
    if (status == LZMA_OK || status == LZMA_BUF_ERROR) return false;
    if (status == LZMA_OPTIONS_ERROR) throw CodecError("an option that this liblzma lacks", true);
    if (status != LZMA_STREAM_END) throw CodecError("invalid data");
    return true;
  }

 private:
  lzma_stream state_{};
};

class Zstd final : public Codec {
 public:
  Zstd() {
    RequireMemory(state_ != nullptr);
    // By default it refuses what `zstd --long=28` and over write.
    const int most = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, most);
  }
  ~Zstd() override { ZSTD_freeDCtx(state_); }

  bool Unpack(std::string_view &packed, std::span<char> &room) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t result = ZSTD_decompressStream(state_, &out, &in);
    switch (ZSTD_getErrorCode(result)) {
      case ZSTD_error_no_error: break;
      case ZSTD_error_memory_allocation: throw std::bad_alloc();
      case ZSTD_error_dictionary_wrong: throw CodecError("a dictionary", true);
      case ZSTD_error_frameParameter_windowTooLarge: throw CodecError("too large a window", true);
      default: throw CodecError(ZSTD_getErrorName(result));
    }
    packed.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return result == 0;
  }

 private:
  ZSTD_DCtx *state_ = ZSTD_createDCtx();
};

class Lz4 final : public Codec {
 public:
  Lz4() { RequireMemory(LZ4F_createDecompressionContext(&state_, LZ4F_VERSION) == 0); }
  ~Lz4() override { LZ4F_freeDecompressionContext(state_); }

  bool Unpack(std::string_view &packed, std::span<char> &room) override {
    size_t in = packed.size();
    size_t out = room.size();
    const size_t result = LZ4F_decompress(state_, room.data(), &out, packed.data(), &in, nullptr);
    if (LZ4F_isError(result) != 0) {  // its tool does not record that it used a dictionary
      throw CodecError(LZ4F_getErrorName(result) + std::string(", or it needs a dictionary"));
    }
    packed.remove_prefix(in);
    room = room.subspan(out);
    return result == 0;
  }

 private:
  LZ4F_dctx *state_ = nullptr;
};

}  // namespace

std::unique_ptr<Codec> MakeGzip() { return std::make_unique<Gzip>(); }
std::unique_ptr<Codec> MakeBzip2() { return std::make_unique<Bzip2>(); }
std::unique_ptr<Codec> MakeXz() { return std::make_unique<Xz>(); }
std::unique_ptr<Codec> MakeZstd() { return std::make_unique<Zstd>(); }
std::unique_ptr<Codec> MakeLz4() { return std::make_unique<Lz4>(); }

}  // namespace bloomkit::cli
