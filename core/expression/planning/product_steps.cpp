#include <algorithm>

#include "fibra/expression/planning/step_maker.hpp"

namespace fibra::expression {
namespace {

constexpr double kMostIndices = std::numeric_limits<Index>::max();

/// The variables of a product X · Y, as `Method` names them.
struct Roles {
  IndexVariables batch;
  IndexVariables inner;
  IndexVariables ofX;
  IndexVariables ofY;

  Roles(const IndexVariables& x, const IndexVariables& y, const IndexVariables& kept)
      : batch(common(common(x, y), kept)),
        inner(without(common(x, y), kept)),
        ofX(without(x, y)),
        ofY(without(y, x)) {}

  IndexVariables rows() const { return joined(batch, ofX); }
  IndexVariables left() const { return joined(rows(), inner); }
  IndexVariables right() const { return joined(joined(batch, inner), ofY); }
  IndexVariables result() const { return joined(rows(), ofY); }
};

std::uint64_t countOf(double count) { return static_cast<std::uint64_t>(std::min(count, 1e18)); }

/// The step that the value has its positions from, which an element-wise one passes on.
Value patternOf(Value value) {
  while (!value.step->inputs.empty() &&
         value.step->inputs[0].step->positions == value.step->positions)
    value.step = StepPtr(value.step->inputs[0].step);
  return value;
}

}  // namespace

bool StepMaker::barsKernels(const std::vector<Value>& inputs) const {
  return knowledge_.careful && !std::ranges::all_of(inputs, [](const Value& input) {
           return input.step->sketch.bounds.finite();
         });
}

std::optional<Value> StepMaker::product(const Goal& goal, const Value& x, const Value& y) {
  const Roles roles(x.variables, y.variables, goal.free);
  if (!x.dense() && !y.dense()) {
    if (roles.ofX.empty() || roles.ofY.empty()) return std::nullopt;
    return sparseBySparse(goal, x, y);
  }
  if (!y.dense() || roles.inner.empty() || roles.result().empty() || barsKernels({x, y}))
    return std::nullopt;
  if (x.dense()) {
    return roles.batch.empty() ? std::optional(denseByDense(goal, x, y)) : std::nullopt;
  }
  if (cellCount(common(x.variables, y.variables)) > kMostIndices ||
      cellCount(roles.ofY) > kMostIndices)
    return std::nullopt;
  return sparseByDense(goal, x, y);
}

Value StepMaker::sparseByDense(const Goal& goal, const Value& x, const Value& y) {
  const Roles roles(x.variables, y.variables, goal.free);
  const double width = cellCount(roles.ofY);
  Step step{.method = Method::SparseByDense,
            .inputs = {arranged(x, roles.left()), arranged(y, roles.right())},
            .variables = roles.result()};
  step.sketch = sketchOfSum(x, step.variables);
  const double rows = step.sketch.entries / width;
  const bool isMatrix = x.variables.size() <= 2 && roles.batch.empty() && roles.inner.size() == 1;
  step.kernel = isMatrix ? (width == 1 ? "SpMV" : "SpMM")
                         : (width == 1 ? "Tensor times vector" : "Tensor times matrix");
  step.sizes = {Kernel::Spmm, countOf(rows), countOf(y.entries() / width), countOf(width),
                countOf(x.entries())};
  step.work = productWork(step.sizes, {}, precision(), rates_.products);
  if (!isMatrix)
    step.hostTime = x.entries() * static_cast<double>(x.variables.size()) * rates_.gatheredInput;
  if (!step.sketch.dense) {
    step.hostTime += step.sketch.entries * rates_.products.sparseEntry;
    step.workBytes = step.sketch.entries * sizeof(Index);
  }
  return finish(std::move(step), goal);
}

Value StepMaker::sparseBySparse(const Goal& goal, const Value& x, const Value& y) {
  const Roles roles(x.variables, y.variables, goal.free);
  Step step{.method = Method::SparseBySparse,
            .inputs = {arranged(x, roles.left()), arranged(y, roles.right())},
            .variables = roles.result()};
  const double terms = joins_.terms(x.indexed(), y.indexed());
  step.sketch = joins_.result(x.indexed(), y.indexed(), step.variables);
  if (const auto entries = knowledge_.store.sampledEntries(goal.key)) {
    const double overlap = std::min(1.0, (*entries + 1) / (step.sketch.entries + 1));
    step.sketch = withEntries(step.sketch, std::min(*entries, cellCount(step.variables)));
    step.sketch.basis = Basis::Sample;
    step.sketch.overlap = overlap;
  } else if (patternOf(x).step->known && patternOf(y).step->known &&
             step.sketch.basis != Basis::Exact && terms > 0) {
    doubts_.push_back({goal.key, patternOf(x), patternOf(y), step.variables, terms});
  }
  const bool matrices =
      x.variables.size() == 2 && y.variables.size() == 2 && step.variables.size() == 2;
  step.kernel = matrices ? "SpGEMM" : "General contraction";
  step.sizes = {Kernel::Spgemm,
                countOf(distinct(x.indexed(), goal.free)),
                countOf(distinct(y.indexed(), x.variables)),
                countOf(distinct(y.indexed(), roles.ofY)),
                countOf(x.entries()),
                countOf(y.entries())};
  step.work = productWork(step.sizes, {terms, step.sketch.entries}, precision(), rates_.products);
  if (!matrices) {
    step.hostTime = x.entries() * rates_.searchedInput + y.entries() * rates_.sortedEntry +
                    step.sketch.entries * rates_.products.sparseEntry;
    step.workBytes = y.entries() * kSortBytes + step.sketch.entries * sizeof(Index);
  }
  return finish(std::move(step), goal);
}

Value StepMaker::denseByDense(const Goal& goal, const Value& x, const Value& y) {
  const Roles roles(x.variables, y.variables, goal.free);
  const bool transposed = x.variables == joined(roles.inner, roles.ofX);
  Step step{.method = Method::DenseByDense,
            .inputs = {transposed ? x : arranged(x, roles.left()), arranged(y, roles.right())},
            .variables = roles.result()};
  step.sketch = denseSketch(step.variables);
  const double rows = cellCount(roles.ofX);
  const double inner = cellCount(roles.inner);
  const double columns = cellCount(roles.ofY);
  step.sizes = transposed && !roles.ofX.empty()
                   ? denseSizes(countOf(inner), countOf(rows), true, countOf(columns))
                   : denseSizes(countOf(rows), countOf(inner), false, countOf(columns));
  step.kernel = nameOf(step.sizes.kernel);
  step.work = productWork(step.sizes, {}, precision(), rates_.products);
  return finish(std::move(step), goal);
}

std::optional<Value> StepMaker::sampled(const Goal& goal, const Value& mask, const Value& x,
                                        const Value& y) {
  if (!x.dense() || !y.dense() || barsKernels({mask, x, y})) return std::nullopt;
  const IndexVariable inner = without(x.variables, mask.variables)[0];
  const double rows = mask.variables[0]->length;
  const ProductSizes sizes{Kernel::Sddmm, countOf(rows), inner->length, mask.variables[1]->length,
                           countOf(mask.entries())};
  return finish({.method = Method::Sampled,
                 .kernel = "SDDMM",
                 .inputs = {mask, arranged(x, {mask.variables[0], inner}),
                            arranged(y, {mask.variables[1], inner})},
                 .variables = mask.variables,
                 .sketch = mask.step->sketch,
                 .positions = mask.step->positions,
                 .sizes = sizes,
                 .work = productWork(sizes, {}, precision(), rates_.products),
                 .workBytes = rows * sizeof(std::uint64_t)},
                goal);
}

std::optional<Value> StepMaker::masked(const Goal& goal, const Value& mask, const Value& x,
                                       const Value& y) {
  Roles roles(x.variables, y.variables, mask.variables);
  if (x.dense() || y.dense() || roles.inner.empty() || roles.ofX.empty() || roles.ofY.empty() ||
      roles.result().size() != mask.variables.size() || !covers(mask.variables, roles.result()) ||
      barsKernels({mask, x, y})) {
    return std::nullopt;
  }
  for (IndexVariables* variables : {&roles.batch, &roles.ofX, &roles.ofY})
    *variables = common(mask.variables, *variables);
  const IndexVariables rowsOfY = joined(roles.batch, roles.ofY);
  const Value ordered = arranged(mask, roles.result());
  Step step{
      .method = Method::Masked,
      .kernel = "Masked SpGEMM",
      .inputs = {ordered, arranged(x, roles.left()), arranged(y, joined(rowsOfY, roles.inner))},
      .variables = ordered.variables,
      .sketch = ordered.step->sketch,
      .positions = ordered.step->positions};
  step.sizes = {Kernel::Spgemm,
                countOf(distinct(x.indexed(), mask.variables)),
                countOf(distinct(y.indexed(), roles.inner)),
                countOf(distinct(y.indexed(), rowsOfY)),
                countOf(x.entries()),
                countOf(y.entries())};
  step.work = maskedWork(step.sizes, mask.entries(), joins_.terms(mask.indexed(), y.indexed()),
                         precision(), rates_.products);
  if (x.variables.size() + y.variables.size() > 4) {
    step.hostTime = (2 * mask.entries() + x.entries()) * rates_.searchedInput +
                    y.entries() * rates_.sortedEntry;
    step.workBytes = (mask.entries() + x.entries() + y.entries()) * kSortBytes;
  }
  return finish(std::move(step), goal);
}

std::optional<Value> StepMaker::mttkrp(const Goal& goal, const Value& tensor,
                                       const std::vector<Value>& factors) {
  const IndexVariables row = common(goal.free, tensor.variables);
  const IndexVariables rank = without(goal.free, row);
  const std::size_t order = tensor.variables.size();
  if (order < 3 || order > kMaxCpOrder || row.size() != 1 || rank.size() != 1 ||
      factors.size() + 1 != order || barsKernels({tensor}) || barsKernels(factors)) {
    return std::nullopt;
  }
  Step step{.method = Method::Mttkrp,
            .kernel = "MTTKRP",
            .inputs = {tensor},
            .variables = joined(row, rank)};
  for (const IndexVariable& mode : without(tensor.variables, row)) {
    const auto factor = std::ranges::find_if(factors, [&](const Value& one) {
      return one.dense() && one.variables.size() == 2 && covers(one.variables, {mode, rank[0]});
    });
    if (factor == factors.end()) return std::nullopt;
    step.inputs.push_back(arranged(*factor, {mode, rank[0]}));
  }
  step.sketch = sketchOfSum(tensor, step.variables);
  if (!step.sketch.dense) return std::nullopt;
  step.work = mttkrpWork(lengthsOf(tensor.variables), tensor.entries(), rank[0]->length,
                         precision(), rates_.products);
  if (row[0] != tensor.variables[0]) {
    step.work->cpuSeconds += tensor.entries() * rates_.transposedEntry * 1e-9;
    step.workBytes = storageBytes(tensor.entries(), order, false);
  }
  return finish(std::move(step), goal);
}

}  // namespace fibra::expression
