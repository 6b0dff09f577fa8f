// Reads gzip through zlib. libarchive does not verify gzip's checksum, and so would hand on damaged
// keys.
#include <zlib.h>

#include <vector>

#include "input/stream.h"

namespace bloomkit::cli {
namespace {

class GzipStream final : public OneFileStream {
 public:
  GzipStream(Descriptor file, const std::string &name)
      : OneFileStream(name), file_(std::move(file)) {
    constexpr int kExpectGzip = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kExpectGzip) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

  size_t Read(char *buffer, size_t size) override {
    zlib_.next_out = reinterpret_cast<Bytef *>(buffer);
    zlib_.avail_out = static_cast<uInt>(size);
    while (zlib_.avail_out > 0) {
      if (zlib_.avail_in == 0 && !Refill()) {
        if (in_member_) throw Damaged("it ends too soon");
        break;
      }
      Inflate();
    }
    return size - zlib_.avail_out;
  }

  uint64_t position() const override { return position_; }

 private:
  bool Refill() {
    const ssize_t size = read(file_.number(), packed_.data(), packed_.size());
    if (size < 0) ThrowErrno(name());
    zlib_.next_in = packed_.data();
    zlib_.avail_in = static_cast<uInt>(size);
    position_ += zlib_.avail_in;
    return size > 0;
  }

  // A file may be several gzip members end to end, and may be padded with zeros.
  void Inflate() {
    if (!in_member_ && *zlib_.next_in == 0) {
      ++zlib_.next_in;
      --zlib_.avail_in;
      return;
    }
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    in_member_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&zlib_);
    } else if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    } else if (status != Z_OK) {
      throw Damaged(zlib_.msg != nullptr ? zlib_.msg : zError(status));
    }
  }

  Error Damaged(const std::string &cause) const {
    return {name(), "cannot be unpacked, and may be cut or damaged: " + cause};
  }

  Descriptor file_;
  std::vector<Bytef> packed_ = std::vector<Bytef>(size_t{128} << 10);
  z_stream zlib_{};
  uint64_t position_ = 0;
  bool in_member_ = false;
};

}  // namespace

std::unique_ptr<Stream> OpenGzip(Descriptor file, const std::string &name) {
  return std::make_unique<GzipStream>(std::move(file), name);
}

}  // namespace bloomkit::cli
