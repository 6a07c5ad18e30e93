#include "fibra/decompose/singular_start.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/decompose/pseudo_inverse.hpp"
#include "fibra/tensor/statistics.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

constexpr double kSampleEntries = 1 << 17;
/// From so many times the mean square, an entry's chance grows with its own square.
constexpr double kLargeSquare = 10;
constexpr std::size_t kBlockEntries = 1 << 16;
constexpr std::size_t kTellingEntries = 1 << 13;
constexpr std::size_t kMostVectors = 64;
/// Further vectors in the subspace, which speed up the last ones that are wanted.
constexpr std::size_t kSpareVectors = 4;
constexpr int kPowerSteps = 4;

double shareOfRange(std::uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-53; }

struct Element {
  std::uint64_t fibre;
  Index row;
  double value;
};

/// Y Yᵀ `basis`, for the matrix Y whose elements these are, by columns.
Matrix timesGram(std::span<const Element> elements, const Matrix& basis) {
  Matrix result(basis.rows(), basis.columns());
  std::vector<double> along(basis.columns());
  for (std::size_t begin = 0, end = 0; begin < elements.size(); begin = end) {
    std::ranges::fill(along, 0);
    for (; end < elements.size() && elements[end].fibre == elements[begin].fibre; ++end)
      addMultiple(along, elements[end].value, basis.row(elements[end].row));
    for (const Element& element : elements.subspan(begin, end - begin))
      addMultiple(result.row(element.row), element.value, along);
  }
  return result;
}

/// A step of subspace iteration from an orthonormal basis, to up to `most` vectors. Turning the
/// image to the Ritz vectors first keeps a weak direction from being lost beside a strong one.
Matrix improved(std::span<const Element> elements, const Matrix& basis, std::size_t most) {
  const Matrix image = timesGram(elements, basis);
  const auto [squares, rotation] = solveEigensystem(crossProduct(basis, image));
  const auto sound = std::ranges::count_if(
      squares, [least = 1e-13 * squares[0]](double square) { return square > least; });
  Matrix kept(rotation.rows(), std::min<std::size_t>(most, sound));
  for (std::size_t s = 0; s < kept.rows(); ++s) {
    for (std::size_t r = 0; r < kept.columns(); ++r) kept(s, r) = rotation(s, r) / squares[r];
  }
  return orthonormalized(product(image, kept));
}

}  // namespace

FibreSample::FibreSample(const SparseTensor& part, const Statistics& whole)
    : part_(part),
      share_(std::min(kSampleEntries / static_cast<double>(whole.entries), 1.0)),
      usualValue_(whole.norm / std::sqrt(whole.entries)) {
  for (std::size_t n = 0; n < part.order(); ++n) indices_.push_back(part.indices(n));
  std::vector<std::vector<std::size_t>> blocks(part.entryCount() / kBlockEntries + 1);
  parallelBlocks(part.entryCount(), kBlockEntries, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      std::uint64_t lowest = UINT64_MAX;
      for (std::size_t n = 0; n < indices_.size(); ++n) lowest = std::min(lowest, fibreOf(e, n));
      if (shareOfRange(lowest) < chanceOf(e)) blocks[begin / kBlockEntries].push_back(e);
    }
  });
  for (const auto& block : blocks) picked_.insert(picked_.end(), block.begin(), block.end());
}

std::uint64_t FibreSample::fibreOf(std::size_t entry, std::size_t mode) const {
  std::uint64_t position = 0;
  for (std::size_t n = 0; n < indices_.size(); ++n)
    position = position * 0x2545f4914f6cdd1dULL + (n == mode ? 0 : indices_[n][entry]);
  return Random(0).bitsAt(position);
}

double FibreSample::chanceOf(std::size_t entry) const {
  const double relative = part_.values()[entry] / usualValue_;
  return std::clamp(share_ * relative * relative / kLargeSquare, share_, 1.0);
}

Coordinates FibreSample::entriesAt(std::span<const std::size_t> entries) const {
  Coordinates found(part_.order());
  for (const std::size_t e : entries)
    found.add(std::span<const Index>(part_.position(e)).first(part_.order()), part_.values()[e]);
  return found;
}

Coordinates FibreSample::tellingEntries() const {
  if (picked_.size() <= kTellingEntries) return entries();
  std::vector<std::size_t> chosen = picked_;
  const auto half = static_cast<std::ptrdiff_t>(kTellingEntries / 2);
  // Equal values are ranked by a hash of the position, so that they do not all lie in one corner.
  std::ranges::partial_sort(chosen, chosen.begin() + half, {}, [&](std::size_t e) {
    return std::pair(-std::abs(part_.values()[e]), fibreOf(e, indices_.size()));
  });
  chosen.resize(half);
  for (std::size_t k = 0; k < kTellingEntries / 2; ++k)
    chosen.push_back(picked_[k * picked_.size() / (kTellingEntries / 2)]);
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return entriesAt(chosen);
}

Matrix FibreSample::leadingVectors(std::size_t mode, std::size_t rank) const {
  std::vector<Element> elements;
  for (const std::size_t e : picked_) {
    const std::uint64_t fibre = fibreOf(e, mode);
    const double chance = chanceOf(e);
    if (shareOfRange(fibre) < chance && part_.values()[e] != 0)
      elements.push_back(
          {fibre, indices_[mode][e], part_.values()[e] / usualValue_ / std::sqrt(chance)});
  }
  if (elements.empty()) return {part_.length(mode), 0};
  std::ranges::sort(elements, {},
                    [](const Element& each) { return std::pair(each.fibre, each.row); });

  // Only the rows that have an element take part.
  std::vector<Index> rows;
  std::vector<Index> placeOf(part_.length(mode), kNoIndex);
  for (Element& element : elements) {
    if (placeOf[element.row] == kNoIndex) {
      placeOf[element.row] = static_cast<Index>(rows.size());
      rows.push_back(element.row);
    }
    element.row = placeOf[element.row];
  }
  const std::size_t wanted = std::min(rank, kMostVectors);
  Matrix basis = orthonormalized(
      randomMatrix(rows.size(), std::min(rows.size(), wanted + kSpareVectors), mode, -1));
  for (int step = 1; step <= kPowerSteps; ++step) {
    StopScope::check();
    basis = improved(elements, basis, step < kPowerSteps ? basis.columns() : wanted);
  }
  Matrix vectors(part_.length(mode), basis.columns());
  for (std::size_t i = 0; i < rows.size(); ++i)
    std::ranges::copy(basis.row(i), vectors.row(rows[i]).begin());
  return vectors;
}

std::vector<Matrix> FibreSample::leadingVectors(const Shape& ranks) const {
  std::vector<Matrix> vectors(ranks.size());
  parallelFor(ranks.size(), [&](std::size_t n) { vectors[n] = leadingVectors(n, ranks[n]); });
  return vectors;
}

void pairVectors(std::vector<Matrix>& vectors, const Coordinates& entries) {
  // The mode with most vectors leads.
  const std::size_t lead =
      std::ranges::max_element(vectors, {}, &Matrix::columns) - vectors.begin();
  const double largest = statisticsOf(entries.values).largestMagnitude();
  const auto energyIn = [&](std::size_t mode) {
    Matrix energy(entries.values.size(), vectors[mode].columns());
    for (std::size_t e = 0; e < energy.rows(); ++e)
      addMultiple(energy.row(e), std::sqrt(quotientOrZero(std::abs(entries.values[e]), largest)),
                  vectors[mode].row(entries.indices[mode][e]));
    multiplyElements(energy, energy);
    return energy;
  };
  const Matrix leading = energyIn(lead);
  for (std::size_t n = 0; n < vectors.size(); ++n) {
    Matrix& own = vectors[n];
    if (n == lead || own.columns() == 0) continue;
    const Matrix meeting = crossProduct(leading, energyIn(n));
    Matrix paired(own.rows(), leading.columns());
    for (std::size_t r = 0; r < paired.columns(); ++r) {
      const std::size_t best = std::ranges::max_element(meeting.row(r)) - meeting.row(r).begin();
      const std::size_t source =
          r < own.columns() && meeting(r, r) > 0.2 * meeting(r, best) ? r : best;
      for (std::size_t i = 0; i < own.rows(); ++i) paired(i, r) = own(i, source);
    }
    own = std::move(paired);
  }
}

Matrix startFromVectors(const Matrix& vectors, std::size_t rank, bool nonNegative, double density,
                        std::uint64_t seed) {
  Matrix factor = randomMatrix(vectors.rows(), rank, seed, nonNegative ? 0 : -1);
  if (vectors.columns() == 0) return factor;
  const std::vector<ColumnMeasure> columns = measureColumns(vectors);
  // In dense data more would bury a weak component. In sparse data the sample has missed many rows.
  const double perturbation = (nonNegative     ? 0.2
                               : density < 0.1 ? 0.02
                                               : 1e-6) /
                              std::sqrt(vectors.rows());
  for (std::size_t i = 0; i < factor.rows(); ++i) {
    for (std::size_t r = 0; r < columns.size(); ++r) {
      const double element = columns[r].lean < 0 ? -vectors(i, r) : vectors(i, r);
      factor(i, r) = perturbation * factor(i, r) + (nonNegative ? std::max(element, 0.0) : element);
    }
  }
  return factor;
}

}  // namespace fibra
