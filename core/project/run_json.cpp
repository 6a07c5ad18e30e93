#include "fibra/project/run_json.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "fibra/base/error.hpp"
#include "fibra/project/profile_json.hpp"

namespace fibra {
namespace {

using Json = nlohmann::json;

/// Those that a run may lack.
constexpr std::array kMeasures{std::pair{"log_likelihood", &FitRun::logLikelihood},
                               std::pair{"core_consistency", &FitRun::coreConsistency},
                               std::pair{"stability", &FitRun::stability},
                               std::pair{"split_half", &FitRun::splitHalf},
                               std::pair{"congruence", &FitRun::congruence}};

}  // namespace

Json runJson(const FitRun& run) {
  Json json{{"fit", run.fit},
            {"fits", run.fits},
            {"start_fits", run.startFits},
            {"stop", keyOf(run.stop)},
            {"on_gpu", run.onGpu},
            {"device", run.device},
            {"layout", run.layout},
            {"streamed", run.streamed},
            {"prepare_seconds", run.prepareSeconds},
            {"compute_seconds", run.computeSeconds},
            {"iteration_seconds", run.iterationSeconds},
            {"profile", kernelsJson(run.profile)},
            {"method", keyOf(run.method)},
            {"absent_unknown", run.absentUnknown},
            {"log_likelihoods", run.logLikelihoods},
            {"start_log_likelihoods", run.startLogLikelihoods},
            {"inner_iterations", run.innerIterations},
            {"held_out", Json()}};
  for (const auto& [key, member] : kMeasures) {
    const std::optional<double>& measure = run.*member;
    json[key] = measure ? Json(*measure) : Json();
  }
  if (const auto& held = run.heldOut) {
    json["held_out"] = {
        {"entries", held->entries}, {"error", held->error}, {"error_of_mean", held->errorOfMean}};
  }
  return json;
}

FitRun runOf(const Json& json) {
  FitRun run;
  json.at("fit").get_to(run.fit);
  json.at("fits").get_to(run.fits);
  json.at("start_fits").get_to(run.startFits);
  for (const StopReason reason : {StopReason::IterationLimit, StopReason::StoppedByUser}) {
    if (json.at("stop").get<std::string>() == keyOf(reason)) run.stop = reason;
  }
  json.at("on_gpu").get_to(run.onGpu);
  json.at("device").get_to(run.device);
  json.at("layout").get_to(run.layout);
  json.at("streamed").get_to(run.streamed);
  json.at("prepare_seconds").get_to(run.prepareSeconds);
  json.at("compute_seconds").get_to(run.computeSeconds);
  json.at("iteration_seconds").get_to(run.iterationSeconds);
  run.profile = kernelsOf(json.at("profile"));
  if (!json.contains("method")) return run;  // Before format 4, all was least squares.

  for (const CpMethod method : {CpMethod::NonNegative, CpMethod::Poisson}) {
    if (json.at("method").get<std::string>() == keyOf(method)) run.method = method;
  }
  json.at("absent_unknown").get_to(run.absentUnknown);
  json.at("log_likelihoods").get_to(run.logLikelihoods);
  json.at("start_log_likelihoods").get_to(run.startLogLikelihoods);
  json.at("inner_iterations").get_to(run.innerIterations);
  for (const auto& [key, member] : kMeasures) {
    if (!json.at(key).is_null()) run.*member = json.at(key).get<double>();
  }
  if (const Json& held = json.at("held_out"); !held.is_null())
    run.heldOut = {held.at("entries"), held.at("error"), held.at("error_of_mean")};
  return run;
}

Json sweepJson(const SweepRun& sweep) {
  Json ranks = Json::array();
  for (const auto& [weights, run, warnings] : sweep.ranks)
    ranks.push_back({{"weights", weights}, {"run", runJson(run)}, {"warnings", warnings}});
  return {{"ranks", ranks}, {"suggested_rank", sweep.suggestedRank}, {"reason", sweep.reason}};
}

SweepRun sweepRunOf(const Json& json) {
  SweepRun sweep{{}, json.at("suggested_rank"), json.at("reason")};
  for (const Json& rank : json.at("ranks"))
    sweep.ranks.push_back({rank.at("weights"), runOf(rank.at("run")), rank.at("warnings")});
  if (sweep.ranks.empty()) throw Error("a sweep has no ranks");
  return sweep;
}

}  // namespace fibra
