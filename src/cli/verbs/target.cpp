#include "verbs/target.h"

#include "sets/key_set.h"
#include "system/file_lock.h"
#include "system/progress.h"

namespace bloomkit::cli {
namespace {

void RequireNoTerminal(int descriptor, const std::string &name) {
  if (isatty(descriptor) != 0) throw Error(name, "a terminal is no place for binary data");
}

void RequireFitForBadRecords(const Options &options, const Inputs &inputs) {
  const std::string &path = options.format.bad_records;
  const FileStatus file = StatusOf(path);
  const auto is_input = [&file](const Input &input) { return IsSameFile(file, input.status()); };
  // The output and the state may not exist yet, so their names are compared.
  const auto is_named = [&path](const std::string &other) {
    return !other.empty() && weakly_canonical(absolute(FollowLinks(other))) ==
                                 weakly_canonical(absolute(FollowLinks(path)));
  };
  BloomFileInfo info{};
  if (std::any_of(inputs.begin(), inputs.end(), is_input) || is_named(options.output) ||
      is_named(options.state) || ReadHeader(path, info) == BLOOM_OK) {
    throw Error(path, "--bad-records takes a file of its own, and not an input or a filter");
  }
  RequireApart(kStandardOutput, file, path);
}

}  // namespace

Inputs InputsOf(const Options &options, const std::string &target) {
  Inputs inputs;
  for (const std::string &path : options.inputs) inputs.push_back(Input::OfPath(path));
  if (!options.given_keys.empty()) {
    std::string text;
    for (const std::string &key : options.given_keys) text += key + options.format.terminator();
    inputs.push_back(Input::OfText("-e", std::move(text)));
  }
  if (inputs.empty()) inputs.push_back(Input::OfPath("-"));
  if (!options.format.bad_records.empty()) RequireFitForBadRecords(options, inputs);
  for (const Input &input : inputs) RequireApart(target, input.status(), input.name());
  return inputs;
}

void RequireApart(const std::string &target, const FileStatus &input, const std::string &name) {
  if (target == kStandardOutput && IsSameFile(input, StatusOf(STDOUT_FILENO))) {
    throw Error(name, "standard output leads into this file too; send it to another");
  }
  if (target != kStandardOutput && IsSameFile(input, StatusOf(target))) {
    throw Error(target,
                "this is also an input, so it will not be overwritten; choose another name");
  }
}

void PrepareToPrint(const Inputs &inputs) {
  WidenPipe(STDOUT_FILENO);
  // In the middle of a pipeline, the bar would be mixed with what the last command prints.
  if (TotalSize(inputs) == 0 && S_ISFIFO(StatusOf(STDOUT_FILENO).st_mode)) Progress::Disable();
}

void RequireWritableFolder(const std::string &path) {
  const std::string folder = FollowLinks(path).parent_path() / ".";
  if (access(folder.c_str(), W_OK | X_OK) != 0) ThrowErrno(path);
}

void RequireReplaceable(const std::string &path) {
  if (path == kStandardOutput) return RequireNoTerminal(STDOUT_FILENO, "standard output");
  const FileStatus file = StatusOf(path);
  if (S_ISFIFO(file.st_mode)) return;
  if (S_ISCHR(file.st_mode)) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK));
    return RequireNoTerminal(device.number(), path);
  }
  if (S_ISDIR(file.st_mode)) throw Error(path, std::strerror(EISDIR));
  RequireWritableFolder(path);
  if (file.st_mode == 0 || (S_ISREG(file.st_mode) && file.st_size == 0)) return;
  if (IsLiveFile(path)) {
    throw Error(path,
                "a live file is never replaced, as programs may be using it; use add, or choose "
                "another name");
  }

  BloomFileInfo info{};
  const BloomStatus status = ReadHeader(path, info);
  if (status == BLOOM_IO_ERROR || access(path.c_str(), W_OK) != 0) ThrowErrno(path);
  if (status != BLOOM_OK) {
    throw Error(path, std::string(BloomStatusMessage(status)) +
                          ", so it will not be overwritten; remove it, or choose another name");
  }
}

}  // namespace bloomkit::cli
