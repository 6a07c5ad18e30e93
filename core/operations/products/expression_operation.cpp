#include "fibra/operations/products/expression_operation.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/expression/language/syntax.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/devices/device_choice.hpp"
#include "fibra/operations/devices/placement.hpp"

namespace fibra {
namespace {

using expression::Lineage;
using expression::Program;
using expression::Source;

Source sourceOf(const Operand& operand, const Arguments& arguments, const Job& job) {
  if (const auto* random = std::get_if<RandomOperand>(&operand)) {
    return expression::Generated{{random->rows, random->columns},
                                 [copy = *random] { return itemOf(copy).tensor(); }};
  }
  const Item& item = std::get<Item>(operand);
  if (item.dataFacts() != nullptr) return withAbsentAsAsked(item, arguments, job).tensor();
  if (item.isTucker()) return item.tuckerModel();
  return item.model();
}

/// A text with the operands that it names, in the order that it first does.
struct Bound {
  Program program;
  std::vector<NamedOperand> operands;
};

/// Without a lineage it is only checked.
Bound bound(const std::string& text, std::span<const NamedOperand> given,
            const Arguments& arguments, Lineage* lineage, const Job& job) {
  const StopScope stoppable(job.stop);
  std::vector<NamedOperand> all(given.begin(), given.end());
  const auto tokens =
      expression::tokenize(std::string_view(text).substr(0, expression::kMostBytes));
  for (const expression::Token& token : tokens) {
    if (token.kind != expression::TokenKind::Name ||
        std::ranges::count(all, token.text, &NamedOperand::name) > 0) {
      continue;
    }
    try {
      if (const auto random = parseRandomOperand(token.text)) all.push_back({token.text, *random});
    } catch (const UsageError& error) {
      throw expression::ExpressionError(text, token.place, error.what());
    }
  }
  std::vector<expression::NamedSource> sources;
  sources.reserve(all.size());
  for (const NamedOperand& named : all)
    sources.push_back({named.name, [&] { return sourceOf(named.operand, arguments, job); }});
  const bool optimize = lineage != nullptr && !argument<bool>(arguments, "no-optimize").value();
  Bound result{makeProgram(text, sources, optimize, lineage ? &lineage->store() : nullptr), {}};
  for (const std::size_t place : result.program.sources) result.operands.push_back(all[place]);
  return result;
}

/// The back ends that the device argument allows. The warnings must outlive the options.
expression::Options optionsOf(const Arguments& arguments, const Devices& devices,
                              std::vector<std::string>& warnings) {
  const std::optional device = argument<std::string>(arguments, "device");
  expression::Options options{
      .cpu = devices.cpu(),
      .onlyGpu = device == "gpu",
      .setup = {precisionOf(arguments), argument<std::int64_t>(arguments, "memory-limit")}};
  if (options.onlyGpu) {
    options.gpu = requireGpu(devices);
    for (const Card& card : devices.knownCards()) options.card = card;
  } else if (device == "auto") {
    options.chooseDevice = [&, limit = options.setup.memoryLimit](std::span<const Work> products) {
      return chooseDevice(devices, products, limit, warnings);
    };
  }
  return options;
}

void explainDevice(const expression::Options& options, ExpressionRun& run,
                   std::vector<std::string>& warnings) {
  if (!options.chooseDevice) run.deviceReason.text = kAskedFor;
  const bool computes = run.steps.back().origin == PlanStep::Origin::Computed;
  if (options.onlyGpu && computes && !run.usesGpu() && run.refusal.empty()) {
    warnings.emplace_back(
        "No step runs on the GPU. It computes products, and element-wise steps and sums run on "
        "the CPU.");
  }
}

void warnOfValues(const Item& result, std::vector<std::string>& warnings) {
  const std::uint64_t count = result.dataFacts()->statistics.nonFinite;
  if (count == 0) return;
  warnings.push_back(formatted(
      "{} NaN or infinite. That comes of a division by zero, a root or logarithm of a negative "
      "number, an overflow, or such a value in an operand.",
      result.expression->isNumber()
          ? "The result is"
          : formatCount(count, "value of the result is", "values of the result are")));
}

Recipe recipeFor(const std::string& text, const Arguments& arguments,
                 std::span<const NamedOperand> operands) {
  Recipe recipe{"eval", text, arguments};
  for (const auto& [name, operand] : operands) {
    const auto* item = std::get_if<Item>(&operand);
    recipe.operands.push_back(item != nullptr
                                  ? OperandName{item->id, item->name}
                                  : OperandName{kNoItem, std::get<RandomOperand>(operand).name()});
    recipe.lists["names"].push_back(name);
  }
  return recipe;
}

ItemId parentAmong(std::span<const NamedOperand> operands) {
  ItemId ofModel = kNoItem;
  for (const NamedOperand& named : operands) {
    const auto* item = std::get_if<Item>(&named.operand);
    if (item == nullptr || item->id == kNoItem) continue;
    if (item->dataFacts() != nullptr) return item->id;
    if (ofModel == kNoItem) ofModel = item->parent;
  }
  return ofModel;
}

}  // namespace

std::vector<NamedOperand> namedOperandsIn(const Project& project) {
  std::vector<NamedOperand> operands;
  for (const Item& item : project.items()) operands.push_back({item.name, item});
  return operands;
}

std::vector<NamedOperand> namedOperandsOf(const Item& result, const Project& project) {
  std::vector<NamedOperand> named;
  if (result.recipe.operands.empty()) return named;
  for (Operand& operand : operandsOf(result, project))
    named.push_back({result.recipe.lists.at("names").at(named.size()), std::move(operand)});
  return named;
}

Parameters expressionParameters() {
  static const std::vector<Parameter> parameters = withDeviceParameters({
      absentParameter(),
      {.name = "no-optimize",
       .type = ParameterType::Flag,
       .label = "Compute as written",
       .help = "One operation at a time, from left to right, without rewrites, fusion or reuse.",
       .defaultValue = false,
       .advanced = true},
  });
  return parameters;
}

PlannedExpression planExpression(const std::string& text, std::span<const NamedOperand> operands,
                                 const Arguments& arguments, const Devices& devices,
                                 Lineage& lineage, const Job& job) {
  const Arguments completed = completeArguments(expressionParameters(), arguments);
  PlannedExpression planned;
  withThreads(threadsOf(completed), [&] {
    const Program program = bound(text, operands, completed, &lineage, job).program;
    planned.warnings = program.warnings;
    const expression::Options options = optionsOf(completed, devices, planned.warnings);
    planned.plan = explain(program, options, lineage, job);
    explainDevice(options, planned.plan, planned.warnings);
  });
  return planned;
}

Item runExpression(const std::string& text, std::span<const NamedOperand> operands,
                   const Arguments& arguments, const Devices& devices, Lineage& lineage,
                   const Job& job) {
  const Arguments completed = completeArguments(expressionParameters(), arguments);
  std::vector<std::string> warnings =
      bound(text, operands, completed, nullptr, job).program.warnings;
  Item result;
  withThreads(threadsOf(completed), [&] {
    const expression::Options options = optionsOf(completed, devices, warnings);
    Profiler profiler(job);
    Trace* trace = profiler.job().trace;
    const Stopwatch watch;
    const auto [program, used] = [&] {
      const TraceScope scope(trace, {.name = "Sketch operands"});
      return bound(text, operands, completed, &lineage, job);
    }();
    const double sketching = watch.seconds();
    auto [tensor, run, ofRun] = evaluate(program, options, lineage, profiler.job());
    warnings.insert(warnings.end(), ofRun.begin(), ofRun.end());
    explainDevice(options, run, warnings);
    run.planSeconds += sketching;
    {
      const TraceScope scope(trace,
                             {.name = "Sum up result", .bytes = tensor->values().size_bytes()});
      result = makeDataItem(program.statements.back().name, tensor, {.format = "expression"});
    }
    result.expression = std::make_shared<const ExpressionRun>(std::move(run));
    result.recipe = recipeFor(text, completed, used);
    result.parent = parentAmong(used);
    warnOfValues(result, warnings);
    result.warnings = warnings;
    recordRun(result, profiler, result.expression->device, result.expression->deviceReason);
  });
  return result;
}

std::vector<std::pair<std::string, Shape>> partsOf(const Item& item) {
  if (item.modelFacts() == nullptr) return {};
  const auto rank = static_cast<Index>(item.modelFacts()->weights.size());
  std::vector<std::pair<std::string, Shape>> parts;
  parts.emplace_back(item.isTucker() ? "core" : "weights",
                     item.isTucker() ? item.tuckerRanks : Shape{rank});
  for (std::size_t n = 0; n < item.shape.size(); ++n) {
    parts.emplace_back(formatted("factor{}", n + 1),
                       Shape{item.shape[n], item.isTucker() ? item.tuckerRanks[n] : rank});
  }
  return parts;
}

}  // namespace fibra
