#include "fibra/base/formatted.hpp"
#include "fibra/findings/validation.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/project/item_content.hpp"

namespace fibra {
namespace {

/// A model with its data, and how to fit parts of that data alike.
struct Refitting {
  Item model;
  CpPtr cp;
  TensorPtr data;
  std::size_t mode;
  std::int64_t seed;
  Arguments arguments;

  Refitting(const Call& call, const Job& job)
      : model(call.first()),
        cp(model.modelAs<CpModel>()),
        data(dataOfModel(call).tensor(job)),
        mode(sliceModeOf(call, cp->modes)),
        seed(argument<std::int64_t>(call.arguments, "seed").value()) {
    if (call.find("data") != nullptr || model.shape != data->shape())
      cp = besideData(model, dataOfModel(call), job).modelAs<CpModel>();
    if (const auto& run = model.modelFacts()->run; run && !run->shares.empty())
      throw Error(
          "A coupled model cannot be refitted on parts of one data set. Validate a fit of this one "
          "alone.");
    if (model.recipe.arguments.contains("fixed"))
      throw Error("This model has fixed modes. Validate the one that it was applied from.");
    arguments =
        model.modelFacts()->run ? model.recipe.arguments : proposeCp(dataOfModel(call)).arguments;
    std::erase_if(arguments, [](const auto& each) {
      const std::string& name = each.first;
      return !operationFor("cp").has(name) || name == "init" || name == "split-half" ||
             name == "holdout" || name == "processes";
    });
    arguments["rank"] = std::ssize(cp->weights);
    arguments.erase("threads");
    if (const auto threads = argument<std::int64_t>(call.arguments, "threads"))
      arguments["threads"] = *threads;
  }

  /// Halves must not agree only because their starts do, so each has a seed of its own.
  FitPart fitter(const Context& context) const {
    return [this, &context](const TensorPtr& part, const CpPtr& start, std::size_t number,
                            std::size_t count) {
      const auto share = [&](const Progress& progress) {
        context.job.report({formatted("Fit {} of {}", number + 1, count),
                            (static_cast<double>(number) + progress.fraction.value_or(0)) /
                                static_cast<double>(count)});
      };
      Call call("cp", {makeDataItem("part", part)}, arguments);
      call.arguments["seed"] = seed + 1000 * static_cast<std::int64_t>(number + 1);
      if (start) {
        call.inputs.push_back({"start", makeModelItem("start", start)});
        call.arguments["starts"] = std::int64_t{1};
      }
      const CpPtr fitted =
          run(call, {context.devices, {context.job.stop, share}}).items.back().modelAs<CpModel>();
      context.job.throwIfStopped();
      return fitted;
    };
  }

  /// What was found along this mode before, to add to.
  Validation earlier() const {
    const ValidationPtr known = model.validation();
    return known && known->mode == mode && cp == model.modelAs<CpModel>() ? *known
                                                                          : Validation{mode};
  }

  Outcome keep(const ValidationPtr& validation, Table table) const {
    Outcome outcome{.table = std::move(table), .amended = model};
    outcome.amended->annotations.validation = std::make_shared<const ValidationContent>(validation);
    return outcome;
  }
};

Outcome validate(const Call& call, const Context& context) {
  const Refitting refitting(call, context.job);
  const Modes& modes = refitting.cp->modes;
  const std::size_t mode = refitting.mode;
  const std::optional by = argument<std::string>(call.arguments, "by");
  const bool random = argument<bool>(call.arguments, "random").value();
  if (by && random) throw UsageError("Split either at random or by an attribute.");
  const std::vector<Split> splits =
      by ? groupSplits(*attributeNamed(attributesOf(call, modes), modes, mode, *by))
         : quarterSplits(modes[mode].length,
                         random ? std::optional<std::uint64_t>(refitting.seed) : std::nullopt);
  const auto validation = std::make_shared<Validation>(refitting.earlier());
  validation->limit = argument<double>(call.arguments, "limit").value();
  validation->splits.clear();
  for (const Split& split : splits) validation->splits.push_back(split.title);
  validation->halves =
      fitHalves(*refitting.cp, *refitting.data, mode, splits, refitting.fitter(context));
  Outcome outcome = refitting.keep(validation, cosineTable(validation, modes));
  FactWriter{outcome.report}.keys({{"validated", unsettledComponents(*validation).empty()},
                                   {"limit", validation->limit},
                                   {"splits", validation->splits}});
  return outcome;
}

Outcome resample(const Call& call, const Context& context) {
  const Refitting refitting(call, context.job);
  const auto validation = std::make_shared<Validation>(refitting.earlier());
  validation->resamples = argument<std::int64_t>(call.arguments, "resamples").value();
  const bool counts = argument<std::string>(refitting.arguments, "method") == "poisson";
  validation->band =
      resampleBand(*refitting.cp, *refitting.data, refitting.mode, validation->resamples,
                   counts ? 1 : 0.5, refitting.seed, refitting.fitter(context));
  return refitting.keep(validation, bandTable(validation, refitting.cp));
}

Parameter drawSeedParameter() {
  return {.name = "seed",
          .type = ParameterType::Integer,
          .label = "Seed",
          .help = "Of what is drawn at random.",
          .defaultValue = std::int64_t{1},
          .maximum = 1e9,
          .advanced = true};
}

}  // namespace

Operation validateOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        sliceModeParameter("The mode to split, such as the samples."),
        {"random", ParameterType::Flag, "At random",
         "Shuffle the labels first. Unless set: they are dealt to four quarters in turn.", false},
        {"by", ParameterType::Text, "By the attribute",
         "Keep its groups whole, so that the halves differ in it."},
        {.name = "limit",
         .type = ParameterType::Real,
         .label = "Least cosine",
         .help = "That each component must reach between the halves.",
         .defaultValue = 0.95,
         .maximum = 1},
        drawSeedParameter(),
        threadsParameter()};
  };
  return {
      .key = "validate",
      .title = "Validate by halves",
      .help = "Fit halves of a CP model's data, and see whether they find the same components.",
      .inputs = {modelInput(), dataBesideModel()},
      .parameters = parameters,
      .yield = Yield::Table,
      .keys = {{"rows",
                "`component`, from 1; each other `mode`; and `cosine`, the lowest over the splits"},
               {"validated", "Whether every cosine reaches the `limit`"},
               {"limit", "As it was given"},
               {"splits", "Their titles"}},
      .isAmendment = true,
      .run = validate};
}

Operation bandsOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{
        sliceModeParameter(
            "The mode whose slices are drawn with replacement, such as the samples."),
        {.name = "resamples",
         .type = ParameterType::Integer,
         .label = "Resamples",
         .help = "Each is a fit that starts from the model.",
         .defaultValue = std::int64_t{50},
         .minimum = 10,
         .maximum = 10'000},
        drawSeedParameter(),
        threadsParameter()};
  };
  return {
      .key = "bands",
      .title = "Resample for bands",
      .help = "Find how far a CP model's loadings move when the slices of a mode are resampled.",
      .inputs = {modelInput(), dataBesideModel()},
      .parameters = parameters,
      .yield = Yield::Table,
      .keys = {{"rows",
                "`component`, `mode`, `label`, its `loading`, and the `low` and `high` ends of the "
                "middle 95%"}},
      .isAmendment = true,
      .run = resample};
}

}  // namespace fibra
