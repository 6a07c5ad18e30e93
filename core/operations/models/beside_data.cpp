#include "fibra/operations/models/beside_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra {
namespace {

/// Over the stored cells, of values that are multiplied by a scale.
struct Squares {
  double residual = 0;  ///< Σ (x − m)²
  double model = 0;     ///< Σ m²
};

Squares storedSquares(const SparseTensor& tensor, const Model& model, double scale,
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
double fitOf(const SparseTensor& tensor, const DataFacts& facts, const Model& model,
             const Job& job) {
  const double scale = unitScale(facts.statistics.norm);
  Squares squares = storedSquares(tensor, model, scale, job);
  if (!facts.absentUnknown && !fillsShape(shapeOf(model.modes), tensor.entryCount())) {
    const double norm = model.norm() * scale;
    squares.residual += std::max(norm * norm - squares.model, 0.0);
  }
  return 1 - std::sqrt(squares.residual) / (facts.statistics.norm * scale);
}

/// With zeros for the labels that it lacks.
ModelPtr along(const Model& model, Modes modes) {
  std::vector<Matrix> factors = model.factors;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const Mode& own = model.modes[n];
    if (labelsDiffer(own, modes[n]))
      factors[n] =
          rowsAlong(factors[n], own, modes[n], Matrix(modes[n].length, factors[n].columns()));
    if (modes[n].name.empty()) modes[n].name = own.name;
    if (!modes[n].labels) modes[n].labels = own.labels;
  }
  return model.withFactors(std::move(modes), std::move(factors));
}

}  // namespace

Item besideData(const Item& model, const Item& data, const Job& job) {
  const ModelPtr given = model.model();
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
  const double fit = fitOf(*tensor, facts, *along(*given, united), job);
  Item result = model;
  result.content = makeModelItem({}, along(*given, tensor->modes())).content;
  result.shape = data.shape;
  result.parent = data.id;
  result.warnings = std::move(warnings);
  std::get<ModelFacts>(result.facts).fitToData =
      std::isfinite(fit) ? std::optional(fit) : std::nullopt;
  if (!result.modelFacts()->fitToData) {
    result.warnings.push_back(formatted(
        "There is no fit to \"{}\": it is all zeros, or a value is not finite.", data.name));
  }
  return result;
}

FittedModel fittedModel(const Item& model, const Item& data) {
  const auto& run = model.modelFacts()->run;
  return {model.model(), run ? findMethod(run->method).loss : &kSquaredError,
          run ? run->absentUnknown : data.dataFacts()->absentUnknown,
          run ? run->lossShape.value_or(0) : 0};
}

Input modelInput() { return {.role = "MODEL", .accepts = Accepts::Model, .kept = Kept::Not}; }

Input dataBesideModel() {
  return {.role = "data",
          .help = "The model's data. Unless set: the data set that it lies beneath in its project.",
          .flag = "data"};
}

const Item* findDataOfModel(const Call& call) {
  if (const Item* given = call.find("data")) return given;
  const Item* parent = call.project ? call.project->find(call.first().parent) : nullptr;
  return parent != nullptr && parent->dataFacts() != nullptr ? parent : nullptr;
}

const Item& dataOfModel(const Call& call) {
  if (const Item* data = findDataOfModel(call)) return *data;
  throw UsageError(
      formatted("\"{}\" does not lie beneath its data in a project. Name that with --data.",
                call.first().name));
}

}  // namespace fibra
