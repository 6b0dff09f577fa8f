// A search in a side table ends at the next free slot, so its longest run of entries bounds the
// work.
#include <algorithm>
#include <vector>

#include "filter/side_table.h"

extern "C" {
#include "support/support.h"
}

namespace {

using bloomkit::core::SideTable;
using Entry = SideTable::Entry;

// In a table that is half full, chance gives a run this long less than once in 10^15 slots.
constexpr size_t kLongRun = 200;

size_t LongestRun(const SideTable &table) {
  size_t longest = 0;
  size_t run = 0;
  const Entry *next = nullptr;
  table.ForEach([&](const Entry &entry) {
    run = &entry == next ? run + 1 : 1;
    next = &entry + 1;
    longest = std::max(longest, run);
  });
  return longest;
}

void Fill(SideTable &table, const std::vector<Entry> &entries) {
  assert_ok(table.Reserve(entries.size()));
  for (const Entry &entry : entries) assert_ok(table.Add(entry));
}

// Whoever has the library can find out which places fall in the first eighth of a table of theirs.
std::vector<Entry> NeighboursIn(SideTable &table, size_t count) {
  std::vector<Entry> chosen;
  std::vector<Entry> tried(count);
  for (uint64_t place = 0; chosen.size() < count;) {
    for (Entry &entry : tried) entry = {place++, 0, 1};
    Fill(table, tried);
    size_t seen = 0;
    table.ForEach([&](const Entry &entry) {
      if (seen++ < count / 8) chosen.push_back(entry);
    });
    for (const Entry &entry : tried) table.Erase(table.Find(entry.place));
  }
  return chosen;
}

TEST(PlacesThatCrowdOneTableSpreadOutInAnother) {
  for (const size_t count : {size_t{800}, size_t{8000}}) {
    SideTable rehearsal;
    SideTable victim;
    const std::vector<Entry> chosen = NeighboursIn(rehearsal, count);
    Fill(rehearsal, chosen);
    Fill(victim, chosen);
    assert_true(LongestRun(rehearsal) > count / 2);
    assert_true(LongestRun(victim) < kLongRun);
  }
}

// As a cuckoo filter's can, if its prints have over 32 bits.
TEST(EntriesAtOnePlaceSpreadOutByTheirTags) {
  for (const size_t count : {size_t{800}, size_t{8000}}) {
    std::vector<Entry> entries;
    for (uint64_t tag = 0; tag < count; ++tag) entries.push_back({7, tag, tag + 1});
    SideTable table;
    Fill(table, entries);
    assert_true(LongestRun(table) < kLongRun);

    uint64_t tag = 0;
    table.ForEachInOrder([&](const Entry &entry) {
      assert_int_equal(entry.tag, tag++);
      assert_int_equal(table.Find(entry.place, entry.tag)->value, tag);
    });
    assert_int_equal(tag, count);
  }
}

}  // namespace
