#include <algorithm>
#include <ranges>

#include "fibra/base/formatted.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/operations/data/preparation_step.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/prepare/joining.hpp"
#include "fibra/prepare/unknown_cells.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra {
namespace {

std::string firstFew(std::span<const std::string> labels) {
  constexpr std::size_t kShown = 3;
  const std::string few = joinList(labels.first(std::min(labels.size(), kShown)));
  return labels.size() > kShown ? formatted("{} and {} more", few, labels.size() - kShown) : few;
}

prepare::Selection selectionOf(const StepInput& input) {
  prepare::Selection selection{input.text("from"), input.text("to"), input.list("keep"),
                               input.list("drop")};
  if (!selection.from && !selection.to && selection.keep.empty() && selection.drop.empty())
    throw UsageError("Say what to keep: a range (--from, --to), or labels (--keep, --drop).");
  return selection;
}

std::string inWords(const prepare::Selection& selection) {
  std::string how;
  if (selection.from) how += " from " + *selection.from;
  if (selection.to) how += " to " + *selection.to;
  if (!selection.keep.empty()) how += " only " + firstFew(selection.keep);
  if (!selection.drop.empty()) how += " without " + firstFew(selection.drop);
  return how;
}

Prepared slice(const StepInput& input) {
  const prepare::Selection selection = selectionOf(input);
  std::vector<prepare::Runs> kept = input.everyIndex();
  kept[input.mode()] = prepare::select(input.tensor.modes(), input.mode(), selection);
  return {{prepare::keepIndices(input.tensor, kept, input.job)},
          input.modeTitle() + inWords(selection)};
}

Prepared keepGroups(const StepInput& input) {
  const Modes& modes = input.tensor.modes();
  const Attribute by = asCategory(*attributeNamed(attributesOf(*input.call, modes), modes,
                                                  input.mode(), input.text("attribute").value()));
  const prepare::Selection selection = selectionOf(input);
  std::vector<bool> wanted(by.levels.size());
  const Modes groups{{static_cast<Index>(wanted.size()), by.name,
                      std::make_shared<const std::vector<std::string>>(by.levels)}};
  for (const auto& [first, end] : prepare::select(groups, 0, selection))
    std::fill(wanted.begin() + first, wanted.begin() + end, true);
  const bool onlyDrops = !selection.from && !selection.to && selection.keep.empty();
  std::vector<prepare::Runs> kept = input.everyIndex();
  kept[input.mode()].clear();
  for (Index i = 0; i < by.codes.size(); ++i) {
    if (by.isKnown(i) ? wanted[by.codes[i]] : onlyDrops) prepare::append(kept[input.mode()], i);
  }
  if (kept[input.mode()].empty())
    throw Error("No label is in those groups, so nothing would be left.");
  return {{prepare::keepIndices(input.tensor, kept, input.job)}, by.name + inWords(selection)};
}

Prepared splitByGroup(const StepInput& input) {
  Modes modes = input.tensor.modes();
  if (modes.size() == kMaxOrder) throw Error("The data has as many modes as can be.");
  const Attribute by = asCategory(*attributeNamed(attributesOf(*input.call, modes), modes,
                                                  input.mode(), input.text("attribute").value()));
  const std::span labels = input.tensor.indices(input.mode());
  if (const auto lost = std::ranges::find_if_not(labels, [&](Index i) { return by.isKnown(i); });
      lost != labels.end())
    throw Error(
        formatted("The {} of \"{}\" is unknown, so it has no slice. Keep the known groups first "
                  "(prepare subset).",
                  by.name, modes[input.mode()].label(*lost)));
  Coordinates entries = entriesWhere(input.tensor, [](std::size_t /*e*/) { return true; });
  Buffer<Index>& groups = *entries.indices.emplace(entries.indices.begin(), labels.size());
  std::ranges::transform(labels, groups.begin(), [&](Index i) { return by.codes[i]; });
  modes.insert(modes.begin(),
               {static_cast<Index>(by.levels.size()), by.name,
                std::make_shared<const std::vector<std::string>>(by.levels), LabelKind::Category});
  return {{SparseTensor(std::move(modes), std::move(entries), input.job)
               .withAbsentUnknown(input.tensor.absentUnknown())},
          "split by " + by.name};
}

Prepared sum(const StepInput& input) {
  std::vector<std::size_t> others = input.everyMode();
  std::erase(others, input.mode());
  if (others.empty()) throw Error("The data has only one mode. Its sum is among its facts.");
  return {{prepare::keepModes(input.tensor, others, input.job)},
          "summed over " + input.modeTitle(),
          true};
}

Prepared reorder(const StepInput& input) {
  std::vector<std::size_t> order;
  for (const std::string& name : input.list("order"))
    order.push_back(prepare::findMode(input.tensor.modes(), name));
  if (!std::ranges::is_permutation(order, input.everyMode()))
    throw UsageError(
        formatted("The order must list each of the {} modes once.", input.tensor.order()));
  return {{prepare::keepModes(input.tensor, order, input.job)},
          "reordered " + input.text("order").value()};
}

Prepared dropEmpty(const StepInput& input) {
  std::vector<prepare::Runs> kept = input.everyIndex();
  for (const std::size_t n : input.text("mode") ? std::vector{input.mode()} : input.everyMode()) {
    kept[n] = (input.tensor.isArray() ? prepare::nonZeroRuns : prepare::usedRuns)(input.tensor, n);
    if (kept[n].empty()) throw Error("Every slice is empty, so nothing would be left.");
  }
  return {{prepare::keepIndices(input.tensor, kept, input.job)},
          "without empty slices" + (input.text("mode") ? " of " + input.modeTitle() : "")};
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
  return {{SparseTensor(tensor.modes(), std::move(kept), input.job)
               .withAbsentUnknown(tensor.isFull() || tensor.absentUnknown())},
          "without " + text[0]};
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
  return {{input.tensor.withModes(std::move(modes))},
          file ? input.modeTitle() + " labelled" : "modes named"};
}

Prepared setKind(const StepInput& input) {
  Modes modes = input.tensor.modes();
  Mode& mode = modes[input.mode()];
  mode.kind = labelKindOf(input.text("as").value());
  mode.unit = input.text("unit").value_or("");
  return {{input.tensor.withModes(modes)},
          formatted("{} as {}{}", input.modeTitle(), input.text("as").value(),
                    mode.unit.empty() ? "" : " in " + mode.unit)};
}

Prepared markUnknown(const StepInput& input) {
  const std::string formula = input.text("where").value();
  return {{prepare::withUnknownCells(
              input.tensor, prepare::parseCellTest(formula, input.tensor.modes()), input.job)},
          formatted("unknown where {:.80}", formula)};
}

Prepared cutScatter(const StepInput& input) {
  const Modes& modes = input.tensor.modes();
  const std::optional emission = input.text("emission");
  const std::optional excitation = input.text("excitation");
  if (emission.has_value() != excitation.has_value())
    throw UsageError("Name the modes of both emission and excitation, or neither.");
  const auto [emitted, exciting] =
      emission && excitation
          ? std::array{prepare::findMode(modes, *emission), prepare::findMode(modes, *excitation)}
          : prepare::findLightModes(modes);
  const double width = argument<double>(input.arguments, "width").value();
  return {{prepare::withUnknownCells(
              input.tensor, prepare::scatterBands(modes, emitted, exciting, width), input.job)},
          formatted("scatter cut ±{} nm", width)};
}

Prepared appendOther(const StepInput& input) {
  const Item& other = *input.call->find("OTHER");
  return {{prepare::appended(input.tensor, *other.tensor(input.job), input.mode(), input.job)},
          "with " + other.name};
}

Prepared stackOther(const StepInput& input) {
  const Item& other = *input.call->find("OTHER");
  const std::string name = input.text("as").value();
  const SparseTensor second =
      prepare::asSlice(*other.tensor(input.job), name, other.name, input.job);
  if (second.order() == input.tensor.order())
    return {{prepare::appended(input.tensor, second, 0, input.job)}, "with " + other.name};
  const std::string& own = input.call->first().name;
  const SparseTensor first =
      prepare::asSlice(input.tensor, name, own == other.name ? own + " (first)" : own, input.job);
  return {{prepare::appended(first, second, 0, input.job)}, "with " + other.name};
}

}  // namespace

std::vector<PreparationStep> cellSteps() {
  using Labels = PreparationStep::Labels;
  using Values = PreparationStep::Values;
  return {
      {"slice",
       "Slice or filter",
       "Keep a range of a mode, or some of its labels.",
       slice,
       Labels::Kept,
       Values::Kept,
       {modeParameter("The mode to cut."),
        textParameter("from", "From", "The first label to keep, or a number or date to start at."),
        textParameter("to", "To", "The last label to keep, or a number or date to end with."),
        textParameter("keep", "Keep", "Keep only these labels, parted by commas."),
        textParameter("drop", "Drop", "Leave out these labels, parted by commas.")}},
      {"subset",
       "Keep groups",
       "Keep the labels whose attribute has some values.",
       keepGroups,
       Labels::Kept,
       Values::Kept,
       {modeParameter("The mode to cut."),
        textParameter("attribute", "Attribute", "One of that mode's, such as weekday.", true),
        textParameter("keep", "Keep", "Keep only these values, parted by commas."),
        textParameter("drop", "Drop", "Leave out these values, parted by commas."),
        textParameter("from", "From", "The first value to keep."),
        textParameter("to", "To", "The last value to keep.")}},
      {"sum",
       "Sum over a mode",
       "Add up a mode's slices, which leaves one mode fewer.",
       sum,
       Labels::Changed,
       Values::Changed,
       {modeParameter("The mode to sum over.")}},
      {"reorder",
       "Reorder modes",
       "Put the modes in another order.",
       reorder,
       Labels::Changed,
       Values::Changed,
       {textParameter("order", "Order", "All the modes, by name or number: 3,1,2.", true)}},
      {"drop-empty",
       "Drop empty slices",
       "Leave out the indices that hold no entry, or in a dense array only zeros.",
       dropEmpty,
       Labels::Kept,
       Values::Kept,
       {modeParameter("The one mode to look in, if not all.", false)}},
      {"drop-entry",
       "Leave out an entry",
       "Remove one entry. If every cell is stored, that cell becomes unknown.",
       dropEntry,
       Labels::Kept,
       Values::Kept,
       {textParameter("cell", "Cell",
                      "Its label in each mode, or its index where there is none, parted by commas.",
                      true)}},
      {"unknown",
       "Mark cells unknown",
       "Say which cells were not measured, so that a fit leaves them out.",
       markUnknown,
       Labels::Kept,
       Values::Kept,
       {textParameter("where", "Where",
                      "A test of the labels and the value: value = 0, abs(emission - excitation) < "
                      "15, site in ('A', 'B').",
                      true)}},
      {"scatter",
       "Cut fluorescence scatter",
       "Mark first and second order Rayleigh and Raman scatter as unknown.",
       cutScatter,
       Labels::Kept,
       Values::Kept,
       {{"emission", ParameterType::Mode, "Emission",
         "Its mode, whose labels are in nm. Unless set: found from the names and labels."},
        {"excitation", ParameterType::Mode, "Excitation", "Likewise."},
        {.name = "width",
         .type = ParameterType::Real,
         .label = "Width, nm",
         .help = "How far from each band's middle cells are cut.",
         .defaultValue = 15.0,
         .minimum = 0,
         .maximum = 1000}}},
  };
}

std::vector<PreparationStep> modeSteps() {
  using Labels = PreparationStep::Labels;
  using Values = PreparationStep::Values;
  const Input other{.role = "OTHER", .kept = Kept::AsOperand, .label = "Other data set"};
  return {
      {"append",
       "Append a data set",
       "Add another data set's slices to a mode. The other modes are joined by label.",
       appendOther,
       Labels::Changed,
       Values::Changed,
       {modeParameter("The mode that grows.")},
       other},
      {"stack",
       "Stack with a data set",
       "Make two data sets the slices of a new first mode, or add one to a stack. The modes are "
       "joined by label.",
       stackOther,
       Labels::Changed,
       Values::Changed,
       {{.name = "as",
         .type = ParameterType::Text,
         .label = "New mode",
         .help = "Its name. Its labels are the data sets' names.",
         .defaultValue = "data set"}},
       other},
      {"split",
       "Split by an attribute",
       "Make an attribute's groups the slices of a new first mode.",
       splitByGroup,
       Labels::Changed,
       Values::Changed,
       {modeParameter("Whose labels have the attribute."),
        textParameter("attribute", "Attribute", "Its name.", true)}},
      {"label",
       "Name modes and attach labels",
       "Name the modes, or label the indices of one.",
       label,
       Labels::Changed,
       Values::Kept,
       {textParameter("names", "Names",
                      "A name for each mode, parted by commas. A blank one changes nothing."),
        modeParameter("The mode that gets the labels.", false),
        {.name = "labels",
         .type = ParameterType::File,
         .label = "Labels",
         .help = "A text file whose line i labels index i."}}},
      {"kind",
       "Set the kind of a mode",
       "Say whether a mode's labels are names, numbers or times, which decides how it is drawn.",
       setKind,
       Labels::Kept,
       Values::Kept,
       {modeParameter("The mode."),
        {.name = "as",
         .type = ParameterType::Choice,
         .label = "Its labels are",
         .help = "Names are drawn as a list, and the others as a curve.",
         .defaultValue = "category",
         .choices = {{"category", "Names or ids"}, {"number", "Numbers"}, {"time", "Times"}}},
        textParameter("unit", "Unit", "Of the labels, such as nm.")}},
  };
}

}  // namespace fibra
