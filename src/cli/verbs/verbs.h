// The verbs, and what the command line gives them.
#pragma once

#include <bloomkit/bloom.h>

#include <cstdint>
#include <string>
#include <vector>

#include "records/record_format.h"
#include "system/error.h"

namespace bloomkit::cli {

// A zero or an empty string was not given.
struct Options {
  std::string file;
  std::vector<std::string> files;
  std::vector<std::string> inputs;
  std::vector<std::string> given_keys;  // by -e
  RecordFormat format;
  std::string output;
  std::string state;
  uint32_t key_type = BLOOM_KEYS_UNTYPED;
  uint32_t kind = BLOOM_KIND_BLOCKED;
  uint64_t keys = 0;
  uint64_t memory = 0;
  uint64_t window = 0;  // in milliseconds
  double rate = 0;
  bool integers = false;
  bool roaring = false;
  bool ignore_case = false;  // also sets `key_type`
  bool invert = false;
  bool count = false;
  bool quiet = false;
  bool repeated = false;
  bool empty_is_key = false;
  bool json = false;
};

using Verb = Exit (*)(const Options &);

// writing_verbs.cpp
Exit Build(const Options &options);
Exit Add(const Options &options);
Exit Remove(const Options &options);
Exit Merge(const Options &options);
Exit Intersect(const Options &options);
Exit Subtract(const Options &options);

// reading_verbs.cpp
Exit Query(const Options &options);
Exit List(const Options &options);
Exit Info(const Options &options);

// dedupe.cpp and plan.cpp
Exit Dedupe(const Options &options);
Exit Plan(const Options &options);

// arguments.cpp: fills in the options, and returns the verb to run on them. Returns null if it has
// printed help or the version instead.
Verb ParseArguments(std::vector<std::string> arguments, Options &options);

}  // namespace bloomkit::cli
