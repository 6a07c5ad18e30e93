#pragma once

#include <QImage>
#include <filesystem>

#include "fibra/gui/widgets/plot_area.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/window/main_window.hpp"

namespace fibra::testing {

/// Without `mpiProgram`, jobs on several processes are refused.
std::shared_ptr<const Devices> cpuOnly(const std::string& mpiProgram = {});

/// A real window on the screen, worked as a user would. What cannot be found, or never happens,
/// throws, which fails the test.
class WindowDriver {
 public:
  explicit WindowDriver(const std::string& mpiProgram = {});
  explicit WindowDriver(const std::shared_ptr<const Devices>& devices);

  gui::MainWindow& window() { return window_; }
  const std::vector<Item>& items() const { return window_.document().project().items(); }
  gui::PlotArea& plot() const { return find<gui::PlotArea>(); }
  /// The first table in sight.
  const gui::TableModel& table() const;

  /// The first visible widget of this type and, if one is given, this object name.
  template <class Widget>
  Widget& find(const QString& name = {}) const {
    Widget* found = nullptr;
    waitFor("a widget " + name, [&] {
      for (Widget* each : window_.findChildren<Widget*>()) {
        if (found == nullptr && each->isVisible() && (name.isEmpty() || each->objectName() == name))
          found = each;
      }
      return found != nullptr;
    });
    return *found;
  }

  /// Clicks the button with this text, in the open dialog if there is one.
  void click(const QString& text) const;
  /// Picks the menu entry of this whole name, less its "…".
  void choose(const QString& text) const;
  /// Of the item, the bottom panel or the profile.
  void openTab(const QString& name) const;
  void clickItem(const QString& name) const;
  /// Clicks the item, and waits for the window to settle.
  void selectItem(const QString& name) const;
  void clickRow(int row) const;
  /// Replaces the text of a field.
  void type(const QString& field, const QString& text) const;
  /// Picks the option of a list that starts with this text.
  void pick(const QString& list, const QString& option) const;
  /// Waits for a label within the named widget that holds this text.
  void waitForText(const QString& name, const QString& text) const;
  /// Of the labels and tool tips that hold `marker`, those that Qt would take for markup.
  QStringList markupReadIn(const QString& marker) const;
  /// Answers the file dialog.
  void pickFile(const std::filesystem::path& path) const;
  /// The text of the message box, once there is one.
  QString message() const;
  /// The texts of all visible labels within the named widget.
  QStringList labelsIn(const QString& name) const;
  /// Of all that the Tab key reaches in the open dialog, or else in the window.
  QStringList namesAlongTheTabKey() const;

  void open(const std::filesystem::path& path);
  /// By least squares.
  void decompose(int rank) const;
  /// Returns once the run shows a fit.
  void startEndlessRun(int rank = 2) const;
  /// Waits until the window is idle.
  void settle() const;
  /// Waits until the tab of this name has something to read out.
  void waitForPlot(const QString& name) const;
  static void waitFor(const QString& what, const std::function<bool()>& condition);

  /// What VTK has drawn, in the screen's own pixels.
  QImage pixels() const;
  /// Of the pixels in which QPainter's drawing of the plot is not blank, the share that VTK has
  /// coloured alike.
  double agreementWithDescription() const;

 private:
  gui::MainWindow window_;
};

}  // namespace fibra::testing
