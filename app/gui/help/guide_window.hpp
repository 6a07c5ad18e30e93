#pragma once

#include <QWidget>

#include "fibra/gui/help/guide_pages.hpp"

class QLabel;
class QLineEdit;
class QListWidget;
class QListWidgetItem;

namespace fibra::gui {

class GuideBrowser;

/// The manual: a list of its pages, the page, and a search through them all.
class GuideWindow : public QWidget {
 public:
  GuideWindow();

 private:
  QWidget* makeBar();
  void listPages();
  void followPage(const QUrl& address);
  /// Counts each page's matches, and goes to the nearest.
  void search();
  void markMatches();
  /// To the next match for 1 and the last one for −1, on another page if need be.
  void step(int direction);

  std::vector<GuidePage> pages_;
  std::vector<QListWidgetItem*> entries_;  ///< Beside `pages_`.
  int shown_ = 0;                          ///< Among `pages_`.
  QListWidget* list_;
  GuideBrowser* browser_;
  QLineEdit* wanted_;
  QLabel* count_;
};

}  // namespace fibra::gui
