#pragma once

#include <QWidget>

class QAction;

namespace fibra::gui {

/// What the window shows while the project is empty.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage(QAction* open, QAction* trySample, QAction* importTable = nullptr);
  void setRecentFiles(const QStringList& paths);

 signals:
  void fileChosen(const QString& path);

 private:
  QWidget* recent_;
};

}  // namespace fibra::gui
