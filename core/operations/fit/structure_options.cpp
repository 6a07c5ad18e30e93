#include "fibra/operations/fit/structure_options.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/tensor/alignment.hpp"
#include "fibra/tensor/subset.hpp"
#include "fibra/view/mode_kind.hpp"

#include <cmath>

namespace fibra {
namespace {

/// Days, or the labels' own numbers. Empty unless every label has one, and they rise.
std::vector<double> positionsOf(const Mode& mode) {
  std::vector<double> positions;
  for (Index i = 0; mode.labels && mode.kind != LabelKind::Category && i < mode.length; ++i) {
    const std::string& label = (*mode.labels)[i];
    std::optional position = table::plainNumber(label);
    if (!position) position = dayIn((label + "-01").substr(0, 10));
    // The hours, minutes and seconds of "2013-01-31 05:00:00".
    double unit = 24;
    for (std::size_t at = 11; position && !table::plainNumber(label) &&
                              at + 2 <= std::min<std::size_t>(label.size(), 19);
         at += 3, unit *= 60)
      *position += table::plainNumber(label.substr(at, 2)).value_or(0) / unit;
    if (!position || (i > 0 && *position <= positions.back())) return {};
    positions.push_back(*position);
  }
  return positions;
}

double positiveIn(const std::string& text, const char* flag) {
  const double number = table::plainNumber(text).value_or(0);
  if (!std::isfinite(number) || number <= 0 || number > 1e12)
    throw UsageError(formatted("--{} takes a number above 0, and not \"{}\".", flag, text));
  return number;
}

/// By name; or, where the coupled data names none of its modes, by a length that only one mode of
/// each has.
std::vector<std::optional<std::size_t>> sharedModesOf(const Modes& own, const Modes& data) {
  const auto unnamed = [](const Modes& modes) {
    return std::ranges::count(modes, "", &Mode::name) == std::ssize(modes);
  };
  std::vector<std::optional<std::size_t>> shared(own.size());
  for (std::size_t k = 0; k < own.size(); ++k) {
    const auto match = [&](const auto& key) {
      const auto wanted = std::invoke(key, own[k]);
      if (std::ranges::count(data, wanted, key) == 1 && std::ranges::count(own, wanted, key) == 1)
        shared[k] = std::ranges::find(data, wanted, key) - data.begin();
    };
    if (unnamed(own) || unnamed(data)) {
      match(&Mode::length);
    } else if (!own[k].name.empty()) {
      match([](const Mode& mode) { return lowerCase(mode.name); });
    }
  }
  return shared;
}

CoupledData joined(const Item& item, const Item& data, std::vector<std::string>& warnings,
                   const Job& job) {
  const Modes modes = data.modes();
  Modes along = item.modes();
  CoupledData coupled{item.name, item.tensor(job), sharedModesOf(along, modes)};
  if (std::ranges::count(coupled.shared, std::optional<std::size_t>()) == std::ssize(along))
    throw Error(
        formatted("\"{}\" shares no mode with \"{}\". Give the modes that are the same one name "
                  "(prepare label).",
                  item.name, data.name));
  bool moves = false;
  for (std::size_t k = 0; k < along.size(); ++k) {
    const std::optional n = coupled.shared[k];
    if (!n) continue;
    if (labelsDiffer(along[k], modes[*n])) {
      std::vector<std::string> unused;
      checkLabels({modes[*n], '"' + data.name + '"'}, {along[k], '"' + item.name + '"'}, unused);
      const auto lost = static_cast<std::uint64_t>(
          std::ranges::count(matchIndices(along[k], modes[*n]), kNoIndex));
      if (lost > 0)
        warnings.push_back(formatted("{} of {} in \"{}\" that the data lacks {} left out.",
                                     formatCount(lost, "label", "labels"), modes[*n].title(*n),
                                     item.name, lost == 1 ? "was" : "were"));
      // A label that a table of measurements lacks was not measured.
      if (coupled.tensor->isFull()) coupled.tensor = withAbsentUnknown(coupled.tensor);
      moves = true;
    } else if (along[k].length != modes[*n].length) {
      throw Error(formatted(
          "{} has {} indices in \"{}\" and {} in \"{}\", and no labels in both to join them by.",
          modes[*n].title(*n), formatCount(modes[*n].length), data.name,
          formatCount(along[k].length), item.name));
    }
    along[k] = modes[*n];
  }
  coupled.tensor = std::make_shared<const SparseTensor>(
      moves ? alongModes(*coupled.tensor, along, job) : coupled.tensor->withModes(along));
  return coupled;
}

}  // namespace

std::vector<Parameter> structureParameters() {
  const auto list = [](const char* name, const char* label, const char* help) {
    return Parameter{.name = name,
                     .type = ParameterType::Text,
                     .label = label,
                     .help = help,
                     .advanced = true,
                     .repeats = true};
  };
  return {
      list("smooth", "Smooth",
           "MODE[:λ], as often as needed: its loadings bend little, at the labels' true distances. "
           "Unless set, λ is chosen from the data."),
      list(
          "sparse", "Sparse",
          "MODE[:λ]: its loadings within λ times their noise of 0 become 0. Unless set, λ is 1.5."),
      list("unimodal", "Unimodal", "MODE: its loadings rise to one peak, and then fall."),
      list("couple-weights", "Coupled weights",
           "For each coupled data set, what its squared errors are multiplied by. At 1 its values "
           "count as the data's do.")};
}

Input coupledInput() {
  return {.role = "couple",
          .help =
              "A further data set, which shares the loadings of the modes of the same name. It can "
              "be repeated.",
          .kept = Kept::AsOperand,
          .flag = "couple",
          .label = "Coupled with",
          .many = true};
}

std::vector<Constraint> constraintsOf(const Call& call) {
  CpOptions found;
  for (std::size_t kind = 0; kind < Constraint::kKeys.size(); ++kind) {
    const char* flag = Constraint::kKeys[kind];
    if (!call.arguments.contains(flag)) continue;
    const Modes modes = call.first().modes();
    for (std::string text : splitList(argument<std::string>(call.arguments, flag).value())) {
      Constraint constraint{static_cast<Constraint::Kind>(kind)};
      if (const std::size_t colon = text.rfind(':');
          colon != std::string::npos && std::ranges::count(modes, text, &Mode::name) == 0) {
        if (constraint.kind == Constraint::Kind::Unimodal)
          throw UsageError("--unimodal takes a mode, and no strength.");
        constraint.strength = positiveIn(text.substr(colon + 1), flag);
        text.resize(colon);
      }
      constraint.mode = prepare::findMode(modes, text);
      if (found.find(constraint.kind, constraint.mode) != nullptr)
        throw UsageError(formatted("--{} names {} twice.", flag, text));
      if (constraint.kind == Constraint::Kind::Smooth)
        constraint.positions = positionsOf(modes[constraint.mode]);
      found.constraints.push_back(std::move(constraint));
    }
  }
  return found.constraints;
}

std::vector<CoupledData> coupledDataOf(const Call& call, std::vector<std::string>& warnings,
                                       const Job& job) {
  std::vector<CoupledData> all;
  for (const Given& given : call.inputs) {
    if (given.role == "couple")
      all.push_back(joined(itemOf(given.operand), call.first(), warnings, job));
  }
  if (const std::optional list = argument<std::string>(call.arguments, "couple-weights")) {
    const std::vector<std::string> weights = splitList(*list);
    if (weights.size() != all.size())
      throw UsageError("--couple-weights takes one number for each --couple.");
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k].weight = positiveIn(weights[k], "couple-weights");
  }
  return all;
}

std::vector<std::pair<Item, Item>> companionsOf(const Call& call, CpResult& result) {
  std::vector<std::pair<Item, Item>> companions;
  if (result.coupled.empty()) return companions;
  result.run.shares[0].name = call.first().name;
  for (const Given& given : call.inputs) {
    if (given.role != "couple") continue;
    const std::size_t k = companions.size();
    Item data = itemOf(given.operand);
    Item model = makeModelItem(formatted("{}, rank {}, of {}", findMethod(result.run.method).name,
                                         result.model.rank(), data.name),
                               std::make_shared<const CpModel>(std::move(result.coupled[k])));
    std::get<ModelFacts>(model.facts).fitToData =
        1 - std::sqrt(1 - result.run.shares[k + 1].varianceExplained);
    model.parent = data.id;
    companions.emplace_back(std::move(model), std::move(data));
  }
  return companions;
}

}  // namespace fibra
