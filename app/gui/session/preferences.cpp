#include "fibra/gui/session/preferences.hpp"

#include <QSettings>
#include <atomic>

#include "fibra/base/parallel.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/devices/placement.hpp"

namespace fibra::gui {
namespace {

constexpr auto kOpenGlKey = "plots/openGl";

std::atomic<bool> gpuWorks = false;

QString keyOf(const Parameter& parameter) { return "computing/" + qt(parameter.name); }

}  // namespace

std::vector<Parameter> preferenceParameters() {
  std::vector<Parameter> all = withDeviceParameters({});
  // The precision changes a result, so it is chosen for each run.
  std::erase_if(all, [](const Parameter& each) { return each.name == "precision"; });
  return all;
}

Arguments storedPreferences() {
  const QSettings settings;
  Arguments preferences;
  for (const Parameter& parameter : preferenceParameters()) {
    if (!settings.contains(keyOf(parameter))) continue;
    try {
      preferences[parameter.name] =
          parseValue(parameter, settings.value(keyOf(parameter)).toString().toStdString());
    } catch (const UsageError&) {
      continue;
    }
  }
  return preferences;
}

void storePreferences(const Arguments& preferences) {
  QSettings settings;
  for (const Parameter& parameter : preferenceParameters()) {
    const auto found = preferences.find(parameter.name);
    if (found == preferences.end() || found->second == parameter.defaultValue) {
      settings.remove(keyOf(parameter));
    } else {
      settings.setValue(keyOf(parameter), qt(valueText(parameter, found->second)));
    }
  }
}

bool prefersOpenGl() { return QSettings().value(kOpenGlKey, true).toBool(); }

void preferOpenGl(bool wanted) { QSettings().setValue(kOpenGlKey, wanted); }

void noteWhetherGpuWorks(bool works) { gpuWorks = works; }

Arguments preferredArguments() {
  Arguments arguments = storedPreferences();
  if (!gpuWorks && argument<std::string>(arguments, "device") == "gpu") arguments.erase("device");
  return arguments;
}

DeviceVerdict deviceFor(const Arguments& preferences, const Backend& cpu,
                        const std::optional<GpuStatus>& gpu) {
  const std::optional device = argument<std::string>(preferences, "device");
  const std::optional bytes = argument<std::int64_t>(preferences, "memory-limit");
  const QString limit = bytes ? ", within " + qt(formatBytes(*bytes)) : QString();
  QString processor;
  withThreads(threadsOf(preferences), [&] { processor = qt(cpu.description()) + limit; });
  if (device == "cpu") return {processor + " (as set in Preferences)"};
  if (!gpu) return {"a GPU where one is quicker, or else the " + processor};
  if (gpu->backend) {
    return {
        qt(gpu->backend->description()) + limit +
        (device == "gpu" ? " (as set in Preferences)" : " (or the CPU, where that is quicker)")};
  }
  const QString unmet = device == "gpu" ? "Preferences ask for a GPU, but: " : "";
  return {processor + " (" + unmet + qt(gpu->problem) + ')',
          gpu->failedSelfTest || device == "gpu"};
}

}  // namespace fibra::gui
