#include "input/input.h"

#include <algorithm>
#include <cstdlib>

#include "system/progress.h"

namespace bloomkit::cli {
namespace {

// A file's own bytes, which it counts.
Stream StreamOf(const Descriptor &file, const std::string &name, uint64_t &bytes_read) {
  return [&](char *buffer, size_t size) {
    const size_t count =
        Transfer(file.number(), POLLIN, name, [&] { return read(file.number(), buffer, size); });
    bytes_read += count;
    return count;
  };
}

}  // namespace

Input Input::OfPath(const std::string &path) {
  Input input(path == "-" ? "standard input" : path);
  if (path == "-") {
    input.held_ = Descriptor(dup(STDIN_FILENO));
    if (!input.held_.is_open()) ThrowErrno(input.name_);
    input.status_ = StatusOf(STDIN_FILENO);
    input.start_ = std::max<off_t>(lseek(STDIN_FILENO, 0, SEEK_CUR), 0);
  } else {
    if (faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0) ThrowErrno(path);
    input.status_ = StatusOf(path);
  }
  if (S_ISDIR(input.status_.st_mode)) throw Error(input.name_, std::strerror(EISDIR));
  if (S_ISREG(input.status_.st_mode) && input.start_ < input.status_.st_size) {
    input.size_ = static_cast<uint64_t>(input.status_.st_size - input.start_);
  }
  return input;
}

Input Input::OfText(const std::string &name, std::string text) {
  Input input(name);
  input.size_ = text.size();
  input.text_ = std::move(text);
  return input;
}

Descriptor Input::OpenFile() const {
  Descriptor file = held_.is_open() ? Descriptor(dup(held_.number())) : OpenPath(name_, O_RDONLY);
  if (!file.is_open()) ThrowErrno(name_);
  if (size_ > 0 && lseek(file.number(), start_, SEEK_SET) < 0) ThrowErrno(name_);
  return file;
}

size_t Input::ReadAt(const Descriptor &file, uint64_t offset, std::string &buffer) const {
  return Transfer(file.number(), POLLIN, name_, [&] {
    return pread(file.number(), buffer.data(), buffer.size(), start_ + static_cast<off_t>(offset));
  });
}

const Signature *Input::Packing(const Descriptor &file) const {
  if (size_ == 0) return nullptr;
  std::string head(kMaxSignatureBytes, '\0');
  head.resize(ReadAt(file, 0, head));
  const Signature *const signature = FindSignature(head);
  return signature != nullptr && signature->content != Content::kWideText ? signature : nullptr;
}

void Input::ForEachFile(uint64_t &bytes_read, const FileVisitor &visit) const {
  if (text_) {
    return visit(name_, [rest = std::string_view(*text_)](char *buffer, size_t size) mutable {
      const size_t count = rest.copy(buffer, size);
      rest.remove_prefix(count);
      return count;
    });
  }
  const Descriptor file = OpenFile();
  if (isatty(file.number()) != 0) Progress::Disable();  // someone is typing
  WidenPipe(file.number());
  const auto unpack = [&visit](const std::string &name, const Stream &stream) {
    visit(name, Unpacked(stream, name));
  };
  const Signature *const packing = Packing(file);
  if (packing != nullptr && packing->content == Content::kArchive && start_ == 0) {
    ForEachMember(file, name_, *packing, bytes_read, unpack);
  } else {
    unpack(name_, StreamOf(file, name_, bytes_read));
  }
}

void Input::MakeRepeatable() {
  if (is_repeatable()) return;
  const char *const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string copy_name = "a copy of " + name_ + " in " + folder;
  std::string path = folder + "/bloomkit-XXXXXX";
  Descriptor copy(mkstemp(path.data()));
  if (!copy.is_open()) ThrowErrno(copy_name);
  unlink(path.c_str());

  const Descriptor pipe = OpenFile();
  const Stream stream = StreamOf(pipe, name_, size_);
  Progress progress(0);
  std::string buffer(size_t{1} << 16, '\0');
  while (const size_t size = stream(buffer.data(), buffer.size())) {
    WriteAll(copy.number(), copy_name, {buffer.data(), size});
    progress.Show(size_);
  }
  held_ = std::move(copy);
  status_ = StatusOf(held_.number());
  start_ = 0;
}

double Input::EstimateRecords(char terminator) const {
  constexpr uint64_t kSamples = 256;
  constexpr uint64_t kSampleBytes = 4096;
  if (text_ || !is_repeatable() || IsPacked()) return 0;
  const Descriptor file = OpenFile();

  const uint64_t stride = std::max(kSampleBytes, size_ / kSamples);
  std::string sample(kSampleBytes, '\0');
  uint64_t pairs = 0;   // of neighbouring bytes
  uint64_t starts = 0;  // those in which a record starts that is not blank
  for (uint64_t offset = 0; offset < size_; offset += stride) {
    const size_t size = ReadAt(file, offset, sample);
    for (size_t i = 1; i < size; ++i, ++pairs) {
      starts +=
          sample[i - 1] == terminator && sample[i] != terminator && sample[i] != '\r' ? 1U : 0U;
    }
  }
  if (pairs == 0) return 0;
  return 1 + static_cast<double>(starts) * static_cast<double>(size_) / static_cast<double>(pairs);
}

bool AreRepeatable(const Inputs &inputs) {
  return std::all_of(inputs.begin(), inputs.end(),
                     [](const Input &input) { return input.is_repeatable(); });
}

uint64_t TotalSize(const Inputs &inputs) {
  uint64_t total = 0;
  for (const Input &input : inputs) total += input.size();
  return AreRepeatable(inputs) ? total : 0;
}

}  // namespace bloomkit::cli
