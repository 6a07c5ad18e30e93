#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/read_operation.hpp"

namespace fibra {
namespace {

/// Over the stored cells, of values that are multiplied by a scale.
struct Squares {
  double residual = 0;  ///< Σ (x − m)²
  double model = 0;     ///< Σ m²
};

Squares storedSquares(const SparseTensor& tensor, const CpModel& model, double scale,
                      const Job& job) {
  constexpr std::size_t kBlock = 1 << 12;
  const Shape shape = tensor.shape();
  const bool full = tensor.isFull();
  std::vector<Squares> blocks(tensor.entryCount() / kBlock + 1);
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    job.throwIfStopped();
    Squares sums;
    std::array<Index, kMaxOrder> position{};
    for (std::size_t e = begin; e < end; ++e) {
      for (std::size_t rest = e, n = shape.size(); n-- > 0; rest /= shape[n])
        position[n] = full ? static_cast<Index>(rest % shape[n]) : tensor.indices(n)[e];
      const double fitted = model.valueAt(position) * scale;
      const double residual = tensor.values()[e] * scale - fitted;
      sums.residual += residual * residual;
      sums.model += fitted * fitted;
    }
    blocks[begin / kBlock] = sums;
  });
  Squares total;
  for (const Squares& block : blocks) {
    total.residual += block.residual;
    total.model += block.model;
  }
  return total;
}

/// 1 − ‖X − M‖ / ‖X‖. Where the absent cells are zeros, they add ‖M‖² less its stored part.
double fitOf(const SparseTensor& tensor, const DataFacts& facts, const CpModel& model,
             const Job& job) {
  const double scale = unitScale(facts.statistics.norm);
  Squares squares = storedSquares(tensor, model, scale, job);
  if (!facts.absentUnknown && !tensor.isFull()) {
    const double norm = totalsOf(model).norm * scale;
    squares.residual += std::max(norm * norm - squares.model, 0.0);
  }
  return 1 - std::sqrt(squares.residual) / (facts.statistics.norm * scale);
}

}  // namespace

Item besideData(const Item& model, const Item& data, const Job& job) {
  CpModel labelled = *model.model();
  const TensorPtr tensor = data.tensor();
  if (model.shape != data.shape) {
    throw Error(formatted(
        "The model \"{}\" is of {}, but \"{}\" is {}. Choose the data that it was fitted to.",
        model.name, formatShape(model.shape), data.name, formatShape(data.shape)));
  }
  std::vector<std::string> warnings = model.warnings;
  for (std::size_t n = 0; n < tensor->order(); ++n) {
    const Mode& given = tensor->modes()[n];
    Mode& own = labelled.modes[n];
    if (own.labels && given.labels && *own.labels != *given.labels) {
      const auto [was, is] = std::ranges::mismatch(*own.labels, *given.labels);
      warnings.push_back(
          formatted("The model's labels of {} differ from the data's, first \"{}\" for \"{}\". It "
                    "now has the "
                    "data's, by position.",
                    given.title(n), *was, *is));
    }
    if (given.labels) own.labels = given.labels;
    if (!given.name.empty()) own.name = given.name;
  }

  job.report({.activity = "Measuring the fit"});
  DataFacts facts = *data.dataFacts();
  if (const auto& run = model.modelFacts()->run) facts.absentUnknown |= run->absentUnknown;
  const double fit = fitOf(*tensor, facts, labelled, job);
  Item result = model;
  result.content = makeModelItem({}, std::make_shared<const CpModel>(std::move(labelled))).content;
  result.parent = data.id;
  result.warnings = std::move(warnings);
  result.fitToData = std::isfinite(fit) ? std::optional(fit) : std::nullopt;
  if (!result.fitToData) {
    result.warnings.push_back(formatted(
        "There is no fit to \"{}\": it is all zeros, or a value is not finite.", data.name));
  }
  return result;
}

}  // namespace fibra
