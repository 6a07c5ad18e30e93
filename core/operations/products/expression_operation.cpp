#include "fibra/operations/products/expression_operation.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/expression/evaluate.hpp"
#include "fibra/expression/language/syntax.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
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
  if (!item.kind()->multilinear)
    throw Error(formatted("\"{}\" is a {} model, which an expression cannot take apart.", item.name,
                          item.kind()->title));
  return item.model();
}

/// A text with the operands that it names, in the order that it first does.
struct Bound {
  Program program;
  std::vector<Given> operands;
};

/// Without a lineage it is only checked.
Bound bound(const Call& call, Lineage* lineage, const Job& job) {
  const std::string& text = call.text;
  const Arguments& arguments = call.arguments;
  const StopScope stoppable(job.stop);
  std::vector<Given> all = call.inputs;
  const auto tokens =
      expression::tokenize(std::string_view(text).substr(0, expression::kMostBytes));
  for (const expression::Token& token : tokens) {
    if (token.kind != expression::TokenKind::Name ||
        std::ranges::count(all, token.text, &Given::name) > 0) {
      continue;
    }
    try {
      if (const auto random = parseRandomOperand(token.text))
        all.push_back(namedOperand(token.text, *random));
    } catch (const UsageError& error) {
      throw expression::ExpressionError(text, token.place, error.what());
    }
  }
  std::vector<expression::NamedSource> sources;
  sources.reserve(all.size());
  for (const Given& named : all)
    sources.push_back({named.name, [&] { return sourceOf(named.operand, arguments, job); }});
  const bool optimize = lineage != nullptr && !argument<bool>(arguments, "no-optimize").value();
  Bound result{makeProgram(text, sources, optimize, lineage ? &lineage->store() : nullptr), {}};
  for (const std::size_t place : result.program.sources) result.operands.push_back(all[place]);
  return result;
}

/// The back ends that the device argument allows. The warnings must outlive the options.
expression::Options deviceOptions(const Arguments& arguments, const Devices& devices,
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
      result.record.expression->isNumber()
          ? "The result is"
          : formatCount(count, "value of the result is", "values of the result are")));
}

Estimate planExpression(const Call& call, const Context& context) {
  // One run has nothing to reuse, and so frees each result once it has been read.
  Lineage single(0);
  Lineage& lineage = context.lineage != nullptr ? *context.lineage : single;
  const Program program = bound(call, &lineage, context.job).program;
  Estimate estimate;
  estimate.warnings = program.warnings;
  const expression::Options options =
      deviceOptions(call.arguments, context.devices, estimate.warnings);
  ExpressionRun plan = explain(program, options, lineage, context.job);
  explainDevice(options, plan, estimate.warnings);
  estimate.plan = std::make_shared<const ExpressionRun>(std::move(plan));
  return estimate;
}

Outcome onlyPlan(const Call& call, const Context& context) {
  const Estimate estimate = planExpression(call, context);
  const ExpressionRun& plan = *estimate.plan;
  Outcome outcome{.seconds = Seconds{0, plan.planSeconds}, .refusal = plan.refusal};
  outcome.report.warn(estimate.warnings);
  const FactWriter out{outcome.report};
  out.keys({{"shape", plan.steps.back().shape}});
  describePlan(out, plan, plan.deviceReason);
  explainPlan(out, plan);
  return outcome;
}

Outcome runExpression(const Call& call, const Context& context) {
  if (call.arguments.contains("plan-only")) return onlyPlan(call, context);
  Lineage single(0);
  Lineage& lineage = context.lineage != nullptr ? *context.lineage : single;
  std::vector<std::string> warnings;
  const expression::Options options = deviceOptions(call.arguments, context.devices, warnings);
  Profiler profiler(context.job);
  Trace* trace = profiler.job().trace;
  const Stopwatch watch;
  const Program program = [&] {
    const TraceScope scope(trace, {.name = "Sketch operands"});
    return bound(call, &lineage, context.job).program;
  }();
  const double sketching = watch.seconds();
  warnings = program.warnings;
  auto [tensor, run, ofRun] = evaluate(program, options, lineage, profiler.job());
  warnings.insert(warnings.end(), ofRun.begin(), ofRun.end());
  explainDevice(options, run, warnings);
  run.planSeconds += sketching;
  Outcome outcome;
  if (call.arguments.contains("explain")) explainPlan({outcome.report, Section::Origin}, run);
  Item& result = outcome.items.emplace_back();
  {
    const TraceScope scope(trace,
                           {.name = "Sum up result", .bytes = tensor->values().size_bytes()});
    result = makeDataItem(program.statements.back().name, tensor, {.format = "expression"});
  }
  const auto& done = result.record.expression =
      std::make_shared<const ExpressionRun>(std::move(run));
  warnOfValues(result, warnings);
  result.warnings = warnings;
  recordRun(result, profiler, done->device, done->deviceReason);
  return outcome;
}

std::vector<Parameter> expressionParameters(const Arguments& /*arguments*/) {
  const auto printing = [](const char* name, const char* help) {
    return Parameter{
        .name = name, .type = ParameterType::Flag, .label = name, .help = help, .onlyPrints = true};
  };
  return withDeviceParameters({
      printing("explain",
               "Also print the plan: the rewrites, and each step's kernel, size and time."),
      printing("plan-only", "Print the plan, and compute nothing."),
      absentParameter(),
      {.name = "no-optimize",
       .type = ParameterType::Flag,
       .label = "Compute as written",
       .help = "One operation at a time, from left to right, without rewrites, fusion or reuse.",
       .defaultValue = false,
       .advanced = true},
  });
}

}  // namespace

Given namedOperand(std::string name, Operand operand) {
  return {"OPERANDS", std::move(operand), std::move(name)};
}

Operation evalOperation() {
  return {
      .key = "eval",
      .title = "Evaluate",
      .help = "Compute an expression in index notation.",
      .made = "computed",
      .inputs = {{.role = "OPERANDS",
                  .help = "NAME=INPUT for each data set or model.",
                  .accepts = Accepts::Any,
                  .kept = Kept::AsOperand,
                  .label = "Operands",
                  .named = true}},
      .text =
          Words{"expression", "EXPRESSION",
                "Such as 'C[i,k] = A[i,j] * B[j,k]'. An index that is not on the left is summed."},
      .parameters = expressionParameters,
      .yield = Yield::Data,
      .takesNonFinite = true,
      // A slip of the pen shows before a long file is read.
      .beforeReading = [](const Call& call, std::uint64_t /*bytes*/,
                          const Devices&) { expression::parse(call.text); },
      .resolve =
          [](Call call, const Job& job) {
            call.inputs = bound(call, nullptr, job).operands;
            return call;
          },
      .estimate = planExpression,
      .run = runExpression};
}

}  // namespace fibra
