// What the verbs work on: a filter of lines or a bitmap of integers, and the file that it is for.
#pragma once

#include <bloomkit/bloom.h>

#include <memory>
#include <optional>
#include <string>

#include "batch.h"
#include "descriptor.h"
#include "key_forms.h"
#include "report.h"

namespace bloomkit::cli {

// A mapping would change, or fault, if the file were copied over, so long work loads it.
enum class Access { kMap, kLoad };

// As a path to save to.
inline constexpr std::string_view kStandardOutput = "-";

// Whether programs change it in place: see shared.h.
bool IsLiveFile(const std::string &path);

// Throws an Error about `subject` for any status but BLOOM_OK.
void Check(BloomStatus status, const std::string &subject);

class IntegerSet;

class KeySet {
 public:
  static std::unique_ptr<KeySet> Open(const std::string &path, Access access);
  // To change in place, beside its other users. Null if the file is not a live one.
  static std::unique_ptr<KeySet> OpenLive(const std::string &path);
  // Reads through a descriptor that is open on the regular file `path`.
  static std::unique_ptr<KeySet> Load(const std::string &path, const Descriptor &file);

  KeySet(const KeySet &) = delete;
  KeySet &operator=(const KeySet &) = delete;
  virtual ~KeySet() = default;

  // How to make this set's keys: as its label says, or as asked if it says nothing. Throws if the
  // two conflict.
  KeyRules RulesToTest(std::optional<KeyForm> asked) const;
  KeyRules RulesToInsert(std::optional<KeyForm> asked) const;
  // Throws unless the set was made for keys of this form.
  void RequireForm(KeyForm asked) const;

  virtual void Insert(Batch &batch) = 0;
  virtual void Remove(Batch &batch) = 0;
  virtual void Test(Batch &batch) = 0;           // answers 1 for a key that may be present
  virtual void TestAndInsert(Batch &batch) = 0;  // likewise, and so for a batch's own repeats

  virtual void RequireRemovable() const {}
  // Throws unless the set can take any number of keys, lose no more than `rate` of them, and forget
  // them after `window` milliseconds if that is not 0.
  virtual void RequireFitForDedupe(double rate, uint64_t window) const;

  virtual void Merge(KeySet &other) = 0;
  virtual void Describe(Report &report) const = 0;

  // Refuses a filter that inserts or merges have put over its rate. A live file is only synced.
  virtual void Save(const std::string &path) = 0;

  // Throws if it is a filter, with `why` that will not do.
  IntegerSet &AsBitmap(const std::string &why);

  const std::string &name() const { return name_; }

 protected:
  explicit KeySet(std::string name) : name_(std::move(name)) {}

  // The form in which this type of set takes keys that are given in `form`.
  virtual KeyForm Interpret(KeyForm form) const { return form; }
  virtual uint64_t LargestNumber() const { return UINT64_MAX; }

  void DescribeKeys(Report &report) const;

  Label label_;
  bool is_live_ = false;

  // `other` as the same type as this set, for a merge.
  template <class Same>
  Same &Peer(KeySet &other) const {
    auto *const same = dynamic_cast<Same *>(&other);
    if (same == nullptr) {
      throw Error(other.name_, "cannot be joined with " + name_ + ", as only one is a bitmap");
    }
    if (Interpret(other.label_.form) != Interpret(label_.form)) {
      throw Error(other.name_, "built " + other.BuiltText() + ", but " + name_ + ' ' + BuiltText());
    }
    return *same;
  }

  // Saves to `path` with one of the library's pairs of calls.
  template <class Handle>
  static void Store(const Handle &handle, const std::string &path,
                    BloomStatus (*to_path)(const Handle *, const char *),
                    BloomStatus (*to_stream)(const Handle *, BloomWriter, void *)) {
    if (path != kStandardOutput) return Check(to_path(&handle, path.c_str()), path);
    Check(to_stream(&handle, WriteStandardOutput, nullptr), "standard output");
  }

 private:
  static int64_t WriteStandardOutput(const void *bytes, size_t size, void *context);
  std::string BuiltText() const;

  std::string name_;
};

}  // namespace bloomkit::cli
