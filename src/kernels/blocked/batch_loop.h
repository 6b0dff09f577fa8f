// The batch loop, for any Prober. Part of generic.h.
//
// A probe mostly waits for memory, so the loop is a pipeline, through which keys go in groups of
// eight. A group in the pipeline has one Row (see group.h) for each round of probes, in a ring
// buffer. Each step of the loop takes four different groups through one stage each:
//
//   Enter     puts the next group's hashes in the ring
//   Locate    finds the blocks of the group before that one
//   Prefetch  asks for the blocks of an earlier group
//   Probe     sets or tests the cells of a still earlier group, whose blocks have now arrived
#pragma once

#include "kernels/blocked/group.h"
#include "kernels/blocked/one_key.h"
#include "kernels/hash/xxh3_loops.h"

namespace bloomkit::core {
namespace {

using Ring = std::array<Row, 64>;

// How many steps after its Enter a group reaches each of the later stages.
struct Lags {
  static constexpr size_t kLocate = 1;
  size_t prefetch;
  size_t probe;
};

BLOOMKIT_NOINLINE inline Lags LagsFor(size_t groups, size_t rounds, size_t lookahead) {
  // A prefetch that came straight after Locate would have to wait for its address.
  constexpr size_t kRowsBeforePrefetch = 4;
  const size_t prefetch =
      Lags::kLocate + std::min(groups, (kRowsBeforePrefetch + rounds - 1) / rounds);
  const size_t ahead = std::min(groups, (lookahead / kGroupKeys + rounds - 1) / rounds);
  const size_t groups_in_ring = std::tuple_size_v<Ring> / std::bit_ceil(rounds);
  return {prefetch, std::min(prefetch + ahead, groups_in_ring - 1)};
}

// kRounds is the table's number of rounds, or 0 to read that at run time. The Source is a
// DigestSource or Integers. The loop hashes Integers itself, half in Enter and half in Locate.
template <class Isa, class Probe, BlockOp kOp, uint32_t kRounds, class Source>
class BatchRun {
 public:
  static BLOOMKIT_NOINLINE BLOOMKIT_FLATTEN void Start(const BlockJob &job, Source source) {
    alignas(kCacheLine) Ring ring;
    BatchRun(job, source, ring).Run();
  }

 private:
  using Words = typename Isa::Words;
  static constexpr bool kHashesKeys = std::is_same_v<Source, Integers>;
  static constexpr size_t kGroupsAtOnce = BlockJob::kKeysAtOnce / kGroupKeys;
  static constexpr bool kUnrolls =
      !std::is_integral_v<typename Probe::Part> || (kHashesKeys && kRounds == 1);

  BLOOMKIT_INLINE BatchRun(const BlockJob &job, Source source, Ring &ring)
      : job_(job), source_(source), ring_(ring), stride_(std::bit_ceil(rounds())) {}

  BLOOMKIT_INLINE void Run() {
    const size_t whole_groups = job_.keys / kGroupKeys;
    const size_t groups = (job_.keys + kGroupKeys - 1) / kGroupKeys;
    const size_t groups_to_prefetch = job_.lookahead > 0 ? groups : 0;
    const Lags lags = LagsFor(groups, rounds(), job_.lookahead);
    const size_t steps = groups + lags.probe;

    // The outer loop fetches the input for the steps up to `end`. The inner loop then calls no
    // function, and so keeps its constants in registers.
    std::array<uint64_t, 2 * kGroupKeys> padded;
    for (size_t step = 0; step < steps;) {
      size_t end = kHashesKeys ? whole_groups : std::min(whole_groups, step + kGroupsAtOnce);
      Digests input{};
      if (step < whole_groups) {
        input = Fetch(step, (end - step) * kGroupKeys);
      } else if (step < groups) {
        const size_t few = job_.keys - step * kGroupKeys;
        input = Pad(Fetch(step, few), few, padded.data());
      }
      // After the last input, the steps go on until the pipeline is empty.
      if (end == groups || step >= whole_groups) end = steps;
      for (size_t key = 0; step < end; ++step, key += kGroupKeys) {
        // Before a stage has its first group, step - lag wraps around, and so fails the test.
        if (step < groups) [[likely]]
          Enter(step, input.From(key));
        if (const size_t group = step - lags.probe; group < whole_groups) [[likely]]
          GroupAt(group).ProbeAll(job_.results, group * kGroupKeys);
        if (const size_t group = step - Lags::kLocate; group < groups) [[likely]]
          Locate(group);
        if (const size_t group = step - lags.prefetch; group < groups_to_prefetch)
          GroupAt(group).PrefetchBlocks();
      }
    }
    GroupAt(whole_groups)
        .ProbeInOrder(job_.keys % kGroupKeys, job_.results, whole_groups * kGroupKeys);
  }

  BLOOMKIT_INLINE size_t rounds() const { return kRounds > 0 ? kRounds : job_.blocks.rounds; }
  BLOOMKIT_INLINE Row &row(size_t group, size_t round) const {
    return ring_[group * stride_ % ring_.size() + round];
  }
  BLOOMKIT_INLINE auto GroupAt(size_t group) const {
    return Group<Isa, Probe, kOp, kRounds>(job_.blocks, &row(group, 0));
  }

  // Returns the keys' digests. For Integers, `lows` points to the unhashed keys instead.
  BLOOMKIT_INLINE Digests Fetch(size_t first_group, size_t count) const {
    const size_t first = first_group * kGroupKeys;
    if constexpr (kHashesKeys) {
      return {source_.values + first, nullptr};
    } else {
      return source_(first, count);
    }
  }

  // Makes a whole group of the last few keys. The extra ones are located, but never probed.
  static BLOOMKIT_NOINLINE Digests Pad(Digests few, size_t count, uint64_t *room) {
    std::fill_n(room, 2 * kGroupKeys, 0);
    std::copy_n(few.lows, count, room);
    if (few.highs != nullptr) std::copy_n(few.highs, count, room + kGroupKeys);
    return {room, room + kGroupKeys};
  }

  // The group's first row gets the digests' low halves, or the half-made hashes of integers. Its
  // second row, if it has one, keeps the high halves until Locate needs them.
  BLOOMKIT_INLINE void Enter(size_t group, Digests input) const {
    if constexpr (kHashesKeys) {
      PrefetchPast(input.lows, kKeyBytesAhead);
      ForEachIndex<kUnrolls, kWordsIn<Words>>(kGroupKeys, [&](size_t i) {
        Store(&row(group, 0).hashes[i], BeginIntegers<Isa>(input.lows + i, source_.seed));
      });
    } else {
      for (size_t i = 0; i < kGroupKeys; i += kWordsIn<Words>) {
        Store(&row(group, 0).hashes[i], Load<Words>(input.lows + i));
        if (rounds() == 1) continue;
        Store(&row(group, 1).hashes[i],
              input.highs == nullptr ? Words{} : Load<Words>(input.highs + i));
      }
    }
  }

  // Fills each of the group's rows with one round's hashes, and the addresses of their blocks.
  BLOOMKIT_INLINE void Locate(size_t group) const {
    ForEachIndex<kUnrolls, kWordsIn<Words>>(kGroupKeys, [&](size_t i) {
      auto hash = Load<Words>(&row(group, 0).hashes[i]);
      Words high{};
      if constexpr (kHashesKeys) {
        hash = FinishIntegers<Isa>(hash);
        if (source_.remixed) hash = NextHash(hash, high);
      } else if (rounds() > 1) {
        high = Load<Words>(&row(group, 1).hashes[i]);
      }
      for (size_t round = 0;; hash = NextHash(hash, high)) {
        Store(&row(group, round).hashes[i], hash);
        Store(&row(group, round).addresses[i], AddressesOf(hash));
        if (++round == rounds()) break;
      }
    });
  }

  // When threads split a table, a probe outside this thread's share goes to its spare memory.
  BLOOMKIT_INLINE Words AddressesOf(Words hashes) const {
    const Words offsets = OffsetsOf<Isa, Probe>(block_count_, hashes);
    const Words addresses = offsets + table_;
    const Share &share = job_.share;
    if (kOp != BlockOp::kInsert || share.is_whole_table()) [[likely]]
      return addresses;
    const Words spares = offsets % Share::kSpareBytes + reinterpret_cast<uintptr_t>(share.spare);
    return offsets - share.begin < share.size ? addresses : spares;
  }

  const BlockJob job_;  // a copy, which no store to the table can change
  const Source source_;
  Ring &ring_;
  const size_t stride_;  // in rows; a power of two, so that no group wraps around the ring
  const Words block_count_ = Words{} + job_.blocks.count;
  const Words table_ = Words{} + reinterpret_cast<uintptr_t>(job_.blocks.bytes);
};

// The loop writes 0 for a key whose cells were all in use, and a non-zero byte for any other key.
// Turning those bytes into answers of 0 or 1 afterwards vectorises, and so costs less.
BLOOMKIT_NOINLINE inline void MakeAnswers(std::span<uint8_t> results, bool answer_if_used) {
  for (uint8_t &result : results) result = (result == 0) == answer_if_used ? 1 : 0;
}

// Runs the loop for kRounds if that is the table's number, and otherwise the one for kOtherRounds.
template <class Isa, class Probe, BlockOp kOp, class Source, uint32_t kRounds,
          uint32_t kOtherRounds = kRounds>
void RunBatch(const BlockJob &job, Source source) {
  if (kRounds == kOtherRounds || job.blocks.rounds == kRounds) {
    BatchRun<Isa, Probe, kOp, kRounds, Source>::Start(job, source);
  } else {
    BatchRun<Isa, Probe, kOp, kOtherRounds, Source>::Start(job, source);
  }
  if (kOp != BlockOp::kInsert) MakeAnswers({job.results, job.keys}, kOp != BlockOp::kInsertIsNew);
}

// Chooses the versions of the loop to compile, at a few kB each. Hashing integers in the loop gains
// up to a quarter with one or two rounds, which serve rates down to about 1e-7. Together with a
// constant number of rounds, it makes counting filters at 1% 1.1 to 1.7 times as fast.
template <class Isa, class Probe, BlockOp kOp>
constexpr BatchLoops MakeBatchLoops() {
  if constexpr (Probe::kLayout == BlockLayout::kParquet) {  // which has another hash
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 1>};
  } else if constexpr (Probe::kLayout == BlockLayout::kCounters &&
                       std::is_integral_v<typename Probe::Part>) {  // whose probes dwarf the rest
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 0>};
  } else {
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 1, 0>,
            .of_integers = RunBatch<Isa, Probe, kOp, Integers, 1, 2>,
            .integer_rounds = 2};
  }
}

}  // namespace
}  // namespace bloomkit::core
