#pragma once

#include <QTimer>
#include <set>

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/session/latest_task.hpp"

namespace fibra::gui {

enum class ProfileFormat { KernelsCsv, EventsCsv, ChromeTrace };

/// What can be done with profiles. All of it returns at once.
class ProfileCommands : public QObject {
 public:
  /// `busy` tells whether the window is at work on something other than a job.
  ProfileCommands(QWidget* window, Document& document, Jobs& jobs,
                  std::shared_ptr<const Devices> devices, std::function<bool()> busy);

  void exportToFile(const ProfiledRun& run, ProfileFormat format);
  /// Gives the item's profile its ceilings once nothing else runs. Measuring them at once would
  /// hold up the first picture of a file, and drawing that would spoil the measurement.
  void addCeilingsLater(ItemId item);

 private:
  void addCeilingsIfIdle();

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  std::shared_ptr<const Devices> devices_;
  std::function<bool()> busy_;
  std::set<ItemId> withoutCeilings_;
  QTimer pause_;
  LatestTask measuring_;
};

}  // namespace fibra::gui
