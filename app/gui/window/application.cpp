#include "fibra/gui/window/application.hpp"

#include <QApplication>
#include <QSettings>
#include <QStandardPaths>

#include "fibra/base/system.hpp"
#include "fibra/gui/canvas/canvas.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr const char* kDataFolder = "dataFolder";

}  // namespace

void prepareApplication() {
  Canvas::prepareOpenGl();
  QApplication::setOrganizationName("Fibra");
  QApplication::setApplicationName("Fibra");
  QApplication::setApplicationVersion(qt(version()));
  QApplication::setDesktopFileName("org.fibra.Fibra");
  QApplication::setStyle("Fusion");
}

void keepUserFilesIn(const QString& folder) {
  QSettings::setDefaultFormat(QSettings::IniFormat);
  for (const auto format : {QSettings::IniFormat, QSettings::NativeFormat})
    QSettings::setPath(format, QSettings::UserScope, folder);
  qApp->setProperty(kDataFolder, folder);
}

QString autosaveRoot() {
  const QVariant own = qApp->property(kDataFolder);
  return (own.isValid() ? own.toString()
                        : QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)) +
         "/autosave";
}

}  // namespace fibra::gui
