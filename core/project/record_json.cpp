#include "fibra/project/record_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fibra/decompose/method.hpp"
#include "fibra/project/card_records.hpp"
#include "fibra/project/item.hpp"
#include "fibra/records/bench_run.hpp"
#include "fibra/records/cluster_run.hpp"
#include "fibra/records/expression_run.hpp"

namespace fibra {
namespace {

using Json = nlohmann::json;

/// Carries a record's members to a JSON object, or back, so that `list` names each only once.
class Fields {
 public:
  explicit Fields(Json* to) : to_(to) {}
  explicit Fields(const Json& from) : from_(&from) {}

  template <class T>
  Fields& operator()(const char* key, T& member) {
    to_ != nullptr ? encode((*to_)[key], member) : decode(from_->at(key), member);
    return *this;
  }

  /// For a key that earlier formats lack. The member then stays as it is.
  template <class T>
  Fields& later(const char* key, T& member) {
    return to_ != nullptr || from_->contains(key) ? (*this)(key, member) : *this;
  }

  /// For a key that is left out unless `present`.
  template <class T>
  Fields& onlyIf(bool present, const char* key, T& member) {
    return present || to_ == nullptr ? later(key, member) : *this;
  }

  /// For an enumeration, whose values have `names` in their order.
  template <class T>
  Fields& named(const char* key, T& member, const std::vector<std::string_view>& names) {
    std::string name(names.at(static_cast<std::size_t>(member)));
    (*this)(key, name);
    const auto found = std::ranges::find(names, name);
    expect(found != names.end(), "the unknown " + std::string(key) + " \"" + name + "\" is named");
    member = static_cast<T>(found - names.begin());
    return *this;
  }

  void expect(bool holds, const std::string& otherwise) const {
    if (to_ == nullptr && !holds) throw Error(otherwise);
  }

  template <class T>
  static void encode(Json& json, T& value) {
    if constexpr (requires(Fields fields) { list(fields, value); }) {
      list(Fields(&(json = Json::object())), value);
    } else if constexpr (requires { value.has_value(); }) {
      if (value) encode(json, *value);
    } else if constexpr (requires { value.emplace_back(); }) {
      json = Json::array();
      for (auto& element : value) encode(json.emplace_back(), element);
    } else if constexpr (std::is_same_v<T, Arguments>) {
      json = Json::object();
      for (const auto& [name, held] : value)
        json[name] = std::visit([](const auto& plain) { return Json(plain); }, held);
    } else {
      json = value;
    }
  }

  template <class T>
  static void decode(const Json& json, T& value) {
    if constexpr (requires(Fields fields) { list(fields, value); }) {
      list(Fields(json), value);
    } else if constexpr (requires { value.has_value(); }) {
      if (!json.is_null()) decode(json, *(value = typename T::value_type{}));
    } else if constexpr (requires { value.emplace_back(); }) {
      value.clear();
      for (const Json& element : json.get_ref<const Json::array_t&>())
        decode(element, value.emplace_back());
    } else if constexpr (std::is_same_v<T, Arguments>) {
      for (const auto& [name, held] : json.items()) {
        value[name] = held.is_boolean()          ? Value(held.template get<bool>())
                      : held.is_number_integer() ? Value(held.template get<std::int64_t>())
                      : held.is_number()         ? Value(held.template get<double>())
                                                 : Value(held.template get<std::string>());
      }
    } else {
      json.get_to(value);
    }
  }

 private:
  Json* to_ = nullptr;
  const Json* from_ = nullptr;
};

void list(Fields f, OperandName& operand) { f("id", operand.id)("name", operand.name); }

void list(Fields f, Recipe& recipe) {
  f("operation", recipe.operation)("input", recipe.input)("arguments", recipe.arguments);
  f.later("operands", recipe.operands).later("lists", recipe.lists);
}

void list(Fields f, TableFile& file) {
  f("path", file.path)("bytes", file.bytes)("modified", file.modified);
}

void list(Fields f, DroppedRows& rows) {
  f("reason", rows.reason)("rows", rows.count)("example", rows.example);
}

void list(Fields f, TableRun& run) {
  f("files", run.files)("rows", run.rows)("dropped", run.dropped)("timezone", run.timeZone);
}

void list(Fields f, ProductRun& run) {
  f("kernel", run.kernel)("on_gpu", run.onGpu)("device", run.device)("layout", run.layout);
  f("streamed", run.streamed)("prepare_seconds", run.prepareSeconds)("compute_seconds",
                                                                     run.computeSeconds);
}

void list(Fields f, MemoryLevel& level) {
  f("name", level.name)("bytes", level.bytes)("streamed", level.streamed)("gathered",
                                                                          level.gathered);
}

void list(Fields f, Ceilings& most) {
  f("bytes_per_second", most.bytesPerSecond)("link_bytes_per_second", most.linkBytesPerSecond);
  f("double_flops", most.doubleFlops)("single_flops", most.singleFlops);
  f.onlyIf(!most.levels.empty(), "levels", most.levels);
}

void list(Fields f, CardRecord& card) {
  f("identity", card.identity)("memory_bytes", card.memoryBytes)("ceilings", card.ceilings);
}

void list(Fields f, KernelTotal& kernel) {
  f("name", kernel.name)("calls", kernel.calls)("seconds", kernel.seconds);
  f("bytes", kernel.bytes)("flops", kernel.flops);
  bool copy = kernel.kind == EventKind::Copy;
  f.later("reread_bytes", kernel.rereadBytes).later("copy", copy).later("on_gpu", kernel.onGpu);
  kernel.kind = copy ? EventKind::Copy : EventKind::Kernel;
  f.later("mode", kernel.mode)
      .later("table_bytes", kernel.tableBytes)
      .later("system_seconds", kernel.systemSeconds);
  f.later("busiest_seconds", kernel.busiestSeconds)
      .later("mean_busy_seconds", kernel.meanBusySeconds);
}

/// The seconds that were expected on each device.
void list(Fields f, DeviceReason& reason) {
  f.onlyIf(reason.cpuSeconds.has_value(), "cpu", reason.cpuSeconds);
  f.onlyIf(reason.gpuSeconds.has_value(), "gpu", reason.gpuSeconds);
}

void list(Fields f, Profile& profile) {
  f("device", profile.device)("single_precision", profile.singlePrecision)("seconds",
                                                                           profile.seconds);
  f("kernels", profile.kernels)("cpu", profile.cpu)("gpu", profile.gpu);
  const bool reasoned = !profile.deviceReason.text.empty();
  f.onlyIf(reasoned, "device_reason", profile.deviceReason.text);
  f.onlyIf(reasoned, "device_estimate", profile.deviceReason);
}

void list(Fields f, BenchedRun& run) {
  f("input", run.input)("family", run.family)("width", run.width)("on_gpu", run.onGpu);
  f("single_precision", run.singlePrecision)("variant", run.variant)("threads", run.threads);
  f("problem", run.problem)("prepare_seconds", run.prepareSeconds)("seconds", run.seconds);
  // JSON has no infinity.
  run.difference = std::fmin(run.difference, std::numeric_limits<double>::max());
  f("spread", run.spread)("difference", run.difference)("agrees", run.agrees);
  f("ordering_seconds", run.orderingSeconds)("profile", run.profile);
}

void list(Fields f, BenchRun& bench) { f("kernel", bench.kernel)("runs", bench.runs); }

void list(Fields f, HeldOut& held) {
  f("entries", held.entries)("error", held.error)("error_of_mean", held.errorOfMean);
}

void list(Fields f, LikelihoodRange& range) {
  f("rank_one", range.rankOne)("saturated", range.saturated);
}

void list(Fields f, SearchRun& search) {
  f("starts_agreed", search.startsAgreed)("reseedings", search.reseedings)("helped", search.helped);
  f("iterations", search.iterations);
}

void list(Fields f, AppliedConstraint& each) {
  f("kind", each.kind)("mode", each.mode)("strength", each.strength);
}

void list(Fields f, CoupledShare& share) {
  f("name", share.name)("weight", share.weight)("variance_explained", share.varianceExplained);
}

void list(Fields f, FitRun& run) {
  using enum StopReason;
  f("fit", run.fit)("fits", run.fits)("start_fits", run.startFits);
  f.named("stop", run.stop, {keyOf(Converged), keyOf(IterationLimit), keyOf(StoppedByUser)});
  f("on_gpu", run.onGpu)("device", run.device)("layout", run.layout)("streamed", run.streamed);
  f("prepare_seconds", run.prepareSeconds)("compute_seconds", run.computeSeconds);
  f("iteration_seconds", run.iterationSeconds)("profile", run.profile);
  // Before format 4, all was least squares.
  f.later("method", run.method).later("absent_unknown", run.absentUnknown);
  f.later("log_likelihood", run.logLikelihood).later("log_likelihoods", run.logLikelihoods);
  f.later("start_log_likelihoods", run.startLogLikelihoods)
      .later("inner_iterations", run.innerIterations);
  f.later("core_consistency", run.coreConsistency).later("stability", run.stability);
  f.later("split_half", run.splitHalf)
      .later("congruence", run.congruence)
      .later("held_out", run.heldOut);
  f.later("likelihood_range", run.likelihoodRange)
      .later("ridge", run.ridge)
      .later("search", run.search);
  f.onlyIf(run.lossShape.has_value(), "loss_shape", run.lossShape)
      .onlyIf(!run.constraints.empty(), "constraints", run.constraints);
  f.onlyIf(!run.shares.empty(), "shares", run.shares);
  findMethod(run.method);
}

void list(Fields f, SweptRank& rank) {
  f("weights", rank.weights)("run", rank.run)("warnings", rank.warnings);
}

void list(Fields f, SweepRun& sweep) {
  f("ranks", sweep.ranks)("suggested_rank", sweep.suggestedRank)("reason", sweep.reason);
  f.expect(!sweep.ranks.empty(), "a sweep has no ranks");
}

void list(Fields f, ProcessRun& process) {
  f("host", process.host)("device", process.device)("compute_seconds", process.computeSeconds);
  f("transfer_seconds", process.transferSeconds)("wait_seconds", process.waitSeconds);
  f("products", process.products)("stolen", process.stolen)("peak_bytes", process.peakBytes);
}

void list(Fields f, ClusterRun& run) {
  std::array grid{run.gridRows, run.gridColumns};
  f("processes", run.processes)("grid", grid)("schedule", run.schedule)("reason", run.reason);
  f("bytes", run.bytes)("predicted_bytes", run.predictedBytes)("setup_bytes", run.setupBytes);
  run.gridRows = grid[0];
  run.gridColumns = grid[1];
  bool square = !run.bytes.empty() && run.bytes.size() == run.processes.size();
  for (const auto& row : run.bytes) square = square && row.size() == run.bytes.size();
  f.expect(square, "a run lacks the bytes between its processes");
}

void list(Fields f, StepCost& cost) {
  f("entries", cost.entries)("bytes", cost.bytes)("seconds", cost.seconds);
}

void list(Fields f, PlanStep& step) {
  f.named("origin", step.origin, {"operand", "computed", "reused"})
      .named("device", step.onGpu, {"cpu", "gpu"});
  f("name", step.name)("formula", step.formula)("kernel", step.kernel)("streamed", step.streamed);
  f("inputs", step.inputs)("shape", step.shape)("dense", step.dense);
  f("estimate", step.estimate)("basis", step.basis)("real", step.real);
}

void list(Fields f, ExpressionRun& run) {
  auto refusal = run.refusal.empty() ? std::nullopt : std::optional(run.refusal);
  f("written", run.written)("rewritten", run.rewritten)("rewrites", run.rewrites)("steps",
                                                                                  run.steps);
  f("replans", run.replans)
      .later("refusal", refusal)("peak_bytes", run.peakBytes)("device_name", run.device);
  f("plan_seconds", run.planSeconds)("compute_seconds", run.computeSeconds);
  f.expect(!run.steps.empty(), "a plan has no steps");
  for (std::size_t place = 0; place < run.steps.size(); ++place) {
    for (const std::size_t input : run.steps[place].inputs)
      f.expect(input < place, "a step of a plan is not valid");
  }
}

}  // namespace

template <class Record>
Json toJson(const Record& record) {
  Json json;
  Record copy = record;
  Fields::encode(json, copy);
  return json;
}

template <class Record>
Record fromJson(const Json& json) {
  Record record{};
  Fields::decode(json, record);
  return record;
}

#define FIBRA_RECORD(Type)           \
  template Json toJson(const Type&); \
  template Type fromJson(const Json&)
FIBRA_RECORD(BenchRun);
FIBRA_RECORD(CardRecord);
FIBRA_RECORD(Ceilings);
FIBRA_RECORD(ClusterRun);
FIBRA_RECORD(DeviceReason);
FIBRA_RECORD(ExpressionRun);
FIBRA_RECORD(FitRun);
FIBRA_RECORD(ProductRun);
FIBRA_RECORD(Profile);
FIBRA_RECORD(Recipe);
FIBRA_RECORD(SweepRun);
FIBRA_RECORD(TableRun);

}  // namespace fibra
