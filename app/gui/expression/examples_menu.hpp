#pragma once

#include <QMenu>

#include "fibra/gui/session/latest_task.hpp"
#include "fibra/project/project.hpp"

namespace fibra::gui {

class ExamplesMenu : public QMenu {
 public:
  /// `chosen` gets an example's text.
  ExamplesMenu(QWidget* parent, std::function<void(const QString&)> chosen);

  /// Builds them for this data set or, if it is the result of an expression, for the one that it
  /// lies beneath. Its modes are read off the GUI thread.
  void fillFor(ItemId id, const Project& project);

 private:
  void showOnly(const QString& text);

  std::function<void(const QString&)> chosen_;
  LatestTask loading_;
};

}  // namespace fibra::gui
