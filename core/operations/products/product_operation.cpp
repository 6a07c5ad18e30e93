#include "fibra/operations/products/product_operation.hpp"

#include <algorithm>
#include <limits>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/multiply/matching.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/multiply/result_size.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/cluster/processes.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra {
namespace {

enum class ProductKind { Multiply, Sddmm };

/// A product whose arguments and shapes have been checked.
struct Request {
  Arguments arguments;
  MultiplyOptions options;
  std::vector<Operand> operands;  ///< Matched by label.
  std::vector<std::string> warnings;
  /// An operand whose unknown cells are now NaN, which reaches the sums that hold them.
  std::optional<std::string> unknownOperand;
  std::vector<OperandSize> sizes;
  ProductOutline outline;
};

OperandSize sizeOfOperand(const Operand& operand) {
  if (const auto* random = std::get_if<RandomOperand>(&operand)) {
    return {{random->rows, random->columns}, std::uint64_t{random->rows} * random->columns};
  }
  const Item& item = std::get<Item>(operand);
  return {item.shape, item.dataFacts()->statistics.entries};
}

OperandModes modesOfOperand(const Operand& operand) {
  const Shape shape = sizeOfOperand(operand).shape;
  const auto* item = std::get_if<Item>(&operand);
  if (item == nullptr) return {{}, unlabelledModes(shape)};
  return {'"' + item->name + '"', item->modes()};
}

/// Loads only the operands that it must change.
void matchOperands(ProductKind kind, std::span<const Operand> given, Request& request,
                   const Job& job) {
  std::vector<OperandModes> wanted(given.size());
  std::ranges::transform(given, wanted.begin(), modesOfOperand);
  const std::vector<OperandModes> before = wanted;
  request.warnings = matchLabels(wanted, request.options);
  request.operands.assign(given.begin(), given.end());
  for (std::size_t n = 0; n < given.size(); ++n) {
    Item* item = std::get_if<Item>(&request.operands[n]);
    if (item == nullptr) continue;
    *item = withAbsentAsAsked(*item, request.arguments, job);
    if (!std::ranges::equal(before[n].modes, wanted[n].modes, std::not_fn(labelsDiffer))) {
      *item = withTensor(*item, std::make_shared<const SparseTensor>(
                                    alongModes(*item->tensor(job), wanted[n].modes, job)));
    }
    const bool samples = kind == ProductKind::Sddmm && n == 0;
    if (!item->hasUnknownCells() || samples) continue;
    const bool passesOn = kind == ProductKind::Multiply && processesOf(request.arguments) == 0;
    const std::optional<Item> filled = passesOn ? withNanForUnknown(*item, job) : std::nullopt;
    if (!filled) refuseUnknownCells(wanted[n].name);
    *item = *filled;
    request.unknownOperand = wanted[n].name;
  }
  if (!request.unknownOperand) return;
  // A zero times an unknown cell is zero, and a stored one must not make it NaN.
  for (std::size_t n = 0; n < given.size(); ++n) {
    Item* item = std::get_if<Item>(&request.operands[n]);
    if (item == nullptr || item->shape.size() > 2 || item->dataFacts()->statistics.nonFinite > 0)
      continue;
    const TensorPtr tensor = item->tensor(job);
    if (std::ranges::count(tensor->values(), 0) == 0) continue;
    *item = withTensor(*item, keepEntries(tensor->withAbsentUnknown(false),
                                          [&](std::size_t e) { return tensor->values()[e] != 0; }));
  }
}

Request checked(ProductKind kind, const Call& call, const Job& job) {
  Request request;
  const Arguments& arguments = request.arguments = call.arguments;
  request.options = {
      .transposeA = argument<bool>(arguments, "transpose-a").value_or(false),
      .transposeB = argument<bool>(arguments, "transpose-b").value_or(false),
      .setup = {precisionOf(arguments), argument<std::int64_t>(arguments, "memory-limit")}};
  if (const auto mode = argument<std::int64_t>(arguments, "mode")) request.options.mode = *mode - 1;
  matchOperands(kind, call.operands(), request, job);
  auto& sizes = request.sizes;
  std::ranges::transform(request.operands, std::back_inserter(sizes), sizeOfOperand);
  request.outline = kind == ProductKind::Multiply
                        ? outlineMultiply(sizes[0], sizes[1], request.options)
                        : outlineSddmm(sizes[0], sizes[1], sizes[2]);
  // The absent cells of a sparse result cannot be some zero and some unknown.
  if (request.unknownOperand && !request.outline.dense) refuseUnknownCells(*request.unknownOperand);
  if (kind == ProductKind::Sddmm) checkRoomToFill({sizes[1], sizes[2]});
  return request;
}

/// Nothing if it takes a pass over the data to count them.
std::optional<std::uint64_t> knownEntries(const Request& request) {
  if (request.outline.dense) return cellsOf(request.outline.shape);
  if (request.outline.sizes.kernel == Kernel::Sddmm) return request.sizes[0].entries;
  return std::nullopt;
}

Placement placeInShares(const Request& request, std::uint64_t entries, const Devices& devices) {
  const OperandSize& a = request.sizes[0];
  const OperandSize& b = request.sizes[1];
  const char* refused = a.shape.size() != 2                 ? "A is not a matrix"
                        : a.dense()                         ? "A is dense"
                        : b.shape.size() == 1 && !b.dense() ? "B is a sparse vector"
                        : request.options.mode == 0U        ? "this product is along mode 1"
                                                            : nullptr;
  if (refused != nullptr) {
    throw Error(formatted(
        "Several processes multiply a sparse matrix, or its transpose, by a matrix or a dense "
        "vector, but {}. Run it in one process.",
        refused));
  }
  constexpr std::uint64_t kMost = std::uint64_t{1} << 56;
  // The processes weigh their own parts, but must be able to count the bytes.
  if (resultBytes(request.outline, entries) > kMost)
    checkRoom(request.outline, entries, roomFor(*devices.cpu(), {}));
  const std::uint64_t bytes =
      resultBytes(request.outline, entries) + compressedBytes(0, a.entries) +
      std::min(b.entries, kMost) * (sizeof(double) + (b.dense() ? 0 : sizeof(Index)));
  return placeOnProcesses(request.arguments, devices, bytes);
}

/// Loads the operands of an SpGEMM, whose sizes say little of its terms.
Work workOf(const Request& request, const Devices& devices, const Job& job) {
  const std::vector<Operand>& operands = request.operands;
  const ProductOutline& outline = request.outline;
  SpgemmCounts counts;
  if (outline.sizes.kernel == Kernel::Spgemm) {
    counts = estimateSpgemm(*devices.cpu(), *std::get<Item>(operands[0]).tensor(job),
                            *std::get<Item>(operands[1]).tensor(job), request.options, job);
  }
  return productWork(outline.sizes, counts, request.options.setup.precision);
}

Placement placeProduct(const Request& request, std::uint64_t entries, const Devices& devices,
                       const std::function<Work()>& work) {
  if (processesOf(request.arguments) > 0) return placeInShares(request, entries, devices);
  const auto planOn = [&](const Backend& backend) {
    checkRoom(request.outline, entries, roomFor(backend, request.options.setup));
    MemoryPlan plan = multiplierOf(backend).plan(request.outline.sizes, request.options.setup);
    if (backend.kind() == DeviceKind::Gpu) return plan;
    // The CPU's memory holds the result too, of which its plan has the dense values at most.
    const std::uint64_t result = resultBytes(request.outline, entries);
    plan.bytes = copyBytes(request.outline, entries) +
                 (request.outline.sizes.kernel == Kernel::Spgemm ? plan.bytes + result
                                                                 : std::max(plan.bytes, result));
    return plan;
  };
  return place(request.arguments, devices, planOn, work);
}

/// Values that are too large show in the result. Those that are too small would quietly give zeros.
void warnOfOperands(const Request& request, std::vector<std::string>& warnings) {
  warnings.insert(warnings.end(), request.warnings.begin(), request.warnings.end());
  constexpr double kSmallest = std::numeric_limits<float>::min();
  if (request.options.setup.precision == Precision::Float64) return;
  double product = 1;
  bool vanishes = false;
  for (const Operand& operand : request.operands) {
    const auto* item = std::get_if<Item>(&operand);
    const double largest = item != nullptr ? item->dataFacts()->statistics.largestMagnitude() : 1;
    if (largest == 0) return;
    product *= largest;
    vanishes = vanishes || largest < kSmallest;
  }
  if (vanishes || product < kSmallest) {
    warnings.emplace_back(
        "The values are too small for single precision. Compute in double precision.");
  }
}

void warnOfResult(const Item& result, std::span<const Operand> operands,
                  std::vector<std::string>& warnings) {
  const auto nonFinite = [](const Operand& operand) {
    const Item* item = std::get_if<Item>(&operand);
    return item != nullptr ? item->dataFacts()->statistics.nonFinite : 0;
  };
  if (nonFinite(result) == 0) return;
  warnings.push_back(formatted(
      "{} NaN or infinite. {}",
      formatCount(nonFinite(result), "value of the result is", "values of the result are"),
      std::ranges::any_of(operands, nonFinite)
          ? "The operands hold such values too."
          : "A value overflowed the range of this precision."));
}

void markUnknownCells(Item& result, const std::string& operand,
                      std::vector<std::string>& warnings) {
  result = withUnknownForNan(result);
  const std::uint64_t known = result.dataFacts()->statistics.entries;
  if (known == 0) refuseUnknownCells(operand);
  if (!result.hasUnknownCells()) return;
  warnings.push_back(formatted("{} unknown, from the unknown cells of {}.",
                               formatCount(cellsOf(result.shape) - known, "cell of the result is",
                                           "cells of the result are"),
                               operand));
}

std::string nameOfResult(const Request& request, std::span<const OperandName> items) {
  if (items.size() == 3) return items[0].name + ", sampled product";
  const auto& [transposeA, transposeB, mode, setup, holder] = request.options;
  return formatted("{}{} times {}{}{}", items[0].name, transposeA ? " transposed" : "",
                   items[1].name, transposeB ? " transposed" : "",
                   mode ? formatted(", mode {}", *mode + 1) : "");
}

Item computeHere(const Request& request, std::span<const Operand> operands, const Backend& backend,
                 const Job& job) {
  std::vector<TensorPtr> tensors;
  for (const Operand& operand : operands) tensors.push_back(std::get<Item>(operand).tensor());
  const ProductResult product =
      tensors.size() == 2
          ? multiply(backend, *tensors[0], *tensors[1], request.options, job)
          : sddmm(backend, *tensors[0], *tensors[1], *tensors[2], request.options.setup, job);
  const TraceScope scope(job.trace,
                         {.name = "Sum up result", .bytes = product.tensor->values().size_bytes()});
  Item result = makeDataItem("", product.tensor, {.format = "product"});
  result.record.product = product.run;
  return result;
}

/// Nothing where counting would load what several processes are there to share.
std::optional<std::uint64_t> countEntries(Request& request, const Context& context) {
  if (knownEntries(request) || processesOf(request.arguments) > 0) return knownEntries(request);
  ProductOutline& outline = request.outline;
  const TensorPtr a = std::get<Item>(request.operands[0]).tensor();
  if (outline.sizes.kernel != Kernel::Spgemm) {
    outline.sizes.rows = countFibres(*a, outline.summedOfA, context.job);
    return outline.sizes.rows * outline.sizes.columns;
  }
  MultiplyOptions unlimited = request.options;
  unlimited.setup = {};
  return countProduct(*context.devices.cpu(), *a, *std::get<Item>(request.operands[1]).tensor(),
                      unlimited, context.job);
}

Estimate estimateProduct(ProductKind kind, const Call& call, const Context& context) {
  const Request asRun = checked(kind, call, context.job);
  Request request = asRun;
  const std::optional<std::uint64_t> entries = countEntries(request, context);
  Placement placement = placeProduct(request, entries.value_or(0), context.devices,
                                     [&] { return workOf(asRun, context.devices, context.job); });
  warnOfOperands(request, placement.warnings);
  if (request.unknownOperand) {
    placement.warnings.push_back(*request.unknownOperand +
                                 " has unknown cells, and the sums that hold one will be unknown.");
  }
  const ProductOutline& outline = request.outline;
  return {placement,
          outline.shape,
          outline.dense,
          entries,
          resultBytes(outline, entries.value_or(0)),
          outline.kernel,
          outline.reason,
          outline.sizes.kernel};
}

Outcome runProduct(ProductKind kind, const Call& call, const Context& context) {
  const Job& job = context.job;
  const Request request = checked(kind, call, job);
  const bool inShares = processesOf(request.arguments) > 0;
  Placement placement = placeProduct(request, knownEntries(request).value_or(0), context.devices,
                                     [&] { return workOf(request, context.devices, job); });
  std::vector<std::string>& warnings = placement.warnings;
  warnOfOperands(request, warnings);

  std::vector<Operand> ready = request.operands;
  for (std::size_t n = 0; !inShares && n < ready.size(); ++n)
    std::get<Item>(ready[n] = itemOf(ready[n])).tensor(job);
  Profiler profiler(job);
  Item result;
  if (inShares) {
    result = runOnProcesses(call, ready, nullptr, context, profiler.job());
    placement.device = result.record.product.value().device;
    placement.reason = result.record.profile.value().deviceReason;
  } else {
    runPlaced(placement, [&](const Backend& backend) {
      result = computeHere(request, ready, backend, profiler.job());
    });
  }
  if (request.unknownOperand) markUnknownCells(result, *request.unknownOperand, warnings);
  result.name = nameOfResult(request, call.recipe().operands);
  warnOfResult(result, ready, warnings);
  result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  recordRun(result, profiler, placement.device, placement.reason);
  return {{result}};
}

Operation productOperation(ProductKind kind, const char* key, const char* help,
                           std::vector<Input> inputs) {
  for (Input& input : inputs) input.kept = Kept::AsOperand;
  const auto title = [](const Call& call) {
    for (const Given& given : call.inputs) {
      if (const auto* item = std::get_if<Item>(&given.operand)) return "Multiply " + item->name;
    }
    return std::string("Multiply");
  };
  return {.key = key,
          .title = "Multiply",
          .help = help,
          .made = "computed",
          .inputs = std::move(inputs),
          .yield = Yield::Data,
          .takesNonFinite = true,
          .comparable = true,
          .jobTitle = title,
          .estimate = std::bind_front(estimateProduct, kind),
          .run = std::bind_front(runProduct, kind)};
}

}  // namespace

Operation multiplyOperation() {
  Operation multiply =
      productOperation(ProductKind::Multiply, "multiply",
                       "Multiply two matrices, or a tensor by a matrix or a vector.",
                       {{"A", "A matrix, a vector or a tensor."}, {"B", "A matrix or a vector."}});
  multiply.parameters = [](const Arguments& arguments) {
    return withClusterParameters(
        withDeviceParameters({
            {.name = "transpose-a",
             .type = ParameterType::Flag,
             .label = "Transpose A",
             .help = "Use the transpose of the matrix A.",
             .defaultValue = false},
            {.name = "transpose-b",
             .type = ParameterType::Flag,
             .label = "Transpose B",
             .help = "Use the transpose of the matrix B.",
             .defaultValue = false},
            {.name = "mode",
             .type = ParameterType::Integer,
             .label = "Along mode",
             .help = "The mode of A, from 1, that the rows of B run along. Unless set: the last.",
             .minimum = 1,
             .maximum = kMaxOrder},
            absentParameter(),
        }),
        arguments, true);
  };
  return multiply;
}

Operation sddmmOperation() {
  Operation sddmm = productOperation(
      ProductKind::Sddmm, "sddmm",
      "Multiply each entry (i, j) of S by the dot product of row i of X and row j of Y.",
      {{"S", "A sparse matrix."},
       {"X", "A row for each row of S."},
       {"Y", "A row for each column of S."}});
  sddmm.parameters = [](const Arguments&) { return withDeviceParameters({absentParameter()}); };
  return sddmm;
}

}  // namespace fibra
