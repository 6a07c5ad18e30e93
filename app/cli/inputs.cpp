#include "fibra/cli/inputs.hpp"

#include "fibra/base/error_text.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/data/read_operation.hpp"

namespace fibra::cli {
namespace {

/// A product takes NaN and infinities as values, but for a NaN that marks an unknown cell.
Item loadKeepingNonFinite(const std::string& text, const Arguments& reading, const Job& job) {
  Arguments keeping = reading;
  const bool added = keeping.try_emplace("non-finite", "keep").second;
  Item item = loadInput(text, Wanted::Data, keeping, job);
  if (added && item.dataFacts() != nullptr && item.dataFacts()->statistics.nonFinite > 0)
    failureOf([&] { item = loadInput(text, Wanted::Data, reading, job); });
  return item;
}

/// An input that may be either is a model if it comes with its data, or with a component.
bool wantsModel(const Request& request, const Input& input) {
  if (input.accepts != Accepts::Any) return input.accepts == Accepts::Model;
  return std::ranges::count(request.inputs, "data", &InputText::role) > 0 ||
         request.call.arguments.contains("component");
}

}  // namespace

Call loadInputs(const Request& request, const Job& job, Report& report) {
  Call call = request.call;
  const bool shared = processesOf(call.arguments) > 0;
  // An input that is named twice is read once, which also lets Aᵀ · A use its symmetry.
  std::map<std::pair<std::string, bool>, Item> loaded;
  for (const auto& [role, text, name] : request.inputs) {
    const Input& input = call.operation->input(role);
    const bool first = call.inputs.empty();
    std::error_code unreachable;
    const bool madeThere = shared && !first && !std::filesystem::exists(text, unreachable);
    if (const auto random = madeThere ? parseRandomOperand(text) : std::nullopt) {
      call.inputs.push_back({role, *random, name});
      continue;
    }
    const bool model = wantsModel(request, input);
    const auto [found, isNew] = loaded.try_emplace({text, model});
    Item& item = found->second;
    if (isNew) {
      item = call.operation->takesNonFinite
                 ? loadKeepingNonFinite(text, request.reading, job)
                 : loadInput(text,
                             model                              ? Wanted::Model
                             : input.accepts == Accepts::Recipe ? Wanted::Source
                                                                : Wanted::Data,
                             model ? Arguments() : request.reading, job,
                             first ? &call.project : nullptr);
    }
    if (!model && input.accepts != Accepts::Recipe) {
      if (!shared && item.dataFacts() != nullptr) item.tensor(job);
      report.warn(item.warnings);
    }
    call.inputs.push_back({role, item, name});
  }
  return call;
}

}  // namespace fibra::cli
