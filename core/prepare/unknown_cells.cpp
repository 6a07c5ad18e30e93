#include "fibra/prepare/unknown_cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::prepare {
namespace {

/// Of the O–H stretch: 3,600 a centimetre, here a nanometre.
constexpr double kRamanShift = 3600e-7;

/// Empty unless all labels are numbers from the far ultraviolet to the near infrared.
std::vector<double> wavelengthsOf(const Mode& mode) {
  std::vector<double> lengths;
  for (Index i = 0; mode.labels && i < mode.length; ++i) {
    if (lengths.emplace_back(table::plainNumber(mode.label(i)).value_or(0)) < 100 ||
        lengths.back() > 2500)
      return {};
  }
  return lengths;
}

}  // namespace

SparseTensor withUnknownCells(const SparseTensor& tensor, const CellTest& test, const Job& job) {
  const bool zerosPass = !test.readsLabels && test.holds({}, 0);
  const SparseTensor known = zerosPass ? tensor : withEveryCell(tensor);
  Coordinates kept = entriesWhere(
      known, [&](std::size_t e) { return !test.holds(known.position(e), known.values()[e]); });
  if (kept.values.empty()) throw Error("That would make every cell unknown.");
  if (kept.values.size() == known.entryCount() && (known.isFull() || known.absentUnknown()))
    throw Error("That holds for no known cell.");
  return SparseTensor(known.modes(), std::move(kept), job).withAbsentUnknown();
}

CellTest scatterBands(const Modes& modes, std::size_t emission, std::size_t excitation,
                      double width) {
  if (emission == excitation) throw Error("Emission and excitation must be two modes.");
  for (const std::size_t n : {emission, excitation}) {
    if (wavelengthsOf(modes[n]).empty())
      throw Error(formatted("The labels of {} are not wavelengths in nm, from 100 to 2,500.",
                            modes[n].title(n)));
  }
  return {
      [=, emitted = wavelengthsOf(modes[emission]), exciting = wavelengthsOf(modes[excitation])](
          std::span<const Index> cell, double /*value*/) {
        const double rayleigh = exciting[cell[excitation]];
        const double raman = 1 / (1 / rayleigh - kRamanShift);
        return std::ranges::any_of(
            std::array{rayleigh, 2 * rayleigh, raman, 2 * raman},
            [&](double band) { return std::abs(emitted[cell[emission]] - band) <= width; });
      },
      true};
}

std::array<std::size_t, 2> findLightModes(const Modes& modes) {
  std::vector<std::tuple<int, double, std::size_t>> found;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const std::vector<double> lengths = wavelengthsOf(modes[n]);
    const std::string start = lowerCase(modes[n].name.substr(0, 2));
    if (!lengths.empty() && modes[n].kind != LabelKind::Category)
      found.emplace_back(start == "em"   ? 1
                         : start == "ex" ? -1
                                         : 0,
                         std::reduce(lengths.begin(), lengths.end()) / modes[n].length, n);
  }
  std::ranges::sort(found);
  if (found.size() < 2 ||
      (found.size() > 2 && (std::get<0>(found.back()) != 1 || std::get<0>(found.front()) != -1)))
    throw Error(
        "The data has no clear pair of modes whose labels are wavelengths in nm. Name those of "
        "emission and excitation.");
  return {std::get<2>(found.back()), std::get<2>(found.front())};
}

}  // namespace fibra::prepare
