#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/tensor/alignment.hpp"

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
  if (!facts.absentUnknown && !fillsShape(shapeOf(model.modes), tensor.entryCount())) {
    const double norm = totalsOf(model).norm * scale;
    squares.residual += std::max(norm * norm - squares.model, 0.0);
  }
  return 1 - std::sqrt(squares.residual) / (facts.statistics.norm * scale);
}

/// With zeros for the labels that it lacks.
CpModel along(CpModel model, const Modes& modes) {
  for (std::size_t n = 0; n < modes.size(); ++n) {
    Mode& own = model.modes[n];
    if (labelsDiffer(own, modes[n])) {
      model.factors[n] =
          rowsAlong(model.factors[n], own, modes[n], Matrix(modes[n].length, model.rank()));
    }
    own = {modes[n].length, modes[n].name.empty() ? own.name : modes[n].name,
           modes[n].labels ? modes[n].labels : own.labels};
  }
  return model;
}

}  // namespace

Item besideData(const Item& model, const Item& data, const Job& job) {
  const CpPtr given = model.model();
  const TensorPtr tensor = data.tensor();
  const auto meet = [](const Mode& a, const Mode& b) {
    return a.length == b.length || labelsDiffer(a, b);
  };
  if (!std::ranges::equal(given->modes, tensor->modes(), meet)) {
    throw Error(formatted(
        "The model \"{}\" is of {}, but \"{}\" is {}. Choose the data that it was fitted to.",
        model.name, formatShape(model.shape), data.name, formatShape(data.shape)));
  }
  std::vector<std::string> warnings = model.warnings;
  // The data's indices keep their places among these, and the model's other rows follow them.
  Modes united = tensor->modes();
  for (std::size_t n = 0; n < united.size(); ++n) {
    if (!labelsDiffer(united[n], given->modes[n])) continue;
    checkLabels({united[n], '"' + data.name + '"'}, {given->modes[n], '"' + model.name + '"'},
                warnings);
    united[n] = unitedMode(united[n], given->modes[n]);
  }

  job.report({.activity = "Measuring the fit"});
  DataFacts facts = *data.dataFacts();
  if (const auto& run = model.modelFacts()->run) facts.absentUnknown |= run->absentUnknown;
  const double fit = fitOf(*tensor, facts, along(*given, united), job);
  CpModel labelled = along(*given, tensor->modes());
  Item result = model;
  result.content = makeModelItem({}, std::make_shared<const CpModel>(std::move(labelled))).content;
  result.shape = data.shape;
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
