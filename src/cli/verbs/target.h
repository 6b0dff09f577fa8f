// The files that a verb reads, and guards for those that it writes.
#pragma once

#include <string>

#include "input/input.h"
#include "verbs/verbs.h"

namespace bloomkit::cli {

// Throws if one of them cannot be read, or is the file `target`, which the verb is to write.
Inputs InputsOf(const Options &options, const std::string &target);

// Throws if `target`, which may be kStandardOutput, leads to this file, which is being read.
void RequireApart(const std::string &target, const FileStatus &input, const std::string &name);

// Readies standard output for the records of these inputs.
void PrepareToPrint(const Inputs &inputs);

// The new file is made beside the old one, so this throws unless that folder can be written.
void RequireWritableFolder(const std::string &path);

// Throws unless the path can be written without destroying other data: it is new, empty, a bloomkit
// file that is not live, or a stream other than a terminal.
void RequireReplaceable(const std::string &path);

}  // namespace bloomkit::cli
