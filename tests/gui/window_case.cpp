#include "window_case.hpp"

#include <QApplication>
#include <QTest>

#include "fibra/gui/window/application.hpp"

namespace fibra::testing {

void WindowCase::initTestCase() {
  gui::keepUserFilesIn(QString::fromStdU16String(scratch_.path("settings").u16string()));
  QLocale::setDefault(QLocale(QLocale::German));
}

void WindowCase::init() {
  if (QApplication::platformName() == "offscreen") QSKIP("There is no display");
  gui::setThemeChoice(gui::ThemeChoice::Light);
}

int WindowCase::run(int argc, char** argv, const std::function<std::unique_ptr<QObject>()>& make) {
#ifdef Q_OS_LINUX
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
#endif
  gui::prepareApplication();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  return QTest::qExec(make().get(), argc, argv);
}

}  // namespace fibra::testing
