// A filter of the library, with what the server must know of it besides.
//
// Its tables depend only on the adds that it got and on their times, never on when it was read. So
// a replica or a replayed log, which gets the same adds, has the same false positives.
#pragma once

#include <bloomkit/bloom.h>

#include <span>
#include <utility>

#include "error.h"
#include "memory.h"

namespace bloomkit::valkey {

using Items = std::span<const BloomSlice>;

// Times and windows are in milliseconds, and under this, so that sums of them cannot overflow.
constexpr uint64_t kTimeLimit = uint64_t{1} << 60;

// What a filter's file does not record.
struct Extras {
  uint64_t items = 0;       // how many adds answered 1
  uint64_t capacity = 100;  // a limit if the size is fixed, and otherwise a first guess
  uint64_t expansion = 2;   // 0 if the size is fixed; otherwise only reported
  bool renews = true;       // whether a window's time starts again on an add that answers 0
};

class Filter {
 public:
  // The calls that make a filter are for an empty one. After a failure it can only be destroyed.
  Error Create(const BloomFilterOptions &options, const Extras &given);
  // From a file's bytes. Without `given`, the extras follow from what the file holds.
  Error Load(BloomReader reader, void *context, const Extras *given);
  Error CopyFrom(const Filter &other);

  // With `keeps_rate`, it is an error to lose the rate. A failure may leave the merge half done.
  Error Merge(const Filter &other, bool keeps_rate);

  // Whether Add would take all these items.
  Error CheckAddable(Items items) const;
  // Stores the items, past any capacity, and starts their time again.
  Error Add(Items items, uint8_t *is_new);
  // Moves a window's time on, and never back.
  Error MoveTo(uint64_t now);

  // As of the filter's own time.
  void Find(Items items, uint8_t *found) const;
  // As of `now`. A replica's time must stay where its primary's adds have put it.
  void FindInWindow(Items items, uint64_t now, bool is_replica, uint8_t *found);

  bool exists() const { return filter_.impl != nullptr; }
  const BloomFilter *library() const { return &filter_; }
  BloomFilterStats Survey() const;  // reads the whole filter
  const Extras &extras() const { return extras_; }
  // How many more new items it takes.
  uint64_t room() const;
  uint64_t window() const { return window_; }
  uint64_t time() const { return time_; }
  size_t bytes() const { return bytes_; }
  // Changes whenever the filter's file does.
  uint32_t revision() const { return revision_; }

 private:
  struct Handle : BloomFilter {
    Handle() : BloomFilter{} {}
    Handle &operator=(Handle &&other) noexcept {
      std::swap(impl, other.impl);
      return *this;
    }
    ~Handle() { BloomFilterDestroy(this); }
  };

  uint64_t QuarterOf(uint64_t time) const { return 4 * time / window_; }
  void NoteChange();

  Handle filter_;
  Handle later_;  // on a replica, a copy of a window that reads have moved on
  Extras extras_;
  uint64_t window_ = 0;
  uint64_t time_ = 0;
  size_t bytes_ = 0;
  uint32_t revision_ = 0;
  uint32_t kind_ = 0;
};

}  // namespace bloomkit::valkey
