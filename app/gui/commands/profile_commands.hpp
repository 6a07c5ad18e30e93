#pragma once

#include <QTimer>
#include <set>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/run_catalog.hpp"

namespace fibra::gui {

enum class ProfileFormat { KernelsCsv, EventsCsv, ChromeTrace };

/// What can be done with profiles. All of it returns at once.
class ProfileCommands : public QObject {
 public:
  /// `busy` tells whether the window is at work on something other than a job.
  ProfileCommands(QWidget* window, Document& document, Jobs& jobs, RunCatalog& catalog,
                  std::shared_ptr<const Devices> devices, std::function<bool()> busy);

  /// Runs a product or a decomposition on each device, in each precision and kernel variant.
  void compare(const Item& result);
  void exportToFile(const ProfiledRun& run, ProfileFormat format);
  /// Gives the item's profile its ceilings once nothing else runs. Measuring them at once would
  /// hold up the first picture of a file, and drawing that would spoil the measurement.
  void addCeilingsLater(ItemId item);

 private:
  void addCeilingsIfIdle();

  QWidget* window_;
  Document& document_;
  Jobs& jobs_;
  RunCatalog& catalog_;
  std::shared_ptr<const Devices> devices_;
  std::function<bool()> busy_;
  std::set<ItemId> withoutCeilings_;
  QTimer pause_;
  LatestTask measuring_;
};

}  // namespace fibra::gui
