#include "fibra/operations/data/prepare_operation.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

struct StepInput {
  const SparseTensor& tensor;
  const Arguments& arguments;
  const Job& job;

  std::optional<std::string> text(std::string_view name) const {
    return argument<std::string>(arguments, name);
  }
  std::vector<std::string> list(std::string_view name) const {
    return arguments.contains(name) ? splitList(text(name).value()) : std::vector<std::string>();
  }
  std::size_t mode() const { return prepare::findMode(tensor.modes(), text("mode").value()); }
  std::string modeTitle() const { return tensor.modes()[mode()].title(mode()); }

  std::vector<prepare::Runs> everyIndex() const {
    std::vector<prepare::Runs> all;
    for (const Mode& each : tensor.modes()) all.push_back({{0, each.length}});
    return all;
  }
  std::vector<std::size_t> everyMode() const {
    std::vector<std::size_t> all(tensor.order());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
};

struct Prepared {
  SparseTensor tensor;
  std::string how;  ///< It follows the data's name in the result's.
  bool addsUp = false;
  bool leavesUnknown = false;
};

Prepared slice(const StepInput& input) {
  const prepare::Selection selection{input.text("from"), input.text("to"), input.list("keep"),
                                     input.list("drop")};
  if (!selection.from && !selection.to && selection.keep.empty() && selection.drop.empty())
    throw UsageError("Say what to keep: a range (--from, --to), or labels (--keep, --drop).");
  std::vector<prepare::Runs> kept = input.everyIndex();
  kept[input.mode()] = prepare::select(input.tensor.modes(), input.mode(), selection);
  return {prepare::keepIndices(input.tensor, kept, input.job), "part of " + input.modeTitle()};
}

Prepared sum(const StepInput& input) {
  std::vector<std::size_t> others = input.everyMode();
  std::erase(others, input.mode());
  if (others.empty()) throw Error("The data has only one mode. Its sum is among its facts.");
  return {prepare::keepModes(input.tensor, others, input.job), "summed over " + input.modeTitle(),
          true};
}

Prepared reorder(const StepInput& input) {
  std::vector<std::size_t> order;
  for (const std::string& name : input.list("order"))
    order.push_back(prepare::findMode(input.tensor.modes(), name));
  if (!std::ranges::is_permutation(order, input.everyMode()))
    throw UsageError(
        formatted("The order must list each of the {} modes once.", input.tensor.order()));
  return {prepare::keepModes(input.tensor, order, input.job), "reordered"};
}

Prepared dropEmpty(const StepInput& input) {
  std::vector<prepare::Runs> kept = input.everyIndex();
  for (const std::size_t n : input.text("mode") ? std::vector{input.mode()} : input.everyMode()) {
    kept[n] = (input.tensor.isArray() ? prepare::nonZeroRuns : prepare::usedRuns)(input.tensor, n);
    if (kept[n].empty()) throw Error("Every slice is empty, so nothing would be left.");
  }
  return {prepare::keepIndices(input.tensor, kept, input.job), "without empty slices"};
}

Prepared dropEntry(const StepInput& input) {
  const SparseTensor& tensor = input.tensor;
  const std::vector<std::string> text{input.text("cell").value()};
  const Cell cell = parseCells(tensor.modes(), text).front();
  Coordinates kept = entriesWhere(tensor, [&](std::size_t e) {
    return std::ranges::any_of(std::views::iota(std::size_t{0}, cell.size()),
                               [&](std::size_t n) { return tensor.indices(n)[e] != cell[n]; });
  });
  if (kept.values.size() == tensor.entryCount())
    throw Error(formatted("There is no entry at {}.", text[0]));
  return {{tensor.modes(), std::move(kept), input.job}, "without an entry", false, tensor.isFull()};
}

Prepared logarithm(const StepInput& input) {
  return {prepare::logOfOnePlus(input.tensor), "log(1 + x)"};
}

Prepared presence(const StepInput& input) { return {prepare::presence(input.tensor), "presence"}; }

Prepared scale(const StepInput& input) {
  using enum prepare::SliceSize;
  const std::string by = input.text("by").value();
  return {prepare::scaleSlices(input.tensor, input.mode(),
                               by == "norm"  ? Norm
                               : by == "sum" ? Sum
                                             : LargestMagnitude),
          "scaled within " + input.modeTitle(), true};
}

Prepared label(const StepInput& input) {
  Modes modes = input.tensor.modes();
  const std::vector<std::string> names = input.list("names");
  const std::optional file = input.text("labels");
  if (file ? !input.text("mode") : names.empty())
    throw UsageError(
        "Give the modes' names (--names), or a mode and its labels (--mode, --labels).");
  if (names.size() > modes.size())
    throw UsageError(formatted("There are {} names for {} modes.", names.size(), modes.size()));
  for (std::size_t n = 0; n < names.size(); ++n) {
    if (!names[n].empty()) modes[n].name = names[n];
  }
  if (file) {
    Mode& mode = modes[input.mode()];
    mode.labels = std::make_shared<const std::vector<std::string>>(
        io::readLabelFile(*file, input.mode(), mode.length));
  }
  return {input.tensor.withModes(std::move(modes)), "labelled"};
}

Parameter modeParameter(const char* help, bool required = true) {
  return {.name = "mode",
          .type = ParameterType::Mode,
          .label = "Mode",
          .help = help,
          .required = required};
}

Parameter textParameter(const char* name, const char* label, const char* help,
                        bool required = false) {
  return {.name = name,
          .type = ParameterType::Text,
          .label = label,
          .help = help,
          .required = required};
}

/// Up to this size, an estimate tries the step.
constexpr std::uint64_t kMostEntriesTried = 20'000'000;

enum class Labels { Kept, Changed };

Outcome runStep(Prepared (*step)(const StepInput&), const Call& call, const Job& job) {
  const Item& data = call.first();
  const TensorPtr tensor = data.tensor(job);
  Profiler profiler(job);
  job.report({.activity = call.operation->title});
  const Prepared prepared = [&] {
    const TraceScope scope(profiler.job().trace, {.name = call.operation->title});
    const StopScope stoppable(job.stop);
    return step({*tensor, call.arguments, profiler.job()});
  }();
  job.throwIfStopped();

  const bool absentUnknown = tensor->absentUnknown() || prepared.leavesUnknown;
  Item item = makeDataItem(
      formatted("{}, {}", data.name, prepared.how),
      std::make_shared<const SparseTensor>(prepared.tensor.withAbsentUnknown(absentUnknown)),
      {.format = "Prepared"});
  item.annotations.credit = data.annotations.credit;
  if (absentUnknown && prepared.addsUp)
    item.warnings.emplace_back("Only the known cells were counted.");
  recordRun(item, profiler, "");
  return {{item}};
}

struct Step {
  const char* key;
  const char* title;
  const char* help;
  Prepared (*run)(const StepInput&);
  Labels labels;
  std::vector<Parameter> parameters{};
};

std::vector<Step> steps() {
  return {
      {"slice",
       "Slice or filter",
       "Keep a range of a mode, or some of its labels.",
       slice,
       Labels::Kept,
       {modeParameter("The mode to cut."),
        textParameter("from", "From", "The first label to keep, or a number or date to start at."),
        textParameter("to", "To", "The last label to keep, or a number or date to end with."),
        textParameter("keep", "Keep", "Keep only these labels, parted by commas."),
        textParameter("drop", "Drop", "Leave out these labels, parted by commas.")}},
      {"sum",
       "Sum over a mode",
       "Add up a mode's slices, which leaves one mode fewer.",
       sum,
       Labels::Changed,
       {modeParameter("The mode to sum over.")}},
      {"reorder",
       "Reorder modes",
       "Put the modes in another order.",
       reorder,
       Labels::Changed,
       {textParameter("order", "Order", "All the modes, by name or number: 3,1,2.", true)}},
      {"drop-empty",
       "Drop empty slices",
       "Leave out the indices that hold no entry, or in a dense array only zeros.",
       dropEmpty,
       Labels::Kept,
       {modeParameter("The one mode to look in, if not all.", false)}},
      {"drop-entry",
       "Leave out an entry",
       "Remove one entry. If every cell is stored, that cell becomes unknown.",
       dropEntry,
       Labels::Kept,
       {textParameter("cell", "Cell",
                      "Its label in each mode, or its index where there is none, parted by commas.",
                      true)}},
      {"log1p", "log(1 + x)", "Take log(1 + x) of each value, which damps large counts.", logarithm,
       Labels::Kept},
      {"presence", "Presence", "Make each value other than 0 a 1.", presence, Labels::Kept},
      {"scale",
       "Scale within a mode",
       "Give each slice of a mode the same size.",
       scale,
       Labels::Kept,
       {modeParameter("The mode whose slices are scaled."),
        {.name = "by",
         .type = ParameterType::Choice,
         .label = "Divide each slice by",
         .help = "What is 1 in each slice afterwards.",
         .defaultValue = "norm",
         .choices = {{"norm", "its norm"}, {"sum", "its sum"}, {"max", "its largest magnitude"}}}}},
      {"label",
       "Name modes and attach labels",
       "Name the modes, or label the indices of one.",
       label,
       Labels::Changed,
       {textParameter("names", "Names",
                      "A name for each mode, parted by commas. A blank one changes nothing."),
        modeParameter("The mode that gets the labels.", false),
        {.name = "labels",
         .type = ParameterType::File,
         .label = "Labels",
         .help = "A text file whose line i labels index i."}}},
  };
}

}  // namespace

std::vector<Operation> preparations() {
  std::vector<Operation> all;
  for (const Step& step : steps()) {
    const auto tryOut = [run = step.run](const Call& call, const Context& context) {
      Estimate estimate;
      if (call.first().dataFacts()->statistics.entries > kMostEntriesTried) return estimate;
      const Item result = runStep(run, call, context.job).items[0];
      estimate.shape = result.shape;
      estimate.entries = result.dataFacts()->statistics.entries;
      return estimate;
    };
    all.push_back({.key = step.key,
                   .title = step.title,
                   .help = step.help,
                   .group = "prepare",
                   .made = "prepared",
                   .inputs = {{"INPUT"}},
                   .parameters = [own = step.parameters](const Arguments&) { return own; },
                   .yield = Yield::Data,
                   .keepsLabels = step.labels == Labels::Kept,
                   .estimate = tryOut,
                   .run = [run = step.run](
                              const Call& call,
                              const Context& context) { return runStep(run, call, context.job); }});
  }
  return all;
}

}  // namespace fibra
