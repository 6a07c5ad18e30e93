#include "fibra/operations/products/bench_operation.hpp"

#include <charconv>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/products/comparison.hpp"
#include "fibra/project/project.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

std::vector<std::size_t> numbersIn(const Call& call, const char* name, std::size_t most) {
  std::vector<std::size_t> numbers;
  if (!call.arguments.contains(name)) return numbers;
  for (const std::string& text : splitList(argument<std::string>(call.arguments, name).value())) {
    std::size_t number = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 1 || number > most)
      throw UsageError(
          formatted("--{} takes whole numbers from 1 to {}, parted by commas, and not \"{}\".",
                    name, formatCount(most), text));
    if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }
  return numbers;
}

Ways waysOf(const Call& call) {
  const auto choice = [&](const char* name) {
    return argument<std::string>(call.arguments, name).value();
  };
  Ways ways{.variants = choice("variants") == "all",
            .repeats = static_cast<std::size_t>(
                argument<std::int64_t>(call.arguments, "repeats").value())};
  if (choice("devices") != "all")
    ways.device = choice("devices") == "cpu" ? DeviceKind::Cpu : DeviceKind::Gpu;
  if (choice("precisions") != "all")
    ways.precision = choice("precisions") == "f64" ? Precision::Float64 : Precision::Float32;
  const std::vector<std::size_t> threads = numbersIn(call, "thread-counts", availableThreads());
  if (!threads.empty()) ways.threads.assign(threads.begin(), threads.end());
  return ways;
}

/// What is timed for one input at one width.
Call callFor(const Call& bench, const Item& item, std::size_t width) {
  const std::string kernel = argument<std::string>(bench.arguments, "kernel").value();
  if (kernel == "again") {
    if (!bench.project || usualKernelFor(item) != kernel)
      throw Error(formatted(
          "\"{}\" is no product or CP model in a project, so it cannot be run again.", item.name));
    return callOf(item, *bench.project);
  }
  if (item.dataFacts() == nullptr)
    throw Error(formatted("\"{}\" is a model, and a data set is needed.", item.name));
  const Arguments asStored{{"absent", "zero"}};
  if (kernel == "mttkrp") {
    Call fit("cp", {item}, asStored);
    fit.arguments.insert({{"rank", static_cast<std::int64_t>(width)}, {"method", "als"}});
    return fit;
  }
  if (item.shape.size() != 2)
    throw Error(formatted("\"{}\" has {}, and that kernel takes a matrix.", item.name,
                          formatCount(item.shape.size(), "mode", "modes")));
  const auto random = [&](std::size_t mode) {
    return RandomOperand{item.shape[mode], static_cast<Index>(width),
                         static_cast<std::uint32_t>(mode + 1)};
  };
  if (kernel == "spmm") return Call("multiply", {item, random(1)}, asStored);
  if (kernel == "sddmm") return Call("sddmm", {item, random(0), random(1)}, asStored);
  Call square("multiply", {item, item}, asStored);
  const Modes modes = item.modes();
  square.arguments["transpose-b"] =
      item.shape[0] != item.shape[1] || labelsDiffer(modes[0], modes[1]);
  return square;
}

/// Permuting changes none of these, but for rounding.
bool mayBeOneDataSet(const Item& first, const Item& second) {
  if (first.dataFacts() == nullptr || second.dataFacts() == nullptr) return false;
  const Statistics& a = first.dataFacts()->statistics;
  const Statistics& b = second.dataFacts()->statistics;
  return first.shape == second.shape && a.entries == b.entries &&
         std::abs(a.norm - b.norm) <= 1e-6 * a.norm;
}

struct Case {
  BenchedRun about;
  Call call;
};

std::vector<Case> casesOf(const Call& call) {
  const std::string kernel = argument<std::string>(call.arguments, "kernel").value();
  const bool hasWidth = kernel != "again" && kernel != "spgemm";
  const std::vector<std::size_t> widths =
      hasWidth ? numbersIn(call, "widths", 4096) : std::vector<std::size_t>{0};

  std::vector<Item> items;
  std::vector<Case> cases;
  for (const Given& given : call.inputs) {
    const Item& item = items.emplace_back(itemOf(given.operand));
    BenchedRun about{item.name};
    if (std::ranges::count(items, item.name, &Item::name) > 1)
      about.input += formatted(" ({})", items.size());
    while (about.family + 1 < items.size() &&
           (kernel == "again" || !mayBeOneDataSet(items[about.family], item)))
      ++about.family;
    if (item.recipe.operation == "permute" && item.record.profile)
      about.orderingSeconds = item.record.profile->seconds;
    for (const std::size_t width : widths) {
      if (hasWidth) about.width = width;
      cases.push_back({about, callFor(call, item, width)});
    }
  }
  std::ranges::stable_sort(
      cases, {}, [](const Case& each) { return std::pair(each.about.family, each.about.width); });
  return cases;
}

/// The times as a data set of inputs × widths × ways.
TensorPtr timesOf(const BenchRun& bench) {
  std::array<std::vector<std::string>, 3> labels;
  Coordinates times(labels.size());
  for (const BenchedRun& run : bench.runs) {
    const std::array own{run.input, run.width ? std::to_string(*run.width) : "own",
                         run.title() + ", " + formatCount(run.threads, "thread", "threads")};
    std::array<Index, 3> cell{};
    for (std::size_t n = 0; n < own.size(); ++n) {
      cell[n] = static_cast<Index>(std::ranges::find(labels[n], own[n]) - labels[n].begin());
      if (cell[n] == labels[n].size()) labels[n].push_back(own[n]);
    }
    if (run.problem.empty()) times.add(cell, run.seconds);
  }
  Modes modes;
  for (const char* name : {"input", "width", "way"}) {
    const std::vector<std::string>& own = labels[modes.size()];
    modes.push_back({static_cast<Index>(own.size()), name,
                     std::make_shared<const std::vector<std::string>>(own), LabelKind::Category});
  }
  return withAbsentUnknown(
      std::make_shared<const SparseTensor>(std::move(modes), std::move(times)));
}

Outcome runBench(const Call& call, const Context& context) {
  const std::vector<Case> cases = casesOf(call);
  const Ways ways = waysOf(call);
  auto bench = std::make_shared<BenchRun>();
  bench->kernel = argumentLabel(*findParameter(call.operation->parameters({}), "kernel"),
                                call.arguments.at("kernel"));
  for (std::size_t k = 0; k < cases.size(); ++k) {
    const BenchedRun& about = cases[k].about;
    const auto report = [&](const Progress& progress) {
      context.job.report({about.input + ": " + progress.activity,
                          (k + progress.fraction.value_or(0)) / cases.size()});
    };
    for (BenchedRun& run :
         compareRuns(cases[k].call, context.devices, ways, {context.job.stop, report})) {
      std::tie(run.input, run.family, run.width, run.orderingSeconds) =
          std::tie(about.input, about.family, about.width, about.orderingSeconds);
      // The ceilings are those of all threads.
      if (run.onGpu || run.threads == availableThreads()) context.devices.addCeilings(run.profile);
      bench->runs.push_back(std::move(run));
    }
  }
  Item item = makeDataItem(
      "Bench: " + (cases[0].about.width || cases.size() > 1 ? bench->kernel : cases[0].about.input),
      timesOf(*bench), {.format = "Bench"});
  item.record.bench = bench;
  if (std::ranges::any_of(bench->runs,
                          [](const BenchedRun& run) { return run.problem.empty() && !run.agrees; }))
    item.warnings.push_back(bench->verdict());
  return {.items = {item}, .table = bench->table(), .describesResult = false};
}

std::vector<Parameter> benchParameters(const Arguments& /*arguments*/) {
  const auto choice = [](const char* name, const char* label, const char* help,
                         std::vector<Choice> some) {
    some.insert(some.begin(), {"all", "All"});
    return Parameter{.name = name,
                     .type = ParameterType::Choice,
                     .label = label,
                     .help = help,
                     .defaultValue = "all",
                     .choices = std::move(some),
                     .advanced = name == std::string_view("devices")};
  };
  return {
      {.name = "kernel",
       .type = ParameterType::Choice,
       .label = "Kernel",
       .help = "SpGEMM squares a matrix, or multiplies it by its transpose. MTTKRP runs 5 "
               "iterations of CP-ALS. Unless set: what suits the first input.",
       .choices = {{"spmm", "SpMM"},
                   {"sddmm", "SDDMM"},
                   {"spgemm", "SpGEMM"},
                   {"mttkrp", "MTTKRP"},
                   {"again", "What made each input"}}},
      {"widths", ParameterType::Text, "Widths",
       "Of the dense operands, or ranks, parted by commas.", "32"},
      choice("variants", "Variants", "Of the kernel, beside each device's own choice.",
             {{"automatic", "Only the automatic one"}}),
      choice("precisions", "Precisions", "Results are checked within the rounding of their own.",
             {{"f64", "Double (FP64)"}, {"f32", "Single (FP32)"}}),
      choice("devices", "Devices", "To run on.", {{"cpu", "CPU"}, {"gpu", "GPU"}}),
      {.name = "thread-counts",
       .type = ParameterType::Text,
       .label = "Thread counts",
       .help = "Parted by commas. Unless set: all the threads.",
       .advanced = true},
      {.name = "repeats",
       .type = ParameterType::Integer,
       .label = "Repeats",
       .help = "After a first run that is not timed. They end early after 2 seconds.",
       .defaultValue = std::int64_t{9},
       .minimum = 1,
       .maximum = 1000,
       .advanced = true},
      threadsParameter()};
}

}  // namespace

std::string usualKernelFor(const Item& item) {
  const Operation* maker = findOperation(item.recipe.operation);
  return maker != nullptr && maker->comparable ? "again"
         : item.shape.size() == 2              ? "spmm"
                                               : "mttkrp";
}

Operation benchOperation() {
  return {.key = "bench",
          .title = "Bench",
          .help =
              "Time a kernel on several inputs and in several ways, and check the results against "
              "each other.",
          .made = "timed",
          .inputs = {{.role = "INPUT",
                      .accepts = Accepts::Any,
                      .kept = Kept::AsOperand,
                      .label = "Inputs",
                      .many = true}},
          .parameters = benchParameters,
          .yield = Yield::Table,
          .keys = {{"rows",
                    "For each run: `input`, `width`, `device`, `precision`, `variant` and "
                    "`threads`; its median `seconds`, their `spread` and its "
                    "`speed_up`; `pays_after`, for a permuted input; `agrees` and `difference`; "
                    "the seconds to `prepare`; the `cause` that bounds it; and any `problem`"}},
          .resolve =
              [](Call call, const Job& /*job*/) {
                call.arguments.try_emplace("kernel",
                                           usualKernelFor(itemOf(call.inputs.at(0).operand)));
                return call;
              },
          .estimate =
              [](const Call& call, const Context& /*context*/) {
                waysOf(call);
                Estimate estimate;
                estimate.warnings = {"Each way will be timed for " +
                                     formatCount(casesOf(call).size(), "case.", "cases.") +
                                     " Other work meanwhile spoils the times."};
                return estimate;
              },
          .run = runBench};
}

}  // namespace fibra
