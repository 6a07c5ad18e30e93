#include "fibra/operations/devices/system_report.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/system.hpp"
#include "fibra/io/hdf5/version.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/project/project_file.hpp"
#include "fibra/project/record_json.hpp"

namespace fibra {
namespace {

Outcome examineDevices(const Call& /*call*/, const Context& context) {
  const Devices& devices = context.devices;
  devices.distrustRecords();
  const GpuStatus gpu = devices.gpu();
  const std::optional<Card> card = devices.card();
  Outcome outcome;
  const FactWriter out{outcome.report};
  out.keys({{"version", version()},
            {"project_format", kProjectFormatVersion},
            {"device", gpu.backend ? "gpu" : "cpu"},
            {"cpu", devices.cpu()->description()},
            {"threads", availableThreads()},
            {"free_memory", availableMemory()},
            {"gpu", gpu.backend ? Json(gpu.backend->description()) : Json()},
            {"gpu_problem", gpu.backend ? Json() : Json(gpu.problem)},
            {"gpu_ceilings", card ? Json(toJson(card->ceilings)) : Json()}});
  for (const ReportRows& rows : {versionRows(), deviceRows(devices)}) {
    for (const auto& [label, text] : rows) out.row(label, text);
  }
  if (card) {
    const Ceilings& most = card->ceilings;
    out.row(
        "GPU speed",
        formatted(
            "{:.3g} GB/s of memory, {:.3g} GB/s of link, {:.3g} TFLOP/s in FP64, {:.3g} in FP32",
            most.bytesPerSecond / 1e9, most.linkBytesPerSecond / 1e9, most.doubleFlops / 1e12,
            most.singleFlops / 1e12));
  }
  out.row("Computing on", gpu.backend ? "the GPU, or the CPU where that is quicker" : "the CPU");
  if (gpu.failedSelfTest) outcome.report.warnings.push_back(gpu.problem + ".");
  return outcome;
}

}  // namespace

Operation doctorOperation() {
  return {.key = "doctor",
          .title = "Doctor",
          .help = "Show which devices can compute, and test them.",
          .keys = {{"version", "Of Fibra"},
                   {"project_format", "The newest that it reads"},
                   {"device", "`gpu` if one works, or else `cpu`"},
                   {"cpu", "Its description"},
                   {"threads", "That it may use"},
                   {"free_memory", "In bytes"},
                   {"gpu", "Its description, or null"},
                   {"gpu_problem", "Why there is none, or null"},
                   {"gpu_ceilings", "Its measured bytes and flops a second, or null"}},
          .run = examineDevices};
}

ReportRows versionRows() {
  return {{"Fibra", formatted("{}, project format {}", version(), kProjectFormatVersion)},
          {"HDF5", io::hdf5Version()},
          {"CUDA", FIBRA_BUILT_CUDA}};
}

ReportRows deviceRows(const Devices& devices) {
  const GpuStatus gpu = devices.gpu();
  return {{"Processor", devices.cpu()->description()},
          {"Free memory", formatBytes(availableMemory())},
          {"GPU", gpu.backend ? gpu.backend->description() + "; self-test passed"
                              : "none: " + gpu.problem}};
}

}  // namespace fibra
