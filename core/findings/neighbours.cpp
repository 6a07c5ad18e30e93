#include "fibra/findings/neighbours.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/algebra.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

constexpr std::size_t kLabelBlock = 1 << 13;

double dotOfRows(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void toUnitLength(std::span<double> row) {
  const double norm = std::sqrt(dotOfRows(row, row));
  for (double& value : row) value = quotientOrZero(value, norm);
}

/// The rows at unit length, or zero.
Matrix directionsOf(const Scores& scores) {
  Matrix directions = Matrix::uninitialized(scores.rows(), scores.columns());
  parallelBlocks(scores.rows(), kLabelBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t r = 0; r < scores.columns(); ++r) directions(i, r) = scores(i, r);
      toUnitLength(directions.row(i));
    }
  });
  return directions;
}

bool hasDirection(std::span<const double> row) { return dotOfRows(row, row) > 0.5; }

std::pair<Index, double> nearestCentre(const Matrix& centres, std::size_t count,
                                       std::span<const double> row) {
  std::pair<Index, double> best{0, -2};
  for (Index c = 0; c < count; ++c) {
    if (const double cosine = dotOfRows(centres.row(c), row); cosine > best.second)
      best = {c, cosine};
  }
  return best;
}

/// Seeded as k-means++. Gives the centres, and the sum of the cosines to them.
std::pair<Matrix, double> settleCentres(const Matrix& points, std::span<const Index> sample,
                                        std::size_t count, std::uint64_t seed, const Job& job) {
  constexpr int kMostRounds = 100;
  std::mt19937_64 random(seed);
  Matrix centres(count, points.columns());
  std::vector<double> distances(sample.size(), 2);
  for (std::size_t c = 0; c < count; ++c) {
    double left = std::ldexp(static_cast<double>(random()), -64) *
                  std::reduce(distances.begin(), distances.end());
    std::size_t drawn = 0;
    for (; drawn + 1 < sample.size() && left >= distances[drawn]; ++drawn) left -= distances[drawn];
    std::ranges::copy(points.row(sample[drawn]), centres.row(c).begin());
    for (std::size_t k = 0; k < sample.size(); ++k)
      distances[k] =
          std::clamp(1 - dotOfRows(centres.row(c), points.row(sample[k])), 0.0, distances[k]);
  }
  double closeness = -HUGE_VAL;
  for (int round = 0; round < kMostRounds; ++round) {
    job.throwIfStopped();
    Matrix sums(count, points.columns());
    double now = 0;
    for (const Index i : sample) {
      const auto [centre, cosine] = nearestCentre(centres, count, points.row(i));
      addMultiple(sums.row(centre), 1, points.row(i));
      now += cosine;
    }
    if (now - std::exchange(closeness, now) < 1e-6 * static_cast<double>(sample.size())) break;
    for (std::size_t c = 0; c < count; ++c) toUnitLength(sums.row(c));
    centres = std::move(sums);
  }
  return {std::move(centres), closeness};
}

}  // namespace

Table neighbourTable(const Scores& scores, Index label, const AttributeList& attributes,
                     const Job& job) {
  const Mode& mode = scores.model->modes[scores.mode];
  const Matrix directions = directionsOf(scores);
  if (!hasDirection(directions.row(label)))
    throw Error(
        formatted("The model is zero at \"{}\", so it has no neighbours.", mode.label(label)));
  job.throwIfStopped();
  const auto cosines = std::make_shared<std::vector<double>>(scores.rows());
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    (*cosines)[i] = std::clamp(dotOfRows(directions.row(i), directions.row(label)), -1.0, 1.0);
    if (i != label) others.push_back(i);
  }
  Table table = labelTable(scores.model->modes, scores.mode, attributes,
                           std::array<std::string, 1>{"similarity"});
  table.columns.insert(table.columns.begin() + 1,
                       {"similarity", "Similarity", Column::Type::Real,
                        [cosines](std::size_t i) { return (*cosines)[i]; }});
  table.order = {1};
  table.caption =
      formatted("The labels most like {}, by the cosine of their scores.", mode.label(label));
  return selectRows(table, std::move(others));
}

Attribute clusterLabels(const Scores& scores, std::size_t count, std::uint64_t seed,
                        const Job& job) {
  constexpr std::size_t kStarts = 10;
  constexpr std::size_t kSampled = 20'000;
  const Matrix points = directionsOf(scores);
  std::vector<Index> sample;
  for (Index i = 0; i < points.rows(); ++i) {
    if (hasDirection(points.row(i))) sample.push_back(i);
  }
  if (sample.size() < count)
    throw Error(formatted("There are {} labels with scores, too few for {} clusters.",
                          sample.size(), count));
  std::mt19937_64 random(seed);
  for (std::size_t k = 0; k < kSampled && sample.size() > kSampled; ++k)
    std::swap(sample[k], sample[k + random() % (sample.size() - k)]);
  sample.resize(std::min(sample.size(), kSampled));

  std::vector<std::pair<Matrix, double>> starts(kStarts);
  parallelFor(kStarts, [&](std::size_t k) {
    starts[k] = settleCentres(points, sample, count, seed * kStarts + k, job);
  });
  const Matrix& centres =
      std::ranges::max_element(starts, {}, &std::pair<Matrix, double>::second)->first;

  Attribute clusters{"cluster", {}, std::vector<Index>(points.rows(), kNoIndex)};
  parallelBlocks(points.rows(), kLabelBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (hasDirection(points.row(i)))
        clusters.codes[i] = nearestCentre(centres, count, points.row(i)).first;
    }
  });
  std::vector<std::pair<std::size_t, Index>> bySize;
  bySize.reserve(count);
  for (Index c = 0; c < count; ++c) bySize.emplace_back(0, c);
  for (const Index code : clusters.codes) {
    if (code != kNoIndex) ++bySize[code].first;
  }
  std::ranges::sort(bySize, std::greater());
  std::vector<Index> numbers(count);
  for (const auto& [size, c] : bySize) {
    numbers[c] = static_cast<Index>(clusters.levels.size());
    if (size > 0) clusters.levels.push_back(std::to_string(numbers[c] + 1));
  }
  for (Index& code : clusters.codes) code = code == kNoIndex ? code : numbers[code];
  return clusters;
}

Matrix mapOfLabels(const Scores& scores) {
  const Matrix points = directionsOf(scores);
  const auto rank = static_cast<Eigen::Index>(points.columns());
  const Matrix gram = crossProduct(points, points);
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(rank);
  const auto rowOf = [&](std::size_t i) {
    return Eigen::Map<const Eigen::VectorXd>(points.row(i).data(), rank);
  };
  double count = 0;
  for (std::size_t i = 0; i < points.rows(); ++i) {
    sum += rowOf(i);
    count += hasDirection(points.row(i)) ? 1 : 0;
  }
  const Eigen::VectorXd mean = sum / std::max(count, 1.0);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(
      Eigen::Map<const Eigen::MatrixXd>(gram.values().data(), rank, rank) - sum * mean.transpose());
  Matrix map(points.rows(), 2);
  for (Eigen::Index k = 0; k < std::min<Eigen::Index>(rank, 2); ++k) {
    const Eigen::VectorXd axis = axes.eigenvectors().col(rank - 1 - k);
    for (std::size_t i = 0; i < points.rows(); ++i)
      map(i, k) = hasDirection(points.row(i)) ? axis.dot(rowOf(i) - mean) : NAN;
  }
  return map;
}

}  // namespace fibra
