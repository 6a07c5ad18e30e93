#pragma once

#include <QObject>
#include <memory>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/operations/devices/devices.hpp"

namespace fibra::gui {

class GuideWindow;

/// The guide and the About box. Neither costs anything until it is asked for.
class HelpCommands : public QObject {
 public:
  HelpCommands(QWidget* window, std::shared_ptr<const Devices> devices);
  ~HelpCommands() override;

  void showGuide();
  void showAbout();

 private:
  QWidget* window_;
  std::shared_ptr<const Devices> devices_;
  /// The guide has no parent, so that it can be read while a dialog is open.
  std::unique_ptr<GuideWindow> guide_;
  /// Not the box's own, which could then not be closed before a slow GPU has answered.
  LatestTask examining_;
};

}  // namespace fibra::gui
