// Adding items and looking them up. A command's items go to the library as one batch.
#include <algorithm>

#include "commands.h"
#include "recipe.h"

namespace bloomkit::valkey {
namespace {

enum class Shape { kOneAnswer, kArray };

uint64_t Now() { return static_cast<uint64_t>(server::Milliseconds()); }

// With `error`, that is the answer to the next item, and the last.
void Reply(const Call &call, Shape shape, std::span<const uint8_t> answers, Error error = nullptr) {
  if (shape == Shape::kArray) {
    server::ReplyWithArray(call.context,
                           static_cast<long>(answers.size()) + (error != nullptr ? 1 : 0));
  }
  for (const uint8_t answer : answers) server::ReplyWithBool(call.context, answer);
  if (error != nullptr) server::ReplyWithError(call.context, error);
}

// Stores the items, which are the texts of `arguments`, and has the replicas and the log do so. An
// item that answered 0 goes too: it may be a false positive, which another release need not share.
Error AddAndLog(const Call &call, Filter &filter, Items items, server::String **arguments,
                uint64_t now, uint8_t *is_new) {
  const uint32_t before = filter.revision();
  BLOOMKIT_CHECK(filter.MoveTo(now));
  // Logging then hides the wait for memory, which is a fifth of a BF.ADD to a large filter.
  if (items.size() == 1) {
    BloomFilterPrefetchText(filter.library(), static_cast<const char *>(items[0].data),
                            items[0].size);
  }
  server::Replicate(call.context, "BLOOMKIT.ADDAT", "slv", call[1],
                    static_cast<server::Integer>(filter.time()), arguments, items.size());
  BLOOMKIT_CHECK(filter.Add(items, is_new));
  if (filter.revision() != before) call.SignalChange();
  return nullptr;
}

// For NORENEW: the items that are present already are left alone.
Error AddAbsent(const Call &call, Filter &filter, Items items, server::String **arguments,
                uint64_t now, uint8_t *is_new) {
  BLOOMKIT_CHECK(filter.MoveTo(now));
  filter.Find(items, is_new);
  auto *const absent = call.Scratch<BloomSlice>(items.size());
  auto *const absent_arguments = call.Scratch<server::String *>(items.size());
  size_t count = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    absent[count] = items[i];
    absent_arguments[count] = arguments[i];
    count += is_new[i] ^= 1;
  }
  if (count == 0) return nullptr;
  const auto answers = call.Scratch<uint8_t>(count);
  BLOOMKIT_CHECK(AddAndLog(call, filter, {absent, count}, absent_arguments, now, answers));
  // An item that the command repeats is new only once.
  for (size_t i = 0, next = 0; i < items.size(); ++i) {
    if (is_new[i] != 0) is_new[i] = answers[next++];
  }
  return nullptr;
}

// Adds the arguments from `first` on, to a filter that is made by the recipe if need be.
Error AddItems(const Call &call, size_t first, const Recipe *recipe, Shape shape) {
  const Items items = call.ItemsFrom(first);
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kWrite, filter));
  if (filter != nullptr) {
    BLOOMKIT_CHECK(filter->CheckAddable(items));
  } else {
    if (recipe == nullptr) return kNotFound;
    Recipe used = *recipe;
    Owned<Value> value = MakeOwned<Value>();
    filter = &value->filter;
    BLOOMKIT_CHECK(used.Make(call, *filter));
    BLOOMKIT_CHECK(filter->CheckAddable(items));
    call.Store(std::move(value));
    used.Log(call);
  }

  const uint64_t now = filter->window() > 0 ? Now() : 0;
  const auto add = filter->extras().renews ? AddAndLog : AddAbsent;
  const auto answers = call.Scratch<uint8_t>(items.size());
  size_t done = 0;
  while (done < items.size() && filter->room() > 0) {
    const auto count = static_cast<size_t>(std::min<uint64_t>(items.size() - done, filter->room()));
    BLOOMKIT_CHECK(add(call, *filter, items.subspan(done, count), call.From(first + done).data(),
                       now, answers + done));
    done += count;
  }
  // A full filter still answers 0 for what it has, up to the first item that it lacks.
  if (done < items.size()) filter->Find(items.subspan(done), answers + done);
  for (; done < items.size() && answers[done] != 0; ++done) answers[done] = 0;
  Reply(call, shape, {answers, done},
        done < items.size() ? "ERR non scaling filter is full" : nullptr);
  return nullptr;
}

Error FindItems(const Call &call, Shape shape) {
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kRead, filter));
  const size_t count = call.size() - 2;
  const auto found = call.Scratch<uint8_t>(count);
  if (filter == nullptr) {
    std::fill_n(found, count, 0);
  } else if (filter->window() == 0) {
    filter->Find(call.ItemsFrom(2), found);
  } else {
    filter->FindInWindow(call.ItemsFrom(2), Now(), call.HasFlag(server::kIsReplica), found);
  }
  Reply(call, shape, {found, count});
  return nullptr;
}

}  // namespace

Error Exists(const Call &call) { return FindItems(call, Shape::kOneAnswer); }
Error ExistsMany(const Call &call) { return FindItems(call, Shape::kArray); }

Error Add(const Call &call) { return AddItems(call, 2, &default_recipe, Shape::kOneAnswer); }
Error AddMany(const Call &call) { return AddItems(call, 2, &default_recipe, Shape::kArray); }

// RedisBloom words this command's errors otherwise than BF.RESERVE's.
Error Insert(const Call &call) {
  Recipe recipe = default_recipe;
  bool creates = true;
  size_t i = 2;
  while (!call.IsWord(i, "ITEMS")) {
    if (i + 2 >= call.size()) return call.WrongArity();
    if (call.IsWord(i, "NOCREATE")) {
      creates = false;
      ++i;
    } else if (call.IsWord(i, "CAPACITY")) {
      if (recipe.ReadCapacity(call, i + 1) != nullptr) return "Bad capacity";
      i += 2;
    } else if (call.IsWord(i, "ERROR")) {
      if (recipe.ReadRate(call, i + 1) != nullptr) return "Bad error rate";
      i += 2;
    } else {
      const bool is_expansion = call.IsWord(i, "EXPANSION");
      if (const Error error = recipe.ReadOption(call, i)) {
        return is_expansion ? "Bad expansion" : error;
      }
    }
  }
  if (i + 1 == call.size()) return call.WrongArity();
  BLOOMKIT_CHECK(recipe.CheckOptions());
  return AddItems(call, i + 1, creates ? &recipe : nullptr, Shape::kArray);
}

// What every add becomes in the log: key, time, items. The time is 0 unless there is a window.
Error AddAt(const Call &call) {
  server::Integer time = 0;
  if (!call.ReadInteger(2, time) || static_cast<uint64_t>(time) >= kTimeLimit) {
    return "ERR bad time";
  }
  Filter *filter = nullptr;
  BLOOMKIT_CHECK(call.FindFilter(1, server::kWrite, filter));
  if (filter == nullptr) return kNotFound;
  const Items items = call.ItemsFrom(3);
  BLOOMKIT_CHECK(filter->CheckAddable(items));
  BLOOMKIT_CHECK(AddAndLog(call, *filter, items, call.From(3).data(), static_cast<uint64_t>(time),
                           call.Scratch<uint8_t>(items.size())));
  return call.ReplyOk();
}

}  // namespace bloomkit::valkey
