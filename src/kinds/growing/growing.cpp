#include "kinds/growing/growing.h"

namespace bloomkit::core {

BloomStatus GrowingFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  blueprint.WidenHashFor(GrowingSet::kKeysToHashFor);
  return GrowingSet::Plan(options.keys, {blueprint.rate, blueprint.wide_hash()},
                          (options.flags & BLOOM_FLAG_CONCURRENT) != 0, blueprint.tables);
}

BloomStatus GrowingFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  GrowingSet::Summarize(blueprint.tables.all(), plan);
  plan.rate = blueprint.rate;
  return BLOOM_OK;
}

bool GrowingFilter::IsSound(const Blueprint &blueprint) {
  const auto entries = blueprint.tables.all();
  const bool is_set = entries.size() > 1 && GrowingSet::CountEntries(entries) == entries.size();
  return blueprint.HasUsualHashAndRate() && (is_set || GrowingSet::AreStages(entries));
}

BloomStatus GrowingFilter::Init(const Blueprint &blueprint) {
  return MakeSets(
      [&](size_t /*number*/, GrowingSet &set) { return set.Init(blueprint.tables.all()); });
}

BloomStatus GrowingFilter::Read(const Blueprint &blueprint, TableSource &source) {
  return MakeSets(
      [&](size_t /*number*/, GrowingSet &set) { return set.Read(blueprint.tables.all(), source); });
}

BloomStatus GrowingFilter::CopyFrom(const GrowingFilter &other) {
  const Pause pause(other);
  return CopySets(other);
}

BloomStatus GrowingFilter::Describe(Directory &tables) const {
  const Pause pause(*this);
  DescribeSets(tables);
  return BLOOM_OK;
}

void GrowingFilter::Clear() {
  const Pause pause(*this);
  newest().Clear();
}

void GrowingFilter::Fill() {
  const Pause pause(*this);
  newest().Fill();
}

BloomStatus GrowingFilter::Insert(Digest digest) {
  if (concurrent) return InsertLocked(digest, nullptr);
  GrowingSet &set = *sets_[0];
  set.Add(digest);
  return set.status();
}

BloomStatus GrowingFilter::InsertIsNew(Digest digest, int &is_new) {
  if (concurrent) return InsertLocked(digest, &is_new);
  GrowingSet &set = *sets_[0];
  is_new = set.Add(digest);
  return set.status();
}

BloomStatus GrowingFilter::Merge(const GrowingFilter &other) {
  // Starting a pause adds up the stripes' counts of keys. No insert may overlap a merge, so the
  // pauses can end at once.
  static_cast<void>(Pause(*this));
  static_cast<void>(Pause(other));
  return newest().Merge(other.newest());
}

BloomStatus GrowingFilter::SetRate(double new_rate) {
  const Pause pause(*this);
  BLOOMKIT_TRY(newest().SetRate(new_rate));
  rate = new_rate;
  return BLOOM_OK;
}

}  // namespace bloomkit::core
