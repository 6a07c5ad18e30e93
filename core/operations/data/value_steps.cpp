#include "fibra/base/formatted.hpp"
#include "fibra/operations/data/preparation_step.hpp"

namespace fibra {
namespace {

Prepared logarithm(const StepInput& input) {
  return {prepare::logOfOnePlus(input.tensor), "log(1 + x)"};
}

Prepared commonLogarithm(const StepInput& input) {
  const std::optional floor = argument<double>(input.arguments, "floor");
  if (floor && *floor <= 0) throw UsageError("The floor must be above 0.");
  return {prepare::logToTen(input.tensor, floor),
          floor ? formatted("log10 from {}", *floor) : "log10"};
}

Prepared presence(const StepInput& input) { return {prepare::presence(input.tensor), "presence"}; }

Prepared scale(const StepInput& input) {
  using enum prepare::SliceSize;
  const std::string by = input.text("by").value();
  return {prepare::scaleSlices(input.tensor, input.mode(),
                               by == "norm"  ? Norm
                               : by == "sum" ? Sum
                               : by == "sd"  ? StandardDeviation
                                             : LargestMagnitude),
          formatted("scaled by {} within {}", by, input.modeTitle()), true};
}

Prepared centre(const StepInput& input) {
  return {prepare::centreAcross(input.tensor, input.mode()), "centred across " + input.modeTitle()};
}

Prepared logRatio(const StepInput& input) {
  return {prepare::centredLogRatio(input.tensor, input.mode()),
          "log-ratio across " + input.modeTitle()};
}

}  // namespace

std::vector<PreparationStep> valueSteps() {
  using Labels = PreparationStep::Labels;
  using Values = PreparationStep::Values;
  return {
      {"log1p", "log(1 + x)", "Take log(1 + x) of each value, which damps large counts.", logarithm,
       Labels::Kept, Values::Scaled},
      {"log10",
       "Floor and log10",
       "Raise each value to a floor, and take its logarithm to base 10.",
       commonLogarithm,
       Labels::Kept,
       Values::Scaled,
       {{.name = "floor",
         .type = ParameterType::Real,
         .label = "Floor",
         .help = "Lower values are raised to this. Unless set: all must be above 0.",
         .minimum = 0,
         .maximum = 1e300}}},
      {"presence", "Presence", "Make each value other than 0 a 1.", presence, Labels::Kept,
       Values::Changed},
      {"centre",
       "Centre across a mode",
       "Subtract from each cell the mean over a mode, such as the samples.",
       centre,
       Labels::Kept,
       Values::Scaled,
       {modeParameter("The mode to take means over.")}},
      {"scale",
       "Scale within a mode",
       "Give each slice of a mode the same size.",
       scale,
       Labels::Kept,
       Values::Scaled,
       {modeParameter("The mode whose slices are scaled."),
        {.name = "by",
         .type = ParameterType::Choice,
         .label = "Divide each slice by",
         .help = "What is 1 in each slice afterwards.",
         .defaultValue = "norm",
         .choices = {{"norm", "its norm"},
                     {"sum", "its sum"},
                     {"max", "its largest magnitude"},
                     {"sd", "its standard deviation"}}}}},
      {"clr",
       "Centred log-ratio",
       "Take log(1 + x), and subtract its mean over a mode, such as the taxa.",
       logRatio,
       Labels::Kept,
       Values::Scaled,
       {modeParameter("The mode whose parts make a whole.")}},
  };
}

}  // namespace fibra
