#pragma once

#include <QString>
#include <optional>

#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/parameter.hpp"

/// How the user wants new jobs to compute, and plots to be drawn. Any thread may ask.
namespace fibra::gui {

/// Device, threads and memory limit, as the operations have them.
std::vector<Parameter> preferenceParameters();

/// Those that differ from the defaults. One that cannot be read is left out.
Arguments storedPreferences();
void storePreferences(const Arguments& preferences);

/// A window reads this when it is made.
bool prefersOpenGl();
void preferOpenGl(bool wanted);

/// Until a GPU is known to work, a preference for it counts as Automatic.
void noteWhetherGpuWorks(bool works);
/// What a new job starts from.
Arguments preferredArguments();

struct DeviceVerdict {
  QString text;  ///< "CPU, 4 threads, AVX2 (no CUDA driver found)"
  bool alarming = false;
};

/// Which device would compute, and why. `gpu` is absent while nobody has looked.
DeviceVerdict deviceFor(const Arguments& preferences, const Backend& cpu,
                        const std::optional<GpuStatus>& gpu);

}  // namespace fibra::gui
