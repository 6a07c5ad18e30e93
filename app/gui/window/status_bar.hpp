#pragma once

#include <QStatusBar>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/operations/devices/devices.hpp"

namespace fibra::gui {

class Document;
class ElidedLabel;
class Jobs;

/// Says whether the project is saved, and which device computes and why.
class StatusBar : public QStatusBar {
 public:
  /// Looks for the GPU off the GUI thread, unless the preferences rule it out.
  StatusBar(const Document& document, const Jobs& jobs,
            const std::shared_ptr<const Devices>& devices);

  QString deviceText() const;
  /// Absent until the search has ended.
  const std::optional<GpuStatus>& gpu() const { return gpu_; }
  const LatestTask& searchForGpu() const { return probing_; }
  void followPreferences();
  /// An invalid time means that there is no autosave.
  void showAutosave(const QDateTime& time);
  void showAutosaveFailure(const QString& reason);

 private:
  std::shared_ptr<const Devices> devices_;
  std::optional<GpuStatus> gpu_;
  ElidedLabel* autosave_;
  ElidedLabel* device_;
  LatestTask probing_;
};

}  // namespace fibra::gui
