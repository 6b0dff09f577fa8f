// What the verbs work on: a filter of lines or a bitmap of integers, and the file that it is for.
#pragma once

#include <bloomkit/bloom.h>

#include <memory>
#include <string>

#include "records/key_parser.h"
#include "sets/report.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

enum class Use { kTest, kInsert, kRemove };

// The output path that means standard output.
inline constexpr const char *kStandardOutput = "-";

// As BloomFileGetInfo, but it takes nothing from a pipe.
BloomStatus ReadHeader(const std::string &path, BloomFileInfo &info);

// Whether programs change it in place: see shared.h.
bool IsLiveFile(const std::string &path);

// Throws an Error about `subject` for any status but BLOOM_OK.
void Check(BloomStatus status, const std::string &subject);

// A seed that nobody can guess, so that nobody can prepare keys that collide.
uint64_t RandomSeed();

class IntegerSet;

class KeySet {
 public:
  // `asked_type` is that of --type or -i, and is refused if it would miss the file's keys. A verb
  // that will change the file gives its `lock`, and the file is read through that descriptor. A
  // live file, which needs no lock, is then opened in place, beside its other users.
  static std::unique_ptr<KeySet> Open(const std::string &path, uint32_t asked_type,
                                      const Descriptor *lock = nullptr);

  KeySet(const KeySet &) = delete;
  KeySet &operator=(const KeySet &) = delete;
  virtual ~KeySet() = default;

  // How to read the input's keys for this set.
  KeyRules RulesFor(Use use) const;
  // Throws unless the set is for keys of the very type that was asked for, if one was.
  void RequireAskedType() const;
  virtual void RequireAble(Use /*use*/) const {}

  virtual void Insert(RecordBatch &batch) = 0;
  virtual void Remove(RecordBatch &batch) = 0;
  virtual void Test(RecordBatch &batch) = 0;  // answers 1 for a key that may be present
  virtual void TestAndInsert(
      RecordBatch &batch) = 0;  // likewise, also for repeats within the batch

  // As Insert, but a window filter dates the keys at its latest Test, and not at the present.
  virtual void InsertAsTested(RecordBatch &batch) { Insert(batch); }

  virtual void Describe(Report &report) const = 0;

  // Refuses a filter that inserts or merges have put over its rate. A live file is only synced.
  virtual void Save(const std::string &path) = 0;

  // Throws if this set is a filter; `why` says why a filter will not do.
  IntegerSet &AsBitmap(const std::string &why);

  const std::string &name() const { return name_; }

 protected:
  explicit KeySet(std::string name) : name_(std::move(name)) {}

  // The type by which this kind of set reads keys if `type` is asked for, or if none is.
  virtual uint32_t Interpret(uint32_t type) const = 0;
  virtual uint64_t LargestNumber() const { return UINT64_MAX; }
  virtual BloomStatus RecordType(uint32_t type) = 0;  // in the label

  static int64_t WriteStandardOutput(const void *bytes, size_t size, void *context);
  static std::string OptionFor(uint32_t type);  // such as "--type hex"
  Error MixedTypesError(const KeySet &other) const;

  uint32_t type_ = BLOOM_KEYS_UNTYPED;  // as the label has it
  uint32_t asked_type_ = BLOOM_KEYS_UNTYPED;
  bool is_live_ = false;

 private:
  void AskFor(uint32_t type);
  std::string BuiltText() const;

  std::string name_;
};

}  // namespace bloomkit::cli
