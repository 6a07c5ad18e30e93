#include "fibra/gui/session/fit_request.hpp"

#include <algorithm>

#include "fibra/base/list_text.hpp"
#include "fibra/decompose/cp/checks.hpp"
#include "fibra/decompose/start_rows.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/operations/fit/tucker_operation.hpp"
#include "fibra/operations/models/cells.hpp"

namespace fibra::gui {
namespace {

/// The estimate does not see a start that is at hand.
void checkCpStart(const FitRequest& request) {
  const Modes modes = modesOf(request.data);
  const std::string fixed = argumentText(request.arguments, "fixed").toStdString();
  CpOptions options;
  options.initial = request.start->model();
  options.rank = options.initial->rank();
  if (argumentText(request.arguments, "method") == "poisson") options.method = CpMethod::Poisson;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (listsMode(fixed, modes, n)) options.fixedModes.push_back(n);
  }
  if (options.fixedModes.empty()) options.initial = startAlong(options.initial, modes);
  checkStart(modes, options);
}

}  // namespace

QString argumentText(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  const auto* text = found != arguments.end() ? std::get_if<std::string>(&found->second) : nullptr;
  return text != nullptr ? qt(*text) : QString();
}

std::optional<FitKind> fitKindOf(const Item& item) {
  if (item.recipe.operation == "cp") return FitKind::Cp;
  if (item.recipe.operation == "sweep") return FitKind::Sweep;
  if (item.recipe.operation == "tucker") return FitKind::Tucker;
  return std::nullopt;
}

std::vector<Parameter> fitParameters(FitKind kind, const Arguments& arguments) {
  if (kind == FitKind::Tucker) return {tuckerParameters().begin(), tuckerParameters().end()};
  std::vector<Parameter> all =
      kind == FitKind::Cp ? cpParametersFor(arguments) : sweepParametersFor(arguments);
  std::erase_if(all, [&](const Parameter& each) { return !appliesToCp(each.name, arguments); });
  return all;
}

FitRequest FitRequest::proposedFor(const Item& data, FitKind kind) {
  Arguments arguments = preferredArguments();
  arguments.merge(proposeCp(data).arguments);
  return {kind, data, arguments};
}

FitRequest FitRequest::repeating(const Item& model, const Item& data, const Project& project) {
  FitRequest request{fitKindOf(model).value(), data, model.recipe.arguments};
  if (model.recipe.operands.empty()) return request;
  const Item* start = project.find(model.recipe.operands[0].id);
  if (start != nullptr && start->modelFacts() != nullptr) {
    request.start = *start;
  } else {
    request.dropStart();
  }
  return request;
}

FitRequest FitRequest::startingFrom(const Item& model, const Item& data) {
  FitRequest request = proposedFor(data, model.isTucker() ? FitKind::Tucker : FitKind::Cp);
  if (fitKindOf(model) || model.isTucker()) request.arguments = model.recipe.arguments;
  request.start = model;
  if (data.id != model.parent && data.dataFacts() != nullptr && data.dataFacts()->absentUnknown)
    request.arguments["absent"] = "unknown";
  for (const char* name : {"init", "starts", "split-half"}) request.arguments.erase(name);
  if (model.isTucker()) return request;
  request.arguments.erase("ranks");
  request.arguments["rank"] = std::int64_t{std::ssize(model.modelFacts()->weights)};
  return request;
}

void FitRequest::dropStart() {
  start.reset();
  arguments.erase("init");
  arguments.erase("fixed");
}

QString FitRequest::title() const {
  if (kind == FitKind::Tucker) return "Tucker, ranks " + argumentText(arguments, "ranks");
  if (kind == FitKind::Sweep) return "Rank sweep " + argumentText(arguments, "ranks");
  const QString method = argumentText(arguments, "method");
  return QString("%1CP, rank %2")
      .arg(method == "poisson"  ? "Poisson "
           : method == "nonneg" ? "Non-negative "
                                : "")
      .arg(argument<std::int64_t>(arguments, "rank").value_or(0));
}

Placement FitRequest::estimate(const Devices& devices) const {
  if (kind == FitKind::Sweep) return estimateSweep(data, arguments, devices);
  if (kind == FitKind::Tucker) {
    if (start && start->shape != data.shape) {
      throw Error("The starting model is " + formatShape(start->shape) + ", but the data is " +
                  formatShape(data.shape) + '.');
    }
    return estimateTucker(data, arguments, devices);
  }
  if (start) checkCpStart(*this);
  return estimateCp(data, arguments, devices);
}

Item FitRequest::run(const Devices& devices, const Job& job, const FitObserver& onIteration) const {
  if (kind == FitKind::Sweep) return runSweep(data, arguments, devices, job, onIteration);
  if (start) {
    return (kind == FitKind::Cp ? runCpFrom : runTuckerFrom)(*start, data, arguments, devices, job,
                                                             onIteration);
  }
  return (kind == FitKind::Cp ? runCp : runTucker)(data, arguments, devices, job, onIteration);
}

std::string modeKey(const Modes& modes, std::size_t mode) {
  const std::string& name = modes[mode].name;
  const bool plain = name.find_first_not_of("0123456789") != std::string::npos &&
                     std::ranges::count(modes, name, &Mode::name) == 1;
  return plain ? name : std::to_string(mode + 1);
}

bool listsMode(const std::string& list, const Modes& modes, std::size_t mode) {
  return std::ranges::any_of(splitList(list), [&](const std::string& key) {
    return key == std::to_string(mode + 1) || lowerCase(key) == lowerCase(modeKey(modes, mode));
  });
}

}  // namespace fibra::gui
