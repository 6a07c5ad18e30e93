#include "fibra/table/sums/tally.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/sums/prefetch.hpp"

namespace fibra::table {
namespace {

constexpr std::size_t kMostLabels = 1'000'000'000;

}  // namespace

Tally::Tally(const Plan& asked)
    : plan(asked), cells(plan.spec.modes.size(), plan.spec.aggregate), ledger(asked) {
  const std::vector<ModeSpec>& modes = plan.spec.modes;
  axes.resize(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const auto first = std::ranges::find(modes, modes[n].shared, &ModeSpec::shared);
    axisOf.push_back(modes[n].shared == 0 ? n : first - modes.begin());
  }
}

Index Tally::indexOf(std::size_t mode, const CodedBatch::Key& key, const Batch& batch,
                     const Plan::File& file) {
  const ModeSpec& spec = plan.spec.modes[mode];
  Axis& axis = axes[axisOf[mode]];
  if (spec.bin == Bin::None) {
    const Index index = axis.numbers.numberOf(key.label);
    if (index == axis.labels.size()) axis.numbers.moveLastTo(axis.labels.emplace_back(key.label));
    if (index == kMostLabels)
      throw Error(formatted("{} has over {} labels, the limit.", spec.column, formatCount(index)));
    return index;
  }
  if (!axis.origin) {
    axis.lowest = axis.highest = key.bin;
    axis.origin = key.bin - kMostBins;
  }
  axis.lowest = std::min(axis.lowest, key.bin);
  axis.highest = std::max(axis.highest, key.bin);
  if (axis.highest - axis.lowest >= kMostBins) {
    throw Error(formatted(
        "{}, {}: with this row {} runs from {} to {}, which is over {} bins, the limit. Choose "
        "wider bins, or filter out the far values.",
        file.facts.path.string(), batch.place(key.firstRow), textOf(spec),
        labelOf(spec, axis.lowest), labelOf(spec, axis.highest), formatCount(kMostBins)));
  }
  return static_cast<Index>(key.bin - *axis.origin);
}

std::vector<Index> Tally::indicesOf(std::size_t mode, const CodedBatch& coded, const Batch& batch,
                                    const Plan::File& file) {
  const std::vector<CodedBatch::Key>& keys = coded.keys[mode];
  std::vector<bool> used(keys.size());
  for (const std::uint32_t row : coded.kept) used[coded.keyOf[mode][row]] = true;
  for (const std::uint32_t row : coded.gaps) used[coded.keyOf[mode][row]] = true;
  std::vector<Index> indices(keys.size());
  std::vector<std::string_view> labels;
  for (std::size_t first = 0; first < keys.size(); first += kFetchedTogether) {
    const std::size_t end = std::min(first + kFetchedTogether, keys.size());
    if (plan.spec.modes[mode].bin == Bin::None) {
      labels.clear();
      for (std::size_t k = first; k < end; ++k) labels.emplace_back(keys[k].label);
      axes[axisOf[mode]].numbers.prefetch(labels);
    }
    for (std::size_t k = first; k < end; ++k) {
      if (used[k]) indices[k] = indexOf(mode, keys[k], batch, file);
    }
  }
  return indices;
}

void Tally::add(const CodedBatch& coded, const Batch& batch, const Plan::File& file) {
  ledger.add(coded, batch, file);

  const std::size_t order = axisOf.size();
  Buffer<Index> positions(coded.kept.size() * order);
  for (std::size_t n = 0; n < order; ++n) {
    const std::vector<Index> indexOfKey = indicesOf(n, coded, batch, file);
    for (std::size_t k = 0; k < coded.kept.size(); ++k)
      positions[k * order + n] = indexOfKey[coded.keyOf[n][coded.kept[k]]];
  }
  Buffer<double> values(coded.values.empty() ? 0 : coded.kept.size());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = coded.values[coded.kept[k]];
  cells.add(positions, values);

  const std::optional pair = plan.undirected();
  if (!pair) return;
  std::size_t mirrored = 0;
  for (std::size_t k = 0; k < coded.kept.size(); ++k) {
    Index* position = &positions[k * order];
    if (position[(*pair)[0]] == position[(*pair)[1]]) continue;
    std::swap(position[(*pair)[0]], position[(*pair)[1]]);
    if (mirrored != k) std::copy_n(position, order, &positions[mirrored * order]);
    if (!values.empty()) values[mirrored] = values[k];
    ++mirrored;
  }
  cells.add(std::span(positions).first(mirrored * order),
            std::span(values).first(std::min(mirrored, values.size())));
}

}  // namespace fibra::table
