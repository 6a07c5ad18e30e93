#include "fibra/decompose/cp/start.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

bool takesFromModel(const Modes& modes, const CpOptions& options, std::size_t start,
                    std::size_t mode) {
  if (!options.initial) return false;
  if (isFixed(options, mode)) return true;
  const Mode& given = options.initial->modes[mode];
  return start == 0 && given.length == modes[mode].length &&
         (options.fixedModes.empty() || !labelsDiffer(given, modes[mode]));
}

void addMissingRows(std::vector<Index>& rows, std::size_t length) {
  std::vector<bool> present(length);
  for (const Index row : rows) {
    if (row != kNoIndex) present[row] = true;
  }
  for (Index row = 0; row < length; ++row) {
    if (!present[row]) rows.push_back(row);
  }
}

/// `kNoIndex` gives a row of zeros.
CpPtr withRows(const CpModel& model, std::size_t mode, std::span<const Index> rows) {
  CpModel result = model;
  result.modes[mode] = {static_cast<Index>(rows.size())};
  Matrix& factor = result.factors[mode] = Matrix(rows.size(), model.rank());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNoIndex)
      std::ranges::copy(model.factors[mode].row(rows[i]), factor.row(i).begin());
  }
  return std::make_shared<const CpModel>(std::move(result));
}

using Measures = std::vector<std::vector<ColumnMeasure>>;

/// To columns of unit size, with no change of sign. Rewrites the weights.
std::vector<ColumnMap> scalingMaps(std::vector<double>& weights, const Measures& measures,
                                   const CpOptions& options) {
  const ColumnSize size = findMethod(options.method).columnSize;
  std::vector<std::size_t> asTheyAre(weights.size());
  std::iota(asTheyAre.begin(), asTheyAre.end(), 0);
  std::vector<ColumnMap> maps;
  for (std::size_t n = 0; n < measures.size(); ++n) {
    UnitColumns unit(measures[n], size);
    // A fixed factor was stored as a positive multiple of the one given.
    if (isFixed(options, n)) {
      const UnitColumns given(measureColumns(options.initial->factors[n]), size);
      std::ranges::transform(unit.sizes, given.sizes, unit.sizes.begin(), quotientOrZero);
    }
    std::ranges::transform(weights, unit.sizes, weights.begin(), std::multiplies());
    maps.push_back({asTheyAre, std::move(unit.multipliers)});
  }
  if (options.fixedModes.empty()) sortByWeight(weights, maps);
  return maps;
}

}  // namespace

bool isFixed(const CpOptions& options, std::size_t mode) {
  return std::ranges::count(options.fixedModes, mode) > 0;
}

bool startsFromModel(const Modes& modes, const CpOptions& options, std::size_t start) {
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (!takesFromModel(modes, options, start, n)) return false;
  }
  return true;
}

double lowestRandom(const CpOptions& options, std::size_t start, std::size_t mode) {
  return !options.isPlain() && start % 2 == 1 && findMethod(options.method).hasFreeSigns() &&
                 !isFixed(options, mode)
             ? -1
             : 0;
}

std::optional<std::uint64_t> seedOfFactor(const Modes& modes, const CpOptions& options,
                                          std::size_t start, std::size_t mode) {
  if (takesFromModel(modes, options, start, mode)) return std::nullopt;
  return Random(options.seed + start).bitsAt(mode);
}

Matrix startingFactor(const Modes& modes, const CpOptions& options, std::size_t start,
                      std::size_t mode) {
  if (const auto seed = seedOfFactor(modes, options, start, mode))
    return randomMatrix(modes[mode].length, options.rank, *seed,
                        lowestRandom(options, start, mode));
  Matrix factor = options.initial->factors[mode];
  if (!isFixed(options, mode)) penaltyFor(options, mode).admit(factor);
  return factor;
}

std::vector<double> startingWeights(const CpOptions& options) {
  std::vector<double> weights = options.initial->weights;
  const double heaviest = statisticsOf(weights).largestMagnitude();
  for (double& weight : weights) {
    if (std::abs(weight) <= 1e-12 * heaviest) weight = heaviest > 0 ? 1e-3 * heaviest : 1;
  }
  return weights;
}

void alignFixedModes(TensorPtr& tensor, CpOptions& options, std::vector<std::string>& warnings) {
  for (const std::size_t n : options.fixedModes) {
    const Mode mode = tensor->modes()[n];
    const Matrix& factor = options.initial->factors[n];
    std::vector<Index> rows = matchIndices(mode, options.initial->modes[n]);
    if (std::ranges::all_of(rows, [](Index row) { return row == kNoIndex; })) {
      throw Error(
          formatted("The model knows none of the data's labels of {}, such as \"{}\", so that "
                    "mode cannot be held fixed.",
                    mode.title(n), mode.label(0)));
    }
    // An event where the model is zero would make the likelihood infinite.
    const bool takesZero = findMethod(options.method).loss->lowerBound < 0;
    const auto reaches = [&](Index index) {
      return rows[index] != kNoIndex &&
             (takesZero || std::ranges::max(factor.row(rows[index])) > 0);
    };
    const std::span indices = tensor->indices(n);
    const auto lost = std::ranges::find_if_not(indices, reaches);
    const bool reordered = labelsDiffer(mode, options.initial->modes[n]);
    if (lost == indices.end() && !reordered) continue;
    Coordinates kept = entriesWhere(*tensor, [&](std::size_t e) { return reaches(indices[e]); });
    if (lost != indices.end()) {
      warnings.push_back(
          formatted("The model knows nothing of some labels of {}, such as \"{}\". That left {} "
                    "out of the fit. The model is zero there, so they lead its residuals.",
                    mode.title(n), mode.label(*lost),
                    formatCount(indices.size() - kept.values.size(), "entry", "entries")));
    }

    Modes modes = tensor->modes();
    if (reordered) {
      if (!options.absentUnknown) addMissingRows(rows, factor.rows());
      modes[n] = {static_cast<Index>(rows.size()), mode.name};
      options.initial = withRows(*options.initial, n, rows);
    }
    tensor = std::make_shared<const SparseTensor>(std::move(modes), std::move(kept));
  }
}

void cutToModes(CpModel& model, const Modes& modes) {
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (model.factors[n].rows() == modes[n].length) continue;
    Matrix cut = Matrix::uninitialized(modes[n].length, model.rank());
    std::copy_n(model.factors[n].values().begin(), cut.values().size(), cut.values().begin());
    model.factors[n] = std::move(cut);
  }
  model.modes = modes;
}

CpModel finishedModel(const StoredModel& stored, const Modes& modes, const CpOptions& options) {
  Measures measures(modes.size());
  for (std::size_t n = 0; n < modes.size(); ++n) measures[n] = stored.factors->measure(n);
  CpModel model{modes, stored.weights, {}};
  // A change of sign would turn a peak into a valley.
  const bool peaks =
      std::ranges::count(options.constraints, Constraint::Kind::Unimodal, &Constraint::kind) > 0;
  const std::vector<ColumnMap> maps =
      findMethod(options.method).hasFreeSigns() && options.fixedModes.empty() && !peaks
          ? normalizingMaps(model.weights, measures)
          : scalingMaps(model.weights, measures, options);
  for (std::size_t n = 0; n < modes.size(); ++n) {
    model.factors.push_back(isFixed(options, n) ? Matrix(options.initial->factors[n])
                                                : stored.factors->take(n, &maps[n]));
  }
  for (double& weight : model.weights) {
    weight /= stored.valueScale;
    if (std::isinf(weight))
      throw Error("The model's weights exceed the largest number, 1.8e308. Scale the data down.");
  }
  return model;
}

}  // namespace fibra
