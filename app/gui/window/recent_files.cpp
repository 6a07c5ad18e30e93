#include <QSettings>

#include "fibra/gui/window/application.hpp"

namespace fibra::gui {
namespace {

constexpr int kMostRecentFiles = 10;

}  // namespace

QStringList recentFiles() {
  QStringList paths = QSettings().value("recentFiles").toStringList();
  paths.removeAll(QString());
  return paths.mid(0, kMostRecentFiles);
}

void addRecentFile(const QString& path) {
  QStringList paths = recentFiles();
  paths.removeAll(path);
  paths.prepend(path);
  QSettings().setValue("recentFiles", paths.mid(0, kMostRecentFiles));
}

void clearRecentFiles() { QSettings().remove("recentFiles"); }

}  // namespace fibra::gui
