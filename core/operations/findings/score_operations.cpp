#include <cmath>

#include "fibra/findings/groups.hpp"
#include "fibra/findings/neighbours.hpp"
#include "fibra/operations/data/prepare_operation.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra {
namespace {

Scores scoresOf(const Call& call) {
  const ModelPtr model = call.first().model();
  return {model, sliceModeOf(call, model->modes)};
}

/// Each score is multiplied by what a unit of the prepared data stands for at the component's peak.
Scores inOriginalUnits(Scores scores, const Call& call, const Job& job) {
  if (!call.project || findDataOfModel(call) == nullptr || call.find("data") != nullptr)
    throw Error(
        "The original units are known only of a model in the project in which its data was "
        "prepared.");
  const OriginalUnits undo(dataOfModel(call), *call.project, job);
  std::vector<Matrix> factors = scores.model->factors;
  for (std::size_t r = 0; r < scores.columns(); ++r) {
    std::vector<Index> cell = scores.peakOf(r);
    for (Index& i = cell[scores.mode] = 0; i < scores.rows(); ++i) {
      const double unit = undo(cell, 1) - undo(cell, 0);
      if (std::abs(undo(cell, 2) - undo(cell, 1) - unit) > 1e-3 * std::abs(unit))
        throw Error(
            "The data was fitted as logarithms, in which components multiply, so their scores have "
            "no original units.");
      factors[scores.mode](i, r) *= unit;
    }
  }
  scores.model = scores.model->withFactors(scores.model->modes, std::move(factors));
  return scores;
}

Outcome listScores(const Call& call, const Context& context) {
  Scores scores = scoresOf(call);
  if (argument<bool>(call.arguments, "fmax").value()) scores = scores.atPeaks();
  if (argument<bool>(call.arguments, "original-units").value()) {
    call.first().expect(CpModel::kKind);
    scores = inOriginalUnits(scores, call, context.job);
  }
  return {.table = scoreTable(scores, attributesOf(call, scores.model->modes)[scores.mode],
                              componentTitles(call.first(), scores.mode))};
}

Outcome listGroups(const Call& call, const Context& context) {
  const Scores scores = scoresOf(call);
  const Modes& modes = scores.model->modes;
  const AttributePtr by = attributeNamed(attributesOf(call, modes), modes, scores.mode,
                                         argument<std::string>(call.arguments, "by").value());
  const bool categories = argument<bool>(call.arguments, "categories").value();
  return {.table = groupTable(std::make_shared<const Grouping>(
              groupScores(scores, categories ? asCategory(*by) : *by, context.job)))};
}

Outcome listNeighbours(const Call& call, const Context& context) {
  const Scores scores = scoresOf(call);
  const Modes& modes = scores.model->modes;
  const Index label =
      prepare::select(modes, scores.mode,
                      {.keep = {argument<std::string>(call.arguments, "label").value()}})
          .front()
          .first;
  return {.table =
              neighbourTable(scores, label, attributesOf(call, modes)[scores.mode], context.job)};
}

Outcome addClusters(const Call& call, const Context& context) {
  const Scores scores = scoresOf(call);
  const std::size_t count = argument<std::int64_t>(call.arguments, "count")
                                .value_or(std::max<std::int64_t>(std::ssize(scores.sizes), 2));
  Attribute clusters = clusterLabels(
      scores, count, argument<std::int64_t>(call.arguments, "seed").value(), context.job);
  clusters.name = argument<std::string>(call.arguments, "as").value();
  ModeAttributes attributes(scores.model->order());
  attributes[scores.mode] = {std::make_shared<const Attribute>(std::move(clusters))};
  return annotated(call, attributes);
}

Parameter requiredText(const char* name, const char* label, const char* help) {
  return {
      .name = name, .type = ParameterType::Text, .label = label, .help = help, .required = true};
}

Input dataWithAttributes() {
  return {.role = "data",
          .help = "A data set to take the attributes from, by label.",
          .kept = Kept::Not,
          .flag = "data"};
}

}  // namespace

Parameter sliceModeParameter(const char* help) {
  return {
      .name = "mode", .type = ParameterType::Mode, .label = "Mode", .help = help, .required = true};
}

std::size_t sliceModeOf(const Call& call, const Modes& modes) {
  return prepare::findMode(modes, argument<std::string>(call.arguments, "mode").value());
}

std::vector<std::string> componentTitles(const Item& model, std::size_t mode) {
  std::vector<std::string> titles(model.modelFacts()->ranks[mode]);
  for (std::size_t r = 0; r < titles.size(); ++r) titles[r] = model.componentTitle(r);
  return titles;
}

Operation scoresOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        sliceModeParameter("Whose labels are the rows, such as the samples."),
        {"fmax", ParameterType::Flag, "As Fmax",
         "Times the peaks of the other loadings: a component's value at its strongest.", false},
        {"original-units", ParameterType::Flag, "In the original units",
         "Undo the scaling by which the model's data was prepared.", false},
        threadsParameter()};
  };
  return {.key = "scores",
          .title = "Scores",
          .help = "List each label of a mode with its attributes and its score on each component.",
          .inputs = {modelInput(), dataWithAttributes()},
          .parameters = parameters,
          .yield = Yield::Table,
          .keys = {{"rows",
                    "`label`, its attributes, and under each component's name its loading times "
                    "its weight"}},
          .run = listScores};
}

Operation groupsOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        sliceModeParameter("Whose labels are compared."),
        requiredText("by", "By", "An attribute of those labels."),
        {"categories", ParameterType::Flag, "Numbers are groups",
         "Compare the groups that a number's values make, and not its trend.", false},
        threadsParameter()};
  };
  return {.key = "groups",
          .title = "Groups",
          .help = "Test which components' scores differ between groups, or follow a number.",
          .inputs = {modelInput(), dataWithAttributes()},
          .parameters = parameters,
          .yield = Yield::Table,
          .keys = {{"rows",
                    "`component`, from 1; `test`, its `statistic` and `p`; `q`, by Benjamini and "
                    "Hochberg; `top`, the group with the highest mean; and a proposed `name`"}},
          .run = listGroups};
}

Operation neighboursOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        sliceModeParameter("That the label belongs to."),
        requiredText("label", "Label", "Or its number from 1, in a mode without labels."),
        threadsParameter()};
  };
  return {.key = "neighbours",
          .title = "Neighbours",
          .help = "List the labels whose scores are most like one label's.",
          .inputs = {modelInput(), dataWithAttributes()},
          .parameters = parameters,
          .yield = Yield::Table,
          .keys = {{"rows", "`label`, `similarity` (the cosine of the scores) and its attributes"}},
          .run = listNeighbours};
}

Operation clustersOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{sliceModeParameter("Whose labels are clustered."),
                                  {.name = "count",
                                   .type = ParameterType::Integer,
                                   .label = "Clusters",
                                   .help = "Unless set: as many as the model has components.",
                                   .minimum = 2,
                                   .maximum = 1000},
                                  {"as", ParameterType::Text, "Attribute", "Its name.", "cluster"},
                                  {.name = "seed",
                                   .type = ParameterType::Integer,
                                   .label = "Seed",
                                   .help = "Of the random starts.",
                                   .defaultValue = std::int64_t{1},
                                   .maximum = 1e9,
                                   .advanced = true},
                                  threadsParameter()};
  };
  return {.key = "clusters",
          .title = "Find clusters",
          .help = "Group the labels whose scores are alike, and keep the groups as an attribute.",
          .inputs = {modelInput()},
          .parameters = parameters,
          .yield = Yield::Annotations,
          .keys = {{"attributes", "The name of the one that was added"}},
          .isAmendment = true,
          .run = addClusters};
}

}  // namespace fibra
