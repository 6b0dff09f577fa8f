#include "input.h"

#include <fcntl.h>

#include <cstdlib>

#include "progress.h"

namespace bloomkit::cli {

Input::Input(const std::string &path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY)) {
  if (!file_.is_open()) ThrowErrno(name_);
  if (isatty(file_.number()) != 0) Progress::Disable();  // someone is typing
  WidenPipe(file_.number());
  const FileStatus file = status();
  if (!S_ISREG(file.st_mode)) return;
  start_ = lseek(file_.number(), 0, SEEK_CUR);
  if (start_ >= 0 && start_ < file.st_size) size_ = static_cast<uint64_t>(file.st_size - start_);
}

size_t Input::Read(char *buffer, size_t size) const {
  return Transfer(file_.number(), POLLIN, name_,
                  [&] { return read(file_.number(), buffer, size); });
}

uint64_t Input::EstimateKeys() const {
  constexpr uint64_t kSamples = 256;
  constexpr uint64_t kSampleBytes = 4096;
  constexpr double kMargin = 1.03;
  const uint64_t stride = std::max(kSampleBytes, size_ / kSamples);
  std::string sample(kSampleBytes, '\0');
  uint64_t bytes = 0;
  uint64_t keys = 0;
  char previous = '\n';
  for (uint64_t offset = 0; offset < size_; offset += stride) {
    const size_t size = Transfer(file_.number(), POLLIN, name_, [&] {
      return pread(file_.number(), sample.data(), sample.size(),
                   start_ + static_cast<off_t>(offset));
    });
    for (const char byte : std::string_view(sample.data(), size)) {
      keys += previous == '\n' && byte != '\n' && byte != '\r' ? 1 : 0;
      previous = byte;
    }
    bytes += size;
  }
  if (bytes == 0 || bytes >= size_) return keys;
  return static_cast<uint64_t>(kMargin * static_cast<double>(keys) * static_cast<double>(size_) /
                               static_cast<double>(bytes));
}

void Input::MakeRewindable() {
  if (size_ > 0) return;
  const char *const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string copy_name = "a copy of " + name_ + " in " + folder;
  std::string path = folder + "/bloomkit-XXXXXX";
  Descriptor copy(mkstemp(path.data()));
  if (!copy.is_open()) ThrowErrno(copy_name);
  unlink(path.c_str());

  Progress progress(0);
  std::string buffer(size_t{1} << 16, '\0');
  while (const size_t size = Read(buffer.data(), buffer.size())) {
    WriteAll(copy.number(), copy_name, {buffer.data(), size});
    progress.Show(size_ += size);
  }
  file_ = std::move(copy);
  start_ = 0;
  Rewind();
}

void Input::Rewind() const {
  if (lseek(file_.number(), start_, SEEK_SET) < 0) ThrowErrno(name_);
}

}  // namespace bloomkit::cli
