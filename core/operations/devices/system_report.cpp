#include "fibra/operations/devices/system_report.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/system.hpp"
#include "fibra/io/hdf5/version.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra {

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
