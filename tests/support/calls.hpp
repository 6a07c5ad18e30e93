#pragma once

#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/operations/operation.hpp"

/// Operations as tests call them. A test that includes this links fibra::cpu and fibra::operations.
namespace fibra::testing {

inline const Devices& cpuDevices() {
  static const Devices only(makeCpuBackend(), {});
  return only;
}

inline Item resultOf(std::string_view operation, std::vector<Operand> operands,
                     Arguments arguments = {}, const Devices& devices = cpuDevices(),
                     const Job& job = {}, const FitObserver& onIteration = {}) {
  return run(Call(operation, std::move(operands), std::move(arguments)),
             {devices, job, onIteration})
      .items.back();
}

inline Estimate estimateOf(std::string_view operation, std::vector<Operand> operands,
                           Arguments arguments = {}, const Devices& devices = cpuDevices()) {
  return estimate(Call(operation, std::move(operands), std::move(arguments)), {devices});
}

/// The command of a recipe whose inputs have these names.
inline std::string commandText(const Recipe& recipe, const std::vector<std::string>& inputs,
                               const Arguments& reading = {}) {
  Call call(recipe);
  for (std::size_t k = 0; k < inputs.size(); ++k)
    call.inputs.push_back({call.operation->inputs[k].role, Item()});
  return commandFor(call, inputs, reading);
}

}  // namespace fibra::testing
