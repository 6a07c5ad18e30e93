#include "fibra/findings/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/findings/rank_tests.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

std::vector<Split> splitsOfQuarters(std::span<const Index> quarterOf) {
  std::vector<Split> splits{{"AB against CD"}, {"AC against BD"}, {"AD against BC"}};
  for (Index k = 0; k < splits.size(); ++k) {
    for (Index i = 0; i < quarterOf.size(); ++i) {
      if (quarterOf[i] != kNoIndex)
        splits[k].halves[quarterOf[i] == 0 || quarterOf[i] == k + 1 ? 0 : 1].push_back(i);
    }
  }
  return splits;
}

/// The slices with a scale above 0, numbered anew.
TensorPtr scaledSlices(const SparseTensor& data, std::size_t mode, std::span<const double> scales) {
  Modes modes = data.modes();
  modes[mode] = {0, modes[mode].name};
  std::vector<Index> places;
  for (const double scale : scales) places.push_back(scale > 0 ? modes[mode].length++ : kNoIndex);
  Coordinates entries(data.order());
  for (std::size_t e = 0; e < data.entryCount(); ++e) {
    std::array cell = data.position(e);
    const Index slice = std::exchange(cell[mode], places[cell[mode]]);
    if (scales[slice] > 0) entries.add(cell, scales[slice] * data.values()[e]);
  }
  return std::make_shared<const SparseTensor>(
      SparseTensor(std::move(modes), std::move(entries)).withAbsentUnknown(data.absentUnknown()));
}

double columnDot(const Matrix& a, std::size_t first, const Matrix& b, std::size_t second) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) sum += a(i, first) * b(i, second);
  return sum;
}

Loadings besideModel(const CpModel& model, const CpModel& part, std::size_t mode) {
  const ModelMatch match = matchModels(model, part, mode);
  Loadings loadings(model.order());
  for (std::size_t n = 0; n < model.order(); ++n) {
    if (n == mode) continue;
    const Matrix& own = model.factors[n];
    const Matrix& other = part.factors[n];
    if (other.rows() != own.rows())
      throw Error("Most slices of this data are empty. Drop them, and fit it again.");
    loadings[n] = Matrix(own.rows(), own.columns());
    for (const MatchedPair& pair : match.pairs) {
      const double scale = std::copysign(
          std::sqrt(quotientOrZero(columnDot(own, pair.first, own, pair.first),
                                   columnDot(other, pair.second, other, pair.second))),
          pair.cosines[n].value_or(1));
      for (std::size_t i = 0; i < own.rows(); ++i)
        loadings[n](i, pair.first) = scale * other(i, pair.second);
    }
  }
  return loadings;
}

std::size_t otherMode(const Validation& validation, std::size_t k) {
  return k < validation.mode ? k : k + 1;
}

}  // namespace

std::vector<Split> quarterSplits(Index length, std::optional<std::uint64_t> seed) {
  if (length < 4) throw Error("A mode needs at least 4 labels to be split into quarters.");
  std::vector<Index> quarterOf(length);
  for (Index i = 0; i < length; ++i) quarterOf[i] = i % 4;
  std::mt19937_64 random(seed.value_or(0));
  for (Index i = length - 1; seed && i > 0; --i)
    std::swap(quarterOf[i], quarterOf[random() % (i + 1)]);
  return splitsOfQuarters(quarterOf);
}

std::vector<Split> groupSplits(const Attribute& attribute) {
  const Attribute by = asCategory(attribute);
  std::vector<std::size_t> sizes(by.levels.size());
  for (const Index code : by.codes) {
    if (code != kNoIndex) ++sizes[code];
  }
  std::vector<Index> groups;
  for (Index g = 0; g < sizes.size(); ++g) {
    if (sizes[g] > 0) groups.push_back(g);
  }
  if (groups.size() < 2)
    throw Error(formatted("\"{}\" has fewer than two values, so it makes no halves.", by.name));
  if (groups.size() < 4) {
    std::vector<Split> splits;
    for (const Index g : std::span(groups).first(groups.size() == 2 ? 1 : 3)) {
      Split& split = splits.emplace_back(by.levels[g] + " against the rest");
      for (Index i = 0; i < by.codes.size(); ++i) {
        if (by.isKnown(i)) split.halves[by.codes[i] == g ? 0 : 1].push_back(i);
      }
    }
    return splits;
  }
  // The largest group that is left goes to the smallest quarter.
  std::ranges::stable_sort(groups, std::greater(), [&](Index g) { return sizes[g]; });
  std::array<std::size_t, 4> filled{};
  std::vector<Index> quarterOf(sizes.size());
  for (const Index g : groups) {
    quarterOf[g] = static_cast<Index>(std::ranges::min_element(filled) - filled.begin());
    filled[quarterOf[g]] += sizes[g];
  }
  std::vector<Index> quarters = by.codes;
  for (Index& code : quarters) code = code == kNoIndex ? code : quarterOf[code];
  return splitsOfQuarters(quarters);
}

std::vector<Loadings> fitHalves(const CpModel& model, const SparseTensor& data, std::size_t mode,
                                std::span<const Split> splits, const FitPart& fit) {
  std::vector<Loadings> fitted;
  for (const Split& split : splits) {
    for (const std::vector<Index>& half : split.halves) {
      std::vector<double> scales(data.length(mode));
      for (const Index i : half) scales[i] = 1;
      fitted.push_back(besideModel(
          model, *fit(scaledSlices(data, mode, scales), nullptr, fitted.size(), 2 * splits.size()),
          mode));
    }
  }
  return fitted;
}

std::array<Loadings, 2> resampleBand(const CpModel& model, const SparseTensor& data,
                                     std::size_t mode, std::size_t resamples, double power,
                                     std::uint64_t seed, const FitPart& fit) {
  constexpr std::uint64_t kMostNumbers = 250'000'000;
  std::uint64_t numbers = 0;
  for (std::size_t n = 0; n < model.order(); ++n)
    numbers += n == mode ? 0 : resamples * model.factors[n].values().size();
  if (numbers > kMostNumbers)
    throw Error(formatted("{} resamples would hold {} loadings, and the limit is {}. Take fewer.",
                          resamples, formatCount(numbers), formatCount(kMostNumbers)));
  std::mt19937_64 random(seed);
  std::vector<Loadings> fitted;
  while (fitted.size() < resamples) {
    std::vector<double> scales(data.length(mode));
    for (std::size_t k = 0; k < scales.size(); ++k) ++scales[random() % scales.size()];
    for (double& scale : scales) scale = std::pow(scale, power);
    const TensorPtr part = scaledSlices(data, mode, scales);
    const auto start = std::make_shared<CpModel>(model);
    start->modes = part->modes();
    start->factors[mode] = Matrix(part->length(mode), model.rank());
    for (std::size_t i = 0, row = 0; i < scales.size(); ++i) {
      if (scales[i] > 0)
        addMultiple(start->factors[mode].row(row++), scales[i], model.factors[mode].row(i));
    }
    fitted.push_back(besideModel(model, *fit(part, start, fitted.size(), resamples), mode));
  }
  std::array band{fitted[0], fitted[0]};
  std::vector<double> values(resamples);
  for (std::size_t n = 0; n < model.order(); ++n) {
    for (std::size_t k = 0; k < band[0][n].values().size(); ++k) {
      std::ranges::transform(fitted, values.begin(),
                             [&](const Loadings& each) { return each[n].values()[k]; });
      band[0][n].values()[k] = quantileOf(values, 0.025);
      band[1][n].values()[k] = quantileOf(values, 0.975);
    }
  }
  return band;
}

double halvesCosine(const Validation& validation, std::size_t component, std::size_t mode) {
  double lowest = 1;
  for (std::size_t k = 0; k < validation.halves.size(); k += 2) {
    const Matrix& a = validation.halves[k][mode];
    const Matrix& b = validation.halves[k + 1][mode];
    lowest = std::min(lowest, quotientOrZero(std::abs(columnDot(a, component, b, component)),
                                             std::sqrt(columnDot(a, component, a, component) *
                                                       columnDot(b, component, b, component))));
  }
  return lowest;
}

std::vector<std::size_t> unsettledComponents(const Validation& validation) {
  const Loadings& first = validation.halves.at(0);
  std::vector<std::size_t> unsettled;
  for (std::size_t r = 0; r < first[otherMode(validation, 0)].columns(); ++r) {
    bool agrees = true;
    for (std::size_t k = 0; k + 1 < first.size(); ++k)
      agrees = agrees && halvesCosine(validation, r, otherMode(validation, k)) >= validation.limit;
    if (!agrees) unsettled.push_back(r);
  }
  return unsettled;
}

std::string verdictOf(const Validation& validation) {
  std::string numbers;
  const std::vector<std::size_t> unsettled = unsettledComponents(validation);
  for (const std::size_t r : unsettled)
    numbers += formatted("{}{}",
                         numbers.empty()         ? ""
                         : r == unsettled.back() ? " and "
                                                 : ", ",
                         r + 1);
  if (unsettled.empty())
    return formatted(
        "The model is validated: the halves agree on every component, with cosines of {} or more.",
        validation.limit);
  return formatted(
      "The data does not pin this model down: the halves disagree on component{} {}, with a cosine "
      "below {}. Try a lower rank, or more data.",
      unsettled.size() > 1 ? "s" : "", numbers, validation.limit);
}

Table cosineTable(const ValidationPtr& validation, const Modes& modes) {
  const std::size_t others = modes.size() - 1;
  const auto modeOf = [validation, others](std::size_t row) {
    return otherMode(*validation, row % others);
  };
  Table table{others * validation->halves.at(0)[modeOf(0)].columns()};
  const auto cosines = std::make_shared<std::vector<double>>();
  for (std::size_t row = 0; row < table.rows; ++row)
    cosines->push_back(halvesCosine(*validation, row / others, modeOf(row)));
  table.add({"component", "Component", Column::Type::Count, [others](std::size_t row) {
               return std::floor(static_cast<double>(row) / static_cast<double>(others)) + 1;
             }});
  table.add({"mode", "Mode", Column::Type::Label,
             [=](std::size_t row) { return modes[modeOf(row)].title(modeOf(row)); }});
  table.add({"cosine", "Lowest cosine", Column::Type::Real,
             [cosines](std::size_t row) { return (*cosines)[row]; }});
  table.caption = verdictOf(*validation);
  return table;
}

Table bandTable(const ValidationPtr& validation, const CpPtr& model) {
  struct Place {
    std::size_t mode = 0;
    Index index = 0;
    std::size_t component = 0;
  };
  std::size_t labels = 0;
  for (const Matrix& edge : validation->band[0]) labels += edge.rows();
  const auto of = [validation, labels](const auto& read) {
    return [validation, labels, read](std::size_t row) -> Datum {
      Place place{.component = row / labels};
      for (row %= labels; row >= validation->band[0][place.mode].rows();)
        row -= validation->band[0][place.mode++].rows();
      place.index = static_cast<Index>(row);
      return read(place);
    };
  };
  const auto edge = [&](std::size_t side) {
    return of([validation, side](Place at) {
      return validation->band[side][at.mode](at.index, at.component);
    });
  };
  Table table{labels * model->rank()};
  table.add({"component", "Component", Column::Type::Count,
             of([](Place at) { return static_cast<double>(at.component + 1); })});
  table.add({"mode", "Mode", Column::Type::Label,
             of([model](Place at) { return model->modes[at.mode].title(at.mode); })});
  table.add({"label", "Label", Column::Type::Label,
             of([model](Place at) { return model->modes[at.mode].label(at.index); })});
  table.add({"loading", "Loading", Column::Type::Real,
             of([model](Place at) { return model->factors[at.mode](at.index, at.component); })});
  table.add({"low", "Low", Column::Type::Real, edge(0)});
  table.add({"high", "High", Column::Type::Real, edge(1)});
  table.caption =
      formatted("The middle 95% of the loadings over {} resamples of {}.", validation->resamples,
                model->modes[validation->mode].title(validation->mode));
  return table;
}

}  // namespace fibra
